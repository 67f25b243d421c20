"""From a fit under fixed weights to the fit under its true weighing, with what that shows of the noise."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from fitting.arrays import Array, nonzero
from fitting.covariance import Covariance
from fitting.data import Data, rows_text
from fitting.errors import FittingError, Note, Remedy
from fitting.methods.base import Options
from fitting.methods.solving import LARGE
from fitting.problem import Problem
from fitting.result import Fit
from fitting.solvers import signal
from fitting.solvers.estimator import Estimator, Solved, Weights
from fitting.solvers.system import ONLY, Residuals, cost_of
from fitting.weighing import Noise, Weighing
from fitting.working import Step, Working

SAMPLE, ROUGHLY = 1000, 0.03
ORDINARY = 3.5
"""In units of a robust fit's scale: the largest residual of a point that is no outlier."""
STEPS = {
    "by_y": Step("The weights come from the fitted curve, so weights and fit are updated in turn until both settle."),
    "robust": Step(
        "Each point's weight falls with its residual in units of the scale s. Scale, weights and fit are updated in "
        "turn until they settle.",
        r"s = \operatorname{median}|r|\,/\,0.6745,\quad w_\text{Huber} = \min\left(1, "
        r"\frac{1.345\,s}{|r|}\right),\quad "
        r"w_\text{bisquare} = \max\left(0, 1 - \left(\frac{r}{4.685\,s}\right)^2\right)^2",
    ),
    "counts": Step(
        "For counts, the fit minimises the Poisson deviance in place of the sum of squares.",
        r"D = 2\sum_i \left(y_i \ln\frac{y_i}{f_i} - y_i + f_i\right)",
    ),
    "correlation": Step(
        "Each residual is taken to be ρ times its neighbour plus fresh noise. ρ is found by restricted maximum "
        "likelihood, and the fit minimises the fresh part.",
        r"\sum_i \frac{(r_i - \rho\,r_{i-1})^2}{1 - \rho^2}",
    ),
}
ORTHOGONAL = Step(
    "With errors in x, each point may also move by δ along x, and the fit minimises both distances together.",
    r"\sum_i \left(\frac{y_i - f(x_i + \delta_i)}{\sigma_{y,i}}\right)^2 + "
    r"\left(\frac{\delta_i}{\sigma_{x,i}}\right)^2",
)


def settle(plain: Fit, data: Data, weighing: Weighing, options: Options) -> Fit:
    problem = replace(plain.problem, data=replace(data, response=plain.data.response), weighing=weighing)
    estimator, tolerance = Estimator.of(problem), 1e-15 if len(data) <= LARGE else 1e-5 / len(data)
    start, tick = plain.theta[None], options.ticker("Reweighing")
    if options.quick and len(data) >= 2 * SAMPLE and plain.curve.size < SAMPLE / 50 and not weighing.correlation:
        start, misses = _on_a_sample(problem, start, tick)
        tolerance = ROUGHLY if misses else 1e-5 / len(data)
    found = estimator.solve(start, max(plain.dof, 1e-300), tolerance, tick, options.quick)
    rss = float(cost_of(found.triangle[0]))
    if not math.isfinite(rss):
        raise FittingError("The model cannot be evaluated under this weighing. Weigh the points in another way.")
    steps = [step for name, step in STEPS.items() if getattr(weighing, name)] + [ORTHOGONAL] * (
        data.x_sigma is not None
    )
    covariance = Covariance.from_triangle(found.triangle[0, :-1, :-1])
    fit = replace(
        plain,
        problem=problem,
        theta=found.theta[0],
        rss=rss,
        dof=len(data) - covariance.rank,
        covariance=covariance,
        converged=bool(found.settled[0] or not plain.dof),
        exact_values=None,
        noise=_noise(estimator, found, rss, plain.dof),
        working=Working(
            (*plain.working.steps, *steps), history=dict(zip(("Sum of squares", "Damping"), found.trail.T))
        ),
        checks=(partial(_own_checks, plain),) if plain.checks else (),
    )
    if weighing.robust:
        fit = _with_robust_scatter(
            replace(fit, rss=float(np.square((data.y - fit.fitted) * (1 if fit.weight is None else fit.weight)).sum()))
        )
    _require_usable(fit)
    return _at_zero(fit) if weighing.counts else fit


