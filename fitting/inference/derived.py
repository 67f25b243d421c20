"""Any formula of a fit's parameters, with its error carried through the covariance."""

from __future__ import annotations

import math

import numpy as np

from fitting.errors import FittingError, listed
from fitting.estimate import Estimate
from fitting.formula.calculus import derivative
from fitting.formula.parser import parse
from fitting.formula.program import evaluate
from fitting.result import Fit


def derive(fit: Fit, formula: str, level: float = 0.95) -> Estimate:
    """`formula` may also be the label of one of `fit.derived`."""
    params = fit.params
    tree = parse(fit.derived.get(formula, formula), params.keys() - {"e"}).tree
    if unknown := sorted(tree.names - params.keys()):
        raise FittingError(f"There is no parameter {listed(unknown)}. This fit has {listed(params)}.")
    value = float(evaluate(tree, params))
    if not math.isfinite(value):
        raise FittingError(f"{formula} is undefined or infinite at the fitted values. Check its signs and divisors.")
    used = [k for k, name in enumerate(params) if name in tree.names]
    slopes = np.array([evaluate(derivative(tree, fit.curve.names[k]), params) for k in used])
    # A bound, and not the data, sets whatever depends only on parameters that rest on one.
    pinned = bool(used) and fit.at_bound[used].all()
    with np.errstate(all="ignore"):
        return fit.estimate(value, (np.nan if pinned else 1) * slopes @ fit.gradient[used], level)


def derived_quantities(fit: Fit, level: float = 0.95) -> dict[str, Estimate]:
    """The quantities that the fit's model names, leaving out any that these values leave undefined."""
    found = {}
    for label in fit.derived:
        try:
            found[label] = derive(fit, label, level)
        except FittingError:
            continue
    return found
