"""How a fit was computed, for showing to its reader."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from fitting.arrays import Array


@dataclass(frozen=True)
class Step:
    """One line of a method's explanation."""

    text: str
    latex: str = ""


@dataclass(frozen=True, eq=False)
class Working:
    steps: tuple[Step, ...] = ()
    figures: Mapping[str, float] = field(default_factory=dict)
    """Intermediate numbers that a textbook would show."""
    history: Mapping[str, Array] = field(default_factory=dict)
    """For an iterative solver, named measures of its convergence at each step."""
