"""Text to a table.

A long file is first read without its middle. If the table runs through the gap, and Arrow's CSV reader finds
nothing there but plain numbers and ISO dates, they are spliced in. Otherwise the whole file is read as usual.
"""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from fitting.errors import FittingError, Note
from fitting.tables import limits
from fitting.tables.assembly import Assembled, assemble
from fitting.tables.options import SPACES, Options
from fitting.tables.separator import choose_separator
from fitting.tables.source import tidy
from fitting.tables.splitting import split_cells, split_lines

LONG_TEXT = 1_000_000  # Characters.
_HEAD, _TAIL = 40_000, 10_000  # Bytes.
_MISSING = ["", "NA", "N/A", "#N/A", "#DIV/0!", "Bad", "null", "NULL", "-", "---"]


def read_text(text: str, options: Options) -> Assembled:
    if len(text) > LONG_TEXT:
        data = text.encode()
        breaks = int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n"))) or data.count(b"\r")
        limits.check_shape(breaks + (text[-1] not in "\r\n"), 1)
        if spliced := _read_around_the_middle(data, breaks, options):
            return spliced
    lines = split_lines(tidy(text))
    return _read_lines(lines, np.arange(1, len(lines) + 1), options)


def _read_lines(lines: pa.Array, numbers: np.ndarray, options: Options) -> Assembled:
    separator = options.separator
    if separator is None:
        start = options.first_row or (options.names_row or 0) + 1
        # One row more, since the names help to tell one column from two.
        chosen = (numbers >= start - 1) & (numbers <= (options.last_row or numbers[-1]))
        separator = choose_separator(lines.filter(chosen), nearest=start > 1 and not options.last_row)
    _check_cells(lines, separator)
    result = assemble(split_cells(lines, numbers, separator), replace(options, separator=separator))
    if options.separator is None and separator == "," and result.guesses.names_row == 0:
        first = int(np.searchsorted(numbers, result.row_numbers[0]))
        result.notes.extend(_note_commas(result.table, lines[first].as_py(), lines[first - 1].as_py() if first else ""))
    return result


def _note_commas(table: pd.DataFrame, line: str, above: str) -> list[Note]:
    """Columns of whole numbers with no names may be the halves of numbers with decimal commas."""
    if not re.fullmatch(r"-?\d+,\d+(?:,-?\d+,\d+)*", line) or (table.select_dtypes("number") % 1).any(axis=None):
        return []
    cells = line.count(",") + 1
    if cells == 2:
        text = f'"{line}" was read as two columns. If it is one number, choose the tab as separator.'
    elif cells == 2 * (above.count(",") + 1):
        text = f'"{line}" was read as {cells} columns. If it has decimal commas, save it with another separator.'
    else:
        return []
    return [Note("comma-separated", text)]


def _check_cells(lines: pa.Array, separator: str) -> None:
    """Estimate the number of cells from evenly spread lines, so as to refuse before the work of splitting them all."""
    sample = lines.take(np.arange(0, len(lines), len(lines) // 200 + 1)).to_pylist()
    mark = None if separator == SPACES else separator
    widths = [len(line.split(mark, limits.MAX_COLUMNS)) for line in sample if line]
    columns = int(np.median(widths or [1]))
    if columns > limits.MAX_COLUMNS or columns * len(lines) > limits.MAX_CELLS:
        limits.check_shape(pc.sum(pc.greater(pc.binary_length(lines), 0)).as_py(), columns)


def _read_around_the_middle(data: bytes, breaks: int, options: Options) -> Assembled | None:
    start, stop = data.find(b"\n", _HEAD) + 1, data.rfind(b"\n", 0, -_TAIL) + 1
    if not 0 < start < stop:
        return None
    head, tail = split_lines(tidy(data[:start].decode()))[:-1], split_lines(tidy(data[stop:].decode()))
    middle = pa.py_buffer(data)[start:stop]
    count = breaks - data.count(b"\n", 0, start) - data.count(b"\n", stop)
    numbers = np.concatenate([np.arange(len(head)), len(head) + count + np.arange(len(tail))]) + 1
    if any(row and len(head) < row <= len(head) + count for row in (options.first_row, options.last_row)):
        return None
    try:
        ends = _read_lines(pa.concat_arrays([head, tail]), numbers, options)
    except FittingError:  # The middle may hold the table, or what settles an ambiguity.
        return None

    seam = int(np.searchsorted(ends.row_numbers, len(head) + 1))
    separator, decimal = ends.guesses.separator, ends.guesses.decimal
    spans_the_gap = ends.row_numbers[max(seam - 1, 0) : seam + 1].tolist() == [len(head), len(head) + count + 1]
    if not (spans_the_gap and separator and separator.isascii() and decimal and decimal != separator):
        return None
    limits.check_shape(len(ends.table) + count + 1, len(ends.positions))
    # With any of these notes, the middle could change how the ends are read.
    incomplete = {note.code for note in ends.notes} & {"uneven-rows", "duration", "time-zones"}
    if incomplete or ends.guesses.date_order or any(dtype.kind not in "fM" for dtype in ends.table.dtypes):
        return None
    types = {position: pa.from_numpy_dtype(dtype) for position, dtype in zip(ends.positions, ends.table.dtypes)}
    plain = _read_plain_values(middle, head[-1].as_py().count(separator) + 1, types, separator, decimal)
    if plain is None or len(plain) != count:
        return None
    columns = {}
    for (name, column), inner in zip(ends.table.items(), plain.columns):
        chunks = [chunk.to_numpy(zero_copy_only=False) for chunk in inner.chunks]
        columns[name] = np.concatenate([column.to_numpy()[:seam], *chunks, column.to_numpy()[seam:]])
    return replace(ends, table=pd.DataFrame(columns, copy=False))


def _read_plain_values(
    data: pa.Buffer, width: int, wanted: dict[int, pa.DataType], separator: str, decimal: str
) -> pa.Table | None:
    """The wanted columns, if each holds only its type, with no gap in the first, and the others hold nothing."""
    types = {str(position): wanted.get(position, pa.null()) for position in range(width)}
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=list(types)),
            pyarrow.csv.ParseOptions(delimiter=separator, quote_char=False, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=types, decimal_point=decimal, null_values=_MISSING),
        ).select([str(position) for position in wanted])
    except (pa.ArrowInvalid, KeyError):
        return None
    return None if table.column(0).null_count else table
