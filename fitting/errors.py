"""The two ways in which the library speaks: an error that stops a job, and a note that goes with a result."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any


class FittingError(ValueError):
    """Bad input. The message names the cause and the remedy, and is written for the person with the data."""


@dataclass(frozen=True)
class Remedy:
    """A change that answers a note: `options` are keywords of `fitting.fit`, and `label` suits a button."""

    label: str
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Note:
    """Something the reader of a result should know. `code` is stable, for programs; `text` is for people."""

    code: str
    text: str
    remedy: Remedy | None = None
    rows: tuple[int, ...] = ()
    """The caller's rows that the note is about, counted from 1."""

    def __str__(self) -> str:
        return self.text


def listed(items: Iterable[object], most: int = 8) -> str:
    """Join items for a sentence: "a, b and c", or "a, b and 5 more"."""
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
