"""One visitor's work. The `Analysis` is the truth: controls show it, and change it through this module."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd
import streamlit as st

from fitting.analysis import Analysis, Source
from fitting.errors import FittingError
from fitting.model_choice import ModelChoice
from fitting.tables.examples import EXAMPLES, Example
from fitting.tables.reader import read_table
from fitting.tables.synthetic import Recipe

SYNTHETIC = "Synthetic data"


@dataclass(frozen=True)
class Upload:
    """A file or pasted cells, with the keywords of `read_table` that the user chose."""

    name: str
    content: bytes
    options: dict[str, Any] = field(default_factory=dict)


@dataclass
class Session:
    analysis: Analysis
    table: pd.DataFrame
    recipe: Recipe = field(default_factory=Recipe)
    """As the Data page's controls have it, whether or not it is in use."""
    upload: Upload | None = None
    refusal: FittingError | None = None
    """Why the last data that were offered were not taken."""
    models: dict[str, ModelChoice] = field(default_factory=dict)
    """How each method was left, for when the user comes back to it."""
    model_is_ours: bool = True
    """Whether the model came with generated data, and so has no bearing on the user's own."""


def session() -> Session:
    if "session" not in st.session_state:
        table = EXAMPLES[0].table()
        st.session_state["session"] = Session(Analysis.of_example(EXAMPLES[0], table), table)
    return st.session_state["session"]


def analysis() -> Analysis:
    return session().analysis


def table() -> pd.DataFrame:
    return session().table


def adopt(changed: Analysis) -> None:
    """Every change to the analysis comes through here."""
    now = session()
    now.model_is_ours &= changed.model == now.analysis.model
    now.models[now.analysis.model.kind] = now.analysis.model
    now.analysis = changed


def change(**fields: Any) -> None:
    adopt(replace(analysis(), **fields))


def change_view(**fields: Any) -> None:
    change(view=replace(analysis().view, **fields))


def choose_method(kind: str) -> None:
    change(model=session().models.get(kind, ModelChoice(kind)))


def load_example(example: Example) -> None:
    generated = example.table()
    _load(generated, Analysis.of_example(example, generated))
    session().model_is_ours = True


def load_upload(upload: Upload) -> None:
    now = session()
    now.upload = upload
    try:
        read = read_table(upload.content, **upload.options)
    except FittingError as error:
        now.refusal = error
        return
    source = Source.of(read, upload.name)
    _load(read, (Analysis(source) if now.model_is_ours else now.analysis).with_table(read, source))
    now.model_is_ours = False


def load_recipe() -> None:
    now, before = session(), analysis().source.recipe
    try:
        generated = now.recipe.table()
    except FittingError as error:
        now.refusal = error
        return
    source = Source.of(generated, SYNTHETIC, now.recipe)
    changed = replace(now.analysis, source=source, x=now.recipe.x_name, y=now.recipe.y_name, more_x=())
    if before and before.formula == now.recipe.formula:
        _load(generated, changed)
    else:
        model = ModelChoice("Formula").with_settings(text=now.recipe.formula)
        _load(generated, Analysis(source, changed.x, changed.y, model=model))
        now.model_is_ours = True


def load_edited(edited: pd.DataFrame) -> None:
    name = analysis().source.name.removesuffix(", edited") + ", edited"
    _load(edited, replace(analysis(), source=Source.of(edited, name)))


def _load(new_table: pd.DataFrame, changed: Analysis) -> None:
    session().table, session().refusal = new_table, None
    adopt(changed)
