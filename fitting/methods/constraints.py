"""Bounds, fixed values and ties, checked and applied to a formula."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np

from fitting.curves.formula import FormulaCurve
from fitting.data import Data
from fitting.errors import FittingError, listed
from fitting.formula.parser import parse
from fitting.formula.tree import Node, number, substitute
from fitting.methods.base import Options
from fitting.problem import Problem


def constrain(curve: FormulaCurve, data: Data, options: Options) -> Problem:
    for kind in ("start", "bounds", "fixed", "ties"):
        _require_known(getattr(options, kind), curve.names, kind)
    if not options.constrained:
        return Problem.unbounded(curve, data)
    bounds = {name: checked_bounds(name, pair) for name, pair in options.bounds.items()}
    fixed = {name: low for name, (low, high) in bounds.items() if low == high}
    fixed |= {name: finite(f"The fixed value of {name}", value) for name, value in options.fixed.items()}
    for name, (low, high) in bounds.items():
        if name in fixed and not low <= fixed[name] <= high:
            raise FittingError(f"{name} is fixed at {fixed[name]:g}, outside its bounds. Change one or the other.")
    if clash := [name for name in options.ties if name in fixed or name in bounds]:
        raise FittingError(f"{listed(clash)} cannot be both tied and fixed or bounded. Keep one of the two.")
    if fixed or options.ties:
        curve = replace(curve, held=_held(curve.names, fixed, options.ties))
    limits = np.array([bounds.get(name, (-np.inf, np.inf)) for name in curve.free]).reshape(-1, 2)
    return Problem(curve, data, limits[:, 0], limits[:, 1])


def finite(what: str, value: Any) -> float:
    try:
        if math.isfinite(float(value)):
            return float(value)
    except (TypeError, ValueError):
        pass
    raise FittingError(f"{what} is {value}. Give a finite number.")


def _require_known(given: Mapping[str, Any], names: tuple[str, ...], kind: str) -> None:
    if unknown := [name for name in given if name not in names]:
        raise FittingError(
            f"There is no parameter {listed(unknown)}, as named in {kind}. The model has {listed(names)}."
        )


def checked_bounds(name: str, pair: Any) -> tuple[float, float]:
    try:
        low, high = (
            default if limit is None else float(limit) for limit, default in zip(pair, (-np.inf, np.inf), strict=True)
        )
    except (TypeError, ValueError) as error:
        raise FittingError(f"The bounds of {name} are {pair}. Give two numbers, or None for no limit.") from error
    if not low <= high or low == np.inf or high == -np.inf:
        raise FittingError(
            f"The bounds of {name} run from {low:g} to {high:g}, which leaves no room. Put the lower first."
        )
    return low, high


def _held(names: tuple[str, ...], fixed: Mapping[str, float], ties: Mapping[str, str]) -> dict[str, Node]:
    held = {name: number(value) for name, value in fixed.items()}
    trees = {name: parse(str(text), names).tree for name, text in ties.items()}
    for name, tree in trees.items():
        _require_known(dict.fromkeys(sorted(tree.names)), names, f"the tie of {name}")
    try:
        order = list(TopologicalSorter({name: tree.names for name, tree in trees.items()}).static_order())
    except CycleError as error:
        raise FittingError(f"The ties go in a circle: {' → '.join(error.args[1])}. Leave one of them free.") from error
    for name in order:
        if name in trees:
            held[name] = substitute(trees[name], held)
    return held
