"""A formula that is not linear in its parameters: where to start, and which minimum to keep."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from fitting.arrays import Array
from fitting.curves.formula import FormulaCurve
from fitting.methods.base import Options
from fitting.methods.constraints import finite
from fitting.methods.solving import Minimum, assemble, descend
from fitting.result import Fit, Problem


def solve_nonlinear(name: str, problem: Problem, options: Options) -> Fit:
    assert isinstance(problem.curve, FormulaCurve)
    start = given_start(problem.curve, options, np.ones(problem.curve.size))
    return assemble(name, problem, descend(problem, start, options))


def given_start(curve: FormulaCurve, options: Options, otherwise: Array) -> Array:
    return np.array(
        [finite(f"The start of {p}", options.start.get(p, value)) for p, value in zip(curve.free, otherwise)]
    )


def best_of(problem: Problem, given: Sequence[Array], found: Array, options: Options) -> Minimum:
    starts = given if given and not options.search else [*given, found]
    return min((descend(problem, start, options) for start in starts), key=lambda minimum: minimum.cost)
