import numpy as np
import pytest
from scipy.stats import linregress

import fitting
from fitting import readings


def test_a_line_reads_its_intercept_and_slope_at_zero():
    x = np.linspace(1, 9, 20)
    y = 2 * x + np.random.default_rng(0).normal(size=20)
    fit, line = fitting.fit(x, y, fitting.Line()), linregress(x, y)
    assert readings.middle(fit) == {"x": 5}
    assert readings.reading(fit, {"x": 0}) == pytest.approx((line.intercept, line.intercept_stderr))
    assert readings.reading(fit, {"x": 0}, along="x") == pytest.approx((line.slope, line.stderr))


def test_nothing_is_read_where_the_curve_is_undefined():
    fit = fitting.fit([1, 2, 3], [0, 0.7, 1.1], "a*ln(x)")
    assert np.isnan([readings.reading(fit, {"x": -1}, along) for along in (None, "x")]).all()
