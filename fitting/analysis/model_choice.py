"""A method, its settings and its constraints as the user left them: plain values, which need not be valid yet."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from dataclasses import astuple, dataclass, fields, replace
from typing import Any

from fitting.errors import FittingError, listed
from fitting.formula.parser import parse
from fitting.formula.program import evaluate
from fitting.methods.base import Method
from fitting.methods.registry import METHODS

KINDS = {method.__name__: method for method in METHODS}


@dataclass(frozen=True)
class Constraint:
    """One row of the table of parameters. Each cell is text as it was typed, and an empty one asks for nothing."""

    name: str
    start: str = ""
    low: str = ""
    high: str = ""
    fixed: str = ""
    tie: str = ""

    def __bool__(self) -> bool:
        return any(astuple(self)[1:])


@dataclass(frozen=True)
class ModelChoice:
    kind: str
    """The name of a method's class."""
    settings: tuple[tuple[str, Any], ...] = ()
    """Those that are not listed have their defaults."""
    constraints: tuple[Constraint, ...] = ()

    @classmethod
    def of(cls, method: Method) -> ModelChoice:
        settings = {entry.name: getattr(method, entry.name) for entry in fields(method)}
        return cls(type(method).__name__).with_settings(**settings)

    @property
    def method_type(self) -> type[Method]:
        if self.kind not in KINDS:
            raise FittingError(f'There is no method "{self.kind}". The methods are {listed(KINDS, most=len(KINDS))}.')
        return KINDS[self.kind]

    def method(self) -> Method:
        return self.method_type(**dict(self.settings))

    def setting(self, name: str) -> Any:
        return dict(self.settings).get(name, getattr(self.method_type, name))

    def with_settings(self, **changes: Any) -> ModelChoice:
        return replace(self, settings=tuple(sorted((dict(self.settings) | changes).items())))

    def constraint(self, name: str) -> Constraint:
        return next((row for row in self.constraints if row.name == name), Constraint(name))

    def with_constraints(self, *rows: Constraint) -> ModelChoice:
        merged = {row.name: row for row in (*self.constraints, *rows)}
        return replace(self, constraints=tuple(filter(None, merged.values())))

    def with_keywords(self, keywords: Mapping[str, Any]) -> ModelChoice:
        """Take over `start`, `bounds` and `fixed`, in the form that `fitting.fit` takes them."""
        choice = self
        for keyword, cells in (("start", ("start",)), ("bounds", ("low", "high")), ("fixed", ("fixed",))):
            for name, given in keywords.get(keyword, {}).items():
                texts = map(_as_cell, given if keyword == "bounds" else [given])
                choice = choice.with_constraints(replace(choice.constraint(name), **dict(zip(cells, texts))))
        return choice

    def keywords(self, parameters: Collection[str]) -> dict[str, Any]:
        """The constraints for `fitting.fit`. A row whose parameter was edited out of the model waits for its return."""
        rows = [row for row in self.constraints if row.name in parameters]
        return {
            "start": {
                row.name: _number(row.start, f"start of {row.name}") for row in rows if row.start and not row.fixed
            },
            "fixed": {row.name: _number(row.fixed, f"fixed value of {row.name}") for row in rows if row.fixed},
            "ties": {row.name: row.tie for row in rows if row.tie},
            "bounds": {
                row.name: (_number(row.low, f"minimum of {row.name}"), _number(row.high, f"maximum of {row.name}"))
                for row in rows
                if row.low or row.high
            },
        }


def _as_cell(value: float | None) -> str:
    return repr(float(value)) if value is not None and math.isfinite(value) else ""


def _number(cell: str, what: str) -> float | None:
    """A number, or arithmetic on numbers such as pi/2."""
    if not cell:
        return None
    try:
        return float(cell)
    except ValueError:
        refusal = FittingError(f'The {what} is "{cell}". Give a number, such as 2.5e-3 or pi/2, or clear the cell.')
    try:
        tree = parse(cell).tree
    except FittingError:
        raise refusal from None
    if tree.names:
        raise refusal
    return float(evaluate(tree, {}))
