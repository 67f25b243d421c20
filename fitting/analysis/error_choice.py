"""How the user chose to weigh the data, and which of those choices a method can honour."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from fitting.checking import choices
from fitting.weighing import RULES, conflict

if TYPE_CHECKING:
    import pandas as pd

TITLES = {
    "y": "your errors or weights for y",
    "x": "the errors of x",
    "robust": "the robust fit",
    "correlated": "the allowance for correlated noise",
    "rescale": "rescaling by the scatter",
}
"""Of two choices that conflict, the earlier holds."""
_ASKS = {"x": {"x_sigma"}, "robust": {"loss", "robust"}, "correlated": {"correlation"}, "rescale": {"rescale"}}
FROM_COLUMN, KNOWN = ("column", "weights"), ("column", "constant")


@dataclass(frozen=True)
class ErrorChoice:
    y: str = ""
    """Known errors from a "column" or a "constant", "weights" from a column, a rule, "poisson", or none of these."""
    y_from: str | float | None = None
    """That column's name, or that constant."""
    x: str = ""
    x_from: str | float | None = None
    """Likewise, for known errors only."""
    robust: str = ""
    correlated: bool = False
    rescale: bool = False

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(name for name in (self.y_from, self.x_from) if isinstance(name, str))

    @property
    def asked(self) -> set[str]:
        """The choices by the names that `conflict` and a method's `cannot` use."""
        return {word for name in TITLES if getattr(self, name) for word in self._asks(name)}

    def without(self, *names: str) -> ErrorChoice:
        fields = [field for name in names for field in (name, f"{name}_from") if hasattr(self, field)]
        return replace(self, **{field: getattr(ErrorChoice, field) for field in fields})

    def without_columns(self, kept: Any = ()) -> ErrorChoice:
        """Drop the choices that rest on a column which is not among `kept`."""
        given = {"y": self.y_from, "x": self.x_from}
        return self.without(*(name for name, it in given.items() if isinstance(it, str) and it not in kept))

    def obstacles(self, cannot: Mapping[str, str]) -> dict[str, str]:
        """Why a choice cannot be honoured, whether or not it was made."""
        found, accepted = {}, set[str]()
        for name in TITLES:
            asks = sorted(self._asks(name))
            reasons = [*map(cannot.get, asks), *(conflict(word, sorted(accepted)) for word in asks)]
            if reason := next(filter(None, [*reasons, _unmet(name, accepted)]), None):
                found[name] = reason
            elif getattr(self, name) and not self._unfinished(name):
                accepted.update(asks)
        return found

    def set_aside(self, cannot: Mapping[str, str]) -> dict[str, str]:
        """The choices that were made and are not applied, each with the reason."""
        obstacles = self.obstacles(cannot)
        reasons = {name: obstacles.get(name) or self._unfinished(name) for name in TITLES if getattr(self, name)}
        return {name: reason for name, reason in reasons.items() if reason}

    def keywords(self, rows: pd.DataFrame) -> dict[str, Any]:
        """For `fitting.fit`."""
        y_from, x_from = (rows[it] if isinstance(it, str) else it for it in (self.y_from, self.x_from))
        return self._keywords(y_from) | {"x_sigma": x_from if self.x else None}

    def with_keywords(self, keywords: Mapping[str, Any]) -> ErrorChoice:
        """Take over a remedy's rule of weights, robust loss, correlation or rescaling."""
        changed = replace(self, y=keywords["weights"], y_from=None) if "weights" in keywords else self
        return replace(
            changed,
            robust=keywords.get("loss", self.robust),
            correlated=bool(keywords.get("correlation", self.correlated)),
            rescale=keywords.get("rescale", self.rescale),
        )

    def _keywords(self, y_from: Any) -> dict[str, Any]:
        return {
            "sigma": y_from if self.y in KNOWN else None,
            "weights": y_from if self.y == "weights" else self.y if self.y in RULES else None,
            "loss": "poisson" if self.y == "poisson" else self.robust or "squares",
            "correlation": "ar1" if self.correlated else None,
            "rescale": self.rescale,
        }

    def _asks(self, name: str) -> set[str]:
        return _ASKS.get(name) or set(choices(ErrorChoice(self.y)._keywords(1.0)))

    def _unfinished(self, name: str) -> str | None:
        kind = getattr(self, name)
        if kind in (*FROM_COLUMN, *KNOWN) and getattr(self, f"{name}_from") is None:
            return "Choose the column." if kind in FROM_COLUMN else "Give the standard deviation."
        return None


def _unmet(name: str, accepted: set[str]) -> str | None:
    if name == "x" and "sigma" not in accepted:
        return "Errors in x are weighed against known errors in y, so give those first."
    if name == "robust" and "poisson" in accepted:
        return "Counts are fitted by their own likelihood."
    if name == "rescale" and accepted.isdisjoint({"sigma", "poisson"}):
        return "Without known errors, they come from the scatter already."
    return None
