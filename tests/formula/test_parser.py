import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fitting import FittingError
from fitting.formula import printing
from fitting.formula.binding import bind
from fitting.formula.parser import parse
from fitting.formula.program import evaluate

x, a, b = 1.7, 0.6, 2.3
READINGS = {
    "a*x^2+b": a * x**2 + b,
    "-x^2": -(x**2),
    "2^-x": 2**-x,
    "2^3^x": 2 ** (3**x),
    "a*x**(1/2)": a * math.sqrt(x),
    "a*1e-3*x": a * 0.001 * x,
    "2e-3x": 0.002 * x,
    "a*2x^2+b": a * 2 * x**2 + b,
    "a(x+1)(x-b)": a * (x + 1) * (x - b),
    "a x^2 exp(-b x)": a * x**2 * math.exp(-b * x),
    "a/b*x": a / b * x,
    "a-b-x": a - b - x,
    "2e^(a x)": 2 * math.exp(a * x),
    "2πx": 2 * math.pi * x,
    "a·x² − b×x⁻¹": a * x**2 - b / x,
    "y = ln(x) + log(x) + log10(x)": 2 * math.log(x) + math.log10(x),
    "f(x) = a*[1 - Exp(-x)]": a * (1 - math.exp(-x)),
    "np.arctan(x) - atan(a)": math.atan(x) - math.atan(a),
    "max(a, x, b) + min(a, x) + step(x - b)": b + a,
    "step(a - x)*sqrt(a - x)": 0,
    "sech(x)^2": 1 / math.cosh(x) ** 2,
}


@pytest.mark.parametrize(("text", "expected"), READINGS.items())
def test_formulas_are_read_as_people_write_them(text, expected):
    assert evaluate(parse(text).tree, {"x": x, "a": a, "b": b}) == pytest.approx(expected, rel=1e-14)


@pytest.mark.parametrize("text", [*READINGS, "a - (b - x)", "a/(b*x)", "(-a)^x", "`e`^x", "voigt(x, a, b)"])
def test_printed_text_reads_back_as_the_same_function(text):
    tree, values = parse(text).tree, {"x": 3.0, "a": a, "b": b, "e": 5.0}

    assert evaluate(parse(printing.text(tree)).tree, values) == pytest.approx(evaluate(tree, values), rel=1e-14)


@pytest.mark.parametrize("name", ["E", "I", "S", "N", "lambda", "gamma", "beta", "e", "τ", "max", "k_on"])
def test_every_other_name_is_a_parameter(name):
    assert bind(f"{name}*x + b").parameters == (name, "b")


@pytest.mark.parametrize(
    ("text", "columns", "predictors", "parameters"),
    [
        ("T = 2*pi*sqrt(L/g)", ["L"], ("L",), ("g",)),
        ("a*exp(-x/tau) + c", ["c"], ("x",), ("a", "tau", "c")),
        ("a*Time", ["Time (s)"], ("Time",), ("a",)),
        ("a*`2θ [°]`", ["2θ [°]"], ("2θ [°]",), ("a",)),
        ("v(t) = a*t", ["x"], ("t",), ("a",)),
        ("a*air_flow + b*T", ["air flow", "T"], ("air_flow", "T"), ("a", "b")),
    ],
)
def test_columns_are_told_from_parameters(text, columns, predictors, parameters):
    bound = bind(text, columns)

    assert (bound.predictors, bound.parameters) == (predictors, parameters)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("ax + b", "Did you mean a*x?"),
        ("1/2x", "(1/2)*x or 1/(2*x)"),
        ("a*e^2x", "(e^2)*x or e^(2*x)"),
        ("a*exq(-k*x)", '  ^^^ There is no function "exq". Did you mean "exp"?'),
        ("a*besselk(x)", "no function"),
        ("a*sin x", "brackets"),
        ("a*(x + 1", "never closed"),
        ("a*x +", "ends too soon"),
        ("0,5*x", "decimals with a point"),
        ("ln(y) = a + b*x", "left side"),
        ("y = a*y + x", "both sides"),
        ("a*LOG(x)", "log10 or ln"),
        ("voigt(x, a)", "3 arguments"),
        ("__import__('os').system('true')", "no meaning"),
        ("", "empty"),
        ("x+" * 2500 + "a", "5,000"),
        ("(" * 51 + "a*x" + ")" * 51, "50 deep"),
        ("x" + "^a" * 60, "50 deep"),
        ("x+" + "+".join(f"p{k}" for k in range(201)), "limit is 200"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_is_refused_with_the_reason(text, says):
    with pytest.raises(FittingError) as refusal:
        bind(text)

    assert says in str(refusal.value)


def test_the_longest_sum_needs_no_deep_recursion():
    tree = bind("x+" * 2499 + "a").tree

    assert evaluate(tree, {"x": 2, "a": 1}) == 2 * 2499 + 1
    assert printing.latex(tree).count("+") == 2499


def test_names_stay_text_in_latex():
    assert printing.latex_name(r"\href{a}{$b}") == r"\text{\textbackslash{}href\{a\}\{\$b\}}"


PIECES = [*"+-*/^(),=.[]`²⁻π x a e 2 0 1e9".replace(" ", ""), " ", "sin", "max", "voigt", "gamma", "**", "1e999"]


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.one_of(st.text(max_size=20), st.lists(st.sampled_from(PIECES), max_size=14).map("".join)))
def test_damaged_text_gives_a_result_or_a_fitting_error(text):
    try:
        bound = bind(text)
    except FittingError as error:
        assert str(error).endswith((".", "?"))
    else:
        assert evaluate(bound.tree, dict.fromkeys(bound.tree.names, np.full(3, 0.5))).shape == (3,)
        assert printing.latex(bound.tree)
