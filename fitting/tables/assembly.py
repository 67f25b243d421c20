"""A grid to a table: its rows, names and values, and an account of every row that was left out."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from fitting.errors import FittingError, Note, listed
from fitting.tables import limits
from fitting.tables.arrangement import note_arrangement
from fitting.tables.columns import Column, name_rows, quote
from fitting.tables.finding import find_table
from fitting.tables.grid import Grid, Kind
from fitting.tables.layout import Layout, merit
from fitting.tables.names import Header, HeaderReader
from fitting.tables.options import SPACES, Options
from fitting.tables.splitting import split_by_position
from fitting.tables.values import Converter

_PREAMBLE_ROWS = 100
_MOST_ROWS_IN_A_NOTE = 1000


@dataclass(frozen=True)
class Assembled:
    """A table, where in the file its rows and columns were, and how it was read."""

    table: pd.DataFrame
    row_numbers: np.ndarray
    positions: list[int]
    guesses: Options
    units: dict[str, str]
    notes: list[Note]

    def finish(self, sheets: tuple[str, ...] = ()) -> pd.DataFrame:
        notes = (*self.notes, *_note_missing(self.table))
        self.table.attrs = {"guesses": asdict(self.guesses), "sheets": sheets, "notes": notes, "units": self.units}
        return self.table


def assemble(grid: Grid, options: Options) -> Assembled:
    span = _span(grid, options)
    layout, rows = _data_rows(grid, span, options)
    if grid.separator == SPACES and np.ptp(grid.widths[rows]) and (aligned := split_by_position(grid, rows)):
        grid = aligned
        layout, rows = _data_rows(grid, span, options)

    patterns, pattern_of = grid.patterns
    used = np.flatnonzero((patterns[np.unique(pattern_of[rows])] > Kind.EMPTY).any(axis=0)).tolist()
    limits.check_shape(len(rows) + 1, len(used))
    headings = HeaderReader(grid, int(rows[0]), used, layout.typical)
    names_row = grid.index(options.names_row) if options.names_row else None
    if options.names_row is None:
        # A first row that was moved down into the data keeps the names at the top.
        breaks = np.flatnonzero(grid.filled[: rows[0]] & ~layout.regular[: rows[0]])
        top = int(breaks.max(initial=-1)) + 1 if options.first_row else int(rows[0])
        names_row = headings.find(top)
    header = headings.read(names_row)
    if names_row is not None:
        rows = _without_repeats(grid, rows, names_row)

    columns = {name: Column(grid, rows, position) for position, name in header.names.items()}
    preamble = "\n".join(grid.line(row) for row in range(max(0, rows[0] - _PREAMBLE_ROWS), rows[0]))
    units = {header.names[position]: unit for position, unit in header.units.items()}
    converter = Converter(columns, units, options, preamble)
    table = pd.DataFrame({name: converter.convert(name, column) for name, column in columns.items()}, copy=False)

    guesses = replace(
        options,
        first_row=int(grid.numbers[rows[0]]),
        last_row=int(grid.numbers[span[-1]]),
        names_row=0 if names_row is None else int(grid.numbers[names_row]),
        decimal=converter.decimal,
        date_order=converter.date_order,
    )
    notes = [*_note_left_out(layout, rows, header), *_note_uneven(grid, rows, used), *converter.notes]
    notes += note_arrangement(table, header, preamble)
    return Assembled(table, grid.numbers[rows], list(header.names), guesses, converter.units, notes)


def _span(grid: Grid, options: Options) -> range:
    """From the first row of the table to its last."""
    chosen_start = options.first_row or (options.names_row + 1 if options.names_row else None)
    start = grid.index(chosen_start or 1)
    stop = grid.index(options.last_row + 1) if options.last_row else len(grid)
    if start >= stop and len(grid):
        raise FittingError(f"The file ends before row {chosen_start}. Choose an earlier row.")
    if options.first_row and options.last_row:
        return range(start, stop)
    found = find_table(grid, start, stop, nearest=bool(chosen_start))
    if found is None:
        return range(0)
    return range(start if options.first_row else found.rows.start, stop if options.last_row else found.rows.stop)


def _data_rows(grid: Grid, span: range, options: Options) -> tuple[Layout, np.ndarray]:
    layout = Layout.of_rows(grid, span.start, span.stop)
    if layout is None or not layout.data[span.start : span.stop].any():
        raise FittingError("No table of numbers was found. Check the file, or set its separator, rows or encoding.")
    kept = layout.data[span.start : span.stop].copy()
    for end, chosen in ((0, options.first_row), (-1, options.last_row)):
        # A row that was asked for by number is data, even if its values are of other kinds than the rest.
        if chosen == grid.numbers[span[end]] and layout.as_wide[span[end]] and not layout.remark[span[end]]:
            kept[end] |= grid.row_kinds(span[end]).max() >= Kind.NUMBER
    return layout, span.start + np.flatnonzero(kept)


def _without_repeats(grid: Grid, rows: np.ndarray, names_row: int) -> np.ndarray:
    """Names with numbers among them would pass for data where they are repeated."""
    pattern_of, names = grid.patterns[1], grid.row(names_row)
    alike = rows[1:][pattern_of[rows[1:]] == pattern_of[names_row]]
    alike = alike[pc.equal(grid.cells.take(grid.starts[alike]), names[0]).to_numpy(zero_copy_only=False)]
    repeats = [row for row in alike if grid.row(row) == names]
    return np.setdiff1d(rows, repeats) if repeats else rows


def _note_left_out(layout: Layout, rows: np.ndarray, header: Header) -> list[Note]:
    grid = layout.grid
    patterns, pattern_of = grid.patterns
    left = grid.filled.copy()
    left[rows] = left[list(header.rows)] = False
    inside = np.zeros(len(grid), dtype=bool)
    inside[rows[0] : rows[-1]] = True
    adjoining = np.zeros(len(grid), dtype=bool)
    adjoining[[max(rows[0] - 1, 0), min(rows[-1] + 1, len(grid) - 1)]] = True
    has_values = ((patterns >= Kind.NUMBER).sum(axis=1) > 1)[pattern_of] & layout.as_wide
    like_data = layout.regular | (merit(patterns) >= 0.3)[pattern_of] | (adjoining & (layout.data | has_values))

    notes = []
    for code, chosen, reason in (
        ("rows-skipped", left & inside, "within the table, as comments, headings or other text"),
        ("other-numbers", left & ~inside & like_data, "as numbers that stand apart from the table or differ from it"),
        ("rows-outside", left & ~inside & ~like_data, "as text around the table"),
    ):
        if chosen.any():
            example = quote([grid.line(int(chosen.argmax()))])
            remedy = " To read them, set the first and last row." if code == "other-numbers" else ""
            numbers = grid.numbers[chosen]
            text = f"Left out {name_rows(numbers)} {reason}: {example}.{remedy}"
            notes.append(Note(code, text, rows=tuple(numbers[:_MOST_ROWS_IN_A_NOTE].tolist())))
    blank = inside & ~grid.filled
    if 0 < blank.sum() < len(rows) - 1:  # With a blank after every row, the file is only double-spaced.
        notes.append(Note("blank-rows", f"The table was read on past the blank {name_rows(grid.numbers[blank])}."))
    return notes


def _note_uneven(grid: Grid, rows: np.ndarray, used: list[int]) -> list[Note]:
    widths = np.minimum(grid.widths[rows], used[-1] + 1)
    usual = int(np.bincount(widths).argmax())
    odd = widths != usual
    if not odd.any():
        return []
    if odd.sum() == 1 and widths[-1] < usual:
        return [Note("cut-off", f"The last row, {grid.numbers[rows[-1]]}, is short. The file may have been cut off.")]
    text = (
        f"Most rows have {usual} cells, but not {name_rows(grid.numbers[rows[odd]])}. "
        "Cells were placed from the left: check that they are in the right columns."
    )
    return [Note("uneven-rows", text)]


def _note_missing(table: pd.DataFrame) -> list[Note]:
    counts = {name: int(column.isna().sum()) for name, column in table.items() if column.dtype.kind != "O"}
    counts = {name: count for name, count in counts.items() if 0 < count < len(table)}
    if not counts:
        return []
    total = sum(counts.values())
    where = listed(f'{count:,} in "{name}"' for name, count in counts.items())
    return [Note("missing-values", f"{total:,} {'value is' if total == 1 else 'values are'} missing: {where}.")]
