"""A workbook to a table."""

from __future__ import annotations

from dataclasses import replace

from fitting.errors import Note, listed
from fitting.tables.assembly import Assembled, assemble
from fitting.tables.finding import find_table
from fitting.tables.grid import Grid
from fitting.tables.options import Options
from fitting.tables.workbook import Workbook

_ROWS_SEARCHED = 500
_AMPLE_SCORE = 30  # Fifteen pairs of numbers under names.


def read_sheet(book: Workbook, options: Options) -> Assembled:
    sheet = choose_sheet(book) if options.sheet is None else options.sheet
    result = assemble(Grid.from_values(book.rows(sheet)), replace(options, sheet=sheet, separator=None, encoding=None))
    if options.sheet is None and len(book.sheets) > 1:
        others = listed(f'"{name}"' for name in book.sheets if name != sheet)
        result.notes.insert(0, Note("other-sheets", f'The sheet "{sheet}" was read. The workbook also has {others}.'))
    return result


def choose_sheet(book: Workbook) -> str:
    """The first sheet with a fair table on it, since a cover or a sheet of settings often comes before the data."""
    if len(book.visible) == 1:
        return book.visible[0]
    scores = {}
    for sheet in book.visible:
        grid = Grid.from_values(book.rows(sheet, _ROWS_SEARCHED))
        found = find_table(grid, 0, len(grid))
        scores[sheet] = min(found.score, _AMPLE_SCORE) if found else 0
        if scores[sheet] == _AMPLE_SCORE:
            break
    return next(sheet for sheet, score in scores.items() if score >= max(scores.values()) / 5)
