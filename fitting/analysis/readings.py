"""The answers to an analysis' questions about its curve, as tables."""

from __future__ import annotations

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from fitting.analysis import typed
from fitting.analysis.cells import Cell, Interval, Plain, Rows
from fitting.analysis.choices import IntervalChoice, Questions
from fitting.arrays import Array
from fitting.errors import FittingError, listed
from fitting.estimate import Estimate, Estimates
from fitting.inference.derived import derive
from fitting.inference.features import features
from fitting.inference.inverse import detection_limits, invert_many
from fitting.result import Fit

EXTRAPOLATED, EXAMPLE_PLACES, MOST_FORMULAS = "extrapolated", 5, 50
MOST_BACKTRACKING = 0.05
"""The share of its travel that a calibration curve may spend going the other way."""


class Answer(NamedTuple):
    """A table, and the points on the curve that it is about."""

    rows: Rows
    x: Array
    y: Array


def places(fit: Fit, text: str) -> Array:
    """A row for each predictor. With no text, a few places across the data."""
    names = fit.data.predictors
    if not text.strip():
        return np.linspace(fit.data.x.min(axis=1), fit.data.x.max(axis=1), EXAMPLE_PLACES).T
    lines = [text] if len(names) == 1 else list(filter(str.strip, text.splitlines()))
    found = [typed.numbers(line, fit.data.clocks[0]) for line in lines]
    if not len(found[0]) or (len(names) > 1 and any(len(line) != len(names) for line in found)):
        raise FittingError(f"Each line needs a value of {listed(names)}.")
    return np.concatenate(found).reshape(-1, len(names)).T


def values(fit: Fit, asked: Questions, choice: IntervalChoice) -> Answer:
    points, names = places(fit, asked.places), fit.data.predictors
    curve, outside = fit.at(points, choice.level), fit.extrapolated(points)
    columns: dict[str, list[Cell]] = {f"At {name}": row.tolist() for name, row in zip(names, points)}
    columns |= _dates(fit, points[0]) | {"Curve": _each(curve)}
    if fit.covariance:
        columns[f"{choice.percent} confidence"] = list(map(Interval, curve.low, curve.high))
        # With several predictors and uneven weights, nothing tells a new reading's scatter.
        with suppress(FittingError):
            band = fit.band(dict(zip(names, points)), "prediction", choice.level)
            columns[f"{choice.percent} prediction"] = list(map(Interval, *band))
    for name in names:
        slopes = _each(fit.at(points, choice.level, fit.differentiated(along=name)))
        defined = [slope if np.isfinite(y) else math.nan for slope, y in zip(slopes, curve.value)]
        columns["Slope" if len(names) == 1 else f"Slope along {name}"] = defined
    notes = ["undefined" if np.isnan(y) else EXTRAPOLATED * bool(out) for y, out in zip(curve.value, outside)]
    columns |= {"Note": list(notes)} if any(notes) else {}
    return Answer([dict(zip(columns, cells)) for cells in zip(*columns.values())], points[0], curve.value)


def inverses(fit: Fit, asked: Questions, choice: IntervalChoice) -> Answer:
    """A row for each solution, and one for each reading that has none."""
    readings = typed.numbers(asked.readings)
    if not readings.size:
        return Answer([], readings, readings)
    found = invert_many(fit, readings, asked.replicates, choice.level, extrapolate=True)
    rows: Rows = []
    for k, reading in enumerate(readings.tolist()):
        solutions = np.flatnonzero(found.reading == k)
        several = f"one of {len(solutions)}" * (len(solutions) > 1)
        outcomes = [
            (found.x.item(j), ", ".join(filter(None, [EXTRAPOLATED * bool(found.extrapolated[j]), several])))
            for j in solutions.tolist()
        ]
        for x, note in outcomes or [(Estimate(*[math.nan] * 4), "never reached")]:  # type: ignore[arg-type]
            head = {"Reading": reading, "Replicates": asked.replicates}
            rows.append({**head, **_date(fit, x), **_with_interval(fit, "x", x, choice), "Note": note})
    return Answer(rows, found.x.value, readings[found.reading])


