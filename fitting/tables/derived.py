"""Columns worked out from other columns, such as 1/T or ln(k)."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fitting.arrays import Array
from fitting.columns import as_numbers
from fitting.errors import FittingError, listed
from fitting.formula.binding import bind
from fitting.formula.program import evaluate
from fitting.tables.limits import check_shape

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class DerivedColumn:
    name: str
    formula: str

    @classmethod
    def for_table(cls, table: pd.DataFrame, formula: str, name: str = "") -> DerivedColumn:
        """A column that `table` can take. With no name, it is called after the formula's left side, or the formula."""
        if not formula.strip():
            raise FittingError("The formula is empty. Type one in the columns' names, such as 1/T or ln(k).")
        left_side = bind(formula, list(table), needs_predictor=False).response
        column = cls(name.strip() or left_side or formula.strip(), formula.strip())
        if column.name in table:
            raise FittingError(f'There is a column "{column.name}" already. Give the new one another name.')
        check_shape(len(table) + 1, table.shape[1] + 1)
        if np.isnan(column.values(table)).all():
            raise FittingError(f"{column.formula} is undefined in every row. Check its signs and divisors.")
        return column

    @np.errstate(all="ignore")
    def values(self, table: pd.DataFrame) -> Array:
        """Missing wherever the formula is undefined or infinite."""
        bound = bind(self.formula, list(table), needs_predictor=False)
        if bound.parameters:
            raise FittingError(
                f"There is no column {listed(bound.parameters)}. The columns are {listed(table)}. "
                "Put a name that holds spaces or signs between `backticks`."
            )
        used = {name: column for name, column in zip(bound.predictors, table) if name in bound.tree.names}
        values = evaluate(bound.tree, {name: as_numbers(table[column], column) for name, column in used.items()})
        return np.where(np.isfinite(values), values, np.full(len(table), np.nan))


def with_columns(table: pd.DataFrame, columns: Iterable[DerivedColumn]) -> pd.DataFrame:
    """The table with each of the columns that it lacks and can give. A column may use those before it."""
    table = table.copy(deep=False)
    for column in columns:
        if column.name not in table:
            with suppress(FittingError):
                table[column.name] = column.values(table)
    return table
