"""Trees as text that the parser reads back, and as LaTeX. Both keep the order in which the formula was typed."""

from __future__ import annotations

import re

from fitting.formula.functions import FUNCTIONS, SHORTHANDS, SPELLINGS
from fitting.formula.tokens import NAME
from fitting.formula.tree import PI, Node, fold

_LETTERS = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi rho sigma tau phi chi psi omega"
GREEK = frozenset(_LETTERS.split())
_CAPITALS = frozenset(["Gamma", "Delta", "Theta", "Lambda", "Xi", "Sigma", "Phi", "Psi", "Omega"])
_LATEX_FUNCTIONS = {
    "log": r"\ln",
    "log10": r"\log_{10}",
    "log2": r"\log_{2}",
    "gamma": r"\Gamma",
    "j0": "J_0",
    "j1": "J_1",
    **{name: f"\\{name}" for name in ("exp", "sin", "cos", "tan", "sinh", "cosh", "tanh", "min", "max")},
    **{f"a{name}": f"\\arc{name}" for name in ("sin", "cos", "tan")},
}
_TAKEN = frozenset(["e", "pi", "Pi", "PI", *FUNCTIONS, *SHORTHANDS, *SPELLINGS]) - {"gamma", "min", "max"}
_ESCAPES = {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "`": "'",
    **{sign: f"\\{sign}" for sign in "{}$&#_%"},
}

SUM, NEGATION, PRODUCT, POWER, ATOM = range(5)
Printed = tuple[str, int]
"""A printed subexpression, and how tightly it binds."""


def text(root: Node) -> str:
    def rule(part: Node, args: list[Printed]) -> Printed:
        def operand(index: int, needs: int) -> str:
            return args[index][0] if args[index][1] >= needs else f"({args[index][0]})"

        match part.op:
            case "number":
                return "pi" if part is PI else repr(part.value).removesuffix(".0"), NEGATION if part.value < 0 else ATOM
            case "name":
                return part.name if re.fullmatch(
                    NAME, part.name
                ) and part.name not in _TAKEN else f"`{part.name}`", ATOM
            case "add" if args[1][1] == NEGATION:
                return f"{args[0][0]} - {args[1][0][1:]}", SUM
            case "add" | "sub":
                return f"{args[0][0]} {'+' if part.op == 'add' else '-'} {operand(1, PRODUCT)}", SUM
            case "mul" | "div":
                joined = f"{operand(0, NEGATION)}{'*' if part.op == 'mul' else '/'}{operand(1, POWER)}"
                return joined, NEGATION if args[0][1] == NEGATION else PRODUCT
            case "neg":
                return f"-{operand(0, PRODUCT)}", NEGATION
            case "pow":
                return f"{operand(0, ATOM)}^{operand(1, ATOM)}", POWER
            case "real" if part.args[0].op == "complex_voigt":
                return args[0][0].removeprefix("complex_"), ATOM
        return f"{part.op}({', '.join(arg for arg, _ in args)})", ATOM

    return fold(root, rule)[0]


def latex(root: Node, digits: int | None = 12) -> str:
    """With `digits` None, numbers keep every digit."""

    def rule(part: Node, args: list[Printed]) -> Printed:
        def operand(index: int, needs: int) -> str:
            return args[index][0] if args[index][1] >= needs else rf"\left({args[index][0]}\right)"

        match part.op:
            case "number":
                printed = r"\pi" if part is PI else latex_number(part.value, digits)
                return printed, NEGATION if part.value < 0 else PRODUCT if "^" in printed else ATOM
            case "name":
                return latex_name(part.name), ATOM
            case "add" if args[1][1] == NEGATION:
                return f"{args[0][0]} - {args[1][0][1:]}", SUM
            case "add" | "sub":
                return f"{args[0][0]} {'+' if part.op == 'add' else '-'} {operand(1, PRODUCT)}", SUM
            case "mul":
                right = operand(1, PRODUCT)
                words = part.args[0].op == "name" and right.startswith(r"\text") and args[0][0].startswith(r"\text")
                sign = r" \cdot " if right[0].isdigit() or words else r"\,"
                return f"{operand(0, NEGATION)}{sign}{right}", NEGATION if args[0][1] == NEGATION else PRODUCT
            case "div" if args[0][1] == NEGATION:
                return rf"-\frac{{{args[0][0][1:]}}}{{{args[1][0]}}}", NEGATION
            case "div":
                return rf"\frac{{{args[0][0]}}}{{{args[1][0]}}}", POWER
            case "neg":
                return f"-{operand(0, PRODUCT)}", NEGATION
            case "pow":
                return f"{{{operand(0, ATOM)}}}^{{{args[1][0]}}}", POWER
            case "sqrt":
                return rf"\sqrt{{{args[0][0]}}}", POWER
            case "abs":
                return rf"\left|{args[0][0]}\right|", ATOM
            case "real" if part.args[0].op == "complex_voigt":
                return args[0][0].replace(r"complex\_", "", 1), POWER
        name = _LATEX_FUNCTIONS.get(part.op) or rf"\operatorname{{{_escaped(part.op)}}}"
        return rf"{name}\left({', '.join(arg for arg, _ in args)}\right)", POWER

    return fold(root, rule)[0]


def latex_number(value: float, digits: int | None = 12) -> str:
    mantissa, _, exponent = (f"{value:.{digits}g}" if digits else repr(value).removesuffix(".0")).partition("e")
    return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else mantissa


def latex_name(name: str) -> str:
    """tau1 is τ₁ and k_on has a subscript. A name that is not a plain word stays text, whatever it holds."""
    match = re.fullmatch(r"([^\W\d_]+)(?:(\d+)|_([^\W_]+))?", name)
    if not match:
        return rf"\text{{{_escaped(name)}}}"
    stem, subscript = match[1], match[2] or match[3]
    if match[3] and len(stem) > 2 and stem not in GREEK | _CAPITALS:
        return rf"\text{{{stem} {subscript}}}"
    letter = f"\\{stem}" if stem in GREEK | _CAPITALS else stem if len(stem) == 1 else rf"\text{{{stem}}}"
    if not subscript:
        return letter
    return f"{letter}_{{{subscript}}}" if subscript.isdigit() else rf"{letter}_{{\text{{{subscript}}}}}"


def _escaped(name: str) -> str:
    return "".join(_ESCAPES.get(character, character) for character in " ".join(name.split()))
