"""A formula that is not linear in its parameters: where to start, and which minimum to keep."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np

from fitting.arrays import BLOCK_ROWS, Array, length, nonzero
from fitting.curves.formula import FormulaCurve
from fitting.data import Data
from fitting.errors import FittingError, Note, Remedy
from fitting.formula import printing
from fitting.formula.calculus import derivative, polynomial_coefficients
from fitting.formula.program import evaluate
from fitting.formula.tree import walk
from fitting.methods.base import GRADIENT_DESCENT, LEAST_SQUARES, Options
from fitting.methods.constraints import finite
from fitting.methods.rivals import rivals
from fitting.methods.solving import LARGE, Minimum, assemble, descend, explained, stay, undefined
from fitting.problem import Problem
from fitting.result import Fit
from fitting.solvers import signal, thinning
from fitting.solvers.search.canonical import canonical
from fitting.solvers.search.guessing import is_periodic, needs_sampling
from fitting.solvers.search.race import QUICK, SAME, THOROUGH, Candidate, Search
from fitting.working import Step

SEARCH_POINTS = 2048
LARGEST_EXPONENT = 680
FEWEST_PLAIN = 30
FAR_FROM_START = 1e3
CLEAR_SIGNAL, CLEAR_TERM = 0.9, 5.0
"""The R², and each term's size in standard errors, from which a fit that leaves only noise needs no search."""

SEARCHED = Step(
    "Starting values come from a search. Hundreds of guesses are drawn from the formula's structure and the data, "
    "with the linear parameters solved for exactly, and the best of them race downhill."
)


def solve_nonlinear(name: str, problem: Problem, options: Options) -> Fit:
    curve, data = problem.curve, problem.data
    assert isinstance(curve, FormulaCurve)
    start = {p: finite(f"The start of {p}", value) for p, value in options.start.items() if p in curve.free}
    summary = summarise(curve, data, BLOCK_ROWS)
    searcher = cache(lambda: _search(replace(problem, data=summarise(curve, summary, SEARCH_POINTS)), options))
    near = _from_start(problem, searcher, start, options, summary) if start else None
    if near:
        fit = assemble(name, problem, near)
        if not options.search or _plainly_right(fit, summary):
            return fit
    elif start and not options.search:
        theta = np.array([start.get(p, 1.0) for p in curve.free])
        raise undefined(problem, theta, "Change the starting values, or let the search find its own.")

    search = searcher()
    far = _from_search(problem, search, start, options, summary)
    if far and len(search.data) < len(data) and search.satisfied() and _hides_a_wave(curve, data, far):
        closer = _search(replace(problem, data=data.take(data.order)), replace(options, quick=True))
        far = min(filter(None, [far, _from_search(problem, closer, start, options, summary)]), key=lambda m: m.cost)
    if not (far and far.converged and search.satisfied()):
        _require_range(search, search.found[0].cost if far and far.converged else np.inf, options)
    if far and (not near or _better(far, near, data)):
        fit = explained(assemble(name, problem, far), SEARCHED)
        fit = replace(fit, own_notes=(_moved(near, far),)) if near else fit
    elif not near:
        raise undefined(problem, _least_undefined(problem, search))
    return fit if options.quick else replace(fit, checks=(partial(rivals, search.whole, search.found),))


def summarise(curve: FormulaCurve, data: Data, size: int) -> Data:
    return (thinning.sample if needs_sampling(curve, data) else thinning.means)(data, size)


def _search(problem: Problem, options: Options) -> Search:
    return Search(problem, QUICK if options.quick else THOROUGH, options.ticker("Searching for starting values"))


def _plainly_right(fit: Fit, summary: Data) -> bool:
    """Whether the fit explains nearly everything, needs each of its terms, and leaves only noise."""
    curve = fit.curve
    assert isinstance(curve, FormulaCurve)
    if not fit.converged or len(summary) < max(FEWEST_PLAIN, 3 * curve.size) or fit.dof != len(fit.data) - curve.size:
        return False
    residuals = _misfit(curve, summary, fit.theta)
    about_mean = summary.weighted(summary.y - summary.y.sum() / len(summary))
    needed = all(abs(curve.amounts @ fit.theta) > CLEAR_TERM * fit.errors_of(curve.amounts))
    clear = len(fit.data) > LARGE or residuals @ residuals < (1 - CLEAR_SIGNAL) * (about_mean @ about_mean)
    return needed and clear and (fit.rss <= 1e6 * fit.data.rounding or signal.looks_like_noise(residuals))


def _hides_a_wave(curve: FormulaCurve, data: Data, minimum: Minimum) -> bool:
    """A wave that is faster than the spacing of a sample looks like noise there, but not between neighbours."""
    if not is_periodic(curve.tree):
        return False
    low, high = data.limits
    first = data.take(data.x[0] <= low + (high - low) * BLOCK_ROWS / len(data))
    return len(first) > 1000 and abs(signal.serial_correlation(_misfit(curve, first, minimum.theta))) > 0.1


