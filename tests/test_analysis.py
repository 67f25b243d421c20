import json
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest

import fitting
from fitting.analysis import ROW_NUMBER, Analysis, Source, View
from fitting.model_choice import KINDS, Constraint, ModelChoice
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
    chosen = replace(LINE, y_error="other")
    assert chosen.with_table(TABLE.rename(columns={"V": "U"}), Source("new")).y_error == ""


def test_derived_columns_are_fitted_from_the_plain_table_and_dropped_where_they_cannot_be_made():
    analysis = replace(LINE, x="half", derived=(DerivedColumn("half", "t/2"),))
    assert analysis.fit(TABLE).params["slope"] == pytest.approx(6)
    moved = analysis.with_table(TABLE.rename(columns={"t": "s"}), Source("new"))
    assert (moved.derived, moved.x) == ((), "s")


def test_a_sample_keeps_each_row_whole_and_spans_the_table():
    x = np.arange(10_000.0)
    sample = replace(LINE, x=ROW_NUMBER).inputs(pd.DataFrame({"V": 2 * (x + 1)}), most=500)
    assert len(sample["y"]) == 500
    assert (sample["y"] == 2 * sample["x"][ROW_NUMBER]).all()
    assert np.ptp(sample["y"]) > 19_000
