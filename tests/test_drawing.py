import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fitting
from fitting import drawing


def test_few_points_are_all_drawn():
    x, y = np.random.default_rng(0).normal(size=(2, 500))
    assert_array_equal(drawing.thinned(x, y), (x, y))


@pytest.mark.parametrize("log_x", [False, True])
def test_thinning_keeps_every_spike(log_x):
    random = np.random.default_rng(1)
    x, y = np.geomspace(1, 1e6, 200_000) if log_x else np.arange(200_000.0), random.normal(size=200_000)
    spikes = np.arange(777, 200_000, 5000)
    y[spikes] = 50 * (-1) ** np.arange(len(spikes))
    order = random.permutation(len(x))
    points = drawing.thinned(x[order], y[order], log_x)
    assert len(points.x) <= drawing.MOST_POINTS
    assert set(x[spikes]) <= set(points.x)


def test_ties_do_not_defeat_thinning():
    assert 0 < len(drawing.thinned(np.ones(50_000), np.ones(50_000)).x) <= drawing.MOST_POINTS


def test_a_log_axis_drops_and_counts_what_it_cannot_show():
    x, y = np.array([0.0, 1, 2, 3]), np.array([1.0, -1, 2, 3])
    assert_array_equal(drawing.thinned(x, y, log_x=True, log_y=True).x, [2, 3])
    assert [drawing.off_axes(x, y, *logs) for logs in [(False, False), (True, False), (True, True)]] == [0, 1, 2]


def test_a_peak_far_narrower_than_a_pixel_is_drawn_to_its_full_height_and_shape():
    def peak(x):
        return 7 * np.exp(-(((x - 617.3) / 0.01) ** 2))

    x = np.append(np.linspace(0, 1000, 50), 617.3 + np.linspace(-0.03, 0.03, 12))
    fit = fitting.fit(x, peak(x), "h*exp(-((x - 617.3)/0.01)^2)")
    near = 617.3 + np.linspace(-0.05, 0.05, 201)
    assert_allclose(np.interp(near, *drawing.fitted_curve(fit)), peak(near), atol=0.07)


def test_the_line_breaks_at_a_pole():
    x = np.linspace(0, 5, 30)
    curve = drawing.fitted_curve(fitting.fit(x, 3 / (x - np.e), f"a/(x - {np.e})"))
    assert_allclose(curve.x[np.isnan(curve.y)], [np.e])
    assert not (curve.y[:-1] * curve.y[1:] < 0).any()


def test_a_curve_on_a_log_axis_has_vertices_in_every_decade():
    x = np.append(0, np.geomspace(1e-6, 1, 7))
    curve = drawing.fitted_curve(fitting.fit(x, 2 * x, fitting.Line()), log_x=True)
    assert np.histogram(np.log10(curve.x), 6, (-6, 0))[0].min() > 50


def test_a_peak_is_drawn_standing_on_its_baseline():
    x = np.linspace(0, 10, 200)
    fit = fitting.fit(x, 100 + 3 * np.exp(-((x - 4) ** 2)), fitting.Peaks(count=1))
    parts = drawing.components(fit, x)
    assert_allclose(parts["Baseline"].y, 100)
    assert_allclose(parts["Peak 1"].y, 100 + 3 * np.exp(-((parts["Peak 1"].x - 4) ** 2)))


def test_a_curve_may_stretch_the_axis_by_the_range_of_the_data():
    assert drawing.y_limits(np.array([1.0, 3.0])) == (-1, 5)
    assert drawing.y_limits(np.array([1.0, 10.0]), log_y=True) == pytest.approx((0.1, 100))
    assert drawing.y_limits(np.ones(3)) is None


def test_named_rows_are_found_after_others_were_left_out():
    fit = fitting.fit([1, 2, 3, 4, 5], [10, np.nan, 30, 40, 50], fitting.Line())
    assert fit.data.y[drawing.named_rows(fit, (2, 4))].tolist() == [40]
