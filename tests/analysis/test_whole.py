import json
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest

import fitting
from fitting import api
from fitting.analysis import ROW_NUMBER, Analysis, ErrorChoice, Selection, Source, View
from fitting.analysis.model_choice import KINDS, Constraint, ModelChoice
from fitting.tables.derived import DerivedColumn
from fitting.tables.synthetic import Recipe

T = np.linspace(0, 5, 40)
TABLE = pd.DataFrame({"t": T, "V": 3 * T + 2, "other": np.cos(T)})
LINE = Analysis(Source.of(TABLE, "run"), "t", "V")


def typed(text, *constraints):
    return replace(LINE, model=ModelChoice("Formula", (("text", text),), constraints))


@pytest.mark.parametrize("kind", KINDS)
def test_an_analysis_is_hashable_and_made_of_plain_values(kind):
    first, second = (replace(LINE, model=ModelChoice.of(KINDS[kind]())) for _ in range(2))
    assert {first: "found"}[second] == "found"
    assert json.loads(json.dumps(asdict(first)))["model"]["kind"] == kind
    assert first.model.method() == KINDS[kind]()


def test_the_digest_sees_every_cell_and_name():
    table = pd.DataFrame({"x": np.arange(200_000.0), "label": "a"})
    number, word = table.copy(), table.copy()
    number.loc[123_457, "x"] += 1e-9
    word.loc[7, "label"] = "b"
    tables = [table, table.copy(), number, word, table.rename(columns={"x": "t"})]
    assert len({Source.of(each, "").digest for each in tables}) == 4


def test_only_what_changes_the_fit_changes_its_key():
    assert replace(LINE, view=View(log_x=True), source=Source.of(TABLE, "copy")).fit_key == LINE.fit_key
    assert replace(LINE, y="other").fit_key != LINE.fit_key


def test_a_new_table_keeps_the_chosen_columns_if_it_has_them():
    chosen = replace(LINE, y="other")
    assert chosen.with_table(TABLE * 2, Source("new")).y == "other"
    moved = chosen.with_table(pd.DataFrame({"dose": T, "effect": T**2}), Source("new"))
    assert (moved.x, moved.y) == ("dose", "effect")


def test_a_lone_column_is_fitted_against_the_row_number():
    table = pd.DataFrame({"height": [5.0, 7.0, 9.0]})
    analysis = LINE.with_table(table, Source("new"))
    assert analysis.x == ROW_NUMBER
    assert analysis.fit(table).params == pytest.approx({"intercept": 3, "slope": 2})


def test_more_predictors_count_only_for_methods_that_take_them():
    analysis = replace(LINE, more_x=("other",))
    assert analysis.fit(TABLE).data.predictors == ("t",)
    assert replace(analysis, model=ModelChoice("MultipleLinear")).fit(TABLE).data.predictors == ("t", "other")


def test_cells_fix_and_bound_parameters():
    fit = typed("a*x + b", Constraint("a", high="2.5e0"), Constraint("b", fixed="pi/2")).fit(TABLE)
    assert fit.params == pytest.approx({"a": 2.5, "b": np.pi / 2})


@pytest.mark.parametrize(
    "model", [ModelChoice("Formula", (("text", "c0 + c1*x"),)), ModelChoice("Polynomial", (("degree", 1),))]
)
def test_a_constraint_on_a_parameter_that_is_gone_has_no_effect(model):
    analysis = replace(LINE, model=model.with_constraints(Constraint("c7", fixed="1"), Constraint("c0", fixed="0")))
    assert analysis.fit(TABLE).params == pytest.approx({"c0": 0, "c1": T @ TABLE["V"] / (T @ T)})


@pytest.mark.parametrize("cell", ["many", "1,5", "2*"])
def test_a_cell_that_is_no_number_is_named(cell):
    with pytest.raises(fitting.FittingError, match="The start of a is"):
        typed("a*x", Constraint("a", start=cell)).fit(TABLE)


def test_a_remedy_becomes_part_of_the_analysis():
    keywords = {"model": "a*x + b", "fixed": {"b": 0.1}, "bounds": {"a": (0, np.inf)}, "search": False}
    wanted = typed("a*x + b", Constraint("a", low="0.0"), Constraint("b", fixed="0.1"))
    assert LINE.with_keywords(keywords) == replace(wanted, search=False)


