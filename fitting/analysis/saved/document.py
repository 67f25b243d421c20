"""An analysis and its table, to JSON and back."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace

import pandas as pd
from pydantic import ValidationError

from fitting.analysis.choices import Source
from fitting.analysis.saved import packing
from fitting.analysis.saved.checking import checked
from fitting.analysis.saved.schema import FORMAT, VERSION, Document, Fitted, Header, Page
from fitting.analysis.saved.table import described, restored
from fitting.analysis.whole import Analysis
from fitting.errors import FittingError
from fitting.limits import SAVED_CHOICES_BYTES
from fitting.tables.derived import with_columns
from fitting.tables.limits import MAX_CELLS, MEGABYTE, check_shape

NOT_AN_ANALYSIS = "This is not a saved Fitboard analysis, or it is cut short. Ask for it again. Data files go on Data."


@dataclass(frozen=True, eq=False)
class Saved:
    analysis: Analysis
    table: pd.DataFrame
    """With the derived columns."""
    page: Page = "fit"
    tab: str = ""
    fitted: Fitted | None = None

    @property
    def own_table(self) -> pd.DataFrame:
        return self.table.drop(columns=[column.name for column in self.analysis.derived], errors="ignore")

    @property
    def cells(self) -> int:
        """How many have to travel."""
        return 0 if self.analysis.source.recipe else self.table.size


def dump(saved: Saved) -> bytes:
    analysis, model = saved.analysis, saved.analysis.model
    packing.check_size(2 * saved.cells)
    # Every setting is written out, so that a later release may change its defaults.
    settings = {entry.name: model.setting(entry.name) for entry in fields(model.method_type)}
    document = Document(
        page=saved.page,
        tab=saved.tab,
        analysis=replace(
            analysis,
            source=replace(analysis.source, digest=""),
            model=model.with_settings(**settings),
            selection=replace(analysis.selection, excluded=()),
        ),
        excluded={
            name: packing.pack_rows(rows, len(saved.table))
            for name, rows in analysis.selection.excluded
            if name in saved.table
        },
        fitted=saved.fitted,
        table=None if analysis.source.recipe else described(saved.own_table),
    )
    content = document.model_dump_json(fallback=lambda number: number.item()).encode()  # A setting may be NumPy's.
    packing.check_size(len(content))
    return content


def dump_proven(saved: Saved) -> bytes:
    """Read back once, so that nothing is handed out that would not open."""
    content = dump(saved)
    load(content)
    return content


def load(content: bytes) -> Saved:
    packing.check_size(len(content))
    if sum(map(content.count, b",[{")) > MAX_CELLS + SAVED_CHOICES_BYTES:  # Parsed, each item takes far more room.
        raise FittingError(f"The table is over the limit of {MAX_CELLS:,} cells. Share a part of it.")
    content = content.removeprefix(b"\xef\xbb\xbf")
    _check_header(content)
    try:
        return _opened(Document.model_validate_json(content))
    except FittingError:
        raise
    except ValidationError as error:
        fault = ".".join(map(str, error.errors(include_input=False)[0]["loc"])) or "a setting"
    except (ValueError, IndexError, OverflowError) as error:
        fault = str(error)
    raise FittingError(f"This saved analysis is damaged ({fault[:80]}). Ask for it again.")


def _check_header(content: bytes) -> None:
    try:
        header = Header.model_validate_json(content)
    except ValidationError:
        raise FittingError(NOT_AN_ANALYSIS) from None
    if header.format != FORMAT:
        raise FittingError(NOT_AN_ANALYSIS)
    if header.version > VERSION:
        raise FittingError("This analysis was saved by a newer Fitboard. Update Fitboard to open it.")


def _opened(document: Document) -> Saved:
    analysis, recipe = document.analysis, document.analysis.source.recipe
    if len(document.model_dump_json(exclude={"table", "excluded"})) > SAVED_CHOICES_BYTES:
        raise FittingError(f"The settings are over the limit of {SAVED_CHOICES_BYTES // MEGABYTE} MB. Shorten them.")
    if document.table and not recipe:
        own = restored(document.table)
    elif recipe and not document.table:
        own = recipe.table()
    else:
        raise ValueError("it needs either a table or a recipe")
    check_shape(len(own) + 1, own.shape[1] + len(analysis.derived))
    table = with_columns(own, analysis.derived)
    if not set(document.excluded) <= set(table) or any(column.name in own for column in analysis.derived):
        raise ValueError("the choice of columns")
    selection = replace(analysis.selection, excluded=())
    for name, rows in document.excluded.items():
        selection = selection.with_rows(name, packing.unpack_rows(rows, len(table)))
    # The digest is the key to caches that all visitors share, so it comes from the cells and never from the sender.
    analysis = replace(analysis, source=Source.of(own, analysis.source.name, recipe), selection=selection)
    return Saved(checked(analysis, table), table, document.page, document.tab, document.fitted)