def inverse_formula(fit: Fit) -> str | None:
    """x from a reading in cell A2, for a line, or for a parabola that does not turn among the data."""
    x, middle = fit.landmarks, sum(fit.data.limits) / 2
    height, slope, bend = (fit.differentiated(k).values(np.array([[middle]]), fit.theta).item() for k in range(3))
    y, step = fit.predict(x), x - middle
    is_parabola = np.allclose(height + slope * step + bend / 2 * step**2, y, rtol=0, atol=1e-10 * abs(y).max())
    if not is_parabola or not abs(bend * step[-1]) < abs(slope):
        return None
    if not bend:
        return f"=(A2{slope * middle - height:+})/{slope}".upper()
    # This form of the root loses no digits when the curve is nearly straight.
    rise, sign = f"(A2{-height:+})", "+" if slope > 0 else "-"
    return f"={middle}+2*{rise}/({slope}{sign}SQRT({slope**2}{2 * bend:+}*{rise}))".upper()


def detection(fit: Fit) -> tuple[Rows, str]:
    """The limits, and their definition."""
    limits, steps = detection_limits(fit), np.diff(fit.predict(fit.landmarks))
    if min(steps.clip(0).sum(), -steps.clip(None, 0).sum()) > MOST_BACKTRACKING * abs(steps).sum():
        raise FittingError("This curve both rises and falls, so it is no calibration and has no limit of detection.")
    named = {"Detection": limits.detection, "Quantification": limits.quantification}
    return [
        {"Limit of": name, "x": "never reached" if math.isnan(x) else Plain(x, 3)} for name, x in named.items()
    ], limits.definition


def area_limits(fit: Fit, asked: Questions) -> tuple[float, float]:
    low, high = fit.data.limits
    return low if asked.area_from is None else asked.area_from, high if asked.area_to is None else asked.area_to


def area(fit: Fit, asked: Questions, choice: IntervalChoice) -> Rows:
    start, end = area_limits(fit, asked)
    found = fit.integral(start, end, choice.level)
    note = found.how + f", {EXTRAPOLATED}" * bool(fit.extrapolated(np.array([[start, end]])).any())
    return [{"From": start, "To": end, **_with_interval(fit, "Area", found, choice), "Note": note}]


def steepest(fit: Fit, choice: IntervalChoice) -> Rows:
    """Empty if the curve has a pole."""
    found = [it for it in features(fit, choice.level) if it.kind == "steepest"]
    return [{**_with_interval(fit, "Steepest slope", it.slope, choice), "At": it.x, **_date(fit, it.x)} for it in found]


def turning_points(fit: Fit, choice: IntervalChoice) -> Answer:
    found = features(fit, choice.level)
    rows: Rows = [
        {"Kind": it.kind.capitalize(), **_date(fit, it.x), "x": it.x, "y": it.y}
        | {"Slope": 0.0 if it.kind in ("maximum", "minimum") else it.slope}
        for it in found
    ]
    return Answer(rows, np.array([it.x.value for it in found]), np.array([it.y.value for it in found]))


def formulas(fit: Fit, asked: Questions, choice: IntervalChoice) -> Rows:
    lines = [line.strip() for line in asked.formulas.splitlines() if line.strip()]
    if len(lines) > MOST_FORMULAS:
        raise FittingError(f"There are {len(lines):,} formulas, and the limit is {MOST_FORMULAS}.")
    return [{"Formula": it, **_with_interval(fit, "Value", derive(fit, it, choice.level), choice)} for it in lines]


def _each(found: Estimates) -> list[Cell]:
    return [found.item(k) for k in range(len(found.value))]


def _with_interval(fit: Fit, title: str, estimate: Estimate, choice: IntervalChoice) -> dict[str, Cell]:
    interval: dict[str, Cell] = {f"{choice.percent} interval": Interval.of(estimate)} if fit.covariance else {}
    return {title: estimate, **interval}


def _dates(fit: Fit, x: Array) -> dict[str, list[Cell]]:
    if not (clock := fit.data.clocks[0]):
        return {}
    with np.errstate(all="ignore"):
        texts = np.datetime_as_string(clock.dates(x), "s")
    return {"Date": ["" if text == "NaT" else text.replace("T", " ") for text in texts.tolist()]}


def _date(fit: Fit, x: Estimate) -> dict[str, Cell]:
    return {title: cells[0] for title, cells in _dates(fit, np.array([x.value])).items()}
