"""Everything the user chose, as one small value. With its table, it gives a fit."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from fitting import api
from fitting.analysis.choices import BatchChoice, IntervalChoice, Questions, Selection, Source, View
from fitting.analysis.error_choice import ErrorChoice
from fitting.analysis.model_choice import ModelChoice
from fitting.arrays import Indices, Mask
from fitting.checking import prepare
from fitting.columns import Clock, as_numbers, is_dates
from fitting.data import Data
from fitting.errors import FittingError, listed
from fitting.formula.binding import bind
from fitting.inference.ranking import Ranking
from fitting.methods.base import GRADIENT_DESCENT, LEAST_SQUARES, Method, Progress
from fitting.methods.formula import Formula
from fitting.methods.library import Model
from fitting.result import Fit
from fitting.tables.derived import DerivedColumn, with_columns
from fitting.tables.examples import Example
from fitting.tables.roles import propose_roles
from fitting.tables.synthetic import Recipe
from fitting.weighing import conflict

if TYPE_CHECKING:
    import pandas as pd

ROW_NUMBER = "Row number"
"""Can be x in any table."""
KEYWORDS = {"model", "start", "bounds", "fixed", "search", "solver", "weights", "loss", "correlation", "rescale"}
"""The keywords of `fitting.fit` that an analysis can take over from a remedy."""


def groups(column: pd.Series) -> dict[str, Indices]:
    """The rows of each series that a column names, in order of first appearance."""
    found = sorted(column.groupby(column, sort=False).indices.items(), key=lambda pair: pair[1][0])
    return {f"{name:.15g}" if isinstance(name, float) else str(name): rows for name, rows in found}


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
    view: View = field(default_factory=View)
    errors: ErrorChoice = field(default_factory=ErrorChoice)
    replicates: tuple[str, ...] = ()
    """Further columns that repeat the measurement of y."""
    selection: Selection = field(default_factory=Selection)
    intervals: IntervalChoice = field(default_factory=IntervalChoice)
    questions: Questions = field(default_factory=Questions)
    batch: BatchChoice = field(default_factory=BatchChoice)
    time_unit: str | None = None
    """What dates are counted in. None picks a unit that suits their span."""
    derived: tuple[DerivedColumn, ...] = ()
    series_column: str = ""
    series: str = ""
    """Only the rows with this in `series_column` are fitted. Empty for all of them."""

    @classmethod
    def of_example(cls, example: Example, table: pd.DataFrame) -> Analysis:
        x, *more_x, y = example.columns or table.columns[example.batch :]
        source = Source.of(table, f"{example.title} (generated example)", example.recipe)
        model = ModelChoice(example.method).with_settings(**example.settings)
        opened = cls(source, x, y, tuple(more_x), model, view=View(log_x=example.log_x))
        return opened.with_table(table, source, table.columns[0]) if example.batch else opened

    def with_table(self, table: pd.DataFrame, source: Source, series_column: str = "") -> Analysis:
        """The same choices on other data, as far as they apply. New columns are proposed if the chosen are gone."""
        whole = with_columns(table, self.derived)
        series_column = series_column if series_column in whole else ""
        series = list(groups(whole[series_column])) if series_column else []
        kept = replace(
            self,
            source=source,
            derived=tuple(column for column in self.derived if column.name in whole and column.name not in table),
            errors=self.errors.without_columns(whole),
            replicates=tuple(name for name in self.replicates if name in whole),
            series_column=series_column,
            series=self.series if self.series in series else next(iter(series), ""),
        )
        if {self.x, self.y, *self.more_x} <= set(whole) or (self.x == ROW_NUMBER and [self.y] == list(table)):
            return kept
        table = table.drop(columns=series_column, errors="ignore")
        roles = propose_roles(table)
        y = roles.y or next(reversed(table.columns), "")
        # Beside a lone column of numbers, a column with stray text is likelier to be meant than the row number.
        x = roles.x or next((name for name in table.columns if name != y), ROW_NUMBER)
        if not roles.x and x != ROW_NUMBER and table.columns[0] == y:
            x, y = y, x
        fresh = Analysis(
            source, x, y, model=self.model, solver=self.solver, search=self.search, intervals=self.intervals
        )
        return replace(fresh, derived=kept.derived, series_column=series_column, series=kept.series)

    def with_method(self, method: Method) -> Analysis:
        """The method as a ranking fits it: on x alone, with no constraints, by the default solver and search."""
        return replace(self, model=ModelChoice.of(method), more_x=(), solver=LEAST_SQUARES, search=True)

    def as_formula(self, table: pd.DataFrame) -> Analysis:
        """A library model as a typed formula that gives the same fit."""
        method = self.model.method()
        assert isinstance(method, Model)
        entry, text = method.entry, method.entry.formula
        with suppress(FittingError):
            if origin := method.origin(self.data(table)):
                text = re.sub(r"\bx\b", f"(x {'-' if origin > 0 else '+'} {abs(origin)!r})", text)
        own = {row.name for row in self.model.constraints if row.low or row.high or row.fixed or row.tie}
        bounds = {name: pair for name, pair in entry.bounds.items() if name not in own}
        typed = ModelChoice("Formula", (("text", text),), self.model.constraints)
        return replace(self, model=typed.with_keywords({"bounds": bounds}), more_x=())

    def with_keywords(self, keywords: Mapping[str, Any]) -> Analysis:
        """Take over any of `KEYWORDS`, as a note's remedy gives them."""
        model = ModelChoice.of(api.as_method(keywords["model"])) if "model" in keywords else self.model
        plain = {name: keywords[name] for name in ("search", "solver") if name in keywords}
        return replace(self, model=model.with_keywords(keywords), errors=self.errors.with_keywords(keywords), **plain)

    @property
    def title(self) -> str:
        return f"{self.series}, one of {self.source.name}" if self.series else self.source.name

    @property
    def fit_key(self) -> Analysis:
        """Equal for analyses that give the same fit."""
        return replace(self, source=Source(self.source.digest)).looking_like(Analysis(self.source))

    def looking_like(self, other: Analysis) -> Analysis:
        """With the other's choices wherever they leave the fit as it is."""
        return replace(self, view=other.view, intervals=other.intervals, questions=other.questions, batch=other.batch)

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

    @property
    def responses(self) -> tuple[str, ...]:
        return (self.y, *(name for name in self.replicates if name not in (self.x, self.y)))

    @property
    def applied_errors(self) -> ErrorChoice:
        """What the method cannot honour waits for one that can. The page says which choices wait, and why."""
        return self.errors.without(*self.errors.set_aside(self.model.method_type.cannot))

    @property
    def solver_obstacle(self) -> str | None:
        """Why only the default solver can be used."""
        cannot = self.model.method_type.cannot
        return cannot.get("solver") or conflict(GRADIENT_DESCENT, sorted(self.applied_errors.asked))

    def rows(self, table: pd.DataFrame) -> pd.DataFrame:
        """The chosen series, with the derived columns. Its index counts the rows of the whole table."""
        table = with_columns(table, self.derived).reset_index(drop=True)
        return table.take(groups(table[self.series_column]).get(self.series, [])) if self.series else table

    def points(self, rows: pd.DataFrame) -> dict[str, Any]:
        """x and y as `fitting.fit` takes them."""
        if self.x == ROW_NUMBER and ROW_NUMBER not in rows:
            rows = rows.assign(**{ROW_NUMBER: np.arange(1.0, len(rows) + 1)})
        if missing := [name for name in (*self.predictors, *self.responses, *self.errors.columns) if name not in rows]:
            raise FittingError(f"The table has no column {listed(missing)}. Choose from {listed(rows.columns)}.")
        y = rows[list(self.responses)] if len(self.responses) > 1 else rows[self.y]
        return {"x": {name: rows[name] for name in self.predictors}, "y": y, "time_unit": self.time_unit}

    def excluded(self, rows: pd.DataFrame) -> Mask:
        """With a column for each of `responses`."""
        return np.column_stack([np.isin(rows.index, self.selection.rows(name)) for name in self.responses])

    def inputs(self, rows: pd.DataFrame) -> dict[str, Any]:
        """The keywords of `fitting.fit` that say what the data are."""
        inputs = self.points(rows) | self.applied_errors.keywords(rows)
        if inputs["x_sigma"] is not None:
            inputs["x_sigma"] = {self.x: inputs["x_sigma"]}
        if self.selection != Selection():
            x = inputs["x"][self.x]
            x = as_numbers(x, self.x, Clock.starting_at(x, self.time_unit) if is_dates(x) else None)
            inputs["exclude"] = self.excluded(rows) | self.selection.outside(x)[:, None]
        return inputs

    def data(self, table: pd.DataFrame) -> Data:
        return prepare(**self.inputs(self.rows(table))).data

    def clock(self, table: pd.DataFrame) -> Clock | None:
        """How x is counted, if it holds dates."""
        dated = self.x in table and is_dates(table[self.x])
        return Clock.starting_at(self.rows(table)[self.x], self.time_unit) if dated else None

    def typed_parameters(self) -> tuple[str, ...] | None:
        """The parameters of a typed formula. Those of other methods are known only from a fit."""
        method = self.model.method()
        return method.curve(self.predictors).names if isinstance(method, Formula) else None

    def options(self, table: pd.DataFrame, progress: Progress | None = None) -> dict[str, Any]:
        """The keywords of `fitting.fit` that say how to fit."""
        options: dict[str, Any] = {
            "search": self.search,
            "solver": LEAST_SQUARES if self.solver_obstacle else self.solver,
        }
        if self.model.constraints:
            names = self.typed_parameters() or self.unconstrained.fit(table, progress).curve.names
            options |= self.model.keywords(names)
        return options

    def fit(self, table: pd.DataFrame, progress: Progress | None = None) -> Fit:
        method, inputs = self.model.method(), self.inputs(self.rows(table))
        return api.fit(model=method, progress=progress, **inputs, **self.options(table, progress))

    def rank(
        self, table: pd.DataFrame, progress: Progress | None = None, on_result: Callable[[Ranking], None] | None = None
    ) -> Ranking:
        return api.rank(**self.data_alone.inputs(self.rows(table)), progress=progress, on_result=on_result)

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
