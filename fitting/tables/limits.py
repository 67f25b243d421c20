"""How large a file may be."""

from __future__ import annotations

from fitting.errors import FittingError

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 100 * MEGABYTE
MAX_UNPACKED_BYTES = 500 * MEGABYTE
MAX_ROWS = 5_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 25_000_000


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise FittingError(f"The file is over the limit of {MAX_FILE_BYTES // MEGABYTE} MB. Save a part of it.")


def check_unpacked_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise FittingError(
            f"Unpacked, the workbook is over the limit of {MAX_UNPACKED_BYTES // MEGABYTE} MB. "
            "Save the sheet that you need by itself."
        )


def check_shape(rows: int, columns: int, cells: int | None = None) -> None:
    """Refuse too large a table. The counts include a row of names, for which the limits leave room."""
    cells = rows * columns if cells is None else cells
    for count, limit, what in (
        (rows - 1, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (cells - columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise FittingError(f"The table is over the limit of {limit:,} {what}. Save a part of it.")
