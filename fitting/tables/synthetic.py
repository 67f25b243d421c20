"""Data made from a formula and seeded noise."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.random import RandomState

from fitting.arrays import Array
from fitting.errors import FittingError, listed
from fitting.formula.binding import bind
from fitting.formula.program import evaluate
from fitting.tables.limits import MAX_ROWS

if TYPE_CHECKING:
    import pandas as pd

LARGEST_SEED = 2**32 - 1
LARGEST_COUNT = 1e18

# A saved recipe must give the same data for ever. NumPy keeps the stream of RandomState fixed; we keep the order
# of the draws: x, then noise, then outliers.
SPACINGS: dict[str, Callable[[RandomState, float, float, int], Array]] = {
    "even": lambda _, low, high, count: np.linspace(low, high, count),
    "logarithmic": lambda _, low, high, count: np.geomspace(low, high, count),
    "random": lambda random, low, high, count: np.sort(random.uniform(low, high, count)),
}
NOISES: dict[str, Callable[[RandomState, Array, float], Array]] = {
    "gaussian": lambda random, y, size: y + size * random.randn(len(y)),
    "proportional": lambda random, y, size: y * (1 + size * random.randn(len(y))),
    "uniform": lambda random, y, size: y + size * math.sqrt(3) * random.uniform(-1, 1, len(y)),
    "poisson": lambda random, y, _: random.poisson(y).astype(float),
}


@dataclass(frozen=True)
class Recipe:
    formula: str = "a*exp(-x/tau) + c"
    values: tuple[tuple[str, float], ...] = (("a", 5.0), ("tau", 2.0), ("c", 1.0))
    """The true parameters. One that is not listed is 1."""
    low: float = 0.0
    high: float = 10.0
    count: int = 100
    spacing: str = "even"
    noise: str = "gaussian"
    noise_size: float = 0.1
    """The standard deviation: in y's unit, or as a share of y if proportional. Poisson noise has no size."""
    outliers: float = 0.0
    """As a share of the points."""
    seed: int = 0
    x_name: str = "x"
    y_name: str = "y"

    def parameters(self) -> dict[str, float]:
        given = dict(self.values)
        return {name: given.get(name, 1.0) for name in bind(self.formula, [self.x_name]).parameters}

    def truth(self, x: Array) -> Array:
        """The curve without noise."""
        bound = bind(self.formula, [self.x_name])
        return np.broadcast_to(evaluate(bound.tree, {**self.parameters(), bound.predictors[0]: x}), x.shape)

    @np.errstate(all="ignore")
    def table(self) -> pd.DataFrame:
        import pandas as pd

        self._check_settings()
        random = RandomState(self.seed)
        x = SPACINGS[self.spacing](random, self.low, self.high, self.count)
        truth = self.truth(x)
        self._check_curve(x, truth)
        y = NOISES[self.noise](random, truth, self.noise_size)
        if strays := round(self.outliers * self.count):
            rows = random.choice(self.count, strays, replace=False)
            reach = max(5 * np.std(y - truth), np.ptp(truth) / 5) or 1.0
            y[rows] += reach * random.uniform(1, 2, strays) * random.choice([-1, 1], strays)
        return pd.DataFrame({self.x_name: x, self.y_name: y})

    def _check_settings(self) -> None:
        for holds, message in (
            (2 <= self.count <= MAX_ROWS, f"There are {self.count:,} points. Choose from 2 to {MAX_ROWS:,}."),
            (0 < self.high - self.low < math.inf, f"x runs from {self.low:g} to {self.high:g}. Put the lower first."),
            (self.spacing in SPACINGS, f'There is no spacing "{self.spacing}". Choose from {listed(SPACINGS)}.'),
            (self.spacing != "logarithmic" or self.low > 0, "Logarithmic spacing needs x above 0. Start x higher."),
            (self.noise in NOISES, f'There is no noise "{self.noise}". Choose from {listed(NOISES)}.'),
            (0 <= self.noise_size < math.inf, f"The size of the noise is {self.noise_size:g}. Choose 0 or more."),
            (0 <= self.outliers <= 1, f"The share of outliers is {self.outliers:g}. Choose from 0 to 1."),
            (0 <= self.seed <= LARGEST_SEED, f"The seed is {self.seed}. Choose from 0 to {LARGEST_SEED:,}."),
        ):
            if not holds:
                raise FittingError(message)

    def _check_curve(self, x: Array, truth: Array) -> None:
        if (undefined := ~np.isfinite(truth)).any():
            raise FittingError(
                f"The formula is undefined at x = {x[undefined][0]:g}. Change the range of x or the parameters."
            )
        if self.noise == "poisson" and not 0 <= truth.min() <= truth.max() < LARGEST_COUNT:
            raise FittingError(
                f"Counts must lie between 0 and {LARGEST_COUNT:g}, but the formula runs from {truth.min():g} to "
                f"{truth.max():g}. Change the formula, or choose another kind of noise."
            )
