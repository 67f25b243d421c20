"""What a fit solves."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fitting.arrays import Array, Indices
from fitting.curves.base import Curve
from fitting.data import Data
from fitting.weighing import Weighing


@dataclass(frozen=True, eq=False)
class Problem:
    """A curve to be fitted to data, with theta inside a box."""

    curve: Curve
    data: Data
    lower: Array
    upper: Array
    weighing: Weighing = field(default_factory=Weighing)
    penalised: bool = False
    """Whether a penalty on roughness, and not the data alone, settles theta."""
    joint: Any = None
    """For a series that shares parameters with others, its `Membership` of their fit."""

    @classmethod
    def unbounded(cls, curve: Curve, data: Data) -> Problem:
        return cls(curve, data, np.full(curve.size, -np.inf), np.full(curve.size, np.inf))

    @property
    def sequence(self) -> Indices | slice:
        """The order in which points are neighbours: by x, or as given if there are several predictors."""
        return self.data.order if len(self.data.x) == 1 else slice(None)
