"""Everything the user chose, as one small value. With its table, it gives a fit."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from fitting import api
from fitting.errors import FittingError, listed
from fitting.formula.binding import bind
from fitting.methods.base import LEAST_SQUARES, Progress
from fitting.methods.formula import Formula
from fitting.model_choice import ModelChoice
from fitting.result import Fit
from fitting.tables.examples import Example
from fitting.tables.roles import propose_roles
from fitting.tables.synthetic import Recipe

if TYPE_CHECKING:
    import pandas as pd

ROW_NUMBER = "Row number"
"""Can be x in any table."""
KEYWORDS = frozenset(["model", "start", "bounds", "fixed", "search", "solver"])
"""The keywords of `fitting.fit` that an analysis can hold."""


@dataclass(frozen=True)
class Source:
    """Stands for a table."""

    digest: str
    """The SHA-256 of its column names and cells."""
    name: str = ""
    recipe: Recipe | None = None
    """What generated it, if it is synthetic and has not been edited."""

    @classmethod
    def of(cls, table: pd.DataFrame, name: str, recipe: Recipe | None = None) -> Source:
        layout = [len(table), [(str(label), str(dtype)) for label, dtype in table.dtypes.items()]]
        digest = hashlib.sha256(json.dumps(layout).encode())
        for _, column in table.items():
            cells = column.to_numpy()
            digest.update(
                json.dumps(cells.tolist(), default=str).encode() if cells.dtype == object else cells.tobytes()
            )
        return cls(digest.hexdigest(), name, recipe)


@dataclass(frozen=True)
class View:
    """The choices that change how a fit is shown, and not the fit."""

    log_x: bool = False
    log_y: bool = False
    show_truth: bool = False


@dataclass(frozen=True)
class Analysis:
    source: Source
    x: str = ROW_NUMBER
    y: str = ""
    more_x: tuple[str, ...] = ()
    """Further predictors, for the methods that take several."""
    model: ModelChoice = field(default_factory=lambda: ModelChoice("Line"))
    solver: str = LEAST_SQUARES
    search: bool = True
    view: View = View()

    @classmethod
    def of_example(cls, example: Example, table: pd.DataFrame) -> Analysis:
        x, *more_x, y = table.columns
        source = Source.of(table, f"{example.title} (generated example)", example.recipe)
        model = ModelChoice(example.method).with_settings(**example.settings)
        return cls(source, x, y, tuple(more_x), model, view=View(log_x=example.log_x))

    def with_table(self, table: pd.DataFrame, source: Source) -> Analysis:
        """The same choices on other data. New columns are proposed if the chosen ones are not there."""
        if {self.x, self.y, *self.more_x} <= set(table.columns) or (self.x == ROW_NUMBER and [self.y] == list(table)):
            return replace(self, source=source)
        roles = propose_roles(table)
        y = roles.y or next(reversed(table.columns), "")
        # Beside a lone column of numbers, a column with stray text is likelier to be meant than the row number.
        x = roles.x or next((name for name in table.columns if name != y), ROW_NUMBER)
        if not roles.x and x != ROW_NUMBER and table.columns[0] == y:
            x, y = y, x
        return replace(self, source=source, x=x, y=y, more_x=(), view=View())

    def with_keywords(self, keywords: Mapping[str, Any]) -> Analysis:
        """Take over any of `KEYWORDS`, as a note's remedy gives them."""
        model = ModelChoice.of(api.as_method(keywords["model"])) if "model" in keywords else self.model
        plain = {name: keywords[name] for name in ("search", "solver") if name in keywords}
        return replace(self, model=model.with_keywords(keywords), **plain)

    @property
    def fit_key(self) -> Analysis:
        """Equal for analyses that give the same fit."""
        return replace(self, source=Source(self.source.digest), view=View())

    @property
    def unconstrained(self) -> Analysis:
        return replace(self, model=replace(self.model, constraints=()))

    @property
    def predictors(self) -> tuple[str, ...]:
        more = self.more_x if self.model.method_type.several_predictors else ()
        return (self.x, *(name for name in more if name not in (self.x, self.y)))

    def columns(self, table: pd.DataFrame) -> tuple[dict[str, Any], pd.Series]:
        """The x and the y to give to `fitting.fit`."""
        numbered = {ROW_NUMBER: np.arange(1.0, len(table) + 1)} if self.x == ROW_NUMBER else {}
        if missing := [name for name in (*self.predictors, self.y) if name not in table and name not in numbered]:
            raise FittingError(f"The table has no column {listed(missing)}. Choose from {listed(table.columns)}.")
        return {name: table[name] if name in table else numbered[name] for name in self.predictors}, table[self.y]

    def typed_parameters(self) -> tuple[str, ...] | None:
        """The parameters of a typed formula. Those of other methods are known only from a fit."""
        method = self.model.method()
        return method.curve(self.predictors).names if isinstance(method, Formula) else None

    def fit(self, table: pd.DataFrame, progress: Progress | None = None) -> Fit:
        method = self.model.method()
        keywords: dict[str, Any] = {"search": self.search, "solver": self.solver}
        if self.model.constraints:
            names = self.typed_parameters() or self.unconstrained.fit(table, progress).curve.names
            keywords |= self.model.keywords(names)
        # The sidebar disables what a method cannot use, and keeps the choice for the next method that can.
        usable = {name: value for name, value in keywords.items() if name not in method.cannot}
        return api.fit(*self.columns(table), method, progress=progress, **usable)

    @property
    def truth(self) -> Recipe | None:
        """The recipe, if the chosen columns are the ones that it relates."""
        recipe = self.source.recipe
        return recipe if recipe and (*self.predictors, self.y) == (recipe.x_name, recipe.y_name) else None

    def true_values(self, fit: Fit) -> dict[str, float]:
        """Empty unless the model is the recipe's own, since a name means something else in another model."""
        if not self.truth:
            return {}
        values, method = self.truth.parameters(), self.model.method()
        if isinstance(method, Formula):
            same = bind(method.text, [self.x]).tree is bind(self.truth.formula, [self.x]).tree
        else:
            same = values.keys() == set(fit.curve.names)
        return values if same else {}
