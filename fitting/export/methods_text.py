"""How a fit was made, in words for a paper's methods section."""

from __future__ import annotations

import numpy as np

from fitting.analysis import Analysis
from fitting.errors import listed
from fitting.methods.base import LEAST_SQUARES
from fitting.result import Fit

_LOSSES = {
    "poisson": "Poisson maximum likelihood",
    "huber": "robust regression with Huber's loss",
    "bisquare": "robust regression with Tukey's bisquare loss",
}


def methods_text(analysis: Analysis, fit: Fit) -> str:
    data, selection = fit.data, analysis.selection
    against = listed(f"{name} (in {clock})" if clock else name for name, clock in zip(data.predictors, data.clocks))
    model = f"the formula {fit.name}" if analysis.model.kind == "Formula" else f"the model “{fit.name}”"
    points = f"{len(data):,} points"
    if selection.ranged:
        points += " from {:.6g} to {:.6g}".format(*data.limits)
    if left_out := int(np.prod(data.given)) - len(data):
        points += f"; {left_out:,} left out"
    sentences = [f"{data.response} was fitted against {against} with {model}{_criterion(analysis, fit)} ({points})."]
    if constraints := _constraints(analysis, fit):
        sentences.append(f"Constraints: {'; '.join(constraints)}.")
    return " ".join([*sentences, fit.error_meaning.replace("that you gave", "given").replace("your ", "the given ")])


def _criterion(analysis: Analysis, fit: Fit) -> str:
    weighing = fit.problem.weighing
    if fit.covariance is None:
        return " in Fitboard"
    if weighing.loss in _LOSSES:
        name = _LOSSES[weighing.loss]
    elif fit.data.x_sigma is not None:
        name = "orthogonal distance regression"
    elif weighing.correlation:
        name = "generalised least squares with AR(1) noise"
    else:
        name = "weighted " * (fit.weight is not None) + "penalised " * bool(fit.problem.penalised) + "least squares"
    descended = analysis.solver != LEAST_SQUARES and not analysis.solver_obstacle
    return f" by {name}{f' ({analysis.solver})' * descended} in Fitboard"


def _constraints(analysis: Analysis, fit: Fit) -> list[str]:
    wordings = {"fixed": "fixed at", "tie": "tied to", "low": "at least", "high": "at most"}
    return [
        f"{row.name} {words} {getattr(row, cell)}"
        for row in analysis.model.constraints
        for cell, words in wordings.items()
        if getattr(row, cell).lstrip("+-") not in ("", "inf") and row.name in fit.curve.names
    ]
