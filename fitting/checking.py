"""From what the caller gave to `Data`. Input is checked here, once."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, TypedDict, Unpack

import numpy as np

from fitting.arrays import Array
from fitting.columns import Clock, as_numbers, is_dates, name_of, named_columns
from fitting.data import Data, rows_text
from fitting.errors import FittingError, Note, listed
from fitting.weighing import CONFLICTS, ROBUST, Weighing

LARGEST, SMALLEST = 1e140, 1e-140
"""Beyond these, sums of squares leave the range of a float."""
ORDINARY = 1e60
"""Weights and sums of squares within this factor of 1 need no closer look."""


class AboutData(TypedDict, total=False):
    """The keywords that say what the data are, whatever is fitted to them."""

    sigma: Any
    weights: Any
    x_sigma: Any
    correlation: str | None
    loss: str
    rescale: bool
    exclude: Any
    time_unit: str | None
    time_origin: Any


@dataclass(frozen=True, eq=False)
class Job:
    data: Data
    weighing: Weighing
    asked: frozenset[str]
    """The choices that were made, by the names that `CONFLICTS` and a method's `cannot` use."""


def choices(about: Mapping[str, Any]) -> frozenset[str]:
    loss, rule = about.get("loss", "squares"), about.get("weights")
    made = {name: about.get(name) is not None for name in ("sigma", "weights", "x_sigma", "correlation")}
    made |= {"loss": loss != "squares", "poisson": loss == "poisson", "robust": loss in ROBUST}
    made |= {"rescale": bool(about.get("rescale")), "weights by y": isinstance(rule, str) and "y" in rule}
    return frozenset(name for name, chosen in made.items() if chosen)


def prepare(x: Any, y: Any, **about: Unpack[AboutData]) -> Job:
    if unknown := about.keys() - AboutData.__annotations__.keys():
        raise TypeError(f"There is no keyword {listed(sorted(unknown))}.")
    weights, asked = about.get("weights"), choices(about)
    rule = weights if isinstance(weights, str) else None
    weighing = _weighing(asked, rule, about.get("loss", "squares"), about.get("correlation"))
    sigma, x_sigma, exclude = about.get("sigma"), about.get("x_sigma"), about.get("exclude")
    data = check_data(
        x, y, sigma, None if rule else weights, about.get("time_unit"), x_sigma, exclude, about.get("time_origin")
    )
    return Job(_under(weighing, data, "rescale" in asked), weighing, asked)


@lru_cache(maxsize=64)
def _weighing(asked: frozenset[str], rule: str | None, loss: str, correlation: str | None) -> Weighing:
    weighing = Weighing(rule and re.sub(r"\*\*2|²", "^2", rule.replace(" ", "")), loss, correlation)
    for (one, other), reason in CONFLICTS.items():
        if one in asked and other in asked:
            raise FittingError(f"Both {one} and {other} were asked for. {reason}")
    if "x_sigma" in asked and "sigma" not in asked:
        raise FittingError("Errors in x are weighed against errors in y, and there are none. Give those too.")
    return weighing


def check_data(
    x: Any,
    y: Any,
    sigma: Any = None,
    weights: Any = None,
    time_unit: str | None = None,
    x_sigma: Any = None,
    exclude: Any = None,
    time_origin: Any = None,
) -> Data:
    """`y` may have several columns, which are replicates. `exclude` is true for each row that is not to be fitted."""
    columns, response = named_columns(x), name_of(y, "y")
    clocks = [Clock.starting_at(it, time_unit, time_origin) if is_dates(it) else None for it in columns.values()]
    ys = as_numbers(y, response)
    if not ys.size:
        raise FittingError("The data have no rows. Load a table that has numbers in it.")
    shape = ys.shape if ys.ndim == 2 and min(ys.shape) > 1 else (_column(ys, response).size, 1)
    predictors, xs, notes = tuple(columns), np.empty((len(columns), ys.size)), []
    for row, name in enumerate(predictors):
        column = _column(as_numbers(columns[name], name, clock := clocks[row]), name, shape[0])
        xs[row] = column if shape[1] == 1 else column.repeat(shape[1])
        notes += [clock.note(name)] if clock else []
    data = Data(
        x=xs,
        y=ys.flatten(),
        weight=_weight(sigma, weights, shape),
        known=sigma is not None,
        x_sigma=_x_sigma(x_sigma, predictors, shape),
        predictors=predictors,
        response=response,
        given=shape,
        clocks=tuple(clocks),
        notes=tuple(notes),
    )
    if exclude is not None or not _plainly_usable(data):
        data = _without_gaps(data, None if exclude is None else _per_cell(exclude, "exclude", shape) > 0)
        _check_magnitude(data)
    data.x.setflags(write=False)
    data.y.setflags(write=False)
    return data


def _plainly_usable(data: Data) -> bool:
    """Sums of squares show at once that no value is missing, infinite or out of range."""
    if data.x_sigma is not None or not np.vdot(data.x, data.x) < math.inf:
        return False
    weighed = data.weight is None or 1 / ORDINARY < data.weight.min() <= data.weight.max() < ORDINARY
    return weighed and 1 / ORDINARY < float(np.vdot(data.y, data.y)) < ORDINARY


