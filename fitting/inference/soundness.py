"""Notes on whether the data settle the parameters."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fitting.arrays import BLOCK_ROWS, Array, is_bounded, length
from fitting.curves.formula import FormulaCurve
from fitting.curves.landmarks import landmarks
from fitting.errors import Note, Remedy, listed
from fitting.formula.tree import walk
from fitting.methods.base import GRADIENT_DESCENT, LEAST_SQUARES, Options
from fitting.methods.nonlinear import SEARCH_POINTS, summarise
from fitting.result import Fit
from fitting.solvers.marquardt import levenberg_marquardt
from fitting.solvers.search.canonical import phases
from fitting.solvers.search.projection import Projection

UNSOUND = frozenset(
    ["not_converged", "undetermined", "runaway", "cancelling", "pole", "no_dof", "swings_within_errors"]
)
"""The codes of notes after which a fit's numbers should not be used."""
LOOSE = 0.3
"""A parameter whose error is a larger share of it than this is tried far from its value."""
REACHES = (2, 8, 40)
CANCELLING = 10.0


def soundness(options: Options, fit: Fit) -> Iterator[Note]:
    if fit.covariance is None or fit.problem.penalised:
        return
    if fit.dof == 0 and not fit.data.known:
        yield Note("no_dof", "There are as many parameters as points, so nothing is left to estimate the errors from.")
    if cause := _undetermined(fit, options) or _runaway(fit, options) or _cancelling(fit):
        yield cause
    if fit.data.x_sigma is not None and len(fit.data.x) == 1 and _swings_within_errors(fit):
        text = (
            "The curve swings up and down within the errors in x, so it could pass near any points. Use "
            "a simpler model."
        )
        yield Note("swings_within_errors", text)
    if not fit.converged:
        yield _not_converged(options)
    if pinned := np.array(fit.curve.names)[fit.at_bound].tolist():
        own = {name: (None, None) for name in pinned if name in options.bounds or not fit.peak_shape}
        yield Note(
            "at_bound",
            f"A bound holds {listed(f'{name} at {fit.params[name]:g}' for name in pinned)}. The data did not set "
            f"{'those values, so their errors are' if len(pinned) > 1 else 'that value, so its error is'} unknown.",
            Remedy(f"Free {listed(own, 3)}", {"bounds": {**options.bounds, **own}}) if own else None,
        )
    if len(fit.data.x) == 1 and (poles := _poles(fit)).size:
        where = listed(f"{pole:.5g}" for pole in poles)
        yield Note(
            "pole",
            f"The curve goes to infinity among the data, at {fit.data.predictors[0]} = {where}. Try "
            "another model, or bounds.",
        )


