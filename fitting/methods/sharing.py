"""One model fitted to many series together, with some parameters in common."""

from __future__ import annotations

import statistics
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from fitting.arrays import Array
from fitting.covariance import Covariance
from fitting.curves.formula import FormulaCurve
from fitting.errors import FittingError, listed
from fitting.methods.base import Options
from fitting.result import Fit
from fitting.solvers.stack import Joint, JointSolution, Membership, Stack
from fitting.weighing import Noise
from fitting.working import Step, Working

SUSPECT = 12.0
"""A series whose cost has risen by this many variances may be in the wrong minimum of its own parameters."""
MOST_STARTS = 5
TOGETHER = Working(
    (
        Step(
            "All series are fitted together. For each trial of the shared parameters s, every series settles its own "
            "parameters p, and one scatter is estimated from all of them.",
            r"\min_s \sum_k \min_{p_k} \sum_i \left(y_{ki} - f(x_{ki};\,s,\,p_k)\right)^2",
        ),
    )
)


Given = Callable[[str, dict[str, float]], Fit]
"""Fits the named series alone, with these parameters fixed."""


def fit_together(
    separate: Mapping[str, Fit], failed: Collection[str], shared: Collection[str], options: Options, given: Given
) -> dict[str, Fit | FittingError]:
    """From the series' separate fits. One that `failed` alone may have enough points for its own parameters."""
    usual = statistics.mode(fit.curve.names for fit in separate.values())
    members = {name: fit for name, fit in separate.items() if fit.curve.names == usual}
    unlike = {
        name: FittingError(f"It came out as {fit.name}, unlike the others. Give the model's size.")
        for name, fit in separate.items()
        if name not in members
    }
    first = next(iter(members.values()))
    for name in failed if isinstance(first.curve, FormulaCurve) and {*shared} <= {*first.curve.free} else ():
        with suppress(FittingError):
            found = given(name, {parameter: first.params[parameter] for parameter in shared})
            if found.curve.names == usual:
                theta = np.array([found.params[parameter] for parameter in first.curve.free])  # type: ignore[attr-defined]
                members[name] = replace(found, problem=replace(first.problem, data=found.data), theta=theta)
    return {**_jointly(members, shared, options, given), **unlike}


def _jointly(separate: Mapping[str, Fit], shared: Collection[str], options: Options, given: Given) -> dict[str, Fit]:
    fits, first = list(separate.values()), next(iter(separate.values()))
    curve, weighing = first.curve, first.problem.weighing
    if not isinstance(curve, FormulaCurve):
        raise FittingError(f"{first.name} has no parameters that series could share. Choose a formula.")
    if unknown := [name for name in shared if name not in curve.free]:
        raise FittingError(f"{listed(unknown)} cannot be shared. The fitted parameters are {listed(curve.free)}.")
    mask = np.isin(curve.free, list(shared))
    lower, upper = (np.array(side) for side in zip(*((fit.problem.lower, fit.problem.upper) for fit in fits)))
    joint = Joint(
        Stack.of(curve, [fit.data for fit in fits]), mask, lower, upper, weighing, options.ticker("Fitting together")
    )
    solution = joint.solve(_best_start(joint, fits))

    dof = max(joint.stack.counts.sum() - mask.sum() - len(fits) * (~mask).sum(), 1)
    rises = solution.costs[0] - [fit.rss for fit in fits]
    suspects = np.flatnonzero(~(rises < SUSPECT * sum(fit.rss for fit in fits) / dof))
    if suspects.size and options.search and not mask.all() and not curve.linear:
        theta, common = (
            solution.theta.copy(),
            dict(zip(np.array(curve.free)[mask].tolist(), solution.theta[0, 0, mask])),
        )
        for k in suspects:
            try:
                again = given(list(separate)[k], common)
            except FittingError:
                continue
            if again.rss < solution.costs[0, k] and again.curve.names == curve.names:
                theta[0, k] = [again.params[name] for name in curve.free]
        solution = joint.solve(theta) if (theta != solution.theta).any() else solution
    if not np.isfinite(solution.costs).all():
        raise FittingError(f"No common value of {listed(shared)} leaves the formula defined for every series.")
    return dict(zip(separate, _members(replace(joint, stack=solution.stack, tick=None), solution, fits)))


@np.errstate(all="ignore")
def _best_start(joint: Joint, fits: list[Fit]) -> Array:
    """The shared values start from their median, or from those of one well-fitted series, whichever serves all best."""
    theta = np.array([fit.theta for fit in fits])
    clearest = np.argsort([-np.nan_to_num(fit.r_squared) for fit in fits])
    trusted = theta[clearest[: (len(fits) + 1) // 2]]
    sources = np.vstack([np.median(trusted, axis=0), theta[clearest[: MOST_STARTS - 1]]])
    # A series' own values may only have made up for odd shared ones, so it also tries those of the source.
    own, borrowed = np.where(joint.shared, sources[:, None], theta), np.repeat(sources[:, None], len(fits), axis=1)
    series = np.tile(np.arange(len(fits)), (2 * len(sources), 1))
    settled, triangles, _ = joint.reduced(np.concatenate([own, borrowed]), series)
    costs = np.square(triangles[..., -1]).sum(axis=-1).reshape(2, len(sources), -1)
    starts = np.where((costs[1] < costs[0] * (1 - 1e-6))[..., None], settled[len(sources) :], settled[: len(sources)])
    return starts[[np.argmin(costs.min(axis=0).sum(axis=1))]]


def _members(joint: Joint, solution: JointSolution, fits: list[Fit]) -> list[Fit]:
    curve, theta, stack = joint.stack.curve, solution.theta[0], joint.stack
    covariances = [Covariance.from_triangle(triangle[:-1, :-1]) for triangle in solution.triangles[0]]
    common = int(joint.shared.sum())
    dof = int(stack.counts.sum()) - common - sum(covariance.rank - common for covariance in covariances)
    variance = 1.0 if fits[0].data.known else float(solution.costs.sum()) / dof if dof > 0 else np.nan
    members, cache = [], dict[str, Any]()
    for k, (fit, covariance) in enumerate(zip(fits, covariances)):
        data, rss = fit.data, float(solution.costs[0, k])
        weight = joint.weighing.rule_weight(data.x, curve.values(data.x, theta[k])) if fit.noise else data.weight
        members.append(
            replace(
                fit,
                problem=replace(fit.problem, curve=curve, joint=Membership(joint, theta, k, cache)),
                theta=theta[k],
                rss=rss,
                dof=max(dof, 0),
                covariance=covariance,
                converged=bool(solution.settled[0]),
                noise=Noise(weight, variance, np.nan),
                exact_values=None,
                parts=fits[0].parts,
                working=TOGETHER,
                checks=(),
            )
        )
    return members
