"""A second minimum that fits about as well as the one that was kept."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from fitting.errors import Note, Remedy, listed
from fitting.methods.base import Options
from fitting.methods.solving import descend
from fitting.result import Fit
from fitting.solvers.search.canonical import canonical
from fitting.solvers.search.projection import Projection
from fitting.solvers.search.race import SAME, Candidate

RIVAL_DISTANCE = 4.0
"""In standard errors: how far a second minimum must lie, to count as a different answer."""


def rivals(whole: Projection, found: Sequence[Candidate], fit: Fit) -> Iterator[Note]:
    if not (fit.converged and fit.dof and found):
        return
    margin = fit.multiplier(0.95) ** 2 * fit.variance
    ours = whole.nonlinear_part(fit.theta)
    least, errors = float(whole.costs(ours[None])[0]), fit.errors_of(np.eye(len(fit.theta)))
    close = [candidate for candidate in found if least * (1 + 10 * SAME) < candidate.cost < least + margin]
    for candidate in close[:4]:
        other = descend(fit.problem, canonical(whole, candidate.nonlinear, fit.params), Options())
        apart = abs(other.theta - fit.theta) > RIVAL_DISTANCE * errors
        if other.converged and apart.any() and fit.rss * (1 + SAME) < other.cost < fit.rss + margin:
            values = dict(zip(whole.curve.free, other.theta.tolist()))
            different = [f"{name} = {value:.4g}" for (name, value), far in zip(values.items(), apart) if far]
            yield Note(
                "rival_minimum",
                f"A clearly different fit is about as good: {listed(different)}, with a sum of squares of "
                f"{other.cost:.4g} against {fit.rss:.4g}. The errors shown do not cover it. More "
                "data, or a bound, would decide.",
                Remedy("Show the other fit", {"start": values, "search": False}),
            )
            return
