import io
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import fitting
from fitting.analysis import Questions
from fitting.export import workbook as workbook_module
from fitting.export.tables import result_tables
from fitting.export.workbook import workbook
from fitting.tables.writer import to_csv
from tests.export import cases
from tests.export.cases import CASES, fitted


def made(case):
    return {title: make() for title, make in result_tables(*fitted(case)).items()}


def sheets(content):
    return pd.read_excel(io.BytesIO(content), None, engine="calamine")


@pytest.mark.parametrize("case", CASES)
def test_workbook_and_csv_keep_every_digit(case):
    book = sheets(workbook(*fitted(case)))

    for title, table in made(case).items():
        text = pd.read_csv(io.BytesIO(to_csv(table)))
        numeric = [k for k, dtype in enumerate(table.dtypes) if dtype.kind in "if"]
        for read in (book[title], text):
            assert_array_equal(read.iloc[:, numeric].to_numpy(float), table.iloc[:, numeric].to_numpy(float))


def test_a_line_has_the_textbook_parameters_and_intervals():
    x, y = np.arange(12.0), np.arange(12.0) + cases.noise(12)
    analysis, table = cases.analysed(pd.DataFrame({"x": x, "y": y}), "x", "y", questions=Questions(formulas="2*slope"))
    tables, reference = result_tables(analysis, table, analysis.fit(table)), stats.linregress(x, y)
    reach = stats.t.ppf(0.975, 10) * reference.stderr
    expected = np.array([reference.slope, reference.stderr, reference.slope - reach, reference.slope + reach])

    assert_allclose(tables["Parameters"]().set_index("Parameter").loc["slope"].iloc[:4].astype(float), expected)
    assert_allclose(tables["Derived"]().set_index("Quantity").loc["2*slope"], 2 * expected)
    assert tables["Statistics"]().set_index("Statistic").loc["R²", "Value"] == pytest.approx(reference.rvalue**2)


def test_the_data_say_which_rows_were_fitted():
    pendulum, log = made(cases.pendulum), made(cases.logger)["Data"]
    data, g = pendulum["Data"], pendulum["Parameters"]["Value"][0]

    assert data.loc[data["Status"] != "fitted", ["Row", "Status"]].to_numpy().tolist() == [[5, "excluded"]]
    assert_allclose(data["Residual"], data["T (s)"] - 2 * np.pi * np.sqrt(data["L (m)"] / g))
    assert_array_equal(log["Status"] == "fitted", log.iloc[:, 2].between(5, 100))


def test_the_curve_is_the_sum_of_its_components():
    curve = made(cases.spectrum)["Curve"]

    assert_allclose(curve.filter(regex="^(Peak|Baseline)").sum(axis="columns"), curve["Fitted"])


def test_intervals_that_are_stopped_give_way_to_walds_under_that_name():
    def stop(_):
        raise fitting.FittingError("Stopped.")

    analysis, table, fit = fitted(cases.doses)
    analysis = replace(analysis, intervals=replace(analysis.intervals, method="bootstrap"))

    assert "95% Wald interval, from" in result_tables(analysis, table, fit, stop)["Parameters"]()


def test_names_stay_text_in_the_workbook():
    content = workbook(*fitted(cases.hostile))
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        markup = b"".join(map(archive.read, archive.namelist()))
    _, x, y, *_ = sheets(content)["Data"].columns

    assert b"<f>" not in markup and b"<hyperlink" not in markup
    assert x.startswith('=HYPERLINK("x")') and y.strip() == cases.HOSTILE_Y


def test_a_table_too_long_for_a_sheet_is_named_and_not_cut_short(monkeypatch):
    monkeypatch.setattr(workbook_module, "SHEET_ROWS", 599)
    book = sheets(workbook(*fitted(cases.logger)))

    assert "Data" not in book and "Parameters" in book
    assert "Data has 600 rows" in " ".join(book["About"]["This fit"])
