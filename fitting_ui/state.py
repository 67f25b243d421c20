"""One visitor's work. The `Analysis` is the truth: controls show it, and change it through this module."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, cast, get_args

import pandas as pd
import streamlit as st

from fitting.analysis import Analysis, ErrorChoice, Source
from fitting.analysis.model_choice import ModelChoice
from fitting.analysis.saved.document import Saved
from fitting.analysis.saved.schema import Fitted, Page
from fitting.analysis.whole import groups
from fitting.drawing import Window
from fitting.errors import FittingError
from fitting.inference.ranking import Ranking
from fitting.tables.derived import DerivedColumn, with_columns
from fitting.tables.examples import EXAMPLES, Example
from fitting.tables.roles import Roles, propose_roles
from fitting.tables.synthetic import Recipe
from fitting_ui.upload import Upload

SYNTHETIC = "Synthetic data"
MOST_UNDONE = 100


@dataclass(frozen=True)
class Comparison:
    key: Analysis
    """The `data_key` of the analysis that was ranked."""
    ranking: Ranking
    overlaid: tuple[str, ...]
    """The names of the fits that are drawn."""


@dataclass
class Session:
    analysis: Analysis
    table: pd.DataFrame
    """With the derived columns."""
    roles: Roles = field(default_factory=Roles)
    comparison: Comparison | None = None
    recipe: Recipe = field(default_factory=Recipe)
    """As the Data page's controls have it, whether or not it is in use."""
    upload: Upload | None = None
    """The files that the Data page looks into: those in use, or those that wait to be rescued."""
    refusal: FittingError | None = None
    """Why the last data that were offered were not taken."""
    models: dict[str, ModelChoice] = field(default_factory=dict)
    """How each method was left, for when the user comes back to it."""
    model_is_ours: bool = True
    """Whether the model came with generated data, and so has no bearing on the user's own."""
    history: list[Analysis] = field(default_factory=list)
    """The earlier fits of this table, for undoing."""
    parent: Session | None = None
    """The work that these data are a result of, to go back to."""
    tool: str = ""
    windows: dict[str, Window] = field(default_factory=dict)
    """Where the main chart is zoomed, by what it shows."""
    page: Page = "fit"
    tab: str = ""
    """The page that was last open, and the tab of Predict, for a link to open on."""
    expected: Fitted | None = None
    """The fit that came with a link or a file, until it has been found again."""
    notice: tuple[Analysis, str] | None = None
    """A warning above every page, for as long as the analysis has this `fit_key`."""
    example: Analysis | None = None
    """What the visitor was first shown, if that was no link."""

    @classmethod
    def of(cls, saved: Saved) -> Session:
        opened = cls(saved.analysis, saved.table, propose_roles(saved.own_table), page=saved.page, tab=saved.tab)
        opened.expected, opened.model_is_ours = saved.fitted, False
        if saved.analysis.source.name == SYNTHETIC:
            opened.recipe = saved.analysis.source.recipe or opened.recipe
        return opened

    @property
    def untouched(self) -> bool:
        return self.analysis == self.example


def session() -> Session:
    if "session" not in st.session_state:
        table = EXAMPLES[0].table()
        example = Analysis.of_example(EXAMPLES[0], table)
        st.session_state["session"] = Session(example, table, example=example)
    return st.session_state["session"]


def analysis() -> Analysis:
    return session().analysis


def table() -> pd.DataFrame:
    return session().table


def saved() -> Saved:
    now = session()
    return Saved(now.analysis, now.table, now.page, now.tab)


def open_saved(opened: Saved, keep_present: bool = True) -> None:
    """The work that it displaces can be gone back to."""
    before = session()
    st.session_state["session"] = replace(
        Session.of(opened), parent=before if keep_present and not before.untouched else None
    )
    st.session_state.pop("question", None)


def note_page(name: str) -> None:
    if name in get_args(Page):
        session().page = cast(Page, name)


def adopt(changed: Analysis) -> None:
    """Every change to the analysis comes through here."""
    now = session()
    now.model_is_ours &= changed.model == now.analysis.model
    now.models[now.analysis.model.kind] = now.analysis.model
    if changed.fit_key != now.analysis.fit_key:
        now.history = [*now.history[1 - MOST_UNDONE :], now.analysis]
    now.analysis = changed


