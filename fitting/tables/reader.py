"""Bytes to a table."""

from __future__ import annotations

import io
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from fitting.errors import FittingError
from fitting.tables.ambiguity import AmbiguousTable

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["AmbiguousTable", "RawLine", "raw_lines", "read_table"]

Source = str | PathLike[str] | bytes


class RawLine(NamedTuple):
    number: int
    text: str


def read_table(
    source: Source,
    *,
    sheet: str | None = None,
    first_row: int | None = None,
    last_row: int | None = None,
    names_row: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    import pandas as pd

    data = source if isinstance(source, bytes) else Path(source).read_bytes()
    try:
        table = pd.read_csv(io.BytesIO(data), sep=separator, decimal=decimal or ".", engine="python")
    except Exception as error:
        raise FittingError("No table was found in the file.") from error
    table = table.astype(dict.fromkeys(table.select_dtypes("number"), float))
    guesses = {"sheet": sheet, "first_row": 2, "last_row": len(table) + 1, "names_row": 1}
    guesses |= {"separator": separator, "decimal": decimal, "date_order": date_order, "encoding": encoding}
    table.attrs = {"guesses": guesses, "sheets": (), "notes": (), "units": {}}
    return table


def raw_lines(
    source: Source, *, sheet: str | None = None, encoding: str | None = None, first: int = 1, count: int = 50
) -> list[RawLine]:
    data = source if isinstance(source, bytes) else Path(source).read_bytes()
    lines = data.decode(encoding or "utf-8", "replace").splitlines()[first - 1 : first - 1 + count]
    return [RawLine(number, text) for number, text in enumerate(lines, first)]
