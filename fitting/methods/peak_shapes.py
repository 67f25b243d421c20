"""The shapes that a peak may have, and the curve that is a sum of them on a baseline."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from fitting.arrays import Array
from fitting.formula.calculus import derivative
from fitting.formula.parser import parse
from fitting.formula.program import evaluate
from fitting.formula.tree import Node, substitute, symbol, total

COMMON = ("height", "centre", "fwhm")


@dataclass(frozen=True)
class Extra:
    """A parameter of a shape beyond the common three. It has no unit."""

    meaning: str
    start: float
    low: float
    high: float


@dataclass(frozen=True)
class Shape:
    title: str
    formula: str
    area: str
    extras: Mapping[str, Extra] = field(default_factory=dict)
    exact: bool = True
    """Whether the parameters are the drawn peak's own height, centre and width."""

    @property
    def names(self) -> tuple[str, ...]:
        return (*COMMON, *self.extras)

    def measures(self, *extras: float) -> tuple[Array, Array]:
        """The apex, top, width and area of a peak whose common parameters are 1, 0 and 1, and their slopes in
        the extras.
        """
        steps = 1e-5 * np.eye(len(extras))
        # Each difference is taken inwards, since an extra may rest on its limit.
        steps *= np.where(np.add(extras, 1e-5) > [extra.high for extra in self.extras.values()], -1, 1)
        here = self._measure(np.array(extras))
        return here, np.array([(self._measure(extras + step) - here) / step.sum() for step in steps]).reshape(-1, 4).T

    def _measure(self, extras: Array) -> Array:
        from scipy.optimize import brentq

        values = {"height": 1, "centre": 0, "fwhm": 1, **dict(zip(self.extras, extras))}
        tree, area = parse(self.formula).tree, float(evaluate(parse(self.area).tree, values))
        if self.exact:
            return np.array([0, 1, 1, area])
        apex = brentq(lambda x: evaluate(derivative(tree, "x"), values | {"x": x}), -0.3, 2)
        top = evaluate(tree, values | {"x": apex})
        left, right = (brentq(lambda x: evaluate(tree, values | {"x": x}) - top / 2, apex, end) for end in (-2, 100))
        return np.array([round(apex, 11), top, right - left, area])


_U = "((x - centre)/fwhm)"
_GAUSSIAN, _LORENTZIAN, _GAUSSIAN_AREA = f"exp(-4*ln(2)*{_U}^2)", f"(1 + 4*{_U}^2)", "sqrt(pi/ln(16))"
# Olivero and Longbothum's width, turned round to give the Gaussian part. It is right to 0.02%.
_VOIGT_WIDTHS = "sqrt(((1 - 0.5346*eta)^2 - 0.216597*eta^2)/ln(256)), eta/2"
_SIGMAS = "sqrt(ln(256))"

SHAPES = {
    "gaussian": Shape("Gaussian", f"height*{_GAUSSIAN}", _GAUSSIAN_AREA),
    "lorentzian": Shape("Lorentzian", f"height/{_LORENTZIAN}", "pi/2"),
    "voigt": Shape(
        "Voigt",
        f"height*voigt({_U}, {_VOIGT_WIDTHS})/voigt(0, {_VOIGT_WIDTHS})",
        f"1/voigt(0, {_VOIGT_WIDTHS})",
        {"eta": Extra("Lorentzian width over the whole", 0.5, 0, 1)},
        exact=False,
    ),
    "pseudo-voigt": Shape(
        "pseudo-Voigt",
        f"height*(eta/{_LORENTZIAN} + (1 - eta)*{_GAUSSIAN})",
        f"eta*pi/2 + (1 - eta)*{_GAUSSIAN_AREA}",
        {"eta": Extra("Lorentzian share", 0.5, 0, 1)},
    ),
    "emg": Shape(
        "exponentially modified Gaussian",
        f"height/(tail*sqrt(16*ln(2)/pi))*emg({_SIGMAS}*{_U}, 1/(tail*{_SIGMAS}))",
        _GAUSSIAN_AREA,
        {"tail": Extra("time constant of the tail, in widths of the Gaussian core", 0.3, 0.02, 20)},
        exact=False,
    ),
}


def shape_named(name: str) -> str:
    """The key of a shape, however its name or title is spelt."""

    def letters(text: str) -> str:
        return "".join(filter(str.isalpha, text.lower()))

    return next((key for key, shape in SHAPES.items() if letters(name) in (letters(key), letters(shape.title))), name)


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
