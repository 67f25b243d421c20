"""Adding and removing peaks. Peaks are numbered by centre, so their constraints are renamed to follow them."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from fitting.analysis.model_choice import Constraint, ModelChoice
from fitting.methods.peak_shapes import SHAPES
from fitting.result import Fit

_WIDTH = re.compile(r"fwhm\d+")
_STEMS = sorted({name for shape in SHAPES.values() for name in shape.names})
_NUMBERED = re.compile(rf"(?<![^\W\d])({'|'.join(_STEMS)})(\d+)\b")


def centres(model: ModelChoice, fit: Fit | None) -> list[float]:
    """By peak number: as fitted, or as placed if there is no fit."""
    if fit is None:
        return list(model.setting("at"))
    return [x for name, x in fit.params.items() if name.startswith("centre")]


def with_peaks(model: ModelChoice, kept: Mapping[int, float], added: Sequence[float] = ()) -> ModelChoice:
    """`kept` maps each remaining peak's present number to its place. A tie to a peak that is gone is undone."""
    places = sorted([*((place, number) for number, place in kept.items()), *((place, 0) for place in added)])
    numbers = {old: new for new, (_, old) in enumerate(places, 1) if old}

    def renamed(text: str) -> str:
        if any(int(number) not in numbers for _, number in _NUMBERED.findall(text)):
            return ""
        return _NUMBERED.sub(lambda match: f"{match[1]}{numbers[int(match[2])]}", text)

    rows = [replace(row, name=renamed(row.name), tie=renamed(row.tie)) for row in model.constraints]
    model = replace(model, constraints=tuple(row for row in rows if row.name and row))
    return model.with_settings(at=tuple(place for place, _ in places), count=None)


def with_peak(model: ModelChoice, fit: Fit | None, place: float) -> ModelChoice:
    return with_peaks(model, dict(enumerate(centres(model, fit), 1)), [place])


def without_peak(model: ModelChoice, fit: Fit | None, number: int) -> ModelChoice:
    return with_peaks(model, {k: place for k, place in enumerate(centres(model, fit), 1) if k != number})


def pinned(model: ModelChoice, fit: Fit) -> ModelChoice:
    """The peaks that were found, as places, so that their numbers mean the same in the next fit."""
    return with_peaks(model, dict(enumerate(centres(model, fit), 1))) if fit.peak_shape else model


def equally_wide(model: ModelChoice) -> list[int]:
    """The peaks whose widths are tied to each other."""
    return sorted({int(name.removeprefix("fwhm")) for row in _width_ties(model) for name in (row.name, row.tie)})


def with_equal_widths(model: ModelChoice, fit: Fit, numbers: Sequence[int]) -> ModelChoice:
    """These peaks take the width of the first of them, in place of any earlier such ties."""
    model = pinned(model, fit).with_constraints(*(replace(row, tie="") for row in _width_ties(model)))
    names = [f"fwhm{number}" for number in sorted(numbers)]
    return model.with_constraints(*(Constraint(name, tie=names[0]) for name in names[1:]))


def _width_ties(model: ModelChoice) -> list[Constraint]:
    return [row for row in model.constraints if _WIDTH.fullmatch(row.name) and _WIDTH.fullmatch(row.tie)]


def within(model: ModelChoice, low: float, high: float) -> ModelChoice:
    """Without the placed peaks that lie outside a range."""
    if model.kind != "Peaks" or not (places := model.setting("at")):
        return model
    return with_peaks(model, {k: place for k, place in enumerate(places, 1) if low <= place <= high})