def _on_a_sample(problem: Problem, start: Array, tick: Callable[[], None] | None) -> tuple[Array, bool]:
    """Theta from a few of the rows, and whether its curve plainly misses them, so that it is not worth polishing."""
    few = Estimator.of(replace(problem, data=problem.data.take(slice(None, None, len(problem.data) // SAMPLE))))
    theta = few.solve(start, len(few.y), 1e-5, tick, quick=True).theta
    return theta, signal.serial_correlation(np.sign(few.y - problem.curve.values(few.x, theta[0]))) > 0.15


def _with_robust_scatter(fit: Fit) -> Fit:
    """Coarsely rounded readings can put most points exactly on the curve, and then the scale is 0."""
    assert fit.noise and fit.trust is not None
    if fit.noise.scale**2 * len(fit.data) > 1e6 * fit.weighted_data.rounding or fit.trust.min() > 0.01:
        return fit
    text = (
        "More than half the points lie exactly on the curve, so a robust fit cannot measure the scatter or the errors."
    )
    note = Note("no_scatter", text, Remedy("Use least squares", {"loss": "squares"}))
    return replace(
        fit, noise=replace(fit.noise, variance=math.nan, ordinary=math.nan), own_notes=(*fit.own_notes, note)
    )


def _at_zero(fit: Fit) -> Fit:
    """Where the curve is held at 0, the counts there would seem to be known exactly, and the errors would be
    too small.
    """
    assert fit.noise
    weight = fit.problem.weighing.rule_weight(fit.data.x, np.maximum(fit.fitted, 1 / len(fit.data)))
    triangle = Residuals(fit.curve, fit.data.x, fit.data.y, weight)(fit.theta[None], ONLY)[0]
    eased, lowest = Covariance.from_triangle(triangle[:-1, :-1]), np.argmin(fit.fitted)
    doubt = eased.stderr(fit.curve.linearise(fit.data.x[:, [lowest]], fit.theta)[1].T)[0]
    if not fit.fitted[lowest] < 1e-3 * doubt < np.inf:
        return fit
    text = (
        "The best curve touches 0, below which counts cannot go. Symmetric errors are rough here: use "
        "profile intervals."
    )
    return replace(
        fit,
        covariance=eased,
        noise=replace(fit.noise, weight=weight),
        own_notes=(*fit.own_notes, Note("touches_zero", text)),
    )


def _own_checks(plain: Fit, _: Fit) -> Iterator[Note]:
    return (note for check in plain.checks for note in check(plain))


@np.errstate(all="ignore")
def _noise(estimator: Estimator, found: Solved, rss: float, dof: float) -> Noise:
    problem, weights, count = estimator.problem, found.weights, len(estimator.problem.data)
    variance = float(found.variance[0]) if dof or problem.data.known else math.nan

    def restored(values: Array | None) -> Array | None:
        if values is None:
            return None
        in_place = np.empty(count)
        in_place[problem.sequence] = values.reshape(-1)
        return in_place

    weight = restored(weights.precision)
    if problem.weighing.counts:
        misfit = float(cost_of(estimator.system(weights)(found.theta, ONLY)[0])) / (
            1 if problem.data.known else variance
        )
    elif problem.weighing.robust:
        misfit = count * math.log(np.nan_to_num(variance) + 1e-300) - (
            0 if weight is None else 2 * np.log(weight).sum()
        )
    else:
        misfit = problem.data.misfit(rss, weight)
    if weights.scale is not None:
        residuals = (estimator.y - problem.curve.values(estimator.x, found.theta[0])) * (
            1 if weights.precision is None else weights.precision
        )
        ordinary = np.square(residuals[abs(residuals) <= ORDINARY * weights.scale[0]]).mean() * count / dof
        return Noise(weight, variance, misfit, restored(weights.trust), float(weights.scale[0]), float(ordinary))
    if weights.correlation is None:
        return Noise(weight, variance, misfit)
    rho = float(weights.correlation[0])
    larger = np.tanh(np.arctanh(rho) + 1 / math.sqrt(max(dof * (1 - rho**2), 1)))
    triangle = estimator.system(Weights(weights.precision, correlation=np.array(larger)))(found.theta, ONLY)[0]
    # The scatter is estimated too, and would come out differently under the other correlation.
    factor = 1.0 if problem.data.known else float(triangle[-1, -1] ** 2 / nonzero(rss))
    beside = Covariance.from_triangle(triangle[:-1, :-1] / math.sqrt(factor or 1))
    return Noise(
        weight,
        variance,
        misfit + (count - 1) * math.log(1 - rho**2),
        correlation=rho,
        beside=beside,
        variance_beside=factor,
    )


def _require_usable(fit: Fit) -> None:
    weighing, fitted = fit.problem.weighing, fit.fitted
    if weighing.by_y and (wrong := np.flatnonzero(fitted * np.sign(np.median(fitted)) <= 0)).size:
        raise FittingError(
            f"Weights of {weighing.rule} need a curve that keeps clear of 0, but it reaches or crosses 0 at "
            f"{rows_text(fit.data.row_numbers(wrong))}. Exclude those points, or weigh in another way."
        )
    if weighing.counts and (wrong := np.flatnonzero((fitted < -1e-3) | ((fitted <= 0) & (fit.data.y > 0)))).size:
        raise FittingError(
            "Counts need a curve that stays positive, but this one is not at "
            f"{rows_text(fit.data.row_numbers(wrong))}. "
            "Bound its baseline at 0, or choose a model that cannot go negative."
        )
