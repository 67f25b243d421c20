"""From a problem to its `Fit`: runs the solver that suits it, and works out the covariance."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from fitting.arrays import BLOCK_ROWS, EPSILON, Array, Indices, is_bounded
from fitting.covariance import Covariance
from fitting.curves.base import Curve
from fitting.curves.polynomial import PolynomialCurve
from fitting.data import Data, rows_text
from fitting.errors import FittingError
from fitting.methods.base import GRADIENT_DESCENT, Options
from fitting.problem import Problem
from fitting.result import Fit
from fitting.solvers import signal, thinning
from fitting.solvers.descent import gradient_descent
from fitting.solvers.gauss_newton import Reached, gauss_newton, gauss_newton_step
from fitting.solvers.linear import refine
from fitting.solvers.marquardt import Solutions, joined, levenberg_marquardt
from fitting.solvers.search.guessing import needs_sampling
from fitting.solvers.system import ONLY, Residuals, System, cost_of
from fitting.working import Step, Working

LARGE = 4 * BLOCK_ROWS
"""With more rows than this, solvers start on a summary of the data and need only a pass or two over all of it."""
ALWAYS_REFINED = 20_000
"""Up to this many entries in the design matrix, a linear fit is refined whatever its condition."""
WELL_CONDITIONED, ILL_CONDITIONED = 20, 1e5
STALLED = 10.0
"""In variances of the residuals."""
MARQUARDT_STEPS = 1000
DESCENT_STEPS = 10_000

BY_QR = Step(
    "The model is linear in its parameters, so there is one minimum. It comes from a QR factorisation of the design "
    "matrix A, refined with residuals of about 32 digits where rounding would otherwise show.",
    r"A = QR,\quad R\,\theta = Q^{\mathsf T} y",
)
BY_MARQUARDT = Step(
    "Levenberg-Marquardt takes steps δ with exact derivatives J. The damping λ is 0 while undamped steps do as well "
    "as predicted. Otherwise it rises after a poor step, and falls after a good one.",
    r"\left(J^{\mathsf T} J + \lambda\,\operatorname{diag}(J^{\mathsf T} J)\right)\delta = J^{\mathsf T} r",
)
BY_DESCENT = Step(
    "Gradient descent moves the standardised parameters against the gradient of the sum of squares S. A line search "
    "sets each step's length α.",
    r"\theta \leftarrow \theta - \alpha\,\nabla S,\quad \nabla S = -2 J^{\mathsf T} r",
)


@dataclass(frozen=True, eq=False)
class Minimum:
    theta: Array
    triangle: Array
    converged: bool = True
    solver: Step = BY_QR
    trail: Array = field(default_factory=lambda: np.empty((0, 2)))
    """For an iterative solver, the cost at each step, and the damping or the step's length."""

    @cached_property
    def cost(self) -> float:
        return float(cost_of(self.triangle))

    def after(self, trail: Array) -> Minimum:
        """With the steps that led to its start."""
        return replace(self, trail=joined(trail, self.trail))

    def reordered(self, order: Indices) -> Minimum:
        """The same minimum, with theta's entries in another order."""
        return replace(self, theta=self.theta[order], triangle=self.triangle[:, [*order, -1]])

    @property
    def working(self) -> Working:
        names = ("Sum of squares", "Damping" if self.solver is BY_MARQUARDT else "Step length")
        return Working((self.solver,), history=dict(zip(names, self.trail.T)) if len(self.trail) else {})


