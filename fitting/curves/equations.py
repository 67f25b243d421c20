"""A fitted curve as text that reproduces it, in Python, C, a spreadsheet, LaTeX or Fitboard's own syntax."""

from __future__ import annotations

import string
import textwrap
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from fitting.arrays import Array
from fitting.curves.base import ChebyshevSeries, Curve, Expression, Form, Pieces
from fitting.errors import FittingError, listed
from fitting.formula import calculus, code, printing
from fitting.formula.program import evaluate
from fitting.formula.tree import Node, fold, node, number, substitute, symbol, walk

LANGUAGES = ("latex", "text", "python", "c", "excel")
SHEET_CHARACTERS = 8192
"""The longest formula that Excel takes."""
MOST_TYPESET_PIECES = 200


def written(form: Form, language: str, sample: Array) -> str:
    """`sample` holds rows of predictor values, at which a spreadsheet's limits are looked for."""
    if language not in LANGUAGES:
        raise FittingError(f'There is no language "{language}". The languages are {listed(LANGUAGES)}.')
    if language == "python":
        return _python(form)
    if language == "c":
        return _c(form)
    if language != "excel":
        return _typeset(form, language)
    formula = "=" + _sheet(form, sample).replace(" ", "")
    if len(formula) > SHEET_CHARACTERS:
        raise FittingError(
            f"The spreadsheet formula would have {len(formula):,} characters, and a cell holds {SHEET_CHARACTERS:,}. "
            "Use a model with fewer pieces, or export it as Python or C."
        )
    return formula


def with_names(curve: Curve, theta: Array, order: int, language: str) -> str:
    """The right side in terms of the parameters' names, as LaTeX or text."""
    if not order and language == "latex":
        return curve.latex(theta)
    if (symbolic := curve.symbolic()) is None:
        body = curve.latex(theta).partition(r",\quad")
        return rf"{_operator('x', order)}\left[{body[0]}\right]{body[1]}{body[2]}"
    tree, x = symbolic.tree, symbolic.predictors[0]
    for _ in range(order):
        tree = calculus.tidy(calculus.derivative(tree, x))
    if order < 0:
        tree = calculus.tidy(calculus.antiderivative(tree, x) or tree)
    return printing.latex(tree) if language == "latex" else printing.text(tree)


def equated(response: str, predictor: str, order: int, language: str, right: str) -> str:
    if language == "text":
        y = printing.text(symbol(response))
        return f"integral of {y} = {right} + constant" if order < 0 else f"{y}{'′' * order} = {right}"
    x, y = printing.latex_name(predictor), printing.latex_name(response)
    left = rf"\int {y}\;d{x}" if order < 0 else rf"{_operator(x, order)}\,{y}" if order else y
    return f"{left} = {right}"


def _operator(x: str, order: int) -> str:
    power = f"^{{{order}}}" * (order > 1)
    return rf"\int d{x}" if order < 0 else rf"\frac{{d{power}}}{{d{{{x}}}{power}}}"


def _rows(values: Iterable[float], indent: int) -> str:
    return textwrap.fill(
        ", ".join(repr(float(value)) for value in values), 100, subsequent_indent=" " * indent, break_on_hyphens=False
    )


def _names(form: Expression) -> dict[str, str]:
    single = len(form.predictors) == 1
    return code.identifiers([*form.values, *form.predictors[single:]]) | dict.fromkeys(form.predictors[:single], "x")


