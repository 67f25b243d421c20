"""A table as a CSV file."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


def to_csv(table: pd.DataFrame) -> bytes:
    """Write every digit, so that `read_table` gives the same numbers back."""
    safe = table.copy()
    for position, dtype in enumerate(table.dtypes):
        if dtype.kind == "O":
            safe.isetitem(position, table.iloc[:, position].map(_as_plain_text))
    # A row of empty cells would be read as a blank line, and so be lost.
    missing = "NA" if table.isna().all(axis="columns").any() else ""
    names = [_as_plain_text(str(name)) for name in table.columns]
    # Without the byte-order mark, Excel garbles °C and µ.
    return safe.to_csv(index=False, header=names, na_rep=missing, lineterminator="\r\n").encode("utf-8-sig")


def _as_plain_text(cell: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
