"""Several files as one long table."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from fitting.errors import FittingError, Note, listed
from fitting.tables import limits

if TYPE_CHECKING:
    import pandas as pd


def stack_files(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Put tables one under another, with a last column of text that names each row's file.

    Columns are matched by name, or by position where the names differ but the tables are equally wide.
    """
    import pandas as pd

    if not tables:
        raise FittingError("There are no files to combine. Add at least one.")
    first_file, first = next(iter(tables.items()))
    limits.check_shape(sum(len(table) for table in tables.values()) + 1, first.shape[1])

    label = "file"
    while any(label in table for table in tables.values()):
        label = f"source {label}"
    parts, notes = [], []
    units: dict[str, str] = {}
    for file, table in tables.items():
        notes += [replace(note, text=f"{file}: {note.text}") for note in table.attrs.get("notes", ())]
        names, remark = _match_columns(first, table)
        if not names:
            raise FittingError(
                f"{file} has the columns {listed(table.columns)}, but {first_file} has {listed(first.columns)}. "
                "Give them the same columns, or open them one at a time."
            )
        if remark:
            notes.append(Note("columns-matched", f"{file}: its columns differ from those of {first_file}. {remark}"))
        for own, unit in table.attrs.get("units", {}).items():
            if own in names and units.setdefault(names[own], unit) != unit:
                raise FittingError(
                    f'"{own}" is in {unit} in {file}, but in {units[names[own]]} in an earlier file. '
                    "Convert them to one unit, or open them one at a time."
                )
        filled = table.dropna(axis="columns", how="all")  # An empty column has no type to impose on the others.
        parts.append(filled.rename(columns=names).assign(**{label: file}))

    stacked = pd.concat(parts, ignore_index=True)
    stacked = stacked.reindex(columns=[*dict.fromkeys([*first.columns, *stacked.columns.drop(label)]), label])
    stacked.attrs = {"guesses": {}, "sheets": (), "notes": tuple(notes), "units": units}
    return stacked


def _match_columns(first: pd.DataFrame, table: pd.DataFrame) -> tuple[dict[str, str], str]:
    """The name that each column of `table` takes, and a remark on the match. No names means no match."""
    shared = [name for name in table if name in first]
    in_place = first.shape[1] == table.shape[1] and all(
        first.columns.get_loc(name) == table.columns.get_loc(name) for name in shared
    )
    names = {name: name for name in table}
    if len(shared) == first.shape[1] == table.shape[1]:
        remark = ""
    elif in_place:
        names = dict(zip(table.columns, first.columns))
        renamed = (f'"{own}" as "{name}"' for own, name in names.items() if own != name)
        remark = f"They were matched by position: {listed(renamed)}."
    elif len(shared) >= 2:
        remark = f"They were matched by name, and only {listed(shared)} are in both."
    else:
        return {}, ""
    alike = all(_alike(table[own], first[name]) for own, name in names.items() if name in first)
    return (names, remark) if alike else ({}, "")


def _alike(one: pd.Series, other: pd.Series) -> bool:
    kinds = {column.dtype.kind for column in (one, other) if column.notna().any()}
    return len(kinds) <= 1 or kinds <= set("iuf")