def solve_linear(name: str, problem: Problem, options: Options, guess: Array | None = None) -> Fit:
    """For a curve that is linear in theta. `guess` is a closed-form solution, if the method has one."""
    curve, data = problem.curve, problem.data
    require_enough_points(problem)
    theta = np.clip(np.zeros(curve.size), problem.lower, problem.upper)
    if guess is None and len(data) > LARGE:
        # Measured from a near solution, the residuals are small, and one pass loses no digits to their size.
        few = data.take(slice(None, None, len(data) // 2048))
        guess = theta + _newton(Residuals.of(curve, few)(theta[None], ONLY)[0], theta)
    guess = theta if guess is None else guess
    system = Residuals.of(curve, data)
    triangle = system(guess[None], ONLY)[0]
    if not np.isfinite(triangle).all():
        raise undefined(problem, np.ones(curve.size))
    if options.solver == GRADIENT_DESCENT:
        return assemble(name, problem, _by_descent(problem, _affine(guess, triangle), theta, options))
    theta = guess + _newton(triangle, guess)
    if ((theta < problem.lower) | (theta > problem.upper)).any():
        return assemble(name, problem, descend(problem, theta, options))
    inverse = Covariance.from_triangle(triangle[:-1, :-1])
    condition = abs(inverse.factor).max(initial=0)
    careful = len(data) * curve.size <= ALWAYS_REFINED or condition > ILL_CONDITIONED
    if not (careful and curve.size and (refined := refine(curve, data, theta, inverse))):
        # Another pass is needed only where the step lost digits: to the condition, or to residuals that it cancelled.
        near = condition < WELL_CONDITIONED and cost_of(triangle[:-1]) < cost_of(triangle) / 2
        theta, triangle = (
            (theta, _affine(guess, triangle)(theta[None], ONLY)[0])
            if near
            else _by_gauss_newton(problem, system, guess, triangle)[:2]
        )
        return assemble(name, problem, Minimum(theta, triangle))
    (theta, low), cost = refined
    triangle[:-1, -1], triangle[-1, -1] = 0, math.sqrt(cost)
    fit = assemble(name, problem, Minimum(theta, triangle))
    return replace(fit, exact_values=curve.parameters(theta, low)[0]) if isinstance(curve, PolynomialCurve) else fit


def _newton(triangle: Array, theta: Array) -> Array:
    if not np.isfinite(triangle).all():
        return np.zeros_like(theta)
    return gauss_newton_step(triangle, theta, np.array(-np.inf), np.array(np.inf))[0]


def _affine(origin: Array, triangle: Array) -> System:
    """The system of a linear problem, from its triangle at one point and without the data."""

    def system(theta: Array, _: Indices) -> Array:
        moved = triangle.copy()
        moved[:, -1] -= triangle[:, :-1] @ (theta[0] - origin)
        return moved[None]

    return system


def descend(problem: Problem, start: Array, options: Options, summary: Data | None = None) -> Minimum:
    """The minimum next to `start`. Large data are first fitted through their `summary`."""
    data, system = problem.data, Residuals.of(problem.curve, problem.data)
    first = None
    if len(data) > LARGE:
        summary = summary or thinning.means(data, BLOCK_ROWS)
        first = descend(replace(problem, data=summary), start, options)
        start = first.theta
        if options.quick and _misfits(summary, problem.curve, first):
            return _roughly(problem, first).after(first.trail)
    if options.solver == GRADIENT_DESCENT:
        found = _by_descent(problem, system, start, options)
    elif first or problem.curve.has_corners:
        found = _by_marquardt(problem, system, start, options, near=first is not None)
    else:
        found = _undamped(problem, system, start)
        if not found.converged:
            found = _by_marquardt(problem, system, found.theta, options, near=False).after(found.trail)
    return found if first is None else found.after(first.trail)


def _undamped(problem: Problem, system: System, start: Array) -> Minimum:
    """As far as full steps lead. On small data they cost far less than damped ones, and fewer are needed."""
    theta = np.minimum(np.maximum(start, problem.lower), problem.upper)
    triangle = system(theta[None], ONLY)[0]
    if not triangle[-1, -1] < np.inf:
        return Minimum(theta, triangle, converged=False)
    theta, triangle, gain, costs = _by_gauss_newton(problem, system, theta, triangle)
    converged = gain <= EPSILON * costs[-1] + 100 * problem.data.rounding
    return Minimum(theta, triangle, converged, BY_MARQUARDT, np.array([(cost, 0.0) for cost in costs]))


def _misfits(summary: Data, curve: Curve, found: Minimum) -> bool:
    residuals = summary.weighted(summary.y - curve.values(summary.x, found.theta))
    return not found.converged or signal.serial_correlation(residuals) > 0.2


@np.errstate(all="ignore")
def _roughly(problem: Problem, found: Minimum) -> Minimum:
    """From the minimum of a summary, for a model that plainly misses the data, so that only its cost matters."""
    curve, data = problem.curve, problem.data
    if needs_sampling(curve, data):
        # Such a summary is a sample. Unlike means, it lacks most of what the data say.
        system, box = Residuals.of(curve, data), (problem.lower, problem.upper)
        solved = levenberg_marquardt(system, found.theta[None], *box, steps=2, tolerance=1e-3, damping=1e-10)
        return _minimum(solved, BY_MARQUARDT)
    residuals, triangle = data.weighted(data.y - curve.values(data.x, found.theta)), found.triangle.copy()
    triangle[:-1, -1], triangle[-1, -1] = 0, np.fmin(np.sqrt(residuals @ residuals), np.inf)
    return replace(found, triangle=triangle, trail=np.array([[cost_of(triangle), 0.0]]))


def stay(problem: Problem, theta: Array) -> Minimum:
    """Take theta as the minimum."""
    triangle = Residuals.of(problem.curve, problem.data)(theta[None], ONLY)[0]
    return Minimum(theta, triangle, True, BY_MARQUARDT, np.array([[cost_of(triangle), 0.0]]))


def _by_marquardt(problem: Problem, system: System, start: Array, options: Options, near: bool) -> Minimum:
    solved = levenberg_marquardt(
        system,
        start[None],
        problem.lower,
        problem.upper,
        steps=_affordable(MARQUARDT_STEPS // (10 if options.quick else 1), problem.data),
        tolerance=max(_negligible(problem.data), 1e-9),
        rounding=100 * problem.data.rounding,
        damping=1e-10 if near else 1e-3,
        tick=options.ticker("Fitting"),
    )
    found = _minimum(solved, BY_MARQUARDT)
    if not found.converged:
        return found
    theta, triangle, gain, _ = _by_gauss_newton(problem, system, found.theta, found.triangle)
    found = replace(found, theta=theta, triangle=triangle)
    if problem.curve.has_corners:
        return found
    # A smooth descent that ends with much still to gain was stopped by something, such as overflow.
    return replace(found, converged=gain <= STALLED * found.cost / len(problem.data) + 1e10 * problem.data.rounding)


def _by_descent(problem: Problem, system: System, start: Array, options: Options) -> Minimum:
    curve, data = problem.curve, problem.data
    _, jacobian = curve.linearise(data.x[:, :: len(data) // 64 + 1], start)
    constant = np.flatnonzero((jacobian == jacobian[:, :1]).all(axis=1) & (jacobian[:, 0] != 0))
    solved = gradient_descent(
        system,
        start,
        problem.lower,
        problem.upper,
        steps=DESCENT_STEPS if curve.linear else _affordable(DESCENT_STEPS, data),
        tolerance=1e-15 if curve.linear or len(data) <= LARGE else _negligible(data) / 100,
        rounding=1e4 * data.rounding,
        level=int(constant[0]) if constant.size and not is_bounded(problem.lower, problem.upper) else None,
        tick=options.ticker("Descending the gradient"),
    )
    return _minimum(solved, BY_DESCENT)


def _minimum(solved: Solutions, solver: Step) -> Minimum:
    return Minimum(solved.theta[0], solved.triangle[0], bool(solved.settled[0]), solver, solved.trail())


def _by_gauss_newton(problem: Problem, system: System, theta: Array, triangle: Array) -> Reached:
    data = problem.data
    return gauss_newton(
        system, theta, triangle, problem.lower, problem.upper, negligible=_negligible(data), rounding=data.rounding
    )


def _negligible(data: Data) -> float:
    """A gain, as a share of the cost, whose step need not be checked. On large data that is 0.03 standard errors."""
    return (1e-3 if len(data) > LARGE else 1e-21) / len(data)


def _affordable(steps: int, data: Data) -> int:
    return max(steps // 20, min(steps, steps * BLOCK_ROWS // len(data)))


def assemble(name: str, problem: Problem, minimum: Minimum) -> Fit:
    data = problem.data
    if not math.isfinite(minimum.cost):
        raise undefined(problem, minimum.theta)
    covariance = Covariance.from_triangle(minimum.triangle[:-1, :-1])
    dof = len(data) - covariance.rank
    return Fit(name, problem, minimum.theta, minimum.cost, dof, covariance, minimum.converged, working=minimum.working)


def require_enough_points(problem: Problem) -> None:
    data, size = problem.data, problem.curve.size
    if len(data) < size:
        raise FittingError(
            f"The model has {size} parameters to fit, but the data have only {len(data)} usable "
            f"point{'s' * (len(data) > 1)}. Add points, fix parameters, or choose a simpler model."
        )


def undefined(
    problem: Problem, theta: Array, remedy: str = "Leave those rows out, or change the formula."
) -> FittingError:
    data = problem.data
    rows = np.flatnonzero(~np.isfinite(problem.curve.values(data.x, theta)))
    if not rows.size:
        return FittingError("The formula's values are too large for a float on these data. Change the units.")
    where = ", ".join(f"{name} = {value:g}" for name, value in zip(data.predictors, data.x[:, rows[0]]))
    return FittingError(
        f"The formula is undefined or infinite at {where} ({rows_text(data.row_numbers(rows))}). {remedy}"
    )


def explained(fit: Fit, *steps: Step) -> Fit:
    """The fit, with the method's own steps before the solver's."""
    return replace(fit, working=replace(fit.working, steps=(*steps, *fit.working.steps)))
