"""The names and units of the columns, from the rows above the data."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fitting.tables.grid import Grid, Kind, kind_of
from fitting.tables.options import SPACES
from fitting.tables.units import in_brackets, is_unit, unit_in_name

_ROWS_SEARCHED = 8
_COMMENT_MARK = re.compile(r"^\s*(?:[#%!*;]+|//+)\s*")
_LEADING_LABEL = re.compile(r"^[\w ]+[:=]\s*")
_LEADING_TAG = re.compile(r"^\s*[#~$]\w{1,2}\s")
_WORD = re.compile(r'"[^"]*"|(?:\([^()]*\)|\[[^\[\]]*\]|\S)+')
_HEADING_SEPARATORS = [re.compile(pattern) for pattern in (r"\t", r"\s{2,}", r"[,;|]")]
_COUNTER = re.compile(r"#|sequence|index|number|n[or]\.", re.IGNORECASE)  # Says that a column has no unit.
_NAME_THEN_UNIT = re.compile(r"[^(\[].* [(\[/].*|/ .*")
_DATE_THEN_TIME = re.compile(rf"(?:date|datum) (?:time|(?:uhr)?zeit)|{_NAME_THEN_UNIT.pattern}", re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    """Names and units by column position, and the rows that they came from."""

    names: dict[int, str]
    units: dict[int, str]
    rows: tuple[int, ...] = ()


class HeaderReader:
    """Reads the rows above `first` as headings for the `used` columns, which are those that hold data."""

    def __init__(self, grid: Grid, first: int, used: list[int], kinds: np.ndarray) -> None:
        self.grid, self.first, self.used, self.kinds = grid, first, used, kinds
        self.usual_width = int(np.count_nonzero(kinds))  # A few rows may have more cells.

    def find(self, top: int) -> int | None:
        """The row of names above this row, if there is one."""
        rows = [row for row in self.grid.above(top, _ROWS_SEARCHED) if re.search(r"\w", self.grid.line(row))]
        stack: list[int] = []  # Rows as wide as the table, from the data upwards.
        for row in rows:
            # Beyond another line, a much wider row belongs to something else.
            foreign = not stack and row != rows[0] and len(self._cells(row)) > 2 * len(self.used)
            if self._covers(row) and not foreign:
                stack.append(row)
            elif stack or not (row == rows[0] or self.grid.row_kinds(row)[0] in (Kind.REMARK, Kind.EMPTY)):
                break  # Only comments, indented rows and one other line can lie between names and data.
        for lower, upper in pairwise(stack[:4]):
            named = self._is_wordy(upper) or (upper == stack[-1] and self._numbers_are_names(upper))
            if named and self._is_units(lower) and not self._is_units(upper):
                return upper
        if stack and self._is_wordy(stack[0]):
            return stack[0]
        # Under the names can come rows such as "blank, 0.01". Above the data can come settings such as "Points, 61".
        if 1 < len(stack) <= 4 and self._is_wordy(stack[-1]) and not any(map(self._is_wordy, stack[:-1])):
            return stack[-1]
        if stack and (len(stack) == 1 or len(self.used) > 2) and self._numbers_are_names(stack[0]):
            return stack[0]
        return None

    def read(self, row: int | None) -> Header:
        names: dict[int, str] = {}
        units: dict[int, str] = {}
        rows = []
        if row is not None:
            names, rows = self._cells(row), [row]
            for below in range(row + 1, min(self.first, row + 5)):
                if self._is_units(below):
                    units = {column: _bare_unit(cell) for column, cell in self._cells(below).items()}
                    rows.append(below)
                    break
            if (upper := self._upper_row(row, names, bool(units))) is not None:
                names = _join(self._cells(upper), names)
                rows.append(upper)
        width = int(self.grid.widths[self.first])
        columns = sorted({*self.used, *(column for column in names if column < width)})
        names = _unique({column: names.get(column) or f"Column {place}" for place, column in enumerate(columns, 1)})
        plain = self._cells(row) if row is not None else {}
        units = {column: units.get(column) or unit_in_name(plain.get(column, "")) or "" for column in columns}
        return Header(names, {column: unit for column, unit in units.items() if unit}, tuple(rows))

    def _cells(self, row: int) -> dict[int, str]:
        """The text that stands over each column. Headings are often split differently from the data."""
        cells = self.grid.row(row)
        line = self.grid.line(row)
        commented = _COMMENT_MARK.match(line) is not None
        if commented and cells[0] != "#":
            cells[0] = _COMMENT_MARK.sub("", cells[0])
        filled = [cell for cell in cells if cell]
        spaced = self.grid.separator == SPACES
        in_place = {column: " ".join(cell.split()) for column, cell in enumerate(cells) if cell}

        if not spaced and all(column in in_place for column in self.used) and not self._is_shifted(cells):
            return in_place
        ways = []
        if not spaced and len(cells) > self.grid.widths[self.first]:  # A separator too many, as in "x,,y".
            ways.append(filled[1:] if self._is_shifted(cells) else filled)
        if spaced or (self.grid.lines is not None and len(filled) == 1 and "=" not in line):
            ways += _ways_to_split(line if spaced else filled[0], by_words=spaced or commented or len(self.used) > 2)
        for way in ways:
            if len(way) == len(self.used):
                return dict(zip(self.used, way))
        own = [word.strip('"') for word in _WORD.findall(_COMMENT_MARK.sub("", line))] if spaced else cells
        if spaced and len(own) == self.usual_width:
            return dict(zip(self.used, own))
        if spaced and line.count("\t") >= len(self.used) and "\t" not in self.grid.line(self.first):
            return {column: cell.strip() for column, cell in zip(self.used, line.split("\t")) if cell.strip()}
        # R writes no name over the row labels.
        one_short = len(own) == len(self.used) - 1 and all(own) and (len(own) > 1 or line.startswith('"'))
        if one_short and not commented and self._has_row_labels():
            return dict(zip(self.used[1:], own))
        return self._by_alignment(row) if spaced else in_place

    def _is_shifted(self, cells: list[str]) -> bool:
        """Whether a comment mark has a cell to itself, ahead of the names."""
        one_too_many = sum(map(bool, cells)) == len(self.used) + 1 and len(cells) > self.grid.widths[self.first]
        return cells[0] == "#" and one_too_many

    def _has_row_labels(self) -> bool:
        first = self.grid.line(self.first).lstrip()
        return self.kinds[self.used[0]] == Kind.TEXT or first.startswith(('"', "1 ", "0 ", "1\t"))

    def _by_alignment(self, row: int) -> dict[int, str]:
        """Give each word to the column that it stands over, where the table is laid out with spaces."""
        line = self.grid.line(self.first).expandtabs()
        spans = [match.span() for match in re.finditer(r"\S+", line)]
        heading = _COMMENT_MARK.sub(lambda match: " " * len(match[0]), self.grid.line(row).expandtabs())
        aligned = "  " in line and "  " in heading.strip()
        if not aligned or not max(2, self.usual_width) <= len(spans) <= len(self.used):
            return {}
        words: dict[int, list[str]] = {}
        starts, ends = np.array(spans).T
        for word in _WORD.finditer(heading[:10_000]):
            overlap = np.minimum(ends, word.end()) - np.maximum(starts, word.start())
            words.setdefault(self.used[overlap.argmax()], []).append(word[0])
        return {column: " ".join(parts) for column, parts in words.items()} if len(words) > 1 else {}

    def _over_data(self, row: int) -> list[str]:
        cells = self._cells(row)
        return [cells[column] for column in self.used if column in cells]

    def _covers(self, row: int) -> bool:
        cells = self._cells(row)
        count = sum(column in cells for column in self.used)
        no_corner = self.used[0] not in cells
        return count >= 1 and (count + no_corner > len(self.used) / 2 or (count > 1 and self._is_units(row)))

    def _is_wordy(self, row: int) -> bool:
        cells = self._over_data(row)
        numbers = sum(_kind(cell) in (Kind.CRAMMED, Kind.NUMBER, Kind.DATE, Kind.DURATION) for cell in cells)
        return 2 * numbers < len(cells) and not _is_setting(cells)

    def _numbers_are_names(self, row: int) -> bool:
        cells = self._cells(row)
        corner = cells.get(self.used[0], "")
        texts = list(cells.values())
        distinct = len(set(texts)) == len(texts)
        return distinct and (corner == "0" or _kind(corner) < Kind.REMARK) and not _is_setting(texts)

    def _is_units(self, row: int) -> bool:
        cells = [cell for cell in self._over_data(row) if cell != "#" and _kind(cell) != Kind.DASHES]
        # A lone letter counts for half, since V and T are names as often as units.
        units = sum(min(len(cell), 2) / 2 for cell in cells if is_unit(cell) or in_brackets(cell) is not None)
        return units > 0 and units >= 0.4 * len(cells) and not any(map(_is_number, cells)) and "=" not in "".join(cells)

    def _upper_row(self, row: int, names: dict[int, str], has_units: bool) -> int | None:
        """The row above the names, if it groups them, as "Sample A" does over "mass, volume"."""
        if row == 0 or not self.grid.filled[row - 1] or not self._is_wordy(row - 1):
            return None
        upper = self._over_data(row - 1)
        own = [names.get(column, "") for column in self.used]
        needed = len(set(own)) < len(own) or "" in own[1:]
        on_top = row == 1 or not self.grid.filled[row - 2] or not self._covers(row - 2)
        full = len(upper) == len(own) > 2 and not has_units and self.grid.separator != SPACES
        return row - 1 if on_top and len(upper) >= 2 and (needed or full) else None


def _kind(cell: str) -> Kind:
    return kind_of(re.sub("[0-8]", "9", cell))


def _is_number(cell: str) -> bool:
    return cell != "1" and _kind(cell) == Kind.NUMBER  # 1 is the unit of a ratio.


def _is_setting(cells: list[str]) -> bool:
    """Whether cells read as "key: value". Names can end in colons too, but then all of them do."""
    return any(key.endswith((":", "=")) and not value.endswith(":") for key, value in pairwise(cells))


def _ways_to_split(line: str, *, by_words: bool) -> list[list[str]]:
    """Ways in which a line of headings may be meant, the likeliest first."""
    text = _COMMENT_MARK.sub("", line).strip()
    ways = []
    untagged = _LEADING_TAG.sub("", line).strip() if _LEADING_TAG.match(line) else text
    for part in dict.fromkeys([_LEADING_LABEL.sub("", text), text, untagged]):
        ways += [pattern.split(part) for pattern in _HEADING_SEPARATORS if pattern.search(part)]
        if by_words:
            words = _WORD.findall(part)
            ways += [_glue(words, _DATE_THEN_TIME), _glue(words, _NAME_THEN_UNIT), words]
    return [[name.strip('" ,') for name in way if name] for way in [[text], *ways]]


def _glue(words: list[str], pair: re.Pattern[str]) -> list[str]:
    names = words[:1]
    for before, word in pairwise(words):
        if pair.fullmatch(f"{before} {word}"):
            names[-1] += f" {word}"
        else:
            names.append(word)
    return names


def _bare_unit(cell: str) -> str:
    unit = in_brackets(cell)
    unit = cell if unit is None else unit
    if _COUNTER.fullmatch(unit):
        return ""
    return "" if _kind(unit) in (Kind.DASHES, Kind.MISSING, Kind.NUMBER) and not is_unit(unit) else unit


def _join(upper: dict[int, str], lower: dict[int, str]) -> dict[int, str]:
    """Two rows of names as one. An upper name reaches to the next, as a merged cell does."""
    names, group = {}, ""
    for column in sorted({*upper, *lower}):
        group = upper.get(column, group)
        names[column] = " ".join(dict.fromkeys(filter(None, [group, lower.get(column)])))
    return names


def _unique(names: dict[int, str]) -> dict[int, str]:
    taken, seen = set(names.values()), Counter[str]()
    unique = {}
    for column, name in names.items():
        seen[name] += 1
        while seen[name] > 1 and f"{name} {seen[name]}" in taken:
            seen[name] += 1
        unique[column] = name if seen[name] == 1 else f"{name} {seen[name]}"
        taken.add(unique[column])
    return unique