def _poles(fit: Fit) -> Array:
    """A divisor changes its sign over many points, so a sample of large data shows where."""
    if len(fit.data) <= BLOCK_ROWS:
        return fit.curve.poles(fit.theta, fit.landmarks)
    sample = np.append(fit.data.x[0, :: len(fit.data) // BLOCK_ROWS], fit.data.limits)
    return fit.curve.poles(fit.theta, landmarks(fit.curve, fit.theta, np.sort(sample)))


@np.errstate(all="ignore")
def _swings_within_errors(fit: Fit) -> bool:
    data = fit.data.take(slice(None, None, len(fit.data) // 200 + 1))
    assert data.x_sigma is not None
    around = data.x[0, :, None] + data.x_sigma[0, :, None] * np.linspace(-3, 3, 25)
    turns = np.diff(np.sign(np.diff(fit.curve.values(around.reshape(1, -1), fit.theta).reshape(around.shape))))
    return bool(np.mean((abs(turns) == 2).any(axis=1)) > 0.6)


def _not_converged(options: Options) -> Note:
    remedy = None
    if options.solver == GRADIENT_DESCENT:
        remedy = Remedy("Use the default solver", {"solver": LEAST_SQUARES})
    elif not options.search:
        remedy = Remedy("Search for a start", {"search": True})
    text = "The solver stopped before it converged, so these are not the best values and their errors are unknown."
    return Note("not_converged", text, remedy)


def _undetermined(fit: Fit, options: Options) -> Note | None:
    assert fit.covariance
    names = np.array(fit.curve.names)[fit.covariance.undetermined(fit.gradient)].tolist()
    if not names:
        return None
    labels = listed(f"{name} ({fit.meanings[name]})" if name in fit.meanings else name for name in names)
    if len(names) > 1:
        text = f"The data cannot separate {labels}: other values give the same curve, so their errors are unknown."
    elif _inside_a_jump(fit, names[0]):
        return Note(
            "jump", f"{labels} places a jump, which fits equally anywhere between two points. Its error is unknown."
        )
    else:
        text = f"The curve does not depend on {labels} here, so its value is arbitrary and its error is unknown."
    return Note("undetermined", text, _fixing(names[-1], _roundest(names[-1], fit), fit, options))


def _inside_a_jump(fit: Fit, name: str) -> bool:
    parts = walk(fit.curve.tree) if isinstance(fit.curve, FormulaCurve) else []
    return any(part.op in ("step", "sign") and name in part.names for part in parts)


def _fixing(name: str, value: float, fit: Fit, options: Options) -> Remedy | None:
    if not isinstance(fit.curve, FormulaCurve) or name not in fit.curve.free:
        return None
    return Remedy(f"Fix {name} at {value:.4g}", {"fixed": {**options.fixed, name: value}})


def _roundest(name: str, fit: Fit) -> float:
    """0 or 1, if the other parameters can make up for that, and otherwise the value that the parameter has."""
    if not isinstance(fit.curve, FormulaCurve) or fit.curve.linear:
        return fit.params[name] if is_bounded(fit.problem.lower, fit.problem.upper) else 0.0
    system = Projection(replace(fit.problem, data=summarise(fit.curve, fit.weighted_data, SEARCH_POINTS // 4)))
    if name in system.names:
        here, index = system.nonlinear_part(fit.theta), system.names.index(name)
        trials = np.where(np.arange(len(here)) == index, np.array([[here[index]], [0], [1]]), here)
        least, *costs = system.costs(trials)
        for value, cost in enumerate(costs):
            if (
                cost <= least * (1 + 1e-6) + 1e6 * system.data.rounding
                and system.lower[index] <= value <= system.upper[index]
            ):
                return value
    return fit.params[name]


@np.errstate(all="ignore")
def _runaway(fit: Fit, options: Options) -> Note | None:
    """Parameters that can be moved ever further, with the others refitted, at no real cost."""
    curve, errors = fit.curve, fit.stderr
    if not isinstance(curve, FormulaCurve) or curve.linear or not fit.dof or fit.problem.joint:
        return None
    if fit.converged and not any(errors[name] > LOOSE * abs(fit.params[name]) for name in curve.separated.nonlinear):
        return None
    system = Projection(replace(fit.problem, data=summarise(curve, fit.weighted_data, SEARCH_POINTS // 4)))
    here = system.nonlinear_part(fit.theta)
    spread = np.array([errors[name] for name in system.names])
    limit = system.costs(here[None])[0] + fit.multiplier(0.95) ** 2 * fit.variance
    # A phase comes round again however far it is moved.
    loose = np.flatnonzero(~(spread <= LOOSE * abs(here)) & ~np.isin(system.names, phases(curve)))[:8]
    costs = np.zeros((len(here), len(REACHES)))
    outward = np.copysign(np.fmax(abs(here), np.fmin(spread, 1e3 * abs(here))), here)
    trials = np.tile(here, (len(loose), 1))
    for step, reach in enumerate(REACHES):
        targets = here[loose] + reach * outward[loose]
        allowed = (targets >= system.lower[loose]) & (targets <= system.upper[loose]) & (targets != here[loose])
        loose, trials, targets = loose[allowed], trials[allowed], targets[allowed]
        if not loose.size:
            return None
        pinned = np.arange(len(here)) == loose[:, None]
        box = (np.where(pinned, targets[:, None], edge) for edge in (system.lower, system.upper))
        solved = levenberg_marquardt(system, trials, *box, steps=15, tolerance=1e-5)
        costs[loose, step] = solved.cost
        loose, trials = loose[solved.cost <= limit], solved.theta[solved.cost <= limit]
    # A cost that still rises ever faster will set a limit, as for an amplitude that is known only in its logarithm.
    names = [system.names[k] for k in loose if np.diff(costs[k], 2)[0] <= 1e-3 * fit.variance]
    if not names:
        return None
    return Note(
        "runaway",
        f"{listed(names)} can run away without limit and fit about as well, so the data do not determine "
        f"{'them' if len(names) > 1 else 'it'}. Use a simpler model, fix a parameter, or measure over a wider range.",
        _fixing(names[0], fit.params[names[0]], fit, options),
    )


@np.errstate(all="ignore")
def _cancelling(fit: Fit) -> Note | None:
    """Terms that are far larger than the data and cancel one another, by amounts that the data do not settle."""
    curve, errors = fit.curve, fit.stderr
    if not isinstance(curve, FormulaCurve) or curve.linear:
        return None
    data = fit.data.take(slice(None, None, len(fit.data) // 2048 + 1))
    columns = curve.linearise(data.x, fit.theta)[1] * fit.theta[:, None]
    sizes = dict(zip(curve.free, length(columns - columns.mean(axis=1, keepdims=True))))
    limit = CANCELLING * length(data.y - data.y.mean())
    names = [n for n in curve.separated.linear if sizes[n] > limit > 0 and not errors[n] < abs(fit.params[n]) / 2]
    if len(names) < 2:
        return None
    return Note(
        "cancelling",
        f"The terms of {listed(names)} are huge and cancel, so the data cannot separate them. Use a simpler model.",
    )