def _python(form: Form) -> str:
    arguments = ["x"]
    match form:
        case Expression():
            names = _names(form)
            arguments, result = [names[name] for name in form.predictors], code.PYTHON.expression(form.tree, names)
            body = [f"{names[name]} = {value!r}" for name, value in form.values.items()]
            result += "" if form.tree.names & {*form.predictors} else f" + np.zeros_like({arguments[0]})"
            body += ['with np.errstate(all="ignore"):', f"    return {result}"]
        case ChebyshevSeries():
            body = [f"c = [{_rows(form.coefficients, 9)}]"]
            body += [f"return np.polynomial.chebyshev.chebval((x - {form.centre!r})/{form.scale!r}, c)"]
        case Pieces():
            body = [
                f"starts = np.array([{_rows(form.starts, 8)}])",
                f"c = np.array([{_rows(form.coefficients.ravel(), 8)}])",
            ]
            body += ['k = np.maximum(np.searchsorted(starts, x, side="right") - 1, 0)']
            body += [
                "return np.polynomial.polynomial.polyval(x - starts[k], c.reshape(-1, len(starts))[:, k], tensor=False)"
            ]
    body = [*(f"{name} = np.asarray({name}, dtype=float)" for name in arguments), *body]
    imports = "import numpy as np\n" + "from scipy import special\n" * ("special." in body[-1])
    return f"{imports}\n\ndef f({', '.join(arguments)}):\n" + "".join(f"    {line}\n" for line in body)


def _c(form: Form) -> str:
    arguments = ["x"]
    match form:
        case Expression():
            names = _names(form)
            arguments = [names[name] for name in form.predictors]
            body = [f"const double {names[name]} = {value!r};" for name, value in form.values.items()]
            body += [f"return {code.C.expression(form.tree, names)};"]
        case ChebyshevSeries():
            body = [f"static const double c[] = {{{_rows(form.coefficients, 8)}}};"]
            body += [f"double u = (x - {form.centre!r})/{form.scale!r}, b1 = 0, b2 = 0;"]
            body += [f"for (int k = {len(form.coefficients) - 1}; k > 0; k--) {{"]
            body += [
                "    double b = c[k] + 2*u*b1 - b2;",
                "    b2 = b1;",
                "    b1 = b;",
                "}",
                "return c[0] + u*b1 - b2;",
            ]
        case Pieces():
            powers, count = form.coefficients.shape
            body = [f"static const double starts[] = {{{_rows(form.starts, 8)}}};"]
            body += [f"static const double c[] = {{{_rows(form.coefficients.ravel(), 8)}}};"]
            body += [
                f"int k = 0, end = {count};",
                "double y = 0;",
                "while (end - k > 1) {",
                "    int middle = (k + end)/2;",
            ]
            body += ["    if (starts[middle] <= x) k = middle; else end = middle;", "}"]
            body += [
                f"for (int power = {powers - 1}; power >= 0; power--)",
                f"    y = y*(x - starts[k]) + c[power*{count} + k];",
            ]
            body += ["return y;"]
    parts = [
        f"double f({', '.join(f'double {name}' for name in arguments)})\n{{\n"
        + "".join(f"    {line}\n" for line in body)
        + "}\n"
    ]
    for name, helper in reversed(code.C_HELPERS.items()):
        parts = [helper, *parts] if any(f"{name}(" in part for part in parts) else parts
    posix = "#define _XOPEN_SOURCE 700\n" * any(call in body[-1] for call in ("j0(", "j1("))
    return "\n\n".join([f"{posix}#include <math.h>", *parts])


def _cell(column: int) -> str:
    letters = string.ascii_uppercase
    return f"{letters[column // 26 - 1] if column >= 26 else ''}{letters[column % 26]}2"


def _sheet(form: Form, sample: Array) -> str:
    """In terms of A2, and of B2 and so on for further predictors. Excel reads only 15 digits of a number."""

    def array(values: Array, separator: str = ";") -> str:
        return "{" + separator.join(map(code.SHEET.number, values)) + "}"

    if isinstance(form, Expression):
        return _sheet_expression(form, sample)
    if isinstance(form, ChebyshevSeries):
        u, k = f"((A2-({form.centre:.15G}))/{form.scale:.15G})", array(np.arange(len(form.coefficients)))
        inside, outside = f"COS({k}*ACOS({u}))", f"SIGN({u})^{k}*COSH({k}*ACOSH(ABS({u})))"
        return "IF(ABS({})<=1,SUMPRODUCT({c}*{}),SUMPRODUCT({c}*{}))".format(
            u, inside, outside, c=array(form.coefficients)
        )
    origin = float(f"{form.starts[0]:.10G}")
    x, starts, (constants, *rest) = f"(A2-({origin:.10G}))", array(form.starts - origin), form.coefficients
    piece = f"(MATCH(MAX({x},{form.starts[0] - origin:.15G}),{starts})={array(np.arange(len(constants)) + 1)})"
    matrix = "{" + ";".join(array(row, ",")[1:-1] for row in np.transpose(rest)) + "}"
    powers = array(np.arange(len(rest)) + 1, ",")
    return f"SUMPRODUCT({piece}*({array(constants)}/{len(rest)}+{matrix}*({x}-{starts})^{powers}))"


