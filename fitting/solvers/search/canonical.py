"""Among parameters that give one and the same curve, the set that a person expects.

That is positive widths and amplitudes, phases within ±π, the lowest of aliased frequencies, and like terms in order.
Nothing is assumed about which changes leave the curve alone: each is tried, and kept only if it does.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np

from fitting.arrays import Array, Mask
from fitting.curves.formula import FormulaCurve
from fitting.formula.calculus import derivative
from fitting.formula.program import evaluate
from fitting.formula.structure import Separated, degree
from fitting.formula.tree import Node, factors, names_in_order, product, substitute, symbol, terms, walk
from fitting.solvers.search.projection import Projection

WIDTH, AMPLITUDE, OTHER, STARTED = 3.0, 2.0, 1.0, 10.0
"""How much it matters that each kind of quantity is positive, or has the sign of its start."""


@dataclass(frozen=True)
class _Roles:
    widths: frozenset[str]
    amplitudes: tuple[Node, ...]
    phases: tuple[tuple[str, Node], ...]
    """Each with the rate at which it turns its wave."""
    frequencies: tuple[tuple[str, Node], ...]
    """Each with its wave's turning rate in x."""
    together: tuple[tuple[str, ...], ...]
    """The nonlinear parameters of each term."""
    alike: tuple[tuple[tuple[str, ...], ...], ...]
    """Families of terms that differ only in their names. The first name of each puts them in order."""


@np.errstate(all="ignore")
def canonical(system: Projection, nonlinear: Array, start: Mapping[str, float]) -> Array:
    """The whole theta. A `start` decides wherever it can."""
    curve, data = system.curve, system.data
    roles = _roles(curve.tree, curve.separated, curve.predictors)
    residuals = system.residuals(nonlinear[None])[0]
    allowed = 1e-9 * residuals @ residuals + 1e10 * data.rounding

    def equivalent(trials: list[dict[str, float]]) -> Array:
        stack = np.array([[trial[name] for name in system.names] for trial in trials]).reshape(-1, len(system.names))
        stack = stack[((stack >= system.lower) & (stack <= system.upper)).all(axis=1)]
        return stack[np.square(system.residuals(stack) - residuals).sum(axis=1) <= allowed] if len(stack) else stack

    def adopt(trials: list[dict[str, float]]) -> None:
        if len(same := equivalent(trials)):
            values.update(zip(system.names, same[0]))

    values = dict(zip(system.names, nonlinear))
    for name, rate in roles.frequencies if len(data.x) == 1 else ():
        adopt([] if name in start else list(_unaliased(values, name, rate, roles, data.x[0])))
    for names in roles.together:
        same = equivalent([values, *_mirrors(values, names, roles)])
        if len(same) > 1:
            thetas = dict(zip(curve.free, system.complete(same).T))
            values.update(zip(system.names, same[np.argmin(_surprise(thetas, roles, curve.separated, start))]))
    for family in roles.alike:
        slots = (
            sorted(family, key=lambda names: start.get(names[0], 0)) if all(n[0] in start for n in family) else family
        )
        ranked = sorted(family, key=lambda names: values[names[0]])
        adopt([values | {new: values[old] for slot, names in zip(slots, ranked) for new, old in zip(slot, names)}])
    for name, rate in roles.phases:
        period = abs(2 * np.pi / evaluate(rate, values))
        # A phase that is a shift in x, as in sin(w*(x - x0)), belongs among the data.
        middle = start.get(name, data.x[0, 0] + period / 2 if rate.names else 0)
        adopt([values | {name: values[name] - period * np.round((values[name] - middle) / period)}])
    return system.complete(np.array([[values[name] for name in system.names]]))[0]


@np.errstate(all="ignore")
def alike_in_form(curve: FormulaCurve, thetas: Array, model: Array) -> Mask:
    """Which thetas have the signs and the order of a canonical `model`, so that they are canonical too."""
    roles = _roles(curve.tree, curve.separated, curve.predictors)
    values, phases = dict(zip(curve.free, np.vstack([model, thetas]).T)), dict(roles.phases)
    traits = [values[name] > 0 for name in curve.separated.nonlinear if name not in phases]
    traits += [evaluate(amplitude, values) > 0 for amplitude in roles.amplitudes if amplitude.names]
    traits += [abs(values[name] * evaluate(rate, values)) <= np.pi for name, rate in phases.items()]
    traits += [values[a[0]] < values[b[0]] for family in roles.alike for a, b in combinations(family, 2)]
    return np.logical_and.reduce([trait[1:] == trait[0] for trait in traits])


def phases(curve: FormulaCurve) -> list[str]:
    return [name for name, _ in _roles(curve.tree, curve.separated, curve.predictors).phases]


