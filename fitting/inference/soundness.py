"""Notes on whether the data settle the parameters."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fitting.errors import Note, listed
from fitting.result import Fit


def soundness(fit: Fit) -> Iterator[Note]:
    if fit.covariance is None:
        return
    names = np.array(fit.curve.names)
    if not fit.converged:
        yield Note(
            "not_converged",
            "The solver stopped before it converged, so these are not the best values and their errors are unknown.",
        )
    if (blind := fit.covariance.undetermined(fit.gradient)).any():
        labels = [f"{name} ({fit.meanings[name]})" if name in fit.meanings else name for name in names[blind]]
        yield Note("undetermined", f"The data cannot separate {listed(labels)}, so their errors are unknown.")
    for name in names[fit.at_bound]:
        yield Note("at_bound", f"{name} rests on its bound, {fit.params[name]:g}, so its error is unknown.")
    if fit.dof == 0 and not fit.data.known:
        yield Note("no_dof", "There are as many parameters as points, so nothing is left to estimate the errors from.")
