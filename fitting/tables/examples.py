"""Generated data sets, each with a method that suits it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from fitting.tables import experiments
from fitting.tables.synthetic import Recipe

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Example:
    title: str
    story: str
    made_by: Recipe | Callable[[], pd.DataFrame]
    method: str
    """The name of a method's class."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    log_x: bool = False
    batch: bool = False
    """Whether a first column names each row's series."""
    columns: tuple[str, ...] = ()
    """The predictors, and then y. Empty for all of the table's, in its order."""

    @property
    def recipe(self) -> Recipe | None:
        return self.made_by if isinstance(self.made_by, Recipe) else None

    def table(self) -> pd.DataFrame:
        return self.made_by.table() if isinstance(self.made_by, Recipe) else self.made_by()


def _gaussians(
    peaks: Iterable[tuple[float, float, float]], baseline: float
) -> tuple[str, tuple[tuple[str, float], ...]]:
    """A formula and its values, under the names that the method Peaks reports."""
    terms, values = [], []
    for k, peak in enumerate(peaks, 1):
        terms.append(f"height{k}*exp(-4*ln(2)*((x - centre{k})/fwhm{k})^2)")
        values += list(zip((f"height{k}", f"centre{k}", f"fwhm{k}"), peak))
    return " + ".join([*terms, "baseline0"]), (*values, ("baseline0", baseline))


_PEAKS = ((0.6, 1.0, 1.2), (5.5, 3.2, 1.2), (2.5, 5.2, 1.1), (4.0, 6.9, 1.2), (4.5, 9.0, 1.0), (1.0, 11.2, 1.2))
"""Height, centre and FWHM."""
_RING_DOWN = "A*exp(-x/tau)*cos(2*pi*f*x) + c"
_LOGISTIC = "bottom + (top - bottom)/(1 + (x/IC50)^n)"

EXAMPLES = (
    Example(
        "Damped oscillation",
        "A ringing circuit, fitted by a typed formula with no starting values.",
        Recipe(
            _RING_DOWN,
            (("A", 4.0), ("tau", 3.0), ("f", 0.6), ("c", 0.5)),
            count=160,
            noise_size=0.15,
            seed=1,
            x_name="Time (s)",
            y_name="Voltage (V)",
        ),
        "Formula",
        {"text": _RING_DOWN},
    ),
    Example(
        "Pendulum",
        "A lab report: g from lengths and periods, both with errors. One point is bad.",
        experiments.pendulum,
        "Formula",
        {"text": "T = 2*pi*sqrt(L/g)"},
        columns=("L (m)", "T (s)"),
    ),
    Example(
        "Twelve spectra",
        "Overlapping bands on a slope. Batch follows area2 as the sample warms.",
        experiments.spectra,
        "Peaks",
        {"baseline": 1},
        columns=("Raman shift (1/cm)", "20 °C"),
    ),
    Example(
        "Two inhibitors",
        "Triplicates with zero-dose controls, and IC50s of 20 and 90 nM. Batch tests whether they differ.",
        experiments.two_inhibitors,
        "Formula",
        {"text": _LOGISTIC},
        log_x=True,
        batch=True,
    ),
    Example(
        "Calibration",
        "Standards whose scatter grows. Predict turns readings into concentrations.",
        experiments.standards,
        "Line",
    ),
    Example(
        "Step test",
        "50,000 logger rows with gaps and drifting noise. The time constant is 25 minutes.",
        experiments.step_test,
        "Model",
        {"name": "First-order step response"},
    ),
    Example(
        "Noisy line",
        "y = 5x + 10, with noise of standard deviation 5.",
        Recipe(
            "slope*x + intercept", (("slope", 5.0), ("intercept", 10.0)), -10.0, 10.0, 101, noise_size=5.0, seed=1234
        ),
        "Line",
    ),
    Example(
        "Many peaks",
        "A line fails and a polynomial of degree 10 swings, but Gaussians and the extrema spline follow the peaks.",
        Recipe(*_gaussians(_PEAKS, baseline=0.5), high=12.0, count=200, noise_size=0.05),
        "Peaks",
    ),
    Example(
        "Runge's function",
        "A polynomial of degree 10 goes through all 11 points of 1/(1+25x²), and swings between them.",
        Recipe("1/(1 + a*x^2)", (("a", 25.0),), -1.0, 1.0, 11, noise_size=0.0),
        "Polynomial",
        {"degree": 10},
    ),
    Example(
        "Dose and response",
        "A four-parameter logistic curve, on a logarithmic axis.",
        Recipe(
            _LOGISTIC,
            (("bottom", 5.0), ("top", 100.0), ("IC50", 30.0), ("n", 1.2)),
            low=0.1,
            high=10_000.0,
            count=32,
            spacing="logarithmic",
            noise_size=3.0,
            x_name="Dose (nM)",
            y_name="Activity (%)",
        ),
        "Formula",
        {"text": _LOGISTIC},
        log_x=True,
    ),
    Example(
        "Three predictors",
        "Yield = 12 + 0.35 temperature + 2.5 pressure + 6 catalyst, with noise.",
        experiments.reactor_runs,
        "MultipleLinear",
    ),
)
