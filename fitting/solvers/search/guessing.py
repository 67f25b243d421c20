"""Guesses for the nonlinear parameters, drawn so that every part of the formula does something on the data.

No parameter is drawn for its own sake. Each is solved for, so that a subexpression meets a random target at a
random place in the data:

- The terms of a sum matter to one another somewhere. So m in x − m is a place, and K in K + x is of x's size.
- A function's argument changes by about 1 between two places. Inside a sine, it turns at one of the data's frequencies.
- An exponent is of order 1.
- What is then left sets the level of the whole, which must be y's.

That needs no knowledge of origin, and honours whatever constants the formula holds. Only where several unknowns
share one rule do the others go by their units.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import special

from fitting.arrays import Array, nonzero
from fitting.curves.base import Curve
from fitting.curves.formula import FormulaCurve
from fitting.data import Data
from fitting.formula.dimensions import dimensions
from fitting.formula.program import compiled
from fitting.formula.tree import ONE, Node, node, split_constant, symbol, terms, total, walk
from fitting.solvers.search.landscape import Landscape

WAVES = frozenset(["sin", "cos", "tan", "j0", "j1"])
CORNERS = frozenset(["abs", "sign", "step"])
"""Functions that have no scale of their own, and whose argument may well change sign."""
ROOTS = frozenset(["sqrt", "cbrt", "log", "log10", "log2"])
"""Functions that have no scale of their own, and whose argument had better not."""
INVERSES: dict[str, Callable[[Array], Array]] = {
    "neg": np.negative,
    "exp": lambda v: np.log(abs(v)),
    "expm1": lambda v: np.log(abs(1 + v)),
    "log": np.exp,
    "log1p": np.expm1,
    "log10": lambda v: 10**v,
    "log2": np.exp2,
    "sqrt": np.square,
    "cbrt": lambda v: v**3,
    "abs": np.abs,
    "sinh": np.arcsinh,
    "asinh": np.sinh,
    "erf": lambda v: special.erfinv(np.tanh(v)),
}
"""Any other function is taken to be roughly its own inverse, and to level off near 1."""


def needs_sampling(curve: Curve, data: Data) -> bool:
    """Whether a sample must stand for the data. Means need one predictor, and would smooth a fast wave away."""
    return len(data.x) > 1 or (isinstance(curve, FormulaCurve) and is_periodic(curve.tree))


@lru_cache(maxsize=4096)
def is_periodic(root: Node) -> bool:
    return any(part.op in WAVES and part.names for part in walk(root))


class Guesser:
    """Draws `count` guesses at once. Choices of order are made once for all of them, so use several guessers."""

    def __init__(
        self,
        curve: FormulaCurve,
        land: Landscape,
        count: int,
        held: Mapping[str, float],
        bounds: Mapping[str, tuple[float, float]],
    ) -> None:
        self.curve, self.land, self.count, self.rng, self.bounds = curve, land, count, land.rng, bounds
        self.values: dict[str, Any] = {name: np.float64(value) for name, value in held.items()}
        self.unset = set(curve.separated.nonlinear) - set(held)
        points = land.points
        scales = nonzero(np.append(np.ptp(points.x, axis=1), abs(points.y).max()))
        with np.errstate(all="ignore"):
            sizes = np.prod(scales ** dimensions(curve.tree, curve.free, curve.predictors), axis=1)
        self.typical = dict(zip(curve.free, sizes * self.rng.uniform(1.1, 1.6, len(sizes))))
        """Stands in for a parameter that has no value yet: about 1 in the unit that the formula implies for it."""
        self.anchors: dict[Node, Array] = {}
        self.wave: Array | None = None
        """The frequencies, against x, of the wave that was drawn last."""
        self.patient = True
        """While set, a subexpression with several unknowns waits for the others to settle all but one."""

    @np.errstate(all="ignore")
    def draw(self, names: tuple[str, ...]) -> Array:
        split = self.curve.separated
        parts = [*split.columns, split.offset]
        while self.unset:
            waiting = len(self.unset)
            for part in self._in_order(parts):
                self._shape(part)
            if len(self.unset) < waiting:
                continue
            if not self.patient:
                break
            if not split.linear and self.rng.random() < 0.5:
                self._level(split.offset)
            self.patient = False
        self._level(split.offset)
        for part in (*split.columns, *map(symbol, sorted(self.unset))):
            self._settle_anyhow(part, self.land.inside(self.count))
        return np.column_stack([np.broadcast_to(self.values[name], self.count) for name in names])

    def _level(self, offset: Node) -> None:
        at = self.land.inside(self.count)
        self._solve(offset, self.land.points.y[self.land.rows(at)], at)

    def _varies(self, part: Node) -> bool:
        return not part.names.isdisjoint(self.curve.predictors)

    def _open(self, part: Node) -> int:
        return len(part.names & self.unset)

    def _ready(self, part: Node) -> bool:
        return self._open(part) == 1 or (self._open(part) > 1 and not self.patient)

    def _in_order(self, parts: Any) -> list[Node]:
        """Waves first, since the data tell frequencies best. Then mostly those with the fewest unknowns."""
        return sorted(
            parts, key=lambda p: (not is_periodic(p), not self._varies(p), self._open(p) + 1.5 * self.rng.random())
        )

    def _value(self, part: Node, x: Array, draw: int | None = None) -> Any:
        """For every draw at its own x, or for one draw at every x."""
        names, known = tuple(sorted(part.names)), dict(zip(self.curve.predictors, x))
        for name in part.names - known.keys():
            value = self.values.get(name, self.typical[name])
            known[name] = value[draw] if draw is not None and value.ndim else value
        return compiled(names, (part,))(*(known[name] for name in names))[0]

    def _at(self, part: Node, places: Array, draw: int | None = None) -> Any:
        return self._value(part, self.land.x(places), draw)

    def _chance(self, share: float) -> Array:
        return self.rng.random(self.count) < share

    def _any_sign(self, positive: float = 0.5) -> Array:
        return np.where(self._chance(positive), 1.0, -1.0)

    def _any_size(self, decades: float = 0.7) -> Array:
        return 10 ** self.rng.normal(0, decades, self.count)

    def _shape(self, part: Node, divides: bool = False) -> Array | None:
        """Settle how `part` varies with x, leaving its level open. Returns the place that it is centred on, if any."""
        if part in self.anchors or not part.args or not (self._open(part) or self._varies(part)):
            return self.anchors.get(part)
        first = part.args[0]
        if part.op in ("add", "sub"):
            anchor = self._balance(part, divides)
        elif part.op in ("mul", "div", "neg", "real"):
            found = [
                self._shape(arg, divides or (part.op == "div" and arg is not first))
                for arg in self._in_order(part.args)
            ]
            anchor = next((place for place in found if place is not None), None)
        elif not self._varies(part):
            anchor = self._shape(first, part.op in ROOTS)
        elif part.op == "pow" and not self._varies(part.args[1]):
            exponent = part.args[1]
            if self._ready(exponent):
                self._solve(exponent, self._any_sign(0.65) * self._any_size(0.35), np.zeros(self.count))
            anchor = self._shape(
                first, not (exponent.op == "number" and exponent.value > 0 and exponent.value % 2 == 0)
            )
        elif part.op == "pow":
            self._shape(first, True)
            anchor = self._argument(total(term * node("log", first) for term in terms(part.args[1])), "exp")
        elif part.op in CORNERS | ROOTS | {"log1p"}:
            anchor = self._shape(ONE + first if part.op == "log1p" else first, part.op not in CORNERS)
        elif part.op in ("min", "max", "atan2"):
            anchor = self._shape(first - part.args[1])
        elif part.op == "complex_voigt":
            anchor = self._shape(first)
            for width in part.args[1:]:
                beside = self.land.beside(self.land.inside(self.count) if anchor is None else anchor)
                self._solve(width, self._at(first, beside), beside)
        else:
            anchor = self._argument(first, part.op)
            for other in part.args[1:]:
                if self._ready(other):
                    self._solve(other, self._any_size(0.4), self.land.inside(self.count))
        if anchor is not None and not self._open(part):
            self.anchors[part] = anchor
        return anchor

    def _balance(self, whole: Node, divides: bool) -> Array | None:
        parts = self._in_order(terms(whole))
        centres = [place for part in parts if (place := self._shape(part, divides)) is not None]
        anchor = centres[0] if centres else None
        if not self.patient and self._varies(whole) and all(map(self._open, parts)) and self.rng.random() < 0.4:
            # With no term settled, one is given its usual size so that the others can still cancel it.
            self._settle_anyhow(parts[0], self.land.inside(self.count))
        for part in parts:
            settled = [other for other in parts if not self._open(other)]
            if not (settled and self._ready(part)) or (
                self.patient and not self._varies(whole) and any(s.names for s in settled)
            ):
                continue
            # A sum that divides is more often kept from 0, or meets it beyond the data. Any other meets it within.
            beyond, cancels = (0.35, 0.25) if divides else (0.08, 0.85)
            outside = self._chance(0 if centres else beyond)
            inside = self.land.beside(centres[0]) if centres else self.land.inside(self.count)
            at = np.where(outside, self.land.outside(self.count), inside)
            ratio = self._any_sign(0.85) * np.where(self._chance(0.8), self._any_size(0.5), self._any_size(2))
            exact = (outside | self._chance(cancels)) & self._varies(whole)
            self._solve(part, self._at(total(settled), at) * np.where(exact, -1, ratio), at)
            anchor = at if anchor is None and self._varies(whole) else anchor
        if anchor is None and self._varies(whole) and not self._open(whole):
            nearest = np.argmin(np.nan_to_num(abs(self._value(whole, self.land.points.x, 0)), nan=np.inf))
            return np.full(self.count, float(nearest))
        return anchor

    def _argument(self, argument: Node, function: str) -> Array | None:
        """Settle the argument of a function that has a scale of its own."""
        parts = self._in_order(_summands(argument))
        varying = [part for part in parts if self._varies(part)]
        if any(not self._open(part) for part in varying) and function not in WAVES | {"exp"}:
            return self._shape(argument)
        centres = [self._shape(part) for part in varying]
        places = [np.clip(self.land.inside(self.count) if c is None else c, 0.1, self.land.last - 0.1) for c in centres]
        anchor, joint = places[-1] if places else None, [None] * len(varying)
        if function in WAVES and 1 < len(varying) <= 3 and all(map(self._ready, varying)) and self.rng.random() < 0.6:
            joint = list(
                self.land.wave_vectors(np.array([self._value(p, self.land.points.x, 0) for p in varying]), self.count)
            )
        for part, at, frequencies in zip(varying, places, joint):
            if self._ready(part):
                self._set_pace(part, at, 0.8 / len(varying) if function in WAVES else 0, frequencies)
        # A constant inside exp is the level of the whole, which the expression around it must set.
        if anchor is not None and function != "exp" and self._ready(argument) and not any(map(self._open, varying)):
            if function in WAVES:
                self._solve(
                    total(p for p in parts if p not in varying), self.rng.uniform(-np.pi, np.pi, self.count), anchor
                )
            else:
                self._solve(argument, self.rng.normal(0, 0.5, self.count), anchor)
        return anchor

    def _set_pace(self, part: Node, at: Array, wave_share: float, given: Array | None) -> None:
        """Make `part` change by about 1 between two places, or else turn at one of the data's frequencies."""
        beside = self.land.beside(at)
        here, there = self._at(part, at), self._at(part, beside)
        change = self._any_sign() * 10 ** (self.rng.uniform(-0.8, 0.6, self.count) - 1.5 * self._chance(0.08))
        if given is not None:
            change = given * (self._at(part, beside, 0) - self._at(part, at, 0)) + 1e-9 * change
        elif wave_share and np.isfinite(there).any():
            draw = int(np.argmax(np.isfinite(there)))
            phase = self._value(part, self.land.points.x, draw)
            pace = np.ptp(phase) / np.ptp(self.land.points.x[0])
            frequencies = self.land.frequencies(phase, self.count, None if self.wave is None else self.wave / pace)
            self.wave = frequencies * pace
            turn = frequencies * (self._at(part, beside, draw) - self._at(part, at, draw)) * self._any_sign(0.8)
            change = np.where(self._chance(wave_share), turn, change)
        self._solve(part, there * change / (there - here), beside)

    def _solve(self, part: Node, target: Array, at: Array) -> None:
        """Give values to the unknowns in `part`, so that it is about `target` at these places."""
        while part.args and self._open(part):
            args = part.args
            if len(args) == 1:
                part, target = args[0], INVERSES.get(part.op, np.tanh)(target)
                continue
            if part.op not in ("add", "sub", "mul", "div", "pow"):
                for arg in args:
                    self._solve(arg, target, at)
                return
            # The unknown that is solved for is the one nearest the surface. The others get a share, or any size.
            ranks = [(bool(self._open(arg)), not self._hidden(arg), self.rng.random()) for arg in args]
            side = int(ranks[1] > ranks[0]) if part.op != "pow" else int(not self._open(args[0]))
            unknown, other = args[side], args[1 - side]
            if part.op in ("add", "sub"):
                sign = -1 if part.op == "sub" and not side else 1
                self._solve(other, sign * target * self.rng.normal(0.5, 0.6, self.count), at)
            elif not (self.patient and self._hidden(other)):
                self._settle_anyhow(other, at)
            part, target = unknown, _undo(part, side, target, 1.0 if self._open(other) else self._at(other, at))
        if part.name in self.unset:
            self.unset.remove(part.name)
            self.values[part.name] = self._within(target + np.zeros(self.count), *self.bounds[part.name])

    def _settle_anyhow(self, part: Node, at: Array) -> None:
        """Where nothing else decides, go by the units. Numbers in the formula may have units too, so not always."""
        if self._open(part):
            self._solve(part, np.where(self._chance(0.85), self._at(part, at), 1) * self._any_size(), at)

    def _hidden(self, part: Node) -> bool:
        """Whether this is a function whose shape is still unsettled."""
        return len(part.args) == 1 and part.op not in ROOTS | {"neg"} and self._open(part) > 1

    def _within(self, values: Array, low: float, high: float) -> Array:
        values = np.where(np.isfinite(values), values, self._any_size())
        if low == -high == -np.inf:
            return values
        values = np.where((values <= low) | (values >= high), -values, values)
        share = self.rng.random(self.count)
        if np.isfinite(high - low):
            anywhere = low + (high - low) * np.where(self._chance(0.7), share, share**6)
        else:
            edge, inwards = (low, 1) if np.isfinite(low) else (high, -1)
            anywhere = edge + inwards * np.maximum(abs(values), abs(edge)) * 10 ** (1 - 4 * share)
        return np.where((values > low) & (values < high), values, anywhere)


def _summands(whole: Node) -> list[Node]:
    """The terms of a sum, even where a number multiplies all of it."""
    factor, rest = split_constant(whole, whole.names)
    return [factor * term for term in terms(rest)] if rest.op in ("add", "sub") else terms(whole)


def _undo(part: Node, side: int, target: Array, other: Any) -> Array:
    """What the argument on this side must be, for the operation to give `target`."""
    match part.op, side:
        case "add", _:
            return target - other
        case "sub", _:
            return other - target if side else target + other
        case "mul", _:
            return target / other
        case "div", _:
            return other / target if side else target * other
        case "pow", 0:
            return abs(target) ** (1 / other) * np.where(other % 2 == 1, np.sign(target), 1)
    return np.log(abs(target)) / np.log(abs(other))
