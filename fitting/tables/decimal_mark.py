"""Whether 1,234 is a little over one or over a thousand."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pyarrow.compute as pc

from fitting.tables.ambiguity import AmbiguousTable, Reading
from fitting.tables.columns import Column

_OTHER = {".": ",", ",": "."}


def choose_marks(columns: Mapping[str, Column], separator: str | None) -> dict[str, str]:
    """The decimal mark of each column: by its own cells, or else by those of the whole table."""
    own = {name: _marks_shown(column) for name, column in columns.items()}
    shared = set().union(*own.values())
    marks = {}
    for name, column in columns.items():
        shown = own[name] or shared
        marks[name] = min(shown) if len(shown) == 1 else _without_evidence(name, column, separator)
    return marks


def doubtful_cells(column: Column) -> np.ndarray:
    return np.array([bool(spelling and spelling.ambiguous) for spelling in column.spellings])[column.shape_of]


def _marks_shown(column: Column) -> set[str]:
    typed = [spelling for spelling, stored in zip(column.spellings, column.shape_is_stored) if spelling and not stored]
    marks = {spelling.marks for spelling in typed if len(spelling.marks) == 1}
    if any(spelling.ambiguous for spelling in typed):
        doubtful = column.cells.filter(doubtful_cells(column))
        # No number of thousands begins with a zero.
        marks |= {mark for mark in _OTHER if pc.any(pc.match_substring_regex(doubtful, rf"^\D*0\d*[{mark}]")).as_py()}
    return marks


def _without_evidence(name: str, column: Column, separator: str | None) -> str:
    doubtful = doubtful_cells(column)
    if not doubtful.any():
        return "."
    with_comma = doubtful & pc.match_substring(column.cells, ",").to_numpy(zero_copy_only=False)
    if not with_comma.any() and not _points_may_group(column, doubtful, separator):
        return "."
    text, row = column.first(with_comma if with_comma.any() else doubtful)
    written = "," if "," in text else "."
    whole, fraction = text.replace(written, ""), text.replace(written, ".")
    raise AmbiguousTable(
        f'"{text}" in row {row} of "{name}" can be {whole} or {fraction}, and nothing in the file says which. '
        "Choose the decimal mark.",
        (
            Reading(f"{text} is {whole}", {"decimal": _OTHER[written]}),
            Reading(f"{text} is {fraction}", {"decimal": written}),
        ),
    )


def _points_may_group(column: Column, doubtful: np.ndarray, separator: str | None) -> bool:
    """Three decimals are too common to ask about every time, but 950 beside 1.200 is suspect."""
    if separator == "," or not {"99", "999"} & {shape.lstrip("-") for shape in column.shapes}:
        return False
    # A program that writes 950 for 950.000 would write 1.2 for 1.200.
    return separator == ";" or bool(pc.any(pc.ends_with(column.cells.filter(doubtful), "0")).as_py())
