"""Lines of text to cells."""

from __future__ import annotations

import re
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fitting.tables.grid import Grid, Kind
from fitting.tables.options import SPACES

_BREAK = "\x1f"  # Marks the end of a cell. `source.tidy` has removed it from the text.
_MOST_LINES_IN_A_CELL = 10
_MOST_ALIGNED_CHARACTERS = 100_000_000
_LABEL_OF_SEVERAL_WORDS = r"^\s*(\pL\S*(?: \pL\S*)+)(\s{2,}[-+.\d])"
_TRAILING_COMMENT = r'^([-+.,\deE\s]*\d\s+)(# [^"]*)$'

# Applied in turn, after every run of spaces has become a break.
_SPACE_RULES = (
    # In Fortran's fixed widths, a minus sign can take up the only space between two numbers.
    # Matches cannot overlap, so a second pass splits the pairs that the first leaves.
    *[(r"(\.\d+(?:[EeDd][-+]\d+)?)(-\d*\.\d)", "\\1\x1f\\2")] * 2,
    (r"(\d[-/.]\w{1,3}[-/.]\d+)\x1f(\d\d?:\d\d)", r"\1 \2"),
    (r"(:\d\d(?:\.\d+)?)\x1f([AaPp][Mm])\b", r"\1 \2"),
    # Beside decimal commas, a comma and a space can part the cells: "1,5, 2,25".
    (r"(\d,\d+(?:[Ee][-+]?\d+)?),\x1f", "\\1\x1f"),
    (r"(\d),\x1f(-?\d+,\d)", "\\1\x1f\\2"),
    (r"(\d)\x1f(%|€)(\x1f|$)", r"\1 \2\3"),
)


def split_lines(text: str) -> pa.Array:
    """The lines of tidy text. A quoted cell that runs over several is moved onto the first, and leaves blanks."""
    lines = pc.split_pattern(pa.array([text], pa.string()), "\n").flatten()
    if '"' not in text:
        return lines
    unbalanced = np.flatnonzero(pc.count_substring(lines, '"').to_numpy() % 2).tolist()
    joined: dict[int, str] = {}
    for start, end in pairwise(unbalanced):
        if start not in joined and end - start < _MOST_LINES_IN_A_CELL:
            parts = lines[start : end + 1].to_pylist()
            opens = re.search(r'(?:^|[,;\t|])"(?:[^"]|"")*$', parts[0])
            if opens and re.match(r'(?:[^"]|"")*"(?:$|[,;\t|])', parts[-1]):
                joined |= {start: " ".join(parts)} | dict.fromkeys(range(start + 1, end + 1), "")
    return _replace(lines, np.array(list(joined), dtype=int), list(joined.values()))


def split_cells(lines: pa.Array, numbers: np.ndarray, separator: str) -> Grid:
    text = lines
    if separator == SPACES:
        text = pc.replace_substring_regex(lines, _LABEL_OF_SEVERAL_WORDS, r'"\1"\2')
        text = pc.replace_substring_regex(text, _TRAILING_COMMENT, r'\1"\2"')
        marked = pc.replace_substring_regex(pc.utf8_trim_whitespace(text), r"[ \t]+", _BREAK)
        for pattern, replacement in _SPACE_RULES:
            marked = pc.replace_substring_regex(marked, pattern, replacement)
    else:
        marked = pc.replace_substring(lines, separator, _BREAK)
    quoted = np.flatnonzero(pc.match_substring_regex(text, r"\"|^\s*'.*'"))
    cell = _cell_pattern(separator)
    unquoted = [_BREAK.join(_unquote(cell, line)) for line in text.take(quoted).to_pylist()]
    return Grid(pc.split_pattern(_replace(marked, quoted, unquoted), _BREAK), numbers, lines, separator)


def split_by_position(grid: Grid, rows: np.ndarray) -> Grid | None:
    """Cut these rows where all of them have a space, if they are aligned. Only so can a blank cell be seen."""
    assert grid.lines is not None
    lines = grid.lines.take(rows).to_pylist()
    length = max(map(len, lines))
    if length * len(lines) > _MOST_ALIGNED_CHARACTERS or any("\t" in line or '"' in line for line in lines):
        return None
    characters = np.frombuffer("".join(line.ljust(length) for line in lines).encode("ascii", "replace"), np.uint8)
    inked = (characters.reshape(-1, length) != ord(" ")).any(axis=0)
    spans = np.flatnonzero(np.diff(inked, prepend=False, append=False)).reshape(-1, 2).tolist()
    if not 1 < len(spans) <= grid.widths[rows].max():
        return None
    cut = pa.array([[line[start:end] for start, end in spans] for line in lines], pa.list_(pa.string()))
    order = np.arange(len(grid))
    order[rows] = len(grid) + np.arange(len(rows))
    cells = pa.concat_arrays([pa.ListArray.from_arrays(grid.starts, grid.cells), cut]).take(order)
    aligned = Grid(cells, grid.numbers, grid.lines, grid.separator)
    patterns, pattern_of = aligned.patterns
    numbers_merged = pc.any(pc.match_substring_regex(cut.flatten(), r"^[-+\d.,\s]*\d\s+[-+\d.,]+\s*$")).as_py()
    return None if numbers_merged or (patterns[np.unique(pattern_of[rows])] == Kind.CRAMMED).any() else aligned


def _cell_pattern(separator: str) -> re.Pattern[str]:
    """Quotes count only where they enclose a whole cell, so that the stray one in `Z"/ohm` does no harm."""
    quoted = r"""=?"(?P<double>(?:[^"]|"")*+)"|'(?P<single>[^']*)'"""
    if separator == SPACES:
        return re.compile(rf"\s*+(?:(?:{quoted})(?=\s|$)|(?P<bare>\S+))")
    mark = re.escape(separator)
    return re.compile(rf"(?<![^{mark}])(?: *+(?:{quoted}) *+(?={mark}|$)|(?P<bare>[^{mark}]*))(?:{mark}|$)")


def _unquote(cell: re.Pattern[str], line: str) -> list[str]:
    return [double.replace('""', '"') or single or bare for double, single, bare in cell.findall(line.rstrip(" "))]


def _replace(lines: pa.Array, rows: np.ndarray, replacements: list[str]) -> pa.Array:
    if not replacements:
        return lines
    mask = np.zeros(len(lines), dtype=bool)
    mask[rows] = True
    return pc.replace_with_mask(lines, mask, pa.array(replacements, pa.string()))
