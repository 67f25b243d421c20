"""What a method is, and the options that every method is given."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, ClassVar

from fitting.data import Data
from fitting.errors import FittingError, listed
from fitting.result import Fit

LEAST_SQUARES, GRADIENT_DESCENT = SOLVERS = ("least squares", "gradient descent")

Progress = Callable[[str], None]
"""Called often during long work, with what is going on. An exception raised in it stops the work."""


@dataclass(frozen=True)
class Options:
    start: Mapping[str, float] = field(default_factory=dict)
    bounds: Mapping[str, tuple[float | None, float | None]] = field(default_factory=dict)
    fixed: Mapping[str, float] = field(default_factory=dict)
    ties: Mapping[str, str] = field(default_factory=dict)
    search: bool = True
    solver: str = LEAST_SQUARES
    progress: Progress | None = None
    quick: bool = False
    """Search less, as when many models are screened."""
    shares: bool = False
    """Whether parameters will be shared with other series, so that theta must be the parameters themselves."""

    def __post_init__(self) -> None:
        if self.solver not in SOLVERS:
            raise FittingError(f'There is no solver "{self.solver}". The solvers are {listed(SOLVERS)}.')

    @property
    def constrained(self) -> bool:
        return bool(self.bounds or self.fixed or self.ties or self.shares)

    def ticker(self, doing: str) -> Callable[[], None] | None:
        progress = self.progress
        return (lambda: progress(doing)) if progress else None


@dataclass(frozen=True)
class Setting:
    """What a method's field means and may hold. The sidebar draws its control from this."""

    label: str
    help: str
    low: float | None = None
    high: float | None = None
    choices: Collection[str] = ()
    when_none: str | None = None
    """What None stands for, if the field may be None."""


def setting(default: Any, label: str, help: str, **allowed: Any) -> Any:
    return field(default=default, metadata={"setting": Setting(label, help, **allowed)})


@dataclass(frozen=True)
class Method(ABC):
    title: ClassVar[str]
    summary: ClassVar[str]
    several_predictors: ClassVar[bool] = False
    cannot: ClassVar[Mapping[str, str]] = {}
    """Why the method cannot honour an option of `fitting.fit`, for each such option."""

    def __post_init__(self) -> None:
        for entry in fields(self):
            if "setting" in entry.metadata:
                _check(entry.metadata["setting"], getattr(self, entry.name), whole=str(entry.type).startswith("int"))

    @property
    def label(self) -> str:
        """What a list of models calls this one before it is fitted."""
        return repr(self)

    @abstractmethod
    def fit(self, data: Data, options: Options) -> Fit: ...


def _check(allowed: Setting, value: Any, whole: bool) -> None:
    if value is None and allowed.when_none:
        return
    if allowed.choices and value not in allowed.choices:
        raise FittingError(f'{allowed.label} is "{value}". The choices are {listed(allowed.choices)}.')
    if allowed.low is not None:
        high = float("inf") if allowed.high is None else allowed.high
        if not (isinstance(value, Integral if whole else Real) and allowed.low <= float(value) <= high):
            span = f"of {allowed.low:g} or more" if allowed.high is None else f"from {allowed.low:g} to {high:g}"
            raise FittingError(f"{allowed.label} is {value}. Choose a {'whole ' * whole}number {span}.")


def require_distinct(data: Data, needed: int, subject: str, remedy: str = "Add points at other values") -> None:
    if (distinct := data.distinct(needed)) < needed:
        name = listed(data.predictors)
        has = f"every {name} is {data.x[0, 0]:g}" if distinct == len(data.x) == 1 else f"the data have {distinct}"
        raise FittingError(f"{subject} needs {needed} different values of {name}, but {has}. {remedy}.")
