import numpy as np
import pandas as pd
import pytest
from scipy import optimize

from fitting.analysis.batch import series_numbers
from fitting.tables.examples import EXAMPLES
from tests.ui.driving import click, estimate, fit_columns, messages, numbers_in, rows, to_fit, upload

X = np.linspace(0, 10, 80)


def to_batch(app):
    app.switch_page("pages/batch.py").run()


def test_two_inhibitors_with_shared_plateaus_match_one_stacked_fit(app):
    to_batch(app)
    click(app, "Try the example: Two inhibitors")
    app.multiselect(key="batch.shared").set_value(["bottom", "top"]).run()
    app.selectbox(key="batch.followed").set_value("IC50").run()
    app.toggle(key="batch.tested").set_value(True).run()

    compound, dose, y = (column.to_numpy() for _, column in next(it for it in EXAMPLES if it.batch).table().items())

    def apart(dose, bottom, top, n_a, n_b, a, b):
        first = compound == "A"
        return bottom + (top - bottom) / (1 + (dose / np.where(first, a, b)) ** np.where(first, n_a, n_b))

    def common(dose, bottom, top, n_a, n_b, both):
        return apart(dose, bottom, top, n_a, n_b, both, both)

    values, covariance = optimize.curve_fit(apart, dose, y, [5, 100, 1, 1, 20, 90])
    for name, k in (("A", 4), ("B", 5)):
        assert numbers_in(rows(app)[name][0]) == pytest.approx([values[k], covariance[k, k] ** 0.5], abs=0.051)
    low, high = numbers_in(rows(app)["B"][1])
    assert high - values[5] > values[5] - low + 1
    less = np.sum((y - apart(dose, *values)) ** 2)
    more = np.sum((y - common(dose, *optimize.curve_fit(common, dose, y, [5, 100, 1, 1, 40])[0])) ** 2)
    assert f"F(1, 48) = {(more - less) / (less / 48):.4g}" in messages(app.markdown)


def test_a_bad_column_is_a_row_and_a_parameter_goes_to_fit_and_back(app):
    wobble = 0.01 * np.sin(X**2)
    fit_columns(app, x=X, **{f"at {k} K": k * X + wobble for k in (10, 20, 40)}, lone=np.where(X == 0, 1, np.nan))
    to_batch(app)
    table = app.dataframe[0].value.set_index("Series")
    assert table["slope"].dropna().tolist() == pytest.approx([10, 20, 40], abs=0.001)
    assert table["Failure"]["lone"] and "lone could not be fitted" in messages(app.warning)
    app.selectbox(key="batch.followed").set_value("slope").run()
    for step in (app.run, lambda: click(app, "Send to Fit")):
        app.session_state["batch-picture"] = "Across the series"
        step()
    to_fit(app)
    assert estimate(app, "slope")[0] == pytest.approx(1)
    app.button(key="back").click().run()
    assert app.selectbox(key="y").value == "at 10 K"


def test_the_peaks_of_one_file_are_followed_through_the_others(app):
    def spectrum(height):
        y = 5 * np.exp2(-4 * (X - 3) ** 2) + height * np.exp2(-4 * (X - 7) ** 2) + 0.01 * np.sin(X**3)
        return pd.DataFrame({"x": X, "y": y}).to_csv(index=False).encode()

    heights = np.array([4, 2, 0.02])
    upload(app, *map(spectrum, heights))
    to_fit(app)
    app.selectbox(key="method").set_value("Peaks").run()
    to_batch(app)
    assert app.dataframe[0].value["area2"].tolist() == pytest.approx(heights * np.sqrt(np.pi / np.log(16)), abs=0.02)


@pytest.mark.parametrize(
    ("names", "numbers"),
    [
        (["run7_-5C.csv", "run7_12.5C.csv"], [-5, 12.5]),
        (["s-1", "s-2"], [1, 2]),
        (["A1", "B2"], None),
        (["a", "b"], None),
    ],
)
def test_a_number_is_taken_from_names_only_where_nothing_else_differs(names, numbers):
    assert np.array_equal(series_numbers(names), numbers)
