"""A file, as an instrument or a person saved it, to the table in it.

What loads pandas, Arrow or calamine is imported inside the functions, so that `import fitting` stays quick.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from fitting.tables.ambiguity import AmbiguousTable
from fitting.tables.options import Options
from fitting.tables.records import json_rows
from fitting.tables.source import Source, decode, is_workbook, load, tidy

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["AmbiguousTable", "RawLine", "raw_lines", "read_table", "sheet_names"]

_LONGEST_SHOWN = 2000  # Characters of one raw line.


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
    """Find and read the table in a text file, a workbook or JSON, given as a path or as bytes.

    Each keyword replaces one guess. Rows are numbered from 1, as an editor or a spreadsheet shows them, and
    `names_row=0` means that there are no names. The result's `attrs` hold "guesses" (the keywords that give this
    table), "sheets", "notes" and "units". A file that can be read in two ways raises `AmbiguousTable`.
    """
    options = Options(sheet, first_row, last_row, names_row, separator, decimal, date_order, encoding)
    data = load(source)
    if is_workbook(data):
        from fitting.tables.sheets import read_sheet
        from fitting.tables.workbook import Workbook

        book = Workbook(data)
        return read_sheet(book, options).finish(book.sheets)

    from fitting.tables.assembly import assemble
    from fitting.tables.grid import Grid
    from fitting.tables.text_file import read_text

    text, encoding = decode(data, encoding)
    options = replace(options, sheet=None, encoding=encoding)
    if (rows := json_rows(text)) is None:
        return read_text(text, options).finish()
    if names_row is None and first_row != 1:
        options = replace(options, names_row=1, first_row=first_row or 2, last_row=last_row or max(len(rows), 2))
    return assemble(Grid.from_values(rows), replace(options, separator=None)).finish()


def raw_lines(
    source: Source, *, sheet: str | None = None, encoding: str | None = None, first: int = 1, count: int = 50
) -> list[RawLine]:
    """Up to `count` lines from line `first` on, numbered as `read_table` numbers them. Tabs part a sheet's cells."""
    from fitting.tables.grid import as_text

    data = load(source)
    first = max(first, 1)
    last = first + max(count, 0) - 1
    if is_workbook(data):
        from fitting.tables.sheets import choose_sheet
        from fitting.tables.workbook import Workbook

        book = Workbook(data)
        rows = book.rows(choose_sheet(book) if sheet is None else sheet, last)
    else:
        text, _ = decode(data, encoding)
        rows = json_rows(text) or []
        if not rows:
            return _numbered(_lines(text, first, last), first)
    return _numbered(["\t".join(map(as_text, row)) for row in rows[first - 1 : last]], first)


def sheet_names(source: Source) -> tuple[str, ...]:
    """The sheets of a workbook, even of one that `read_table` refuses. Other files have none."""
    from fitting.tables.workbook import Workbook

    data = load(source)
    return Workbook(data).sheets if is_workbook(data) else ()


def _lines(text: str, first: int, last: int) -> list[str]:
    """Lines `first` to `last`, without splitting what lies far before or after them."""
    lines: list[str] = []
    start = passed = 0
    while start < len(text) and passed < last:
        stop = text.find("\n", start + 100_000) + 1 or len(text)
        block = tidy(text[start:stop]).removesuffix("\n")
        count = block.count("\n") + 1
        if passed + count >= first:
            lines += block.split("\n")[max(first - 1 - passed, 0) : last - passed]
        start, passed = stop, passed + count
    return lines


def _numbered(lines: list[str], first: int) -> list[RawLine]:
    return [RawLine(number, line[:_LONGEST_SHOWN]) for number, line in enumerate(lines, first)]
