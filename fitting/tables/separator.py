"""Which character separates the cells."""

from __future__ import annotations

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fitting.tables import limits
from fitting.tables.ambiguity import AmbiguousTable, Reading
from fitting.tables.finding import find_table
from fitting.tables.grid import Grid, Kind
from fitting.tables.options import SEPARATORS, SPACES
from fitting.tables.splitting import split_cells

ONE_COLUMN = "\t"  # A table of one column has no separator, and this one leaves its cells whole.
_SAMPLE_CHARACTERS = 100_000
_SAMPLE_PLACES = 5
_LONG_LIST = 20  # So many lines in order, such as "1,234" and "2,345", are no accident.
_MOST, _SOME = 0.7, 0.2  # Shares of the rows.
_COMMA_NUMBER = re.compile(r"[-+−]?\d+(?:,\d+)?(?:[eE][-+]?\d+)?|[-+−]?\d{1,3}(?:\.\d{3})+,\d+")

_SPACED_COMMA_NUMBERS = re.compile(r"(?:(?:^ *|, +)-?\d+,\d+(?:[eE][-+]?\d+)?){2,} *")


def choose_separator(lines: pa.Array, *, nearest: bool = False) -> str:
    """Find the rows of the table with whichever separator shows them best, then the first that splits them cleanly."""
    sample = _sample(lines)
    text = "\n".join(sample.to_pylist())
    longest = max(text.split("\n"), key=len)
    widths = {mark: len(longest.split(mark.strip(" ") or None, limits.MAX_COLUMNS)) for mark in SEPARATORS}
    too_wide = [mark for mark in SEPARATORS if widths[mark] > limits.MAX_COLUMNS]
    # A separator that gives too many columns is the right one, unless a likelier one finds a table.
    marks = SEPARATORS[: SEPARATORS.index(too_wide[0])] if too_wide else SEPARATORS
    numbers = np.arange(len(sample))
    grids = {mark: split_cells(sample, numbers, mark) for mark in marks if mark in text or mark in "\t "}
    tables = {mark: found for mark, grid in grids.items() if (found := find_table(grid, 0, len(grid), nearest=nearest))}
    if not tables:
        return too_wide[0] if too_wide else ONE_COLUMN
    best = max(tables, key=lambda mark: (-max(tables[mark].rows.start, 1) * nearest, tables[mark].score))
    rows = np.array(tables[best].rows)
    rows = rows[_count(grids[best], rows, Kind.NUMBER) > 0]

    chosen = next((mark for mark in tables if _splits_cleanly(grids[mark], rows)), best)
    if chosen == "\t" and SPACES in grids and _tabs_only_align(grids["\t"], grids[SPACES], rows):
        return SPACES
    if chosen == "," and SPACES in grids and _spaces_split_better(grids[","], grids[SPACES], rows):
        return SPACES
    if chosen == "," and _commas_are_decimal(grids[","], rows):
        return ONE_COLUMN
    if chosen == SPACES and best == ONE_COLUMN and _count(grids[best], rows, Kind.DATE).all():  # As in "3 Jan 2026".
        return ONE_COLUMN
    return chosen


def _sample(lines: pa.Array) -> pa.Array:
    """Stretches of lines from top to bottom, since a preamble or a footer can be long."""
    length = (pc.mean(pc.binary_length(lines)).as_py() or 0) + 1
    stretch = max(4, int(_SAMPLE_CHARACTERS / length / _SAMPLE_PLACES))
    if len(lines) <= stretch * _SAMPLE_PLACES:
        return lines
    starts = np.linspace(0, len(lines) - stretch, _SAMPLE_PLACES).astype(int)
    return lines.take((starts[:, None] + np.arange(stretch)).ravel())


def _count(grid: Grid, rows: np.ndarray, least: Kind, most: Kind = Kind.DURATION) -> np.ndarray:
    """How many cells of each row have a kind in this range."""
    patterns, pattern_of = grid.patterns
    return ((patterns >= least) & (patterns <= most)).sum(axis=1)[pattern_of[rows]]