def _under(weighing: Weighing, data: Data, rescale: bool) -> Data:
    """The data, checked for this way of weighing and given the weights that it fixes beforehand."""
    notes = list(data.notes)
    if weighing.counts:
        _refuse(data, data.y < 0, f"Counts cannot be negative, but {data.response} is", "Use least squares.")
        if (data.y != np.round(data.y)).any():
            text = f"{data.response} is not in whole numbers. Poisson errors hold for raw counts only, not for rates."
            notes.append(Note("not_counts", text))
    weight = data.weight
    if weighing.rule and not weighing.by_y:
        problem = f"Weights of {weighing.rule} are infinite where {data.predictors[0]} is 0,"
        _refuse(data, data.x[0] == 0, problem, "Exclude that, or weigh by y.")
        weight = weighing.rule_weight(data.x, data.y)
    if weighing.robust and data.known and not rescale:
        text = "A robust fit measures the scatter itself, so the given errors serve as relative weights."
        notes.append(Note("sigma_relative", text))
    known = (data.known or weighing.counts) and not (rescale or weighing.robust)
    unchanged = weight is data.weight and known == data.known and len(notes) == len(data.notes)
    return data if unchanged else replace(data, weight=weight, known=known, notes=tuple(notes))


def _refuse(data: Data, wrong: Any, problem: str, remedy: str) -> None:
    if wrong.any():
        raise FittingError(f"{problem} in {rows_text(data.row_numbers(np.flatnonzero(wrong)))}. {remedy}")


def _column(values: Array, name: str, count: int | None = None) -> Array:
    if values.ndim > 1 and values.size != max(values.shape):
        raise FittingError(f"{name} has shape {values.shape}. Give it as one column of numbers.")
    if count is not None and values.size != count:
        raise FittingError(f"{name} has {values.size:,} values and y has {count:,}. They must be equally long.")
    return values.reshape(-1)


def _per_cell(given: Any, name: str, shape: tuple[int, int]) -> Array:
    """One number for all of y, one for each row, or one for each replicate."""
    values = as_numbers(given, name)
    if values.ndim and values.shape != shape:
        values = _column(values, name, shape[0])[:, None]
    return np.broadcast_to(values, shape).reshape(-1)


def _signed(given: Any, name: str, shape: tuple[int, int], may_be_zero: bool) -> Array:
    values = _per_cell(given, name, shape)
    if (wrong := np.flatnonzero(values < 0 if may_be_zero else values <= 0)).size:
        rows = rows_text(np.unique(wrong // shape[1]) + 1)
        raise FittingError(f"{name} is {values[wrong[0]]:g} in {rows}, but must be positive. Correct or remove it.")
    return values


def _weight(sigma: Any, weights: Any, shape: tuple[int, int]) -> Array | None:
    if sigma is not None:
        return 1 / _signed(sigma, "The error in y", shape, may_be_zero=False)
    return None if weights is None else np.sqrt(_signed(weights, "The weight", shape, may_be_zero=True))


def _x_sigma(given: Any, predictors: tuple[str, ...], shape: tuple[int, int]) -> Array | None:
    if given is None:
        return None
    if not isinstance(given, Mapping) and len(predictors) == 1:
        given = {predictors[0]: given}
    if not isinstance(given, Mapping) or not set(given) <= set(predictors):
        raise FittingError(f"Say which predictor each error in x belongs to, by name: {listed(predictors)}.")
    return np.array([_signed(given.get(name, 0), f"The error in {name}", shape, True) for name in predictors])


@np.errstate(all="ignore")
def _without_gaps(data: Data, excluded: Any) -> Data:
    numbers = [*data.x, data.y, *([] if data.x_sigma is None else data.x_sigma)]
    numbers += [] if data.weight is None else [data.weight, 1 / data.weight]
    wanted = np.ones(len(data), bool) if excluded is None else ~excluded
    usable = np.logical_and.reduce([np.isfinite(column) for column in numbers])
    gaps, kept = np.flatnonzero(wanted & ~usable), np.flatnonzero(wanted & usable)
    if not wanted.any():
        raise FittingError("Every row is excluded. Widen the range, or restore some points.")
    if not kept.size:
        names = listed([*data.predictors, data.response])
        raise FittingError(f"No row has usable numbers in all of {names}. Choose other columns, or fill the gaps.")
    if len(kept) == len(data):
        return data
    reason = "a missing or infinite value" + ("" if data.weight is None or data.known else ", or no weight")
    where = rows_text(np.unique(data.row_numbers(gaps)))
    note = Note("rows_left_out", f"Left out {len(gaps):,} of {len(data):,} points for {reason}: {where}.")
    return replace(data.take(kept), kept=kept, notes=(*data.notes, *[note] * bool(gaps.size)))


@np.errstate(all="ignore")
def _check_magnitude(data: Data) -> None:
    if not SMALLEST**2 < data.rounding * 1e31 < LARGEST**2 and data.y.any():
        raise FittingError(
            f"{data.response} reaches {abs(data.y).max():.3g}, whose square is out of a float's range. Change its unit."
        )
