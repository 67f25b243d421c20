"""One column's cells, and what kind of column they make."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pyarrow as pa

from fitting.errors import listed
from fitting.tables.grid import Grid, Kind, kind_of
from fitting.tables.numerals import Numeral, numeral


class Column:
    """The cells at one position of the table's rows. Rows too short to reach it are left out of `cells`."""

    def __init__(self, grid: Grid, rows: np.ndarray, position: int) -> None:
        self.present = grid.widths[rows] > position
        places = grid.starts[rows[self.present]] + position
        self.row_numbers = grid.numbers[rows[self.present]]
        self.cells: pa.Array = grid.cells.take(places)
        self.kinds = grid.kinds[places]
        self.stored = np.zeros(len(places), dtype=bool) if grid.stored is None else grid.stored[places]
        # A stored 1.234 is not ambiguous as a typed one is, so each shape comes in two versions.
        shapes = pa.array(2 * grid.shape_of[places] + self.stored).dictionary_encode()
        self.shape_of: np.ndarray = shapes.indices.to_numpy()
        self.shapes = [grid.shapes[code // 2] for code in shapes.dictionary.to_pylist()]
        self.shape_is_stored = [bool(code % 2) for code in shapes.dictionary.to_pylist()]

    @cached_property
    def spellings(self) -> list[Numeral | None]:
        """How each shape spells a number, where it does."""
        return [
            Numeral(".", ".") if stored and "9" in shape else numeral(shape)
            for shape, stored in zip(self.shapes, self.shape_is_stored)
        ]

    @cached_property
    def units(self) -> list[str]:
        return sorted({spelling.unit for spelling in self.spellings if spelling and spelling.unit})

    @cached_property
    def kind(self) -> Kind:
        """NUMBER, DATE or DURATION if most of what the cells hold is that, and otherwise TEXT."""
        counts = np.bincount(self.kinds, minlength=len(Kind))
        if counts[Kind.QUANTITY] and len(self.units) == 1:
            counts[Kind.NUMBER] += counts[Kind.QUANTITY]
            counts[Kind.QUANTITY] = 0
        kind = max((Kind.NUMBER, Kind.DATE, Kind.DURATION), key=lambda kind: counts[kind])
        others = counts[Kind.TEXT :].sum() - counts[kind]
        if counts[kind] > others or counts[kind] == others <= 1:
            return kind
        # One word, however often it comes, is an instrument's way to say that it has no reading.
        words = {shape for shape in self.shapes if kind_of(shape) == Kind.TEXT}
        one_word = len(words) == 1 and "9" not in min(words) and others == counts[Kind.TEXT]
        return kind if counts[kind] and one_word else Kind.TEXT

    def first(self, chosen: np.ndarray) -> tuple[str, int]:
        """The text and the row number of the first chosen cell."""
        index = int(chosen.argmax())
        return self.cells[index].as_py(), int(self.row_numbers[index])

    def spread(self, values: np.ndarray, missing: object) -> np.ndarray:
        """Values for the cells as values for every row."""
        if self.present.all():
            return values
        full = np.full(len(self.present), missing, dtype=values.dtype)
        full[self.present] = values
        return full


def name_rows(numbers: np.ndarray) -> str:
    """Row numbers for a sentence: "row 4", or "rows 1–3, 7 and 9"."""
    breaks = np.flatnonzero(np.diff(numbers) != 1)
    firsts, lasts = numbers[np.append(0, breaks + 1)], numbers[np.append(breaks, -1)]
    spans = [str(first) if first == last else f"{first}–{last}" for first, last in zip(firsts[:8], lasts[:8])]
    if len(firsts) > 8:
        spans.append(f"{np.count_nonzero(numbers > lasts[7]):,} more")
    return f"row{'s' * (len(numbers) > 1)} {listed(spans, most=9)}"


def quote(texts: Iterable[str], most: int = 4) -> str:
    tidy = (" ".join(text.split()) for text in texts)
    return listed((f'"{text if len(text) <= 50 else text[:49] + "…"}"' for text in tidy), most)