def _mirrors(values: dict[str, float], names: tuple[str, ...], roles: _Roles) -> Iterator[dict[str, float]]:
    few = names[:8]
    flips = [(), *(chosen for size in (1, 2, 3) for chosen in combinations(few, size)), names]
    for chosen in flips:
        flipped = values | {name: -values[name] for name in chosen}
        yield flipped
        for name, rate in roles.phases:
            if name in names:
                yield flipped | {name: flipped[name] + np.pi / evaluate(rate, values)}
    for one, other in combinations(few, 2):
        yield values | {one: values[other], other: values[one]}


def _unaliased(values: dict[str, float], name: str, rate: Node, roles: _Roles, x: Array) -> Iterator[dict[str, float]]:
    """On evenly spaced points, a frequency cannot be told from itself less the sampling frequency."""
    if not (gaps := np.diff(np.unique(x))).size:
        return
    sampling, turning = 2 * np.pi * np.round(gaps.sum() / gaps.min()) / gaps.sum(), evaluate(rate, values)
    if not abs(turning) > sampling / 2:
        return
    lowest = turning - sampling * np.round(turning / sampling)
    for power in (1, -1):
        slower = values | {name: values[name] * (lowest / turning) ** power}
        yield slower
        for phase, pace in roles.phases:
            yield slower | {phase: values[phase] + (turning - lowest) * x[0] / evaluate(pace, values)}


def _surprise(thetas: dict[str, Array], roles: _Roles, split: Separated, start: Mapping[str, float]) -> Array:
    phases = dict(roles.phases)
    score = np.zeros(len(next(iter(thetas.values()))))
    for name, values in thetas.items():
        if start.get(name) and name not in phases:
            score += STARTED * (values * start[name] < 0) + 1e-2 * np.minimum(
                abs(np.log(abs(values / start[name]))), 30
            )
        elif name in split.nonlinear and name not in phases:
            score += (WIDTH if name in roles.widths else OTHER) * (values < 0)
    for amplitude in roles.amplitudes:
        size = evaluate(amplitude, thetas)
        # Of two mirror images, the one whose terms cancel less has the smaller amplitude.
        score += AMPLITUDE * (size < 0)
    sizes = sum(
        np.log(abs(thetas[name]) + 1e-300)
        for amplitude in roles.amplitudes
        for name in amplitude.names & {*split.linear}
    )
    return np.round(score + 1e-4 * sizes, 8)


@lru_cache(maxsize=512)
def _roles(tree: Node, split: Separated, predictors: tuple[str, ...]) -> _Roles:
    nonlinear, parts = frozenset(split.nonlinear), walk(tree)

    def constant(part: Node) -> bool:
        return part.names.isdisjoint(predictors)

    divisors = (factor for part in parts if part.op == "div" for factor in factors(part.args[1])[0])
    widths = frozenset(name for factor in divisors if constant(factor) for name in factor.names)
    amplitudes = tuple(
        product(factor for factor in factors(term)[0] if constant(factor) and not factor.names.isdisjoint(split.linear))
        for term in terms(tree)
        if not constant(term)
    )
    angles = [part.args[0] for part in parts if part.op in ("sin", "cos", "tan") and not constant(part)]
    phases, frequencies = {}, {}
    for angle in angles:
        rate = derivative(angle, predictors[0])
        for name in sorted(angle.names & nonlinear):
            if degree(angle, [name]) == 1 and constant(derivative(angle, name)):
                phases[name] = derivative(angle, name)
            elif constant(rate) and name in rate.names:
                frequencies[name] = rate

    groups: list[tuple[frozenset[str], list[Node]]] = []
    for piece in (*split.columns, *terms(split.offset)):
        if names := piece.names & nonlinear:
            touching = [group for group in groups if group[0] & names]
            merged = (names.union(*(g[0] for g in touching)), [*(p for g in touching for p in g[1]), piece])
            groups = [*(group for group in groups if group not in touching), merged]
    together = tuple(tuple(name for name in split.nonlinear if name in names) for names, _ in groups)
    return _Roles(
        widths, amplitudes, tuple(phases.items()), tuple(frequencies.items()), together, _alike(split, widths)
    )


def _alike(split: Separated, widths: frozenset[str]) -> tuple[tuple[tuple[str, ...], ...], ...]:
    """Terms are compared with their own parameters renamed. A parameter that several kinds of term share is kept."""
    pieces = [*split.columns, *terms(split.offset)]
    sets = {piece.names & {*split.nonlinear} for piece in pieces}
    own = {name for name in split.nonlinear if sum(name in names for names in sets) == 1}
    shapes: dict[tuple[str, ...], list[Node]] = defaultdict(list)
    for piece in pieces:
        if names := tuple(sorted((n for n in names_in_order(piece) if n in own), key=widths.__contains__)):
            shapes[names].append(substitute(piece, {name: symbol(f"#{k}") for k, name in enumerate(names)}))
    families = defaultdict(list)
    for names, shape in shapes.items():
        families[tuple(shape)].append(names)
    return tuple(tuple(family) for family in families.values() if len(family) > 1)
