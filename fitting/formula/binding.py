"""Which names in a formula are columns of data, and which are parameters."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from fitting.errors import FittingError, listed
from fitting.formula.parser import parse
from fitting.formula.tokens import NAME, FormulaError, tokenize
from fitting.formula.tree import Node, names_in_order
from fitting.limits import PARAMETERS


@dataclass(frozen=True)
class Bound:
    tree: Node
    predictors: tuple[str, ...]
    """The formula's name for each column."""
    parameters: tuple[str, ...]
    """In order of first appearance."""
    response: str | None


def short_name(column: str) -> str:
    """What a formula may call a column without backticks: `Time (s)` is `Time`, and `air flow` is `air_flow`."""
    bare = re.sub(r"\W+", "_", re.sub(r"\s*(\(.*\)|\[.*\])\s*$", "", column).strip())
    return bare if re.fullmatch(NAME, bare) else column


def spellings(columns: Sequence[str]) -> list[tuple[str, ...]]:
    """The names that each column answers to, in order of precedence."""
    shorts = [short_name(column) for column in columns]
    return [
        (column, short) if shorts.count(short) == 1 and short not in columns else (column,)
        for column, short in zip(columns, shorts)
    ]


def bind(text: str, columns: Sequence[str] = ("x",), *, needs_predictor: bool = True) -> Bound:
    """Read a formula for data with these predictor columns."""
    return _bind(text, tuple(columns), needs_predictor)


@lru_cache(maxsize=512)
def _bind(text: str, columns: tuple[str, ...], needs_predictor: bool) -> Bound:
    known = spellings(columns)
    parsed = parse(text, [name for names in known for name in names])
    if len(columns) == 1:
        # Where the formula says x, a column named c leaves the parameter c alone.
        known = [(*parsed.arguments[:1], "x", *known[0])]
    used = [next((name for name in names if name in parsed.tree.names), None) for names in known]
    if needs_predictor and not any(used):
        _refuse_constant(text, known)
    predictors = tuple(name or column for name, column in zip(used, columns))
    parameters = tuple(name for name in names_in_order(parsed.tree) if name not in predictors)
    if len(columns) > 1 and "x" in parameters:
        raise FittingError(f"With several predictors, x is ambiguous. Use their names: {listed(columns)}.")
    if len(parameters) > PARAMETERS:
        raise FittingError(f"The formula has {len(parameters)} parameters, and the limit is {PARAMETERS}.")
    return Bound(parsed.tree, predictors, parameters, parsed.response)


def _refuse_constant(text: str, known: Sequence[tuple[str, ...]]) -> None:
    names = list(dict.fromkeys(name for spelled in known for name in spelled))
    problem = f"The formula does not use {' or '.join(names)}, so it is not a curve."
    for token in tokenize(text):
        if token.kind == "name" and (guess := _intended(token.text, names)):
            raise FormulaError(text, token.start, token.end, f"{problem} Did you mean {guess}?")
    raise FittingError(f"{problem} Write the predictor as {names[0]}, or choose another column.")


def _intended(word: str, predictors: Sequence[str]) -> str | None:
    if word in ("exp", "expm1", "max", "erfcx"):
        return None
    for name in predictors:
        if word != name and word.lower() == name.lower():
            return name
        if match := re.fullmatch(rf"(\w*?){re.escape(name)}(\d*)", word):
            return "*".join(filter(None, [match[1], name])) + (f"^{match[2]}" if match[2] else "")
    return None