def undo() -> None:
    """Back to the fit before. How it is shown, and what is asked of it, stay."""
    now = session()
    if now.history:
        now.analysis = now.history.pop().looking_like(now.analysis)


def change(**fields: Any) -> None:
    adopt(replace(analysis(), **fields))


def change_view(**fields: Any) -> None:
    change(view=replace(analysis().view, **fields))


def choose_method(kind: str) -> None:
    # A flat baseline under sloping data would be patched with broad false peaks, while a needless slope costs little.
    fresh = ModelChoice(kind).with_settings(baseline=1) if kind == "Peaks" else ModelChoice(kind)
    change(model=session().models.get(kind, fresh))


def load_example(example: Example) -> None:
    generated = example.table()
    _load(generated, Analysis.of_example(example, generated))
    now = session()
    now.model_is_ours, now.upload, now.refusal = True, None, None


def load_upload(upload: Upload) -> None:
    now = session()
    try:
        read = upload.read()
    except FittingError as error:
        now.refusal = error
        # No setting rescues an image or an empty file, so those do not displace the file that is being looked into.
        if all(file.lines(1, 1) for file in upload.files):
            now.upload = upload
        return
    source, series_column = Source.of(read, upload.name), read.columns[-1] if len(upload.files) > 1 else ""
    before = Analysis(source) if now.model_is_ours else now.analysis
    if not now.upload or now.upload.files != upload.files or now.refusal:
        # Another file's third column need not be an error.
        before = replace(before, errors=before.errors.without_columns(), replicates=())
    was_ours = now.model_is_ours
    _load(read, _unexcluded(before).with_table(read, source, series_column))
    if was_ours:
        now.models.clear()  # Or choosing Formula would fit an example's formula to these data.
    now.model_is_ours, now.upload, now.refusal = False, upload, None


def load_recipe() -> None:
    now, before = session(), analysis().source.recipe
    try:
        generated = now.recipe.table()
    except FittingError as error:
        now.refusal = error
        return
    source = Source.of(generated, SYNTHETIC, now.recipe)
    changed = replace(now.analysis, x=now.recipe.x_name, y=now.recipe.y_name, more_x=()).with_table(generated, source)
    now.upload = now.refusal = None
    if before and before.formula == now.recipe.formula:
        _load(generated, _unexcluded(changed))
    else:
        model = ModelChoice("Formula").with_settings(text=now.recipe.formula)
        _load(generated, Analysis(source, changed.x, changed.y, model=model))
        now.model_is_ours = True


def load_edited(edited: pd.DataFrame) -> None:
    name, own = analysis().source.name.removesuffix(", edited") + ", edited", _without_derived(edited)
    changed = replace(analysis(), source=Source.of(own, name))
    if len(own) != len(table()):
        changed = _unexcluded(changed)
    if changed.series and changed.series not in groups(edited[changed.series_column]):
        changed = replace(changed, series="")
    _load(own, changed)


def load_result(results: pd.DataFrame, name: str) -> None:
    """Go on with a table of x, y and y's error that came out of this work."""
    x, y, error = results.columns[:3]
    errors = ErrorChoice("column", error) if results[error].min() > 0 else ErrorChoice()
    opened = Analysis(Source.of(results, name), x, y, errors=errors)
    st.session_state["session"] = Session(opened, results, parent=session())


def go_back() -> None:
    st.session_state["session"] = session().parent or session()


def set_derived(columns: tuple[DerivedColumn, ...]) -> None:
    """A column that rests on one that is gone goes too."""
    before, own = analysis(), _without_derived(table())
    changed = replace(before, derived=columns).with_table(own, before.source, before.series_column)
    _load(own, replace(changed, series=before.series))


def _unexcluded(changed: Analysis) -> Analysis:
    """Exclusions are row numbers, which would name other points among other rows."""
    if changed.selection.excluded:
        st.toast("The rows have changed, so no point is excluded any more.", icon=":material/info:")
    return replace(changed, selection=replace(changed.selection, excluded=()))


def _without_derived(whole: pd.DataFrame) -> pd.DataFrame:
    return whole.drop(columns=[column.name for column in analysis().derived], errors="ignore")


def _load(own: pd.DataFrame, changed: Analysis) -> None:
    now = session()
    now.table, now.roles = with_columns(own, changed.derived), propose_roles(own)
    adopt(changed)
    now.history = []
