"""Tables of results. A cell is rounded for reading, and keeps every digit for export."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from fitting.estimate import Estimate
from fitting.rounding import rounded

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Interval:
    low: float
    high: float

    @classmethod
    def of(cls, estimate: Estimate) -> Interval:
        return cls(estimate.low, estimate.high)

    def __str__(self) -> str:
        if math.isnan(self.low) or math.isnan(self.high):
            return "unknown"
        if math.isinf(self.low) and math.isinf(self.high):
            return "no limits"
        if math.isinf(self.low) or math.isinf(self.high):
            return f"above {self.low:.6g}" if math.isinf(self.high) else f"below {self.high:.6g}"
        # A limit near 0 keeps two digits of its own, since 0.003 to 500 is not 0 to 500.
        quarter, one_sign = (self.high - self.low) / 4, self.low > 0 or self.high < 0
        return " to ".join(
            rounded(end, min(quarter, abs(end)) if one_sign else quarter)[0] for end in (self.low, self.high)
        )


@dataclass(frozen=True)
class Plain:
    """A result that has no error to be rounded by."""

    value: float
    digits: int = 6

    def __str__(self) -> str:
        return "–" if math.isnan(self.value) else f"{self.value:z.{self.digits}g}"


Cell = str | int | float | Plain | Estimate | Interval
Rows = list[dict[str, Cell]]
"""Every row has the same titles."""


def as_words(cell: Cell) -> str:
    if isinstance(cell, Estimate) and not 0 < cell.stderr < math.inf:
        return str(Plain(cell.value))
    return str(Plain(cell, 10) if isinstance(cell, float) else cell)


def flattened(rows: Rows) -> pd.DataFrame:
    """With a column for each number."""
    import pandas as pd

    def spread(title: str, cell: Cell) -> dict[str, object]:
        if isinstance(cell, Estimate):
            return {title: cell.value, f"{title} error": cell.stderr}
        if isinstance(cell, Interval):
            return {f"{title}, from": cell.low, f"{title}, to": cell.high}
        return {title: cell.value if isinstance(cell, Plain) else cell}

    return pd.DataFrame([{name: it for pair in row.items() for name, it in spread(*pair).items()} for row in rows])
