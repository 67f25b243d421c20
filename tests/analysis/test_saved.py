import json
import zlib
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from fitting import FittingError, Peaks, Polynomial, limits
from fitting.analysis import Analysis, Selection, Source
from fitting.analysis.model_choice import KINDS, Constraint, ModelChoice
from fitting.analysis.saved import minimum, packing
from fitting.analysis.saved.document import Saved, dump, load
from fitting.analysis.saved.schema import Fitted
from fitting.methods.registry import contenders
from fitting.tables.examples import EXAMPLES
from fitting.tables.synthetic import Recipe
from tests.analysis.saved_examples import elaborate


def altered(path, value):
    content = part = json.loads(dump(elaborate()))
    *way, last = (int(step) if step.isdigit() else step for step in path.split("."))
    for step in way:
        part = part[step]
    part[last] = value
    return json.dumps(content).encode()


def test_every_choice_and_every_digit_comes_back():
    saved = elaborate()
    opened = load(dump(saved))
    assert (opened.analysis, opened.page, opened.tab) == (saved.analysis, saved.page, saved.tab)
    pd.testing.assert_frame_equal(opened.table, saved.table, check_exact=True)
    assert opened.table.attrs == saved.table.attrs


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.title)
def test_every_example_comes_back(example):
    table = example.table()
    analysis = Analysis.of_example(example, table)
    opened = load(dump(Saved(analysis, table))).analysis
    assert replace(opened, model=analysis.model) == analysis
    assert opened.model.method() == analysis.model.method()


@pytest.mark.parametrize("kind", KINDS)
def test_every_method_comes_back_with_its_defaults_written_out(kind):
    saved = elaborate()
    opened = load(dump(replace(saved, analysis=replace(saved.analysis, model=ModelChoice(kind))))).analysis
    assert opened.model == ModelChoice.of(KINDS[kind]())


def test_every_model_that_a_ranking_offers_comes_back():
    saved = elaborate()
    for method in [*contenders().values(), Polynomial(np.int64(2)), Peaks(at=(1, np.float64(2.5)))]:
        opened = load(dump(replace(saved, analysis=saved.analysis.with_method(method))))
        assert opened.analysis.model.method() == method


def test_half_a_million_exclusions_take_little_room():
    recipe = Recipe(count=1_000_000)
    table, selection = recipe.table(), Selection().with_rows("y", range(1, 1_000_000, 2))
    content = dump(Saved(Analysis(Source.of(table, "", recipe), "x", "y", selection=selection), table))
    assert len(content) < 2000
    assert load(content).analysis.selection == selection


def test_a_link_cannot_claim_the_digest_of_other_data():
    victim = Source.of(Recipe().table(), "").digest
    assert load(altered("analysis.source.digest", victim)).analysis.source == elaborate().analysis.source


@pytest.mark.parametrize(
    ("path", "value", "reason"),
    [
        ("version", 2, "newer Fitboard"),
        ("version", "1", "not a saved"),
        ("format", "fitboard-model", "not a saved"),
        ("page", "../dashboard", "damaged"),
        ("surprise", 1, "damaged"),
        ("analysis.surprise", 1, "damaged"),
        ("analysis.search", "yes", "damaged"),
        ("analysis.y", "gone", "columns"),
        ("analysis.series", "Z", "series"),
        ("analysis.solver", "magic", "solver"),
        ("analysis.time_unit", "aeons", "unit of time"),
        ("analysis.errors.y", "constant", "errors of y"),
        ("analysis.errors.robust", "very", "robust"),
        ("analysis.intervals.level", 7, "intervals"),
        ("analysis.selection.low", float("nan"), "damaged"),
        ("analysis.questions.replicates", 0, "replicates"),
        pytest.param("analysis.questions.places", "1 " * 1_000_001, "limit of 2 MB", id="long settings"),
        ("analysis.model.kind", "os.system", "no method"),
        ("analysis.model.settings", [["text", 5]], "damaged"),
        ("analysis.model.settings", [["__class__", ""]], "lacks"),
        ("analysis.model", {"kind": "Polynomial", "settings": [["degree", 10**6]]}, "Degree"),
        ("analysis.derived", [{"name": f"d{k}", "formula": "t"} for k in range(5000)], "5,000 columns"),
        ("analysis.derived", [{"name": "t", "formula": "2"}], "columns"),
        ("analysis.source.recipe", {}, "either a table or a recipe"),
        ("excluded", {"t": "AAAA"}, "damaged"),
        ("excluded", {"t": packing.pack_rows([0], 10**6)}, "damaged"),
        ("table", None, "either a table or a recipe"),
        ("table.columns", [], "damaged"),
        ("table.columns.0.cells", [1.0], "equal lengths"),
        ("table.columns.0.cells.0", "1", "damaged"),
        ("table.columns.0.infinite", {"99": 1}, "damaged"),
        ("table.columns.1.name", "t", "different names"),
        ("table.columns.4.cells.0", 10**30, "damaged"),
        ("table.columns.6.cells.0", "noon", "damaged"),
    ],
)
def test_what_no_control_could_make_is_refused(path, value, reason):
    with pytest.raises(FittingError, match=reason):
        load(altered(path, value))


