"""A table to its saved form and back, with every digit."""

from __future__ import annotations

import numpy as np
import pandas as pd

from fitting.analysis.saved.schema import Integers, Numbers, Table, Texts
from fitting.errors import Note
from fitting.tables.limits import check_shape


def described(table: pd.DataFrame) -> Table:
    return Table(
        columns=[_described(str(name), column) for name, column in table.items()],
        units=dict(table.attrs.get("units", {})),
        notes=tuple((note.code, note.text) for note in table.attrs.get("notes", ())),
    )


def restored(saved: Table) -> pd.DataFrame:
    lengths = {len(column.cells) for column in saved.columns}
    if len(lengths) != 1 or len({column.name for column in saved.columns}) < len(saved.columns):
        raise ValueError("the columns need equal lengths and different names")
    check_shape(max(lengths) + 1, len(saved.columns))
    table = pd.DataFrame({column.name: _restored(column) for column in saved.columns})
    table.attrs = {"units": saved.units, "notes": tuple(Note(*note) for note in saved.notes)}
    return table


def _described(name: str, column: pd.Series) -> Numbers | Integers | Texts:
    # Editing can leave numbers or dates in a column of Python objects.
    column = column.infer_objects()
    kind, present = column.dtype.kind, column.notna().to_numpy()
    if kind in "iu" and present.all():
        return Integers(name=name, cells=column.tolist())
    if kind in "fiu":
        values = column.to_numpy(float, na_value=np.nan)
        signs = {int(row): 1 if values[row] > 0 else -1 for row in np.flatnonzero(np.isinf(values))}
        return Numbers.model_validate({"name": name, "cells": _cells(values, np.isfinite(values)), "infinite": signs})
    if kind == "M":
        dates = _cells(np.datetime_as_string(column.to_numpy()), present)
        return Texts.model_validate({"name": name, "type": f"date[{column.dt.unit}]", "cells": dates})
    return Texts(name=name, type="text", cells=_cells(column.astype("str").to_numpy(), present))


def _cells(values: np.ndarray, present: np.ndarray) -> list:
    cells = values.astype(object)
    cells[~present] = None
    return cells.tolist()


def _restored(column: Numbers | Integers | Texts) -> np.ndarray | pd.Series:
    if isinstance(column, Numbers):
        values = np.array(column.cells, float)
        values[list(column.infinite)] = [sign * np.inf for sign in column.infinite.values()]
        return values
    if column.type == "text":
        return pd.Series(column.cells, dtype="str")
    return np.array(column.cells, column.type.replace("date", "datetime64").replace("integer", "int64"))
