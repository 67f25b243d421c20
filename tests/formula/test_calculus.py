import mpmath
import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import voigt_profile
from scipy.stats import exponnorm

import fitting
from fitting.formula.calculus import antiderivative, derivative
from fitting.formula.functions import FUNCTIONS, SHORTHANDS
from fitting.formula.parser import parse
from fitting.formula.program import evaluate
from fitting.formula.structure import separate

ARITIES = {name: f.arity for name, f in FUNCTIONS.items()} | {name: arity for name, (arity, _) in SHORTHANDS.items()}


@pytest.mark.parametrize(("function", "arity"), ARITIES.items())
def test_every_function_has_exact_first_and_second_derivatives(function, arity):
    point = dict(zip("uvw", [1.4 if function == "acosh" else 0.4, 0.7, 0.3][:arity]))
    tree = parse(f"{function}({', '.join(point)})").tree

    for name in point:
        for curve in (tree, derivative(tree, "u")):
            ahead, behind = (evaluate(curve, point | {name: point[name] + step}) for step in (1e-6, -1e-6))
            assert evaluate(derivative(curve, name), point) == pytest.approx((ahead - behind) / 2e-6, abs=1e-7)


def test_voigt_and_emg_match_scipy():
    x = np.linspace(-40, 40, 161)

    assert evaluate(parse("voigt(x, 0.7, 0.3)").tree, {"x": x}) == pytest.approx(voigt_profile(x, 0.7, 0.3))
    assert evaluate(parse("emg(x, 2)").tree, {"x": x}) == pytest.approx(exponnorm.pdf(x, 0.5))


@pytest.mark.parametrize("sigma", [1e-6, 0.05, 0.1, 2])
def test_voigt_keeps_its_derivative_as_it_becomes_a_lorentzian(sigma):
    def exact(s):
        z = mpmath.mpc(0.4, 1) / (s * mpmath.sqrt(2))
        return (mpmath.exp(-z * z) * mpmath.erfc(-1j * z)).real / (s * mpmath.sqrt(2 * mpmath.pi))

    with mpmath.workdps(60):
        expected = float(mpmath.diff(exact, mpmath.mpf(sigma)))

    assert evaluate(derivative(parse("voigt(0.4, s, 1)").tree, "s"), {"s": sigma}) == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize(
    "text",
    [
        "3*(1 - exp(-x/2)) + 2x - 1",
        "2/(x + 3) + (2x + 1)^1.5 - 1/x^2",
        "sin(3x + 1) - cos(x/2) + tanh(x - 1) + sinh(x) + cosh(x)",
        "4*exp(-(x - 1)^2/(2*0.3^2))",
        "5/(2 + ((x - 1)/0.2)^2)",
        "erf(x - 1) + erfc(2x) + atan(x) + ln(2x) + sqrt(x) + abs(x - 1) + step(1 - x)",
    ],
)
def test_antiderivatives_match_quadrature(text):
    tree = parse(text).tree
    expected, _ = quad(lambda x: evaluate(tree, {"x": x}), 0.5, 2, points=[1])

    low, high = evaluate(antiderivative(tree, "x"), {"x": [0.5, 2]})

    assert high - low == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize(
    ("text", "linear"),
    [
        ("a*exp(-x/b) + c", "ac"),
        ("a + (b - a)/(1 + x/c)", "ab"),
        ("a*(x^2 + b*x)/(x + c)", "a"),
        ("(a + b*x)/(1 + c*x)", "ab"),
        ("exp(a + b*x + c)", ""),
    ],
)
def test_linear_parameters_are_found(text, linear):
    assert separate(parse(text).tree, ("a", "b", "c")).linear == tuple(linear)


def exactly(formula, x, **values):
    return fitting.fit(x, evaluate(parse(formula).tree, {"x": x, **values}), formula, start=values, search=False)


def test_integrals_say_how_they_were_found():
    x = np.linspace(0, 10, 50)

    closed = exactly("a*exp(-x/b)", x, a=3, b=2).integral(0, np.inf)
    numeric = exactly("a*x*exp(-x/b)", x, a=3, b=2).integral(0, np.inf)

    assert (closed.value, closed.how) == (pytest.approx(6), "closed form")
    assert (numeric.value, numeric.how) == (pytest.approx(12), "quadrature")


def test_quadrature_finds_a_needle_between_distant_limits():
    fit = exactly("a/cosh((x - m)/w)", np.linspace(0, 1, 2001), a=1, m=0.3, w=0.001)

    assert fit.integral(-1e4, 1e6).value == pytest.approx(np.pi * 0.001, rel=1e-9)


@pytest.mark.parametrize(("formula", "limit"), [("a/(x - b)", -3), ("a/(x - b)^2", -3), ("a*x/(x - b)", np.inf)])
def test_an_infinite_area_is_refused(formula, limit):
    with pytest.raises(fitting.FittingError, match="finite"):
        exactly(formula, np.linspace(1, 5, 20), a=2, b=-1.1).integral(2, limit)


def test_a_removable_zero_in_a_divisor_is_no_pole():
    fit = exactly("a*sin(x - b)/(x - b)", np.linspace(-5, 5, 40), a=1, b=0.01)

    assert fit.integral(0.01 - np.pi, 0.01 + np.pi).value == pytest.approx(2 * float(mpmath.si(mpmath.pi)))


def test_the_derivative_is_its_limit_where_the_formula_meets_zero_times_infinity():
    fit = exactly("a/(1 + exp(-k*x))", np.linspace(-1, 1, 30), a=2, k=5)

    assert fit.derivative([-1000, 0]) == pytest.approx([0, 2.5])