@np.errstate(all="ignore")
def _sheet_expression(form: Expression, sample: Array) -> str:
    tree, at = form.numeric, dict(zip(form.predictors, sample))
    curve = evaluate(tree, at) + np.zeros(sample.shape[1])

    def shortened(part: Node, args: list[Node]) -> Node:
        return (
            number(float(code.SHEET.number(part.value)))
            if part.op == "number"
            else node(part.op, *args)
            if args
            else part
        )

    def in_two(value: float) -> str:
        head = code.SHEET.number(value)
        return head if float(head) == value else f"({head}+{value - float(head):.3G})"

    def capped(part: Node, args: list[Node]) -> Node:
        # A spreadsheet has no infinity, where 1/(1 + exp(800)) needs one.
        if part.op in ("exp", "cosh") and np.nanmax(abs(evaluate(args[0], at))) > 300:
            args = (
                [node("min", args[0] if part.op == "exp" else node("abs", args[0]), 300)]
                if not np.isfinite(evaluate(part**2, at)).all()
                else args
            )
        return node(part.op, *args) if args else part

    lossy = not np.allclose(
        evaluate(fold(tree, shortened), at),
        curve,
        0,
        1e-11 * np.ptp(np.nan_to_num(curve, nan=curve[0], posinf=0, neginf=0)),
        True,
    )
    safe = fold(tree, capped)
    safe = safe if np.allclose(evaluate(safe, at), curve, 1e-14, 1e-100, True) else tree
    language = replace(code.SHEET, number=in_two) if lossy else code.SHEET
    text = language.expression(safe, {name: _cell(k) for k, name in enumerate(form.predictors)})
    zero = dict.fromkeys(form.predictors, 0.0)
    if (
        len(at) == 1
        and np.isfinite(evaluate(tree, zero))
        and not all(np.isfinite(evaluate(part, zero)) for part in walk(tree))
    ):
        return f"IF(A2=0,{code.SHEET.number(evaluate(tree, zero))},{text})"
    return text


def _typeset(form: Form, language: str) -> str:
    """The right side, with every digit."""

    def show(tree: Node) -> str:
        return printing.latex(tree, None) if language == "latex" else printing.text(tree)

    if isinstance(form, Expression):
        return show(form.numeric)
    x = symbol(form.predictor)
    if isinstance(form, ChebyshevSeries):
        terms = sum((float(c) * symbol(f"T{k}") for k, c in enumerate(form.coefficients)), number(0))
        kind = (
            r",\quad T_k = T_k\left({}\right)"
            if language == "latex"
            else ", where Tk is the Chebyshev polynomial of {}"
        )
        return show(terms) + kind.format(show((x - form.centre) / form.scale))
    if len(form.starts) > MOST_TYPESET_PIECES:
        raise FittingError(
            f"The spline has {len(form.starts):,} pieces, too many to write out. Export it as Python or C."
        )
    lines = []
    for k, start in enumerate(map(float, form.starts)):
        piece = sum((float(c) * symbol("t") ** power for power, c in enumerate(form.coefficients[:, k])), number(0))
        last, end = k + 1 == len(form.starts), form.starts[min(k + 1, len(form.starts) - 1)]
        lines.append(
            (show(substitute(piece, {"t": x - start})), f"{show(x)} < {show(number(end))}" if not last else "")
        )
    if language == "text":
        return "\n".join(f"{piece}  {f'if {where}, else' if where else ''}".rstrip() for piece, where in lines)
    return (
        r"\begin{cases}"
        + r"\\ ".join(f"{piece} & " + (where or r"\text{otherwise}") for piece, where in lines)
        + r"\end{cases}"
    )
