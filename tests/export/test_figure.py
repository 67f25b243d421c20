import io
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread

from fitting import FittingError
from fitting.analysis import View
from fitting.export.figure import figure_file
from tests.export import cases
from tests.export.cases import fitted


def drawing(*result, **options):
    return ElementTree.fromstring(figure_file(*result, "svg", **options))


def words(svg):
    return ["".join(text.itertext()) for text in svg.iterfind(".//{*}text")]


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        (cases.pendulum, {"L (m)", "T (s)", "Residual (s)", "Excluded", "95% confidence"}),
        (cases.spectrum, {"Components"}),
        (cases.doses, {"0", "1", "10", "100", "1000", "Dose (nM)"}),
        (cases.logger, {"09:00", "Time (UTC)", "Outside the range"}),
        (cases.triplicates, {"Mean ± SD", "95% prediction"}),
        (cases.hostile, {cases.HOSTILE_Y}),
        (cases.reactor, {"Observed Yield (%)", "Fitted Yield (%)"}),
    ],
)
def test_the_figure_names_what_it_shows(case, expected):
    assert expected <= set(words(drawing(*fitted(case))))


def test_each_fitted_point_has_a_bar_for_x_and_for_y():
    groups = drawing(*fitted(cases.pendulum), residuals=False).iterfind(".//{*}g[@id]")

    assert [len(group) for group in groups if group.get("id").startswith("LineCollection")] == [10, 10]


def test_files_have_the_size_and_fonts_that_journals_ask_for():
    result = fitted(cases.spline)
    pdf = figure_file(*result, "pdf")

    assert imread(io.BytesIO(figure_file(*result, "png", width=85))).shape[1] == pytest.approx(85 / 25.4 * 600, abs=1)
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf


def test_many_points_are_thinned():
    table = pd.DataFrame({"x": np.arange(200_000.0), "y": cases.noise(200_000)})
    analysis, _ = cases.analysed(table, "x", "y")

    assert 1000 < len(drawing(analysis, table, analysis.fit(table)).findall(".//{*}use")) < 7000


def test_log_axes_with_nothing_to_show_still_give_a_figure():
    table = pd.DataFrame({"x": -np.arange(1.0, 9), "y": cases.noise(8) - 9})
    analysis, _ = cases.analysed(table, "x", "y", view=View(log_x=True, log_y=True))

    assert "Data" in words(drawing(analysis, table, analysis.fit(table)))


def test_threads_draw_the_same_bytes():
    result = fitted(cases.triplicates)
    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(lambda _: figure_file(*result, "svg"), range(3))) == {figure_file(*result, "svg")}


@pytest.mark.parametrize("options", [{"form": "gif"}, {"width": 1e6}])
def test_impossible_figures_are_refused(options):
    with pytest.raises(FittingError, match=r"formats are|Choose from"):
        figure_file(*fitted(cases.spline), **options)
