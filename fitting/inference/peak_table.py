"""Each peak's centre, height, width, area and share of the area, with errors."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fitting.errors import FittingError
from fitting.estimate import Estimate
from fitting.methods.peak_shapes import SHAPES
from fitting.result import Fit


@dataclass(frozen=True)
class Peak:
    """As one would measure them on the drawn peak. For a tailing one they differ from the parameters of its core."""

    centre: Estimate
    height: Estimate
    fwhm: Estimate
    area: Estimate
    share: Estimate
    """Of the summed sizes of all the areas."""


@np.errstate(all="ignore")
def peak_table(fit: Fit, level: float = 0.95) -> list[Peak]:
    if fit.peak_shape is None:
        raise FittingError(f"{fit.name} is not a sum of peaks. Fit with the Peaks method.")
    shape, gradients = SHAPES[fit.peak_shape], dict(zip(fit.curve.names, fit.gradient))
    pinned, measured = dict(zip(fit.curve.names, fit.at_bound)), []
    for number in range(1, sum(name.startswith("centre") for name in gradients) + 1):
        names = [f"{name}{number}" for name in shape.names]
        (height, centre, width, *extras), rows = (
            [fit.params[n] for n in names],
            np.array([gradients[n] for n in names]),
        )
        (apex, top, across, area), slopes = shape.measures(*extras)
        values = np.array([centre + width * apex, height * top, width * across, height * width * area])
        by_common = [[0, 1, apex], [top, 0, 0], [0, 0, across], [width * area, 0, height * area]]
        by_extras = slopes * np.array([width, height, width, height * width])[:, None]
        gradient = np.hstack([by_common, by_extras]) @ rows
        # What a bound holds has no error of its own.
        gradient[:3][[pinned[names[k]] for k in (1, 0, 2)]] = np.nan
        measured.append((values, gradient))
    whole = sum(abs(values[3]) for values, _ in measured)
    whole_gradient = sum(np.sign(values[3]) * gradient[3] for values, gradient in measured)
    return [
        Peak(
            *(fit.estimate(value, row, level) for value, row in zip(values, gradient)),  # type: ignore[misc]
            share=fit.estimate(
                abs(values[3]) / whole,
                (np.sign(values[3]) * gradient[3] - abs(values[3]) / whole * whole_gradient) / whole,
                level,
            ),
        )
        for values, gradient in measured
    ]
