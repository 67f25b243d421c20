import numpy as np
import pytest
from scipy import stats

import fitting
from fitting.analysis import IntervalChoice, Questions, readings, typed
from fitting.analysis.cells import Interval, flattened
from fitting.columns import Clock

LEVEL = IntervalChoice(level=0.9)


def test_a_line_reads_its_intercept_and_slope_at_zero():
    x = np.linspace(1, 9, 20)
    y = 2 * x + np.random.default_rng(0).normal(size=20)
    line = stats.linregress(x, y)
    [row] = flattened(readings.values(fitting.fit(x, y, fitting.Line()), Questions("0"), LEVEL).rows).to_dict("records")
    assert (row["Curve"], row["Curve error"]) == pytest.approx((line.intercept, line.intercept_stderr))
    assert (row["Slope"], row["Slope error"]) == pytest.approx((line.slope, line.stderr))
    assert row["90% confidence, to"] == pytest.approx(line.intercept + stats.t.ppf(0.95, 18) * line.intercept_stderr)
    assert row["Note"] == "extrapolated"


def test_nothing_is_read_where_the_curve_is_undefined():
    [row] = readings.values(fitting.fit([1, 2, 3], [0, 0.7, 1.1], "a*ln(x)"), Questions("-1"), LEVEL).rows
    assert np.isnan([row["Curve"].value, row["Slope"]]).all()
    assert row["Note"] == "undefined"


def test_every_reading_gets_a_row_for_each_solution_or_one_that_says_there_is_none():
    x = np.linspace(-3, 3, 13)
    rows = readings.inverses(fitting.fit(x, x**2, "a*x^2"), Questions(readings="4 -1 25"), LEVEL).rows
    assert [row["x"].value for row in rows] == pytest.approx([-2, 2, np.nan, -5, 5], nan_ok=True)
    assert [row["Note"] for row in rows[1:4]] == ["one of 2", "never reached", "extrapolated, one of 2"]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("1 2.5\n-3e2", [1, 2.5, -300]),
        ("1, 2, 3,", [1, 2, 3]),
        ("1,2,3", [1, 2, 3]),
        ("1.5,2.5", [1.5, 2.5]),
        ("0,125\n1,250\t7;−2,5", [0.125, 1.25, 7, -2.5]),
    ],
)
def test_pasted_numbers_are_read_with_either_decimal_mark(text, numbers):
    assert typed.numbers(text).tolist() == numbers


@pytest.mark.parametrize("text", ["10,20", "1,250\n2,500", "1,250.5", "3 mg", "nan"])
def test_a_list_with_two_readings_or_none_is_refused(text):
    with pytest.raises(fitting.FittingError):
        typed.numbers(text)


def test_dates_are_read_on_the_fits_clock():
    assert typed.numbers("2026-03-25 10:30 7", Clock(np.datetime64("2026-03-25T10:00"), "minutes")).tolist() == [30, 7]


def test_a_list_of_rows_reads_back():
    assert typed.row_list(typed.row_numbers("9, 1 3 - 5,4", 9)) == "1, 3-5, 9"
    for text in ("0", "10", "5-3", "two"):
        with pytest.raises(fitting.FittingError, match="from 1 to 9"):
            typed.row_numbers(text, 9)


@pytest.mark.parametrize(
    ("limits", "words"),
    [((0.00312, 512.3), "0.0031 to 510"), ((2, np.inf), "above 2"), ((np.nan, 1), "unknown")],
)
def test_an_interval_is_worded_without_hiding_a_limit(limits, words):
    assert str(Interval(*limits)) == words


@pytest.mark.parametrize("coefficients", [(4, 2), (4, -2), (1, 3, 0.1), (90, -3, 1e-9), (5, -9, 0.2)])
def test_the_spreadsheet_formula_turns_a_reading_back_into_its_x(coefficients):
    x = np.linspace(1, 9, 20)
    y = np.polynomial.polynomial.polyval(x, coefficients)
    formula = readings.inverse_formula(fitting.fit(x, y, fitting.Polynomial(len(coefficients) - 1)))
    assert eval(formula.removeprefix("="), {"A2": y, "SQRT": np.sqrt}) == pytest.approx(x, rel=1e-10)


@pytest.mark.parametrize("coefficients", [(0, -8, 1), (0, 1, 0, 1)])
def test_a_curve_that_turns_or_is_no_parabola_gets_no_such_formula(coefficients):
    x = np.linspace(1, 9, 20)
    fit = fitting.fit(x, np.polynomial.polynomial.polyval(x, coefficients), fitting.Polynomial(len(coefficients) - 1))
    assert readings.inverse_formula(fit) is None
