"""The fits of many series, and the test between two results on the same data."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.special import kl_div

from fitting.errors import FittingError
from fitting.inference.derived import derived_quantities
from fitting.inference.goodness import f_test
from fitting.result import Fit, corrected_aic

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Fits(Mapping[str, Fit]):
    """Each series' fit, by name. `failures` says why the other series have none."""

    fits: Mapping[str, Fit]
    failures: Mapping[str, str]
    shared: tuple[str, ...] = ()

    def __getitem__(self, name: str) -> Fit:
        return self.fits[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.fits)

    def __len__(self) -> int:
        return len(self.fits)

    @property
    def rss(self) -> float:
        return sum(fit.rss for fit in self.values())

    @property
    def dof(self) -> float:
        each = [fit.dof for fit in self.values()]
        return each[0] if self.shared and each else sum(each)

    @property
    def aicc(self) -> float:
        """With one scatter for all the series, whether or not they share parameters."""
        fits = list(self.values())
        if not fits or any(
            fit.covariance is None or fit.trust is not None or fit.problem.weighing.correlation for fit in fits
        ):
            return math.nan
        count, known = sum(len(fit.data) for fit in fits), fits[0].data.known
        if fits[0].problem.weighing.counts:
            misfit = sum(map(_deviance, fits)) if known else math.nan
        else:
            scale = sum(2 * np.log(fit.weight).sum() for fit in fits if fit.weight is not None)
            misfit = self.rss if known else count * math.log(max(self.rss, 1e-300) / count) - scale
        return corrected_aic(misfit, count, count - self.dof + (not known))

    def table(self) -> pd.DataFrame:
        """A row for each series: parameters and derived quantities with their errors, R², and any failure."""
        import pandas as pd

        rows: list[dict[str, object]] = []
        for name, fit in self.items():
            pairs = (
                {}
                if fit.covariance is None or fit.problem.penalised
                else {p: (v, fit.stderr[p]) for p, v in fit.params.items()}
            )
            pairs |= {label: (each.value, each.stderr) for label, each in derived_quantities(fit).items()}
            cells = {
                column: cell for label, pair in pairs.items() for column, cell in zip((label, f"{label} error"), pair)
            }
            rows.append(cells | {"Series": name, "Points": len(fit.data), "R²": fit.r_squared, "RMSE": fit.rmse})
        rows += [{"Series": name, "Failure": reason} for name, reason in self.failures.items()]
        table = pd.DataFrame(rows)
        return table[sorted(table, key=lambda column: column != "Series")]

    def __repr__(self) -> str:
        return self.table().to_string(index=False, max_rows=30)


class Comparison(NamedTuple):
    F: float
    p: float
    """The chance of so large a gain, if the simpler model were right."""
    delta_aicc: float
    """The simpler's AICc less the fuller's, so a positive value favours the fuller."""


def compare(simpler: Fit | Fits, fuller: Fit | Fits) -> Comparison:
    """The extra-sum-of-squares F test, which holds where the fuller model contains the simpler."""
    ones, others = ([result] if isinstance(result, Fit) else list(result.values()) for result in (simpler, fuller))
    if len(ones) != len(others) or not all(map(_same_data, ones, others)):
        raise FittingError(
            "The two results are not for the same data, weighed in the same way, so they cannot be compared."
        )
    for fit in (*ones, *others):
        fit.require_statistics("a comparison")
    weighing = ones[0].problem.weighing
    if weighing.robust or weighing.correlation:
        raise FittingError("The F test needs least squares on independent points. Compare the intervals instead.")
    if not 0 < fuller.dof < simpler.dof:
        raise FittingError(
            f"The simpler fit must have more degrees of freedom than the fuller, and the fuller at least one. "
            f"They have {simpler.dof:g} and {fuller.dof:g}."
        )
    if weighing.counts:
        sums = [sum(map(_deviance, fits)) for fits in (ones, others)]
    elif weighing.by_y:
        # Each fit has its own weights, and sums of squares can only be compared under one set.
        sums = [
            sum(np.square(b.weighted_data.weighted(a.data.y - a.fitted)).sum() for a, b in zip(ones, others)),
            fuller.rss,
        ]
    else:
        sums = [simpler.rss, fuller.rss]
    test = f_test(sums[0], simpler.dof, sums[1], fuller.dof)
    return Comparison(test.F, test.p, simpler.aicc - fuller.aicc)


def _deviance(fit: Fit) -> float:
    return 2 * float(kl_div(fit.data.y, abs(fit.fitted)).sum())


def _same_data(one: Fit, other: Fit) -> bool:
    a, b = one.data, other.data
    alike = one.problem.weighing == other.problem.weighing and a.known == b.known
    return alike and np.array_equal(a.y, b.y) and np.array_equal(a.weighted(a.y), b.weighted(b.y))
