"""The sheets of an xlsx, xls or ods workbook as rows."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import python_calamine as calamine

from fitting.errors import FittingError, listed
from fitting.tables import limits

_CHUNK = 1 << 22
_DECLARED_CORNER = re.compile(rb'<(?:\w+:)?dimension ref="(?:\w+:)?([A-Z]{1,4})(\d{1,10})"')
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Z]{1,4})(\d{1,10})["'][^>/]*>""")
_ODS_TAG = re.compile(rb"<table:(?:covered-)?(table|table-row|table-cell)(\s[^>]*)?/?>")
_ODS_REPEATS = re.compile(rb'-repeated="(\d{1,10})"')


class Workbook:
    def __init__(self, data: bytes) -> None:
        with _damage_reported():
            if data.startswith(b"PK"):
                _check_archive(data)
            self._book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
        self.sheets = tuple(sheet.name for sheet in sheets)
        visible = tuple(sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible)
        self.visible = visible or self.sheets
        if not sheets:
            raise FittingError("The workbook has no sheet of cells. Choose another file.")

    def rows(self, sheet: str, count: int | None = None) -> list[list[Any]]:
        """The first `count` rows, or all, from cell A1 on."""
        if sheet not in self.sheets:
            raise FittingError(f"The workbook has no sheet {sheet!r}. Its sheets are {listed(self.sheets)}.")
        with _damage_reported():
            cells = self._book.get_sheet_by_name(sheet, load_merged_cells=False)
            if cells.end is None:
                return []
            limits.check_shape(cells.end[0] + 1, cells.end[1] + 1)
            return cells.to_python(skip_empty_area=False, nrows=count)


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except FittingError:
        raise
    except calamine.PasswordError as error:
        raise FittingError("The workbook has a password. Save a copy without one.") from error
    except BaseException as error:
        # A panic in calamine's Rust code is not an Exception, and its class cannot be imported.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise FittingError(
            "The file is damaged or cut off, or is not an xlsx, xls or ods workbook. Save it again, or as CSV."
        ) from error


def _check_archive(data: bytes) -> None:
    """Calamine sets aside memory for the whole rectangle that a sheet spans, so one far cell could exhaust it."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_unpacked_size(sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            if name == "content.xml" or re.search(r"worksheets/[^/]*\.xml$", name):
                with archive.open(name) as part:
                    (_check_ods if name == "content.xml" else _check_xlsx)(part)


def _whole_tags(part: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    while chunk := part.read(_CHUNK):
        whole, bracket, rest = (rest[-_CHUNK:] + chunk).rpartition(b">")
        yield whole + bracket


def _check_xlsx(part: IO[bytes]) -> None:
    rows = columns = 0
    declared = []
    for index, chunk in enumerate(_whole_tags(part)):
        # The declared size saves going through a long sheet. A short one is measured, since programs count
        # cells that are merely formatted, or declare nothing.
        if index == 0:
            declared = _DECLARED_CORNER.findall(chunk[:4096])
        corners = _FILLED_CELL.findall(chunk) + (declared if index else [])
        rows = max([rows, *map(int, {row for _, row in corners})])
        columns = max([columns, *map(_column_number, {letters for letters, _ in corners})])
        limits.check_shape(rows, columns)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _check_ods(part: IO[bytes]) -> None:
    """An ods sheet declares no size, and writes equal neighbours once, with a count."""
    row = column = widest = 0
    for chunk in _whole_tags(part):
        for tag, attributes in _ODS_TAG.findall(chunk):
            count = int(match[1]) if (match := _ODS_REPEATS.search(attributes)) else 1
            if tag == b"table":
                row = widest = 0
            elif tag == b"table-row":
                row, column = row + count, 0
            else:
                column += count
                if b"value" in attributes:
                    widest = max(widest, column)
                    limits.check_shape(row, widest)
