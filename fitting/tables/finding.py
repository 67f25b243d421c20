"""Where the table is, among titles, settings, comments and footers.

Each common pattern of row is tried as the table's own. The rows that agree with it form runs; the longest run is
joined to its neighbours across small interruptions, and its ends are trimmed. The best of these tables wins.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np

from fitting.tables.grid import Grid, Kind, is_word
from fitting.tables.layout import Layout, merit

_PATTERNS_TRIED = 5
_FEW = 3  # So few rows can be an accident: stray numbers beside a table, or a message within it.
_NAMED = 2  # How much names above it add to the score of a table.
_LONGEST_PAGE_BREAK = 20
_MOST_ROWS_EXAMINED = 1000
_SUMMARY = re.compile(
    r"(?:(?:grand |sub)?totals?|sum(?:me)?|mean|average|avg|median|min(?:imum)?|max(?:imum)?|mittelwert|gesamt"
    r"|s\.?d|std\.? ?(?:dev)?|stdev|count)[.:]?",
    re.IGNORECASE,
)
_LOOSE_NUMBER = re.compile(
    r"(?:[<>~≈≤≥]|ca?\.?|approx\.?|about)? ?-?[\d.,]+ ?[*?+-]*|blank|control|ctrl|vehicle", re.IGNORECASE
)


@dataclass(frozen=True)
class Found:
    rows: range
    score: float


def find_table(grid: Grid, start: int, stop: int, *, nearest: bool = False) -> Found | None:
    """The best table in these rows or, if `nearest`, the first."""
    patterns, pattern_of = grid.patterns
    merits = merit(patterns)
    voters = pattern_of[start:stop]
    if nearest:
        voters = voters[merits[voters] > 0][: 2 * _FEW]
    scores = np.bincount(voters, minlength=len(patterns)) * merits

    best = None
    for pattern in np.argsort(-scores, kind="stable")[: 1 if nearest else _PATTERNS_TRIED]:
        if not scores[pattern] or (best and _NAMED * merits[pattern] * (stop - start) <= best.score):
            continue
        layout = Layout(grid, patterns[pattern])
        if rows := _grow(layout, start, stop, nearest):
            score = merits[pattern] * layout.regular[rows.start : rows.stop].sum()
            if layout.width > 1 and _heading_above(layout, rows.start) is not None:
                score *= _NAMED
            if best is None or score > best.score:
                best = Found(rows, score)
    if best is None:
        return None
    # One row gave only a first idea of the columns. The whole table gives a better one.
    refined = Layout.of_rows(grid, best.rows.start, best.rows.stop)
    if refined is None:
        return None
    rows = _grow(refined, start, stop, nearest, around=best.rows) or best.rows
    return Found(_extend(refined, _trim(refined, rows), start, stop), best.score)


def _grow(layout: Layout, start: int, stop: int, nearest: bool, around: range | None = None) -> range | None:
    """The largest group of runs that belong together."""
    groups: list[range] = []
    for run in _runs(layout, start, stop):
        if groups and _belong_together(layout, groups[-1], run):
            groups[-1] = range(groups[-1].start, run.stop)
        else:
            groups.append(run)
    if around:
        groups = [group for group in groups if group.start < around.stop and around.start < group.stop]
    if nearest:
        groups = groups[:1]
    return max(groups, key=lambda group: layout.regular[group.start : group.stop].sum(), default=None)


def _runs(layout: Layout, start: int, stop: int) -> list[range]:
    """Stretches of members that hold at least one regular row."""
    rows = start + np.flatnonzero(layout.grid.filled[start:stop])
    member, regular, steps = layout.member[rows], layout.regular[rows], np.diff(rows)
    linked = member[:-1] & member[1:]
    if linked.any():
        # A blank line sets odd rows apart, unless the whole table is double-spaced.
        linked &= (steps <= np.median(steps[linked])) | (regular[:-1] & regular[1:])
    firsts = np.flatnonzero(member & np.append(True, ~linked))
    lasts = np.flatnonzero(member & np.append(~linked, True))
    seen = np.append(0, np.cumsum(regular))
    good = seen[lasts + 1] > seen[firsts]
    return [range(first, last + 1) for first, last in zip(rows[firsts[good]].tolist(), rows[lasts[good]].tolist())]


def _belong_together(layout: Layout, upper: range, lower: range) -> bool:
    grid = layout.grid
    gap = upper.stop + np.flatnonzero(grid.filled[upper.stop : lower.start])
    prose = gap[~layout.remark[gap] & ~layout.data[gap]][:_MOST_ROWS_EXAMINED].tolist()
    # A row such as "ERR, ERR" is a failed reading, however often it comes.
    prose = [row for row in prose if not (layout.as_wide[row] and len(set(grid.row(row))) == 1)]
    headings = [row for row in prose if layout.heading[row]]
    if len(gap) > 1 and layout.heading[gap[-1]] and _heading_above(layout, upper.start) is not None:
        headings.append(gap[-1])  # Names can be in a comment.
    renamed = bool(headings) and grid.row(headings[-1]) not in [grid.row(row) for row in grid.above(upper.start, _FEW)]

    if len(prose) <= _LONGEST_PAGE_BREAK and _continues(layout, upper, lower):
        return not renamed or len(gap) == lower.start - upper.stop  # A blank line and new names begin a new table.
    if len(prose) > _FEW or headings:
        return len(prose) <= _FEW and not renamed
    if layout.width == 1 and min(len(upper), len(lower)) < _FEW:  # Any lone number fits a table of one column.
        return len(gap) <= 1 and not layout.remark[gap].any() and (len(upper) >= _FEW or upper.start <= 1)
    named = bool(layout.heading[grid.above(upper.start, _FEW if layout.data[gap].all() else 1)].any())
    upper_is_table = len(upper) >= _FEW or not len(gap) or named
    return upper_is_table and (len(lower) >= _FEW or not prose or lower.start - upper.stop == 1)


def _continues(layout: Layout, upper: range, lower: range) -> bool:
    """Whether the first column goes on from one run to the next in the steps that it takes within them."""
    try:
        ends = [[_key(layout, row) for row in rows] for rows in (upper[-2:], lower[:2])]
    except (ValueError, IndexError):
        return False
    steps = [end[1] - end[0] for end in ends if len(end) == 2 and end[1] != end[0]]
    return layout.width > 1 and any(0.3 < (ends[1][0] - ends[0][-1]) / step < 3.5 for step in steps)


def _key(layout: Layout, row: int) -> float:
    return float(layout.grid.row(row)[layout.key].replace(",", "."))


def _heading_above(layout: Layout, row: int) -> int | None:
    for above in layout.grid.above(row, 2):
        if layout.heading[above]:
            return above
        if not layout.remark[above]:
            break
    return None


def _trim(layout: Layout, rows: range) -> range:
    """Take off a head of numbers that name or count, and a foot of totals."""
    grid = layout.grid
    odd = int(layout.regular[rows.start : rows.stop].argmax())
    heading = _heading_above(layout, rows.start)
    if 0 < odd <= _FEW and not _continues(layout, rows[:odd], rows[odd:]):
        widths = (grid.widths[rows.start], grid.widths[rows[odd]])
        fits = heading is not None and (layout.as_wide[rows.start] or grid.widths[heading] in widths)
        kinds = grid.row_kinds(rows.start)
        sparse = 2 * np.count_nonzero(kinds >= Kind.NUMBER) < np.count_nonzero(layout.typical >= Kind.NUMBER)
        offsets = sparse and layout.typical[0] == Kind.DATE  # In a log, a sparse row with no date is no reading.
        subheading = kinds[0] == Kind.EMPTY != layout.typical[0] and (heading != rows.start - 1 or offsets)
        rows = rows if fits and not subheading else rows[odd:]
    elif len(rows) > 2 and (_is_count(layout, rows) or (heading is None and _is_numbering(layout, rows))):
        rows = rows[1:]
    while len(rows) > 1 and not layout.member[rows.start]:
        rows = rows[1:]

    end = rows[:-1] if _stands_apart(layout, rows) else rows
    while end and (not layout.member[end[-1]] or _is_summary(layout, end[-1])):
        end = end[:-1]
    return end if len(end) > len(rows) / 2 else rows


def _is_summary(layout: Layout, row: int) -> bool:
    """Whether the row says "Total" or the like, in the first column or in the margin before it."""
    return any(map(_SUMMARY.fullmatch, layout.grid.row(row)[: layout.key + 1]))


def _extend(layout: Layout, rows: range, start: int, stop: int) -> range:
    """Take in the rows at either end whose x is a loose number, such as "<0.1" or "blank", and not a label."""

    def is_loose(row: int) -> bool:
        whole = start <= row < stop and layout.data[row] and layout.as_wide[row] and layout.width > 1
        if not whole or _is_summary(layout, row):
            return False
        return _LOOSE_NUMBER.fullmatch("".join(layout.grid.row(row)[layout.key : layout.key + 1])) is not None

    first, last = rows[0], rows[-1]
    while is_loose(first - 1):
        first -= 1
    while is_loose(last + 1):
        last += 1
    return range(first if _heading_above(layout, first) is not None else rows[0], last + 1)


def _stands_apart(layout: Layout, rows: range) -> bool:
    """Whether the last row, alone after a blank line, is a summary or the heading of the next table."""
    filled = layout.grid.filled[rows.start : rows.stop]
    if filled.sum() <= _FEW or filled[-2] or filled[filled.argmin() :].sum() > 1:
        return False
    if layout.typical[layout.key] != Kind.NUMBER or layout.width == 1:
        return _is_numbering(layout, rows[-1:])
    body = rows[: filled.argmin()]
    in_order = _continues(layout, body[:-1], body[-1:]) and _continues(layout, body[:2], body[2:])
    return in_order and not _continues(layout, body, rows[-1:])


def _is_count(layout: Layout, rows: range) -> bool:
    """Whether the first row is like "1024 2" above 1024 rows of fractions."""
    first, second = (layout.grid.row(row) for row in rows[:2])
    whole = [all(cell.isdigit() for cell in cells) for cells in (first, second)]
    counts = first[0] == str(len(rows) - 1) and len(rows) > 10 and _heading_above(layout, rows.start) is None
    return counts and whole == [True, False] and not _continues(layout, rows[:1], rows[1:])


def _is_numbering(layout: Layout, rows: range) -> bool:
    """Whether the first row is like "Well, 1, 2, 3" or "Country, 1990, 2000, 2010"."""
    kinds = layout.grid.row_kinds(rows.start)
    cells = [cell for cell, kind in zip(layout.grid.row(rows.start), kinds) if kind == Kind.NUMBER]
    if len(cells) >= _FEW and cells == [str(place) for place in range(len(kinds))]:  # The names that pandas makes up.
        return len(rows) > 1 and not all(cell.isdigit() for cell in layout.grid.row(rows[1]))
    if not is_word(kinds[layout.key :][:1]).any() or not all(cell.isdigit() and len(cell) < 9 for cell in cells):
        return False
    numbers = np.array(cells, dtype=int)
    steps = set(np.diff(numbers).tolist())
    years = len(cells) >= 2 and numbers.min() > 1800 and numbers.max() < 2200
    return len(steps) == 1 and min(steps) > 0 and (len(cells) >= _FEW or years)
