from fractions import Fraction

import mpmath
import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

import fitting


def values(mapping):
    return np.array(list(mapping.values()))


def codes(fit):
    return {note.code for note in fit.notes}


def exact_least_squares(columns, y):
    with mpmath.workdps(150):
        design = mpmath.matrix([[mpmath.mpf(cell.numerator) / cell.denominator for cell in row] for row in columns]).T
        return np.array(mpmath.lu_solve(design.T * design, design.T * mpmath.matrix(y.tolist())), float).ravel()


def test_the_line_shows_its_sums_and_follows_the_textbook_formulas():
    fit = fitting.fit([1, 2, 3, 4], [2, 3, 5, 9], fitting.Line())

    assert fit.working.figures == {"n": 4, "Σx": 10, "Σy": 19, "Σx²": 30, "Σxy": 59}
    assert fit.params == pytest.approx({"slope": (4 * 59 - 10 * 19) / (4 * 30 - 10**2), "intercept": -1})
    assert fitting.fit([1, 2, 3, 4], [2, 3, 5, 9], fitting.Line(False)).params == pytest.approx({"slope": 59 / 30})


@pytest.mark.parametrize("rows", [40, 50_000])
@pytest.mark.parametrize("weighted", [False, True])
def test_several_predictors_match_statsmodels(rows, weighted):
    rng = np.random.default_rng(0)
    x = rng.normal([0, 100, -5], [1, 3, 0.01], (rows, 3))
    y, weights = x @ [1, 2, 30] + rng.standard_normal(rows), rng.uniform(1, 9, rows) if weighted else None

    fit = fitting.fit(x, y, fitting.MultipleLinear(), weights=weights)

    reference = sm.WLS(y, sm.add_constant(x), weights if weighted else 1).fit()
    assert_allclose(values(fit.params), reference.params, rtol=1e-8)
    assert_allclose(values(fit.stderr), reference.bse, rtol=1e-7)
    assert (fit.rss, fit.r_squared) == pytest.approx((reference.ssr, reference.rsquared))


@pytest.mark.parametrize(("origin", "degree", "noise"), [(-9, 10, 0.01), (0, 5, 1e7), (1.7e9, 4, 0.1)])
def test_polynomial_coefficients_keep_13_digits(origin, degree, noise):
    x = origin + np.linspace(0, 6, 60)
    y = np.sin(x - origin) + noise * np.random.default_rng(0).standard_normal(60)
    expected = exact_least_squares([[Fraction(v) ** k for v in x] for k in range(degree + 1)], y)

    for model in (fitting.Polynomial(degree), " + ".join(f"b{k}*x^{k}" for k in range(degree + 1))):
        assert_allclose(values(fitting.fit(x, y, model).params), expected, rtol=1e-13)


def test_nearly_parallel_predictors_keep_13_digits():
    rng = np.random.default_rng(0)
    x = 1e4 + rng.standard_normal((30, 1)) + 1e-4 * rng.standard_normal((30, 4))
    y = rng.standard_normal(30)
    expected = exact_least_squares([[Fraction(v) for v in column] for column in (np.ones(30), *x.T)], y)

    assert_allclose(values(fitting.fit(x, y, fitting.MultipleLinear()).params), expected, rtol=1e-13)


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_degree_50_follows_a_smooth_curve_in_any_unit(unit):
    x = np.linspace(1, 3, 400)

    fit = fitting.fit(x * unit, np.sin(9 * x), fitting.Polynomial(50))

    assert_allclose(fit.predict(x * unit), np.sin(9 * x), atol=1e-11)
    assert np.isfinite(values(fit.params)).all()
    assert "centred_form" in codes(fit)


@pytest.mark.parametrize("degree", [0, 1, 3, 6])
@pytest.mark.parametrize("noise", [0, 0.02])
def test_cross_validation_finds_the_degree(degree, noise):
    x, rng = np.linspace(-1, 1, 80), np.random.default_rng(0)
    curve = np.polynomial.Chebyshev(np.ones(degree + 1))(x)

    found = [
        len(fitting.fit(x, curve + noise * rng.standard_normal(80), fitting.Polynomial()).params) for _ in range(20)
    ]

    assert found.count(degree + 1) >= 17


def test_runges_phenomenon_is_noted_only_where_it_occurs():
    even, clustered = np.linspace(-1, 1, 11), np.cos(np.linspace(0, np.pi, 41))

    assert "runge" in codes(fitting.fit(even, 1 / (1 + 25 * even**2), fitting.Polynomial(10)))
    assert "runge" not in codes(fitting.fit(clustered, 1 / (1 + 25 * clustered**2), fitting.Polynomial(30)))
    assert "runge" not in codes(fitting.fit(even, np.sin(3 * even), fitting.Polynomial(10)))


def test_dependent_basis_functions_are_named():
    x = np.linspace(0, 5, 40)

    fit = fitting.fit(x, 3 + 2 * x + np.sin(x * x) / 10, fitting.Basis(["1", "x", "sin(x)^2", "cos(x)^2"]))

    (note,) = (str(note) for note in fit.notes if note.code == "undetermined")
    assert "sin(x)^2" in note and "cos(x)^2" in note and "c1" not in note
    assert np.isfinite(values(fit.stderr)).tolist() == [False, True, False, False]
    assert fit.dof == 40 - 3


def test_a_fourier_series_of_even_points_is_their_discrete_transform():
    y = np.random.default_rng(0).standard_normal(32)

    params = fitting.fit(np.arange(32) / 4, y, fitting.Fourier(2)).params

    transform = np.fft.rfft(y) / 16
    assert [params["a2"], params["b2"]] == pytest.approx([transform[2].real, -transform[2].imag])


def test_chebyshev_and_b_spline_sets_match_numpy_and_scipy():
    from scipy.interpolate import make_lsq_spline

    x = np.linspace(-1, 1, 61)
    y = np.exp(x) + np.sin(40 * x) / 10
    knots = np.pad(np.linspace(-1, 1, 7), 3, mode="edge")

    assert_allclose(values(fitting.fit(x, y, fitting.Chebyshev(5)).params), np.polynomial.chebyshev.chebfit(x, y, 5))
    assert_allclose(values(fitting.fit(x, y, fitting.BSplines(9)).params), make_lsq_spline(x, y, knots).c)


def test_a_fixed_coefficient_is_kept_and_the_rest_are_fitted():
    fit = fitting.fit([1, 2, 3, 4], [2, 3, 5, 9], fitting.Polynomial(1), fixed={"c0": 0})

    assert fit.params == pytest.approx({"c0": 0, "c1": 59 / 30})
    assert (fit.fixed, fit.stderr["c0"], fit.dof) == (("c0",), 0, 3)


@pytest.mark.parametrize(
    ("make", "says"),
    [
        (lambda: fitting.Polynomial(51), "from 0 to 50"),
        (lambda: fitting.Polynomial(1.5), "whole number"),
        (lambda: fitting.fit([1, 1, 2], [1, 2, 3], fitting.Polynomial(2)), "needs 3 different"),
        (lambda: fitting.fit([1, 2, 3], [1, 2, 3], fitting.Basis(["1", "sin(w*x)"])), "unknown w"),
        (lambda: fitting.fit([0, 1, 2], [1, 2, 3], "a + b*ln(x)"), r"x = 0 \(row 1\)"),
        (lambda: fitting.fit(np.eye(3), [1, 2, 3], fitting.Line()), "one predictor"),
    ],
)
def test_what_cannot_be_fitted_is_refused(make, says):
    with pytest.raises(fitting.FittingError, match=says):
        make()
