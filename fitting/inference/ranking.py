"""Fits of the same data, put in order."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from fitting.errors import Note, listed
from fitting.inference.diagnostics import diagnose
from fitting.inference.soundness import UNSOUND
from fitting.methods.base import Method
from fitting.result import Fit

INDISTINCT = 4.0
"""A lead in AICc that chance gives one of dozens of models. Each extra parameter must earn this much."""
VERDICTS = {
    "pole": "Has a pole in the range",
    "swings_within_errors": "Swings within the errors",
    "no_dof": "No points to spare",
    **dict.fromkeys(["undetermined", "runaway", "cancelling"], "Parameters undetermined"),
    "not_converged": "Did not converge",
    "pattern": "Pattern left",
    "runge": "Swings at the ends",
    "scatter_disagrees": "Scatter disagrees with the errors",
    "scatter_grows": "Uneven scatter",
    "outliers": "Outliers",
}


@dataclass(frozen=True, eq=False)
class Row:
    method: Method
    fit: Fit

    @cached_property
    def parameters(self) -> int:
        return round(len(self.fit.data) - self.fit.dof) if self.fit.problem.penalised else self.fit.curve.size

    @cached_property
    def codes(self) -> frozenset[str]:
        return frozenset(note.code for note in self.fit.notes)

    @property
    def sound(self) -> bool:
        return self.codes.isdisjoint(UNSOUND)

    @property
    def verdict(self) -> str:
        return next((verdict for code, verdict in VERDICTS.items() if code in self.codes), "Only noise left")

    @property
    def cross_validated_error(self) -> float:
        return diagnose(self.fit).cross_validated_error

    @cached_property
    def score(self) -> float:
        return math.inf if math.isnan(self.fit.aicc) else self.fit.aicc

    def is_like(self, other: Row) -> bool:
        """Whether the data cannot tell the two apart."""
        simpler, fuller = sorted([self, other], key=lambda row: row.parameters)
        return (
            -INDISTINCT <= simpler.score - fuller.score <= INDISTINCT * max(1, fuller.parameters - simpler.parameters)
        )

    def beats(self, other: Row) -> bool:
        return self.score < other.score and not self.is_like(other)


@dataclass(frozen=True, eq=False)
class Ranking(Sequence[Fit]):
    """Fits, best first. `rows` are the same with their verdicts, and `failures` says why the other models gave none."""

    rows: tuple[Row, ...]
    failures: Mapping[str, str]
    remaining: int = 0
    """How many models are still to be tried."""

    @classmethod
    def of(cls, rows: Iterable[Row], failures: Mapping[str, str], remaining: int = 0) -> Ranking:
        """Each place goes to the simplest sound fit among those that cannot be told from the best that is left."""
        waiting, ordered = list(rows), list[Row]()
        while waiting:
            eligible = waiting if ordered else [row for row in waiting if row.sound] or waiting
            best = min(eligible, key=lambda row: row.score)
            close = [row for row in eligible if row is best or row.is_like(best)]
            close.sort(key=lambda row: (not row.sound, row.parameters, round(row.score, 3)))
            # Two that are both like a much fuller best may still be told from each other.
            ordered.append(next(row for row in close if not any(rival.sound and rival.beats(row) for rival in close)))
            waiting.remove(ordered[-1])
        return cls(tuple(ordered), dict(failures), remaining)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: Any) -> Any:
        return [row.fit for row in self.rows][index]

    def delta_aicc(self, row: Row) -> float:
        """Against the first row. A negative value belongs to a fit that is unsound, or no clear gain on it."""
        return row.fit.aicc - self.rows[0].fit.aicc

    @property
    def notes(self) -> tuple[Note, ...]:
        if not self.rows:
            return ()
        first, *others = self.rows
        notes = []
        peers = [row for row in others if row.sound and row.is_like(first)]
        # A fuller model that contains the first always comes close, and is no news.
        if rivals := [row.fit.name for row in peers if row.parameters <= first.parameters or row.score < first.score]:
            text = (
                f"The data cannot tell {first.fit.name} from {listed(rivals, 4)}. Choose by what you know "
                "of the system."
            )
            notes.append(Note("indistinct", text))
        if "pattern" in first.codes:
            notes.append(Note("none_fits", "Even the best of these leaves a pattern. Try a formula of your own."))
        return tuple(notes)

    def __repr__(self) -> str:
        lines = [
            f"{self.delta_aicc(row):+10.1f}  {row.fit.name} ({row.parameters}): {row.verdict}" for row in self.rows
        ]
        return "\n".join(["     ΔAICc  Model (parameters): residuals", *lines[:15], *map(str, self.notes)])
