"""Ranges, exclusions and peaks, as gestures change them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from fitting import drawing
from fitting.analysis import Analysis, Source, View, peak_choice
from fitting.analysis.model_choice import Constraint, ModelChoice
from fitting.analysis.scene import Scene, with_range, with_time_unit

X = np.arange(10.0)
PIXEL = (0.01, 0.01)


def opened(**columns):
    table = pd.DataFrame(columns)
    return Analysis(Source.of(table, ""), "x", "y"), table


def test_a_click_excludes_a_point_of_one_series_only_and_another_restores_it():
    analysis, table = opened(x=np.tile(X, 2), y=np.tile(2 * X + 5 * (X == 3), 2), run=np.repeat([1.0, 2.0], 10))
    second = replace(analysis, series_column="run", series="2")
    clicked = Scene.of(second, table).clicked((3.02, 11), PIXEL)
    assert clicked.fit(table).params == pytest.approx({"intercept": 0, "slope": 2})
    assert len(replace(clicked, series="1").fit(table).data) == 10
    assert Scene.of(clicked, table).excluded_rows("y").tolist() == [4]
    assert Scene.of(clicked, table).clicked((3, 11), PIXEL) == second
    assert Scene.of(second, table).clicked((3.5, 11), PIXEL) == second


def test_one_replicate_is_excluded_without_its_row_even_after_a_gap():
    analysis, table = opened(x=X, y=np.where(X == 1, np.nan, X), again=X + 9 * (X == 6))
    clicked = Scene.of(replace(analysis, replicates=("again",)), table).clicked((6, 15), PIXEL)
    fit = clicked.fit(table)
    assert (len(fit.data), fit.params["slope"]) == (18, pytest.approx(1))


def test_a_control_is_clicked_where_a_log_axis_draws_it():
    analysis, table = opened(x=[0, 1, 10, 100], y=[5, 4, 3, 2])
    scene = Scene.of(replace(analysis, view=View(log_x=True)), table)
    assert scene.scale.zero == 0.1
    assert scene.clicked((-1, 5), PIXEL).selection.rows("y") == (0,)


def test_a_lasso_takes_the_points_that_are_not_drawn_too():
    x, y = np.random.default_rng(0).uniform(-1, 1, (2, 50_000))
    analysis, table = opened(x=x, y=y)
    lassoed = Scene.of(analysis, table).lassoed([(1, 0), (0, 1), (-1, 0), (0, -1)])
    assert lassoed.selection.rows("y") == tuple(np.flatnonzero(abs(x) + abs(y) < 1))


def test_a_range_of_dates_stays_the_same_moments_in_another_unit():
    analysis, table = opened(x=pd.date_range("2026-01-01", periods=10, freq="h"), y=X**2)
    scale = Scene.of(analysis, table).scale
    ends = [scale.value(pd.Timestamp(f"2026-01-01 {time}").value / 1e6) for time in ("01:30", "04:30")]
    fit = with_time_unit(with_range(analysis, *ends), table, "minutes").fit(table)
    assert fit.data.x.tolist() == [[120, 180, 240]]


def test_zooming_brings_back_every_point_of_a_narrow_window():
    x, y = np.arange(200_000.0), np.random.default_rng(0).normal(size=200_000)
    rows = drawing.zoomed_rows(x, y, drawing.Scale(), False, (5000, 6000))
    assert set(range(5000, 6001)) < set(rows)
    assert len(rows) <= 2 * drawing.MOST_POINTS


def test_a_peak_can_be_added_beside_one_that_is_centred_beyond_the_data():
    x = np.linspace(0, 10, 200)
    analysis, table = opened(x=x, y=9 * np.exp2(-4 * ((x + 1.2) / 4) ** 2) + 0.3 * np.exp2(-4 * (x - 7) ** 2))
    model = ModelChoice("Peaks", (("at", (0.0,)), ("baseline", None)))
    model = peak_choice.with_peak(model, replace(analysis, model=model).fit(table), 7.1)
    found = replace(analysis, model=model).fit(table).params
    assert (found["centre1"], found["centre2"]) == pytest.approx((-1.2, 7))


def test_constraints_follow_their_peaks():
    rows = Constraint("centre1", low="1"), Constraint("fwhm2", tie="2*fwhm1"), Constraint("baseline0", fixed="0")
    model = ModelChoice("Peaks", (("at", (3.0, 7.0)),), rows)
    added = peak_choice.with_peak(model, None, 1.0)
    assert added.setting("at") == (1, 3, 7)
    assert added.constraints == (Constraint("centre2", low="1"), Constraint("fwhm3", tie="2*fwhm2"), rows[2])
    assert peak_choice.without_peak(added, None, 1).constraints == rows
    assert peak_choice.within(model, 5, 9).constraints == rows[2:]