def _misfit(curve: FormulaCurve, data: Data, theta: Array) -> Array:
    return data.weighted(data.y - curve.values(data.x, theta))[data.order]


def _require_range(search: Search, reached: float, options: Options) -> None:
    """Far from x = 0, the best amplitude of an exponential may be a number that no float holds."""
    curve, data = search.curve, search.data
    (low, high), x = data.limits, curve.predictors[0]
    # An exponent with a constant of its own, as in exp(-(x - m)/w), takes any origin in its stride.
    lines = {part: polynomial_coefficients(part.args[0], x, 1) for part in walk(curve.tree) if part.op == "exp"}
    exponentials = [part for part, line in lines.items() if line and len(line) == 2 and not line[0].names]
    if not exponentials or len(data.x) > 1 or abs(low) < high - low:
        return
    shifted = _search(replace(search.problem, data=replace(data, x=data.x - low)), replace(options, quick=True))
    for best in shifted.run()[:1]:
        values = dict(zip(shifted.whole.names, best.nonlinear))
        for part in exponentials:
            if (
                best.cost < 0.9 * reached
                and abs(low * evaluate(derivative(part.args[0], x), values)) > LARGEST_EXPONENT
            ):
                raise FittingError(
                    f"So far from {x} = 0, {printing.text(part)} leaves the range of a float. "
                    f"Measure from the first point: write ({x} - {low:.15g}) for {x}."
                )


def _better(one: Minimum, other: Minimum, data: Data) -> bool:
    margin = min(SAME, 0.01 / len(data)) * other.cost + 1e6 * data.rounding
    return one.cost < other.cost + (margin if one.converged and not other.converged else -margin)


def _from_start(
    problem: Problem, searcher: Callable[[], Search], start: dict[str, float], options: Options, summary: Data
) -> Minimum | None:
    """The minimum next to the user's start, or None if the formula is undefined there."""
    assert isinstance(problem.curve, FormulaCurve)
    names = problem.curve.free
    values = start if len(start) == len(names) else searcher().filled_in(start)
    theta = np.array([values.get(name, np.nan) for name in names])
    minimum = descend(problem, theta, options, summary)
    if not math.isfinite(minimum.cost):
        return None
    ends = zip(names, theta.tolist(), minimum.theta.tolist())
    ran_away = any(0 < FAR_FROM_START * abs(a) < abs(b) and p in problem.curve.separated.nonlinear for p, a, b in ends)
    if (ran_away or not minimum.converged) and options.solver == LEAST_SQUARES:
        # A curved valley that stalls or misleads the whole problem is often straight in the nonlinear parameters alone.
        for onward in searcher().finish_from([searcher().whole.nonlinear_part(theta)]):
            minimum = min(minimum, _settle(problem, searcher(), onward, start, options, summary), key=lambda m: m.cost)
    if minimum.converged and any(value * start.get(name, 1) < 0 for name, value in zip(names, minimum.theta.tolist())):
        whole = searcher().whole
        tidy = canonical(whole, whole.nonlinear_part(minimum.theta), start)
        if (whole.nonlinear_part(tidy) != whole.nonlinear_part(minimum.theta)).any():
            return descend(problem, tidy, options, summary).after(minimum.trail)
    return minimum


def _from_search(
    problem: Problem, search: Search, start: dict[str, float], options: Options, summary: Data
) -> Minimum | None:
    found = search.run()
    minima = (_settle(problem, search, candidate, start, options, summary) for candidate in found)
    return next((minimum for minimum in minima if np.isfinite(minimum.cost)), None)


def _settle(
    problem: Problem, search: Search, candidate: Candidate, start: dict[str, float], options: Options, summary: Data
) -> Minimum:
    whole = search.whole
    if held_back := search.reined_in(candidate):
        theta = canonical(whole, held_back.nonlinear, start)
        return stay(problem, theta).after(candidate.trail)
    theta = canonical(whole, candidate.nonlinear, start)
    if options.solver != GRADIENT_DESCENT:
        return descend(problem, theta, options, summary).after(candidate.trail)
    # The search has only to find the basin. Started part of the way up its side, gradient descent does the rest.
    effect = length(whole.data.weighted(whole.curve.linearise(whole.data.x, theta)[1]))
    aside = np.sqrt(candidate.cost / len(theta)) / nonzero(effect)
    return descend(problem, theta + np.minimum(aside, abs(theta) / 10), options, summary)


def _least_undefined(problem: Problem, search: Search) -> Array:
    """Parameters that show which rows no guess could serve."""
    whole = search.whole
    thetas = np.ones((64, whole.curve.size))
    thetas[:, [whole.curve.free.index(name) for name in whole.names]] = search.guesses(64)[:64]
    return thetas[np.argmax(np.isfinite(whole.curve.values(whole.data.x, thetas)).sum(axis=1))]


def _moved(near: Minimum, far: Minimum) -> Note:
    return Note(
        "better_minimum",
        f"The search found a better fit than the one next to your start: its sum of squares is {far.cost:.4g}, "
        f"against {near.cost:.4g}.",
        Remedy("Stay near my start", {"search": False}),
    )
