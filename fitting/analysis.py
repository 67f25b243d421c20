"""Everything the user chose, as one small value. With its table, it gives a fit."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from fitting import api
from fitting.checking import check_data
from fitting.columns import Clock, is_dates
from fitting.data import Data
from fitting.errors import FittingError, listed
from fitting.formula.binding import bind
from fitting.inference.ranking import Ranking
from fitting.methods.base import LEAST_SQUARES, Method, Progress
from fitting.methods.formula import Formula
from fitting.methods.library import FAR, Model
from fitting.model_choice import ModelChoice
from fitting.result import Fit
from fitting.tables.derived import DerivedColumn, with_columns
from fitting.tables.examples import Example
from fitting.tables.roles import propose_roles
from fitting.tables.synthetic import Recipe

if TYPE_CHECKING:
    import pandas as pd

ROW_NUMBER = "Row number"
"""Can be x in any table."""
KEYWORDS = frozenset(["model", "start", "bounds", "fixed", "search", "solver"])
"""The keywords of `fitting.fit` that an analysis can hold."""
MOST_RANKED = 5000
"""Dozens of models are compared on a sample of this many rows, so that the answer takes seconds."""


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
    y_error: str = ""
    """The column of y's known standard deviations, if one was chosen."""
    time_unit: str | None = None
    """What dates are counted in. None picks a unit that suits their span."""
    derived: tuple[DerivedColumn, ...] = ()
    series_column: str = ""
    series: str = ""
    """Only the rows with this in `series_column` are fitted. Empty for all of them."""

    @classmethod
    def of_example(cls, example: Example, table: pd.DataFrame) -> Analysis:
        x, *more_x, y = table.columns
        source = Source.of(table, f"{example.title} (generated example)", example.recipe)
        model = ModelChoice(example.method).with_settings(**example.settings)
        return cls(source, x, y, tuple(more_x), model, view=View(log_x=example.log_x))

    def with_table(self, table: pd.DataFrame, source: Source, series_column: str = "") -> Analysis:
        """The same choices on other data, as far as they apply. New columns are proposed if the chosen are gone."""
        whole = with_columns(table, self.derived)
        series = list(table[series_column].dropna().unique()) if series_column else []
        kept = replace(
            self,
            source=source,
            derived=tuple(column for column in self.derived if column.name in whole and column.name not in table),
            y_error=self.y_error if self.y_error in whole else "",
            series_column=series_column,
            series=self.series if self.series in series else next(iter(series), ""),
        )
        if {self.x, self.y, *self.more_x} <= set(whole) or (self.x == ROW_NUMBER and [self.y] == list(table)):
            return kept
        table = table.drop(columns=series_column) if series_column else table
        roles = propose_roles(table)
        y = roles.y or next(reversed(table.columns), "")
        # Beside a lone column of numbers, a column with stray text is likelier to be meant than the row number.
        x = roles.x or next((name for name in table.columns if name != y), ROW_NUMBER)
        if not roles.x and x != ROW_NUMBER and table.columns[0] == y:
            x, y = y, x
        return replace(kept, x=x, y=y, more_x=(), y_error="", time_unit=None, view=View())

    def with_method(self, method: Method) -> Analysis:
        """The method as a ranking fits it: on x alone, with no constraints, by the default solver and search."""
        return replace(self, model=ModelChoice.of(method), more_x=(), solver=LEAST_SQUARES, search=True)

    def as_formula(self, table: pd.DataFrame) -> Analysis:
        """A library model as a typed formula that gives the same fit."""
        method = self.model.method()
        assert isinstance(method, Model)
        entry, text = method.entry, method.entry.formula
        with suppress(FittingError):
            low, high = self.data(table).limits
            if entry.elapsed and abs(low) > FAR * (high - low):
                text = re.sub(r"\bx\b", f"(x {'-' if low > 0 else '+'} {abs(low)!r})", text)
        own = {row.name for row in self.model.constraints if row.low or row.high or row.fixed}
        bounds = {name: pair for name, pair in entry.bounds.items() if name not in own}
        typed = ModelChoice("Formula", (("text", text),), self.model.constraints)
        return replace(self, model=typed.with_keywords({"bounds": bounds}), more_x=())

    def with_keywords(self, keywords: Mapping[str, Any]) -> Analysis:
        """Take over any of `KEYWORDS`, as a note's remedy gives them."""
        model = ModelChoice.of(api.as_method(keywords["model"])) if "model" in keywords else self.model
        plain = {name: keywords[name] for name in ("search", "solver") if name in keywords}
        return replace(self, model=model.with_keywords(keywords), **plain)

    @property
    def title(self) -> str:
        return f"{self.series}, one of {self.source.name}" if self.series else self.source.name

    @property
    def fit_key(self) -> Analysis:
        """Equal for analyses that give the same fit."""
        return replace(self, source=Source(self.source.digest), view=View())

    @property
    def data_alone(self) -> Analysis:
        """Equal for analyses that show the same y against the same x, whatever is fitted to them."""
        return self.with_method(Formula())

    @property
    def data_key(self) -> Analysis:
        """Equal for analyses that give the same ranking."""
        return self.data_alone.fit_key

    @property
    def unconstrained(self) -> Analysis:
        return replace(self, model=replace(self.model, constraints=()))

    @property
    def predictors(self) -> tuple[str, ...]:
        more = self.more_x if self.model.method_type.several_predictors else ()
        return (self.x, *(name for name in more if name not in (self.x, self.y)))

    def rows(self, table: pd.DataFrame) -> pd.DataFrame:
        """The chosen series, with the derived columns."""
        if self.series:
            table = table[table[self.series_column] == self.series]
        return with_columns(table, self.derived)

    def inputs(self, table: pd.DataFrame, most: int | None = None) -> dict[str, Any]:
        """The keywords of `fitting.fit` that give it the data: all of them, or a random sample of `most` rows."""
        table = self.rows(table)
        if self.x == ROW_NUMBER and ROW_NUMBER not in table:
            table[ROW_NUMBER] = np.arange(1.0, len(table) + 1)
        chosen = (*self.predictors, self.y, *filter(None, [self.y_error]))
        if missing := [name for name in chosen if name not in table]:
            raise FittingError(f"The table has no column {listed(missing)}. Choose from {listed(table.columns)}.")
        clock = self.clock(table)
        if most and len(table) > most:
            table = table.iloc[np.sort(np.random.default_rng(0).choice(len(table), most, replace=False))]
        return {
            "x": {name: table[name] for name in self.predictors},
            "y": table[self.y],
            "sigma": table[self.y_error] if self.y_error else None,
            "time_unit": clock.unit if clock else self.time_unit,
        }

    def data(self, table: pd.DataFrame) -> Data:
        return check_data(**self.inputs(table))

    def clock(self, table: pd.DataFrame) -> Clock | None:
        """How x is counted, if it holds dates."""
        dated = self.x in table and is_dates(table[self.x])
        return Clock.starting_at(self.rows(table)[self.x], self.time_unit) if dated else None

    def typed_parameters(self) -> tuple[str, ...] | None:
        """The parameters of a typed formula. Those of other methods are known only from a fit."""
        method = self.model.method()
        return method.curve(self.predictors).names if isinstance(method, Formula) else None

    def fit(self, table: pd.DataFrame, progress: Progress | None = None) -> Fit:
        method = self.model.method()
        keywords: dict[str, Any] = {**self.inputs(table), "search": self.search, "solver": self.solver}
        if self.model.constraints:
            names = self.typed_parameters() or self.unconstrained.fit(table, progress).curve.names
            keywords |= self.model.keywords(names)
        # The sidebar disables what a method cannot use, and keeps the choice for the next method that can.
        usable = {name: value for name, value in keywords.items() if name not in method.cannot}
        return api.fit(model=method, progress=progress, **usable)

    def rank(
        self, table: pd.DataFrame, progress: Progress | None = None, on_result: Callable[[Ranking], None] | None = None
    ) -> Ranking:
        return api.rank(**self.data_alone.inputs(table, MOST_RANKED), progress=progress, on_result=on_result)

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
