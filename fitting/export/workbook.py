"""A fit's tables as one xlsx workbook, in which no cell is a formula."""

from __future__ import annotations

import datetime
import io
import math
from typing import TYPE_CHECKING, Any

from fitting.analysis import Analysis
from fitting.export.methods_text import methods_text
from fitting.export.tables import result_tables
from fitting.methods.base import Progress
from fitting.result import Fit

if TYPE_CHECKING:
    import pandas as pd

SHEET_ROWS = 1_048_575
"""What a sheet holds under its row of titles."""
_OPTIONS = {"constant_memory": True, "default_date_format": "yyyy-mm-dd hh:mm:ss", "remove_timezone": True}


class _EveryDigit(float):
    """XlsxWriter formats numbers to 16 digits, and a float needs up to 17."""

    def __format__(self, _: str) -> str:
        return float.__repr__(self)


def workbook(analysis: Analysis, table: pd.DataFrame, fit: Fit, progress: Progress | None = None) -> bytes:
    """A sheet for each table, and one about the fit. A table that no sheet can hold is left out, and named there."""
    import pandas as pd
    import xlsxwriter

    about = [("Data", analysis.title), ("Methods", methods_text(analysis, fit))]
    about += [("Note", note.text) for note in fit.notes]
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, _OPTIONS) as book:
        for title, make in result_tables(analysis, table, fit, progress).items():
            if len(made := make()) <= SHEET_ROWS:
                _add_sheet(book, title, made)
            else:
                reason = f"{title} has {len(made):,} rows, and a sheet holds {SHEET_ROWS:,}. Download it as CSV."
                about.append(("Left out", reason))
        sheet = _add_sheet(book, "About", pd.DataFrame(about, columns=["About", "This fit"]))
        sheet.set_column(1, 1, 120)
    return file.getvalue()


def _add_sheet(book: Any, title: str, table: pd.DataFrame) -> Any:
    sheet, bold = book.add_worksheet(title), book.add_format({"bold": True, "bottom": 1})
    sheet.freeze_panes(1, 0)
    for column, name in enumerate(table.columns):
        sheet.set_column(column, column, min(max(len(name) + 3, 22), 50))
        _write_text(sheet, 0, column, name, bold)
    for row, cells in enumerate(table.itertuples(index=False, name=None), 1):
        for column, cell in enumerate(cells):
            if cell != cell or cell in ("", None):  # Missing values differ from themselves.
                continue
            if isinstance(cell, int | float) and math.isfinite(cell):
                sheet.write_number(row, column, _EveryDigit(cell))
            elif isinstance(cell, datetime.datetime) and cell.year >= 1900:  # Spreadsheets have no earlier dates.
                sheet.write_datetime(row, column, cell)
            else:
                _write_text(sheet, row, column, str(cell))
    return sheet


def _write_text(sheet: Any, row: int, column: int, text: str, look: Any = None) -> None:
    # XlsxWriter takes text between <r> and </r> for its own markup, and would write it unescaped.
    sheet.write_string(row, column, f" {text}" if text.startswith("<r>") else text, look)