def _splits_cleanly(grid: Grid, rows: np.ndarray) -> bool:
    values, crammed = _count(grid, rows, Kind.NUMBER), _count(grid, rows, Kind.CRAMMED, Kind.CRAMMED)
    split = (grid.widths[rows] > 1) & (values > crammed)
    return bool(split.mean() >= _MOST and (_count(grid, rows, Kind.DASHES) > 1).mean() >= _SOME)


def _tabs_only_align(by_tabs: Grid, by_spaces: Grid, rows: np.ndarray) -> bool:
    """Whether rows have as many tabs as it takes to line them up, or spaces in the place of some."""
    uneven = np.ptp(by_tabs.widths[rows]) > 0 or _count(by_tabs, rows, Kind.CRAMMED, Kind.CRAMMED).any()
    names = _count(by_tabs, np.array(by_tabs.above(rows[0]), dtype=int), Kind.DASHES).sum()
    return bool(uneven and names <= by_spaces.widths[rows[0]] and np.ptp(by_spaces.patterns[1][rows]) == 0)


def _spaces_split_better(by_commas: Grid, by_spaces: Grid, rows: np.ndarray) -> bool:
    """Whether the commas are within numbers, as in "1,5 200,5", which they would split into 1, "5 200" and 5."""
    lines = [by_commas.line(row) for row in rows]
    if np.mean([_SPACED_COMMA_NUMBERS.fullmatch(line) is not None for line in lines]) >= _MOST:
        return not any("." in line for line in lines)
    spaced = np.array([re.search(r"[^,\s]\s+[^,\s]", line) is not None for line in lines])
    aligned = np.array(["  " in line.strip() for line in lines])
    left, before = (_count(grid, rows, Kind.TEXT, Kind.CRAMMED) for grid in (by_spaces, by_commas))
    better = (left == 0) | (left < before) | ((left == before) & aligned)
    better &= spaced & (by_spaces.widths[rows] > 1) & (_count(by_spaces, rows, Kind.NUMBER) > 0)
    return bool(better.mean() >= _MOST)


def _commas_are_decimal(grid: Grid, rows: np.ndarray) -> bool:
    """Whether lines such as "1,5" are one column and not two."""
    lines = [grid.line(row).strip() for row in rows]
    pairs = [line.split(",") for line in lines if "," in line]
    grouped = all(re.fullmatch(r"-?[1-9]\d{0,2}(?:(?:,\d{3})*(?:\.\d+)?)", line) for line in lines)
    if not pairs or not (grouped or all(map(_COMMA_NUMBER.fullmatch, lines))):
        return False
    above = [row for row in grid.above(rows[0], 2) if grid.row_kinds(row).max() < Kind.NUMBER]
    name = grid.line(above[0]).strip() if above else ""
    if "," in name or re.fullmatch(r"[#%] *\S+\s+\S+", name):  # Two names.
        return False
    if len(pairs) < len(lines) or any(re.match(r"0\d", pair[1]) for pair in pairs):
        return True
    # An x would be in strict order. A lone line above is the name of one column, unless it is a title.
    steps = np.diff([float(pair[0].replace("−", "-").replace(".", "")) for pair in pairs])
    ordered, named = (steps > 0).all() or (steps < 0).all(), len(above) == 1
    if named and (not ordered or (" " not in name and len(set(steps)) > 1)):
        return True
    if ordered and not (named and " " not in name) and not (grouped and len(pairs) < _LONG_LIST):
        return False
    left, right = pairs[0][:2]
    raise AmbiguousTable(
        f'"{lines[0]}" can be one number or two, and nothing in the file says which. Choose a reading.',
        (
            Reading(f"{lines[0]} is two columns, {left} and {right}", {"separator": ","}),
            Reading(f"{lines[0]} is one number", {"separator": ONE_COLUMN}),
        ),
    )
