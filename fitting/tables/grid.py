"""A file as rows of cells, each with its kind: number, date, text and so on.

A cell's *shape* is its text with every digit turned into a 9. A million cells have only a few dozen shapes, so
each shape is judged once in plain Python, and the verdicts are spread by indexing. Rows are treated alike: a row's
*pattern* is the kinds of its cells.
"""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fitting.tables import limits
from fitting.tables.dates import match_date, match_duration
from fitting.tables.numerals import numeral


class Kind(IntEnum):
    """Ordered, so that `kind <= EMPTY` is nothing, `kind >= NUMBER` is a value, and words lie between."""

    ABSENT = 0  # Beyond the end of the row.
    EMPTY = 1
    DASHES = 2
    MISSING = 3
    TEXT = 4
    REMARK = 5  # Text that makes its row a comment or a setting, if it comes first.
    CRAMMED = 6  # Several values in one cell: the sign of a wrong separator.
    NUMBER = 7
    QUANTITY = 8  # A number with a unit.
    DATE = 9
    DURATION = 10


_MISSING = re.compile(
    r"[-+]?(?:nan(?:\(ind\))?|9[.,]#[a-z]+9*)|n[./]?[ad]\.?|<na>|nat|null|none|nil|bad|missing|no data|k\.a\."
    r"|#(?:n/a|nv|[a-z]+(?:/9)?[!?])|err:999",
    re.IGNORECASE,
)
_DASHES = re.compile(r"[-=_*~+:?.—–−]+")
_REMARK = re.compile(r"(?:[#%!*;]|//).*|.*[:=]", re.DOTALL)
_NINES = bytes.maketrans(b"012345678", b"9" * 9)
_LONGEST_VALUE = 400  # The largest float, written out in full, is shorter.


def kind_of(shape: str) -> Kind:
    kind = _single_kind(shape)
    if kind == Kind.TEXT and "9" in shape:
        pieces = [piece for piece in re.split(r'[\s,;|"]+', shape[:200])[:12] if piece]
        whole = pieces[:-1] if len(shape) > 200 else pieces
        if all(_single_kind(piece) not in (Kind.TEXT, Kind.REMARK) for piece in whole):
            return Kind.CRAMMED
    return kind


def _single_kind(shape: str) -> Kind:
    if not shape:
        return Kind.EMPTY
    if len(shape) <= _LONGEST_VALUE:
        if spelling := numeral(shape):
            return Kind.QUANTITY if spelling.unit else Kind.NUMBER
        if _MISSING.fullmatch(shape):
            return Kind.MISSING
        if "99" in shape and match_date(shape):
            return Kind.DATE
        if "9" in shape and match_duration(shape):
            return Kind.DURATION
    if _DASHES.fullmatch(shape):
        return Kind.DASHES
    return Kind.REMARK if _REMARK.fullmatch(shape) else Kind.TEXT


def is_word(kinds: np.ndarray) -> np.ndarray:
    return (kinds >= Kind.TEXT) & (kinds < Kind.NUMBER)


class Grid:
    """Rows are indexed from 0. `numbers` holds the number by which a person knows each."""

    def __init__(
        self,
        rows: pa.ListArray,
        numbers: np.ndarray,
        lines: pa.Array | None = None,
        separator: str | None = None,
        stored: np.ndarray | None = None,
    ) -> None:
        self.numbers, self.lines, self.separator = numbers, lines, separator
        self.stored = stored  # Which cells the file stores as numbers, so that their point is surely a decimal mark.
        self.cells = pc.utf8_trim_whitespace(rows.flatten())
        self.widths = pc.list_value_length(rows).to_numpy()
        self.starts = np.concatenate([[0], np.cumsum(self.widths)]).astype(np.int32)

        _, offsets, characters = self.cells.buffers()
        masked = pa.py_buffer(characters.to_pybytes().translate(_NINES) if characters else b"")
        shapes = pa.Array.from_buffers(pa.string(), len(self.cells), [None, offsets, masked]).dictionary_encode()
        self.shapes: list[str] = shapes.dictionary.to_pylist()
        self.shape_of: np.ndarray = shapes.indices.to_numpy()
        self.kinds = np.array([kind_of(shape) for shape in self.shapes], dtype=np.uint8)[self.shape_of]

    @classmethod
    def from_values(cls, rows: Sequence[Sequence[object]]) -> Grid:
        """The grid of a sheet or of JSON, whose cells have types."""
        texts = pa.array([[as_text(cell) for cell in row] for row in rows], pa.list_(pa.string()))
        stored = np.fromiter((type(cell) in (int, float) for row in rows for cell in row), dtype=bool)
        return cls(texts, np.arange(1, len(rows) + 1), stored=stored)

    def __len__(self) -> int:
        return len(self.widths)

    @cached_property
    def patterns(self) -> tuple[np.ndarray, np.ndarray]:
        """The different patterns, as a matrix padded with ABSENT, and the index of each row's own."""
        buffers = [None, pa.py_buffer(self.starts), pa.py_buffer(self.kinds)]
        encoded = pa.Array.from_buffers(pa.binary(), len(self), buffers).dictionary_encode()
        width = int(self.widths.max(initial=1))
        limits.check_shape(len(encoded.dictionary), width)
        padded = b"".join(pattern.ljust(width, b"\0") for pattern in encoded.dictionary.to_pylist())
        return np.frombuffer(padded, np.uint8).reshape(-1, width), encoded.indices.to_numpy()

    @cached_property
    def filled(self) -> np.ndarray:
        """Whether each row holds anything."""
        patterns, pattern_of = self.patterns
        return (patterns.max(axis=1) > Kind.EMPTY)[pattern_of]

    def row_kinds(self, row: int) -> np.ndarray:
        return self.kinds[self.starts[row] : self.starts[row + 1]]

    def row(self, row: int) -> list[str]:
        return self.cells[self.starts[row] : self.starts[row + 1]].to_pylist()

    def line(self, row: int) -> str:
        return "\t".join(self.row(row)) if self.lines is None else self.lines[row].as_py()

    def index(self, number: int) -> int:
        """The first row whose number is at least this."""
        return int(np.searchsorted(self.numbers, number))

    def above(self, row: int, count: int = 1) -> list[int]:
        """The nearest rows above this one that hold anything, from the bottom up."""
        start = max(0, row - 50)
        return (start + np.flatnonzero(self.filled[start:row])[::-1][:count]).tolist()


def as_text(cell: object) -> str:
    if cell is None:
        return ""
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, dt.timedelta):
        minutes, rest = divmod(abs(cell), dt.timedelta(minutes=1))
        sign = "-" if cell < dt.timedelta() else ""
        return f"{sign}{minutes // 60}:{minutes % 60:02}:{rest.seconds:02}.{rest.microseconds:06}"
    return str(cell)
