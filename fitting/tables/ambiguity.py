"""The error for a file that can be read in two ways."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from fitting.errors import FittingError


@dataclass(frozen=True)
class Reading:
    """One way to read a file: `label` suits a button, and `options` are keywords of `read_table`."""

    label: str
    options: Mapping[str, Any]


class AmbiguousTable(FittingError):
    """Nothing in the file decides between two `readings`. Add the options of one to the call, and read again."""

    def __init__(self, message: str, readings: tuple[Reading, ...] = ()) -> None:
        super().__init__(message)
        self.readings = readings