@pytest.mark.parametrize("content", [b"", b"x,y\n1,2", b"\xff\xfe", b"[" * 100_000, b"null"], ids=len)
def test_another_kind_of_file_is_refused(content):
    with pytest.raises(FittingError, match="not a saved"):
        load(content)


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("a*t+" * 1300 + "1", "5,000"),
        ("(" * 60 + "a*t" + ")" * 60, "50 deep"),
        ("+".join(f"p{k}*t" for k in range(201)), "200"),
    ],
    ids=["long", "deep", "wide"],
)
def test_a_formula_from_a_link_meets_the_limits_of_a_typed_one(formula, reason):
    opened = load(altered("analysis.model.settings", [["text", formula]]))
    with pytest.raises(FittingError, match=reason):
        opened.analysis.fit(opened.table)


def test_no_damaged_address_opens_as_something_else():
    content = dump(elaborate(8))
    text = packing.to_text(packing.pack(content))
    for place in range(len(text) - 1):
        for damaged in (text[:place], f"{text[:place]}A{text[place + 1 :]}", f"{text[:place]}é"):
            try:
                assert packing.unpack(packing.from_text(damaged)) == content
            except FittingError as error:
                assert "damaged" in str(error)


def test_unpacking_stops_at_the_limit():
    with pytest.raises(FittingError, match="over the limit of 100 MB"):
        packing.unpack(zlib.compress(bytes(limits.SAVED_BYTES + 1), 1))


def two_minima():
    """One Gaussian can sit on the tall peak at 3 or the small one at 7."""
    x = np.linspace(0, 10, 201)
    table = pd.DataFrame({"x": x, "y": 5 * np.exp(-4 * (x - 3) ** 2) + 2 * np.exp(-4 * (x - 7) ** 2)})
    model = ModelChoice("Formula").with_settings(text="a*exp(-k*(x - m)^2)")
    return Analysis(Source.of(table, ""), "x", "y", model=model), table


def test_the_saved_minimum_is_shown_where_a_search_now_ends_elsewhere():
    analysis, table = two_minima()
    starts = (Constraint("a", "2"), Constraint("k", "4"), Constraint("m", "7"))
    earlier = replace(analysis, model=analysis.model.with_constraints(*starts), search=False).fit(table)
    held, note = minimum.regained(analysis, minimum.record(earlier), lambda it: it.fit(table))
    assert analysis.fit(table).params["m"] == pytest.approx(3)
    assert held.fit(table).params["m"] == pytest.approx(7)
    assert note.code == "held_at_saved"


def test_a_fit_that_is_found_again_changes_nothing_and_one_that_is_not_is_told():
    analysis, table = two_minima()
    fitted = minimum.record(analysis.fit(table))
    assert minimum.regained(analysis, fitted, lambda it: it.fit(table)) == (analysis, None)
    other = Fitted(parameters=fitted.parameters | {"a": 4.25}, curve=fitted.curve)
    same, note = minimum.regained(analysis, other, lambda it: it.fit(table))
    assert same == analysis
    assert "a = 4.25" in str(note)
