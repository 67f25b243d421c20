"""Small inputs on which curve fitting commonly goes wrong. Values hold to a hundredth of their error, errors to 1%."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import fitting


def e(count):
    return np.sin(np.arange(count) ** 2.0)


LINE, S = (np.arange(1.0, 7), np.array([2.1, 3.9, 6.2, 7.8, 10.1, 12.2])), np.repeat([0.2, 0.4, 0.8], 2)
T = np.linspace(0, 10, 21)
DECAY = 5 * np.exp(-T / 2) + 1 + 0.05 * e(21)
lines = pytest.mark.parametrize("line", ["a+b*x", fitting.Polynomial(1), fitting.Line()], ids=repr)


def check(fit, *expected, scales=None):
    """Each expectation is (value, error) for the next parameter, or None."""
    for k, (name, pair) in enumerate(zip(fit.params, expected)):
        if pair:
            value, error = np.array(pair) * (scales[k] if scales else 1)
            assert fit.params[name] == pytest.approx(value, abs=error / 100)
            assert fit.stderr[name] == pytest.approx(error, rel=0.01)


def unknown(fit, *names):
    return not np.isfinite([fit.stderr[name] for name in names or fit.params]).any() and fit.notes


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1, 1), (1e-9, 1e-9), (1e-9, 1e9), (1e9, 1e-9), (1e9, 1e9)])
@pytest.mark.parametrize("bounds", [None, (0, np.inf), (-1e12, 1e12)])
def test_a_decay_in_any_units_and_within_idle_bounds(x_unit, y_unit, bounds):
    fit = fitting.fit(T[::-1] * x_unit, DECAY[::-1] * y_unit, "a*exp(-x/tau)+c", bounds=bounds and {"tau": bounds})

    check(fit, (5.02575, 0.0290), (1.99414, 0.0265), (0.98724, 0.0145), scales=(y_unit, x_unit, y_unit))


@pytest.mark.parametrize("model", [fitting.Polynomial(2), "a+b*x+c*x^2"], ids=repr)
def test_a_parabola_on_timestamps(model):
    k = np.arange(11.0)
    x = 1.7e9 + 6 * k

    fit = fitting.fit(x, 20 + 0.5 * k - 0.03 * k**2 + 0.05 * e(11), model)

    check(fit, None, None, (-8.1779e-4, 3.36e-5))
    assert (fit.derivative(x[0]), fit.integral(x[0], x[-1]).value) == pytest.approx((0.081884, 1289.375), rel=1e-5)


def test_growth_by_calendar_year():
    x = np.arange(2000, 2021)

    check(fitting.fit(x, 100 * np.exp(0.08 * (x - 2000)) + 8 * e(21), "a*exp(b*x)"), None, (0.079946, 0.000931))


@pytest.mark.parametrize(("h", "dtype"), [(40, np.uint8), (1000, np.int32), (100000, np.int64)])
def test_integers_do_not_overflow(h, dtype):
    k = np.arange(1, 7)
    x = (h * k).astype(dtype)

    fit = fitting.fit(x, 2 * k**4 + 5, "a*x**4+b")

    assert fit.params["a"] * h**4 == pytest.approx(2)
    assert_allclose(fit.predict(x), 2 * k**4 + 5)


def test_a_parameter_on_its_bound():
    fit = fitting.fit(*LINE, "gain*x+c", bounds={"gain": (0, 1.5)})

    assert fit.params == pytest.approx({"gain": 1.5, "c": 1.8})
    assert unknown(fit, "gain") and "gain" in str(fit.notes[0])


def test_a_start_far_from_the_peak():
    x = np.linspace(400, 500, 41)
    arguments = x, 3 * np.exp(-((x - 460) ** 2) / 128) + 0.03 * e(41), "a*exp(-(x-m)**2/(2*s**2))"

    assert fitting.fit(*arguments, start=dict.fromkeys("ams", 1)).params["m"] == pytest.approx(460, abs=0.1)
    assert unknown(fitting.fit(*arguments, start=dict.fromkeys("ams", 1), search=False), "m")


def test_no_faster_alias():
    x = np.linspace(0, 20, 101)

    fit = fitting.fit(x, 2 * np.sin(5.3 * x + 0.7) + 1 + 0.1 * e(101), "a*sin(w*x+p)+c")

    assert fit.params["w"] == pytest.approx(5.30048, abs=1e-5)


def test_peaks_are_numbered_by_centre_whatever_the_start():
    x = np.linspace(10, 0, 101)
    y = 1 + 0.03 * e(101) + 2 * 0.5 ** ((2 * (x - 3) / 0.8) ** 2) + 5 * 0.5 ** ((2 * (x - 7) / 1.5) ** 2)

    params = fitting.fit(x, y, fitting.Peaks("gaussian", count=2), start={"centre1": 7, "centre2": 3}).params

    assert [params[name] for name in ("centre1", "fwhm1", "fwhm2")] == pytest.approx([3, 0.8, 1.5], abs=0.02)


@lines
def test_errors_of_parameters_that_are_zero(line):
    x = np.arange(-2, 3)

    check(fitting.fit(x, [4.1, 0.9, 0, 0.9, 4.1], line), (2, 1.008), (0, 0.713))
    check(fitting.fit(x, 3 * x, line, sigma=0.1), (0, 0.0447), (3, 0.0316))


@pytest.mark.parametrize(("y", "formula"), [(LINE[1], "gain*k2*x+c"), (2 * np.exp(LINE[0]) + e(6), "gain*exp(x+k2)")])
def test_parameters_that_cannot_be_separated(y, formula):
    fit = fitting.fit(LINE[0], y, formula)

    assert unknown(fit, "gain", "k2") and "gain and k2" in str(fit.notes[0]) and fit.r_squared > 0.99


def test_r_squared_is_about_the_mean():
    fit = fitting.fit(np.arange(1, 6), [10.2, 10.9, 12.1, 12.8, 14.1], "b*x")

    assert (fit.rss, fit.r_squared) == pytest.approx((75.546, -6.9456), rel=1e-4)


@lines
@pytest.mark.parametrize("factor", [1, 10])
def test_sigma_is_absolute_and_weights_are_relative(line, factor):
    weighted = fitting.fit(*LINE, line, weights=factor / S**2)

    check(fitting.fit(*LINE, line, sigma=factor * S), None, (1.97826, factor * 0.1026))
    check(weighted, None, (1.97826, 0.0521))
    assert np.ptp(weighted.band(3.5)) / 2 == pytest.approx(0.2700, abs=1e-4)
    assert_allclose(weighted.band(3.5, "prediction"), fitting.fit(*LINE, line, weights=S**-2).band(3.5, "prediction"))
    assert np.ptp(fitting.fit(*LINE, line, weights=25).band(3.5, "prediction")) / 2 == pytest.approx(0.5365, abs=1e-4)


@pytest.mark.parametrize(("option", "value"), [("sigma", 0), ("sigma", -1), ("weights", -1)])
def test_an_impossible_error_is_refused(option, value):
    with pytest.raises(fitting.FittingError, match="row 6"):
        fitting.fit(*LINE, "a+b*x", **{option: [*S[:5], value]})


def test_a_row_of_no_weight_is_no_degree_of_freedom():
    assert fitting.fit(*LINE, "a+b*x", weights=[1, 1, 0, 1, 1, 1]).dof == 3


def test_zero_counts_count():
    fit = fitting.fit(np.arange(12), [9, 7, 4, 4, 1, 2, 0, 1, 0, 0, 1, 0], "a*exp(-k*x)", loss="poisson")

    check(fit, (9.395, 2.322), (0.3869, 0.0816))
    assert (fit.dof, fit.fitted.sum()) == (10, pytest.approx(29))


@lines
@pytest.mark.parametrize(("loss", "outlier"), [("huber", 0), ("bisquare", 0), ("bisquare", 80)])
@pytest.mark.parametrize("unit", [1, 1e-9])
def test_robust_fits_with_no_scatter(line, loss, outlier, unit):
    x = np.arange(11)

    fit = fitting.fit(x, unit * (1 + 2 * x + outlier * (x == 7)), line, loss=loss)

    assert_allclose(list(fit.params.values()), [unit, 2 * unit])
    assert fit.converged and [note.rows for note in fit.notes if note.rows] == [(8,)] * bool(outlier)


@lines
def test_gaps_and_thin_data(line):
    gappy = fitting.fit([*LINE[0], np.nan, 8, 9], [*LINE[1], 1, np.inf, 1], line, sigma=[*S, 1, 1, np.nan])
    two, flat = fitting.fit([1, 3], [2, 8], line), fitting.fit(np.arange(1, 8), np.full(7, 0.1), line)

    check(gappy, None, (1.97826, 0.1026))
    assert gappy.dof == 4 and gappy.notes
    assert list(two.params.values()) == pytest.approx([-1, 3]) and two.dof == 0 and unknown(two)
    check(fitting.fit([1, 3], [2, 8], line, sigma=0.1), (-1, 0.1581), (3, 0.0707))
    assert list(flat.params.values()) == pytest.approx([0.1, 0]) and np.isnan(flat.r_squared)


@pytest.mark.parametrize("power", ["(x/ec50)**h", "exp(h*log(x/ec50))"])
def test_a_dose_of_zero_is_used(power):
    x = np.array([0, 0.1, 0.3, 1, 3, 10, 30, 100])

    fit = fitting.fit(x, 10 + 90 / (1 + (x / 2) ** 1.2) + e(8), f"lo+(hi-lo)/(1+{power})")

    check(fit, *((2.0347, 0.0491) if name == "ec50" else None for name in fit.params))
    assert (fit.dof, fit.predict(0)) == (4, pytest.approx(100.247, abs=1e-3))
