"""Numbers with their uncertainty."""

from __future__ import annotations

from dataclasses import dataclass

from fitting.arrays import Array
from fitting.rounding import plus_minus


@dataclass(frozen=True)
class Estimate:
    """A number, its standard error, and the limits of its interval."""

    value: float
    stderr: float
    low: float
    high: float
    how: str = ""

    def __float__(self) -> float:
        return self.value

    def __str__(self) -> str:
        return plus_minus(self.value, self.stderr)


@dataclass(frozen=True, eq=False)
class Estimates:
    """The same for many numbers at once."""

    value: Array
    stderr: Array
    low: Array
    high: Array
    how: str = ""

    def item(self, index: int = 0, how: str | None = None) -> Estimate:
        value, stderr, low, high = (float(array[index]) for array in (self.value, self.stderr, self.low, self.high))
        return Estimate(value, stderr, low, high, self.how if how is None else how)
