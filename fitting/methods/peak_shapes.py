"""The shapes that a peak may have, and the curve that is a sum of them on a baseline."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from fitting.formula.parser import parse
from fitting.formula.tree import Node, substitute, symbol, total

COMMON = ("height", "centre", "fwhm")


@dataclass(frozen=True)
class Extra:
    """A parameter of a shape beyond the common three. It has no unit."""

    start: float
    low: float
    high: float


@dataclass(frozen=True)
class Shape:
    formula: str
    extras: Mapping[str, Extra] = field(default_factory=dict)

    @property
    def names(self) -> tuple[str, ...]:
        return (*COMMON, *self.extras)


SHAPES = {"gaussian": Shape("height*exp(-4*ln(2)*((x - centre)/fwhm)^2)")}


@lru_cache(maxsize=1024)
def peak_tree(shape: str, number: int, variable: str) -> Node:
    numbered = {name: symbol(f"{name}{number}") for name in SHAPES[shape].names}
    return substitute(parse(SHAPES[shape].formula).tree, numbered | {"x": symbol(variable)})


def baseline_names(degree: int | None) -> tuple[str, ...]:
    return () if degree is None else tuple(f"baseline{k}" for k in range(degree + 1))


def baseline_tree(degree: int | None, variable: Node) -> Node:
    return total(symbol(name) * variable**k for k, name in enumerate(baseline_names(degree)))


def peak_names(shape: str, count: int) -> tuple[str, ...]:
    return tuple(f"{name}{number}" for number in range(1, count + 1) for name in SHAPES[shape].names)