@pytest.mark.parametrize(("formula", "truth"), [("a * x+b", {"a": 3, "b": 2}), ("a + b*x", {})])
def test_true_values_go_only_with_the_true_model(formula, truth):
    recipe = Recipe("a*x + b", (("a", 3.0), ("b", 2.0)), x_name="t", y_name="V")
    analysis = replace(typed(formula), source=Source.of(TABLE, "made", recipe))
    assert analysis.true_values(analysis.fit(TABLE)) == truth


@pytest.mark.parametrize("origin", [0, 2000, -2000])
def test_a_library_model_opened_as_a_formula_gives_the_same_parameters(origin):
    table = pd.DataFrame({"t": T + origin, "V": 4 * np.exp(-T / 1.5) + 1})
    opened = LINE.with_method(fitting.Model("Exponential decay")).as_formula(table)
    assert opened.model.kind == "Formula"
    assert opened.model.constraints == (Constraint("tau", low="0.0"),)
    assert opened.fit(table).params == pytest.approx({"a": 4, "tau": 1.5, "c": 1})


def test_own_bounds_outrank_the_librarys_in_the_opened_formula():
    library = LINE.with_method(fitting.Model("Exponential decay")).with_keywords({"bounds": {"tau": (1, 2)}})
    assert library.as_formula(TABLE).model.constraints == library.model.constraints


def test_an_error_column_does_not_pass_to_other_columns():
    chosen = replace(LINE, errors=ErrorChoice("column", "other"))
    assert chosen.with_table(TABLE.rename(columns={"V": "U"}), Source("new")).errors == ErrorChoice()


def test_derived_columns_are_fitted_from_the_plain_table_and_dropped_where_they_cannot_be_made():
    analysis = replace(LINE, x="half", derived=(DerivedColumn("half", "t/2"),))
    assert analysis.fit(TABLE).params["slope"] == pytest.approx(6)
    moved = analysis.with_table(TABLE.rename(columns={"t": "s"}), Source("new"))
    assert (moved.derived, moved.x) == ((), "s")


def test_a_ranking_takes_every_chosen_row_with_its_weight(monkeypatch):
    monkeypatch.setattr(api, "contenders", lambda: {"Line": fitting.Line()})
    x = np.arange(1.0, 10_001)
    y = x + np.sin(x) * x / 10
    analysis = replace(LINE, x=ROW_NUMBER, errors=ErrorChoice("1/x^2"), selection=Selection(high=9000.0))
    [fit] = analysis.rank(pd.DataFrame({"V": y}))
    assert len(fit.data) == 9000
    assert fit.params["slope"] == pytest.approx(np.polyfit(x[:9000], y[:9000], 1, w=1 / x[:9000])[0], rel=1e-10)


def test_a_tie_holds():
    assert typed("a*x + b", Constraint("b", tie="2*a")).fit(TABLE).params["b"] == pytest.approx(
        2 * (T + 2) @ TABLE["V"] / ((T + 2) @ (T + 2))
    )


@pytest.mark.parametrize(
    ("errors", "kind", "waiting"),
    [
        (ErrorChoice("constant", 1.0, "constant", 0.1), "Line", set()),
        (ErrorChoice("", None, "constant", 0.1), "Line", {"x"}),
        (ErrorChoice("column", None, rescale=True), "Line", {"y", "rescale"}),
        (ErrorChoice("poisson", robust="huber", correlated=True), "Line", {"robust", "correlated"}),
        (ErrorChoice(robust="huber", correlated=True), "Line", {"correlated"}),
        (ErrorChoice("1/y"), "SmoothingSpline", {"y"}),
        (ErrorChoice("constant", 1.0), "InterpolatingSpline", {"y"}),
    ],
)
def test_a_choice_that_cannot_be_honoured_is_named_and_the_fit_goes_on(errors, kind, waiting):
    analysis = replace(LINE, errors=errors, model=ModelChoice(kind))
    assert errors.set_aside(analysis.model.method_type.cannot).keys() == waiting
    assert analysis.fit(TABLE).predict(1) == pytest.approx(5)
