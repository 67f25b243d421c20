import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import t

import fitting

x = np.linspace(0, 10, 41)
noise = np.random.default_rng(0).standard_normal(41)
bell = fitting.fit(x, 5 * np.exp(-((x - 4) ** 2) / 2) + 0.05 * noise, "a*exp(-(x - m)^2/(2*s^2))")
y = 2 + 3 * x + 0.4 * noise
line = fitting.fit(x, y, fitting.Line())
slope, intercept = np.polyfit(x, y, 1)
scatter = np.sqrt(np.sum((y - intercept - slope * x) ** 2) / 39)


def assert_same(found, expected):
    assert (found.value, found.stderr) == pytest.approx((expected.value, expected.stderr), rel=1e-6)


@pytest.mark.parametrize("readings", [1, 5])
def test_the_inverse_of_a_line_follows_the_textbook(readings):
    (found,) = fitting.invert(line, 25, readings)

    error = scatter / slope * np.sqrt(1 / readings + 1 / 41 + (25 - y.mean()) ** 2 / (slope**2 * 41 * x.var()))
    assert (found.value, found.stderr) == pytest.approx(((25 - intercept) / slope, error))
    assert found.high - found.value == pytest.approx(t.ppf(0.975, 39) * error)


def test_every_solution_in_range_is_found_and_none_outside_unless_asked():
    a, m, s = bell.params.values()

    assert [found.value for found in fitting.invert(bell, a / np.e)] == pytest.approx([m - s * 2**0.5, m + s * 2**0.5])
    assert fitting.invert(bell, 6, extrapolate=True) == fitting.invert(line, 100) == []
    (far,) = fitting.invert(line, 100, extrapolate=True)
    assert (far.value, far.how) == (pytest.approx((100 - intercept) / slope), "extrapolated")


def test_near_a_plateau_the_interval_is_where_the_prediction_band_holds_the_reading():
    left, right = fitting.invert(bell, 0.05)

    assert (left.low, right.high) == (-np.inf, np.inf)
    assert bell.band(right.low, "prediction")[0] == pytest.approx(0.05)


def test_many_readings_are_inverted_at_once_and_a_pole_is_no_solution():
    fit = fitting.fit(x, 1 / (x - 4.1), "a/(x - b)")
    readings = np.array([-20, -0.5, 0, np.nan, 0.5])

    found = fitting.invert_many(fit, readings)

    assert found.reading.tolist() == [0, 1, 4]
    assert_allclose(found.x.value, 4.1 + 1 / readings[found.reading])


def test_detection_limits_of_a_line_are_multiples_of_scatter_over_slope():
    limits = fitting.detection_limits(line)

    assert (limits.detection, limits.quantification) == pytest.approx((3.3 * scatter / slope, 10 * scatter / slope))


def test_features_and_their_errors_are_those_of_the_closed_forms():
    left, top, right, steepest = fitting.features(bell)

    assert [each.kind for each in (left, top, right)] == ["inflection", "maximum", "inflection"]
    for found, formula in (
        (top.x, "m"),
        (top.y, "a"),
        (left.x, "m - s"),
        (right.y, "a*exp(-0.5)"),
        (left.slope, "a/s*exp(-0.5)"),
    ):
        assert_same(found, fitting.derive(bell, formula))
    assert abs(steepest.slope.value) == pytest.approx(left.slope.value)
    assert [each.kind for each in fitting.features(line)] == ["steepest"]


def test_integrals_carry_the_covariance():
    assert_same(bell.integral(-np.inf, np.inf), fitting.derive(bell, "a*s*sqrt(2*pi)"))
    assert_same(fitting.running_integral(line, [3, 7]).item(1), fitting.derive(line, "7*intercept + 49/2*slope"))


def test_a_derived_value_has_the_error_that_it_has_as_a_parameter():
    refit = fitting.fit(bell.data.x[0], bell.data.y, "area/(s*sqrt(2*pi))*exp(-(x - m)^2/(2*s^2))")

    assert_same(fitting.derive(bell, "a*s*sqrt(2*pi)"), fitting.derive(refit, "area"))
    with pytest.raises(fitting.FittingError, match="no parameter k"):
        fitting.derive(bell, "a*k")
