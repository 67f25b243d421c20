"""What every method promises. A method added to the registry must be added to EVERY_MODEL."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.integrate import quad

import fitting
from fitting.methods.registry import METHODS

EVERY_MODEL = [
    fitting.Formula("a*exp(-((x - m)/w)^2) + b*x + c"),
    fitting.Formula("a + b*x + c*x^2"),
    fitting.Model("Voigt"),
    fitting.Line(),
    fitting.Line(intercept=False),
    fitting.MultipleLinear(),
    fitting.Polynomial(7),
    fitting.Polynomial(),
    fitting.Peaks(),
    fitting.Peaks(count=2, baseline=1),
    fitting.Basis(["1", "x", "sqrt(x)", "ln(x)"]),
    fitting.Fourier(4),
    fitting.Chebyshev(12),
    fitting.BSplines(12),
    fitting.BSplines(),
    fitting.Peaks("emg"),
    fitting.Peaks("voigt", at=(30, 82)),
    fitting.SmoothingSpline(),
    fitting.SmoothingSpline(12),
    fitting.InterpolatingSpline(),
    fitting.InterpolatingSpline("not-a-knot"),
    fitting.InterpolatingSpline("monotone"),
    fitting.CompressedSpline(),
    fitting.ExtremaSpline(),
    fitting.ExtremaSpline(equations="direct"),
]
every_model = pytest.mark.parametrize("model", EVERY_MODEL, ids=repr)


def example():
    """Whole numbers, so that every dtype holds them exactly."""
    x = np.arange(1.0, 121)
    curve = 300 + 2000 * np.exp(-(((x - 35) / 9) ** 2)) + 5000 * np.exp(-(((x - 80) / 13) ** 2))
    return x, np.round(curve + 40 * np.random.default_rng(0).standard_normal(len(x)))


def assert_same_curve(found, expected):
    assert_allclose(found, expected, rtol=0, atol=1e-6 * np.ptp(expected))


def test_every_method_is_under_contract():
    assert {type(model) for model in EVERY_MODEL} == set(METHODS)


@every_model
def test_row_order_changes_nothing(model):
    x, y = example()
    order = np.random.default_rng(1).permutation(len(x))

    original, shuffled = fitting.fit(x, y, model), fitting.fit(x[order], y[order], model)

    assert_same_curve(shuffled.predict(x), original.predict(x))
    assert_same_curve(shuffled.residuals, original.residuals[order])


@every_model
@pytest.mark.parametrize(("x_type", "y_type"), [(np.uint8, np.int16), (np.float32, np.float32), (object, "Int64")])
def test_dtype_changes_nothing(model, x_type, y_type):
    x, y = example()

    converted = fitting.fit(x.astype(x_type), pd.Series(y).astype(y_type), model)

    assert_array_equal(converted.predict(x.astype(x_type)), fitting.fit(x, y, model).predict(x))


@every_model
@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-9, 1e9), (1e9, 1e-9), (3600, 1e-3)])
def test_units_change_no_prediction(model, x_unit, y_unit):
    x, y = example()

    places = {"at": [place * x_unit for place in model.at]} if isinstance(model, fitting.Peaks) else {}

    converted = fitting.fit(x * x_unit, y * y_unit, replace(model, **places))

    assert_same_curve(converted.predict(x * x_unit) / y_unit, fitting.fit(x, y, model).predict(x))


@every_model
def test_inputs_are_left_untouched_and_not_shared(model):
    x, y = (values[::-1].copy() for values in example())
    before = x.copy(), y.copy()

    fit = fitting.fit(x, y, model)
    assert_array_equal((x, y), before)
    x[:], y[:] = 1, 0

    assert_allclose(fit.residuals, before[1] - fit.predict(before[0]), atol=1e-9)


@every_model
def test_the_sum_of_squares_is_that_of_the_residuals(model):
    fit = fitting.fit(*example(), model)

    assert fit.rss == pytest.approx(np.sum(fit.residuals**2), rel=1e-9)


@every_model
@pytest.mark.parametrize("order", [1, 2])
def test_derivatives_agree_with_the_curve(model, order):
    fit = fitting.fit(*example(), model)
    x, step = np.linspace(3.3, 117.3, 25), 1e-4

    differences = (fit.derivative(x + step, order - 1) - fit.derivative(x - step, order - 1)) / (2 * step)

    assert_allclose(fit.derivative(x, order), differences, atol=1e-6 * max(abs(differences).max(), 1))


@every_model
def test_integrals_agree_with_the_curve(model):
    fit = fitting.fit(*example(), model)

    expected, _ = quad(fit.predict, 12.5, 101, limit=200)

    assert fit.integral(12.5, 101).value == pytest.approx(expected, rel=1e-7)
    assert fit.integral(101, 12.5).value == pytest.approx(-expected, rel=1e-7)


@every_model
def test_gaps_are_left_out_with_a_note(model):
    x, y = example()

    fit = fitting.fit(np.append([np.nan, 5], x), np.append([1, np.inf], y), model)

    assert_same_curve(fit.predict(x), fitting.fit(x, y, model).predict(x))
    assert np.isnan(fit.residuals[:2]).all() and np.isfinite(fit.residuals[2:]).all()
    assert any("rows 1 and 2" in str(note) for note in fit.notes)


@every_model
@pytest.mark.parametrize(
    ("x", "y", "cause"),
    [
        ([], [], "no rows"),
        ([1, 2, 3], [1, 2], "equally long"),
        ([1, 2, "three"], [1, 2, 3], '"three" in row 3'),
        ([np.nan, 1], [1, np.nan], "No row"),
    ],
)
def test_bad_data_are_refused_with_the_cause(model, x, y, cause):
    with pytest.raises(fitting.FittingError, match=cause):
        fitting.fit(x, y, model)


@pytest.mark.parametrize("model", [m for m in EVERY_MODEL if m != fitting.Line(intercept=False)], ids=repr)
def test_one_distinct_x_is_refused(model):
    with pytest.raises(fitting.FittingError, match=r"every x is 0\.1"):
        fitting.fit(np.full(30, 0.1), np.arange(30), model)
