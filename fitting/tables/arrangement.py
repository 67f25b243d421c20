"""Signs that a table is not one point to a row. It is still read as it looks, and a note says what it may be."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from fitting.errors import Note
from fitting.tables.names import Header

_ROWS_EXAMINED = 50
_FEWEST_POINTS = 4  # Fewer fall into order by chance.
_PACKING = re.compile(r"\(X\+\+\(\w\.\.\w\)\)")  # How JCAMP-DX declares several y values to a line.
_NUMERIC_NAME = re.compile(r"[-+]?\d[-+:/.,\deE ]*")
_NAME_OF_X = re.compile(r"(?:time|zeit|wavel\w*|conc\w*|dose|[tx])\b(?! ?\d)", re.IGNORECASE)
_SAVE_AS_COLUMNS = "Save the data with one point to a row."


def note_arrangement(table: pd.DataFrame, header: Header, preamble: str) -> list[Note]:
    top = table.head(_ROWS_EXAMINED)
    numbers = top.select_dtypes("number").dropna(axis="columns", how="all")
    values, named = numbers.to_numpy(), bool(header.rows)

    if _PACKING.search(preamble) or (not named and _runs_on(values)):
        code, text = "packed", f"Each line seems to hold several points, but was read as one. {_SAVE_AS_COLUMNS}"
    elif _alternates(values):
        code, text = "packed", f"x and y seem to take turns in one column, and were read as one. {_SAVE_AS_COLUMNS}"
    elif _runs_across(numbers, named) or _has_row_of_x(top, values):
        code, text = "series-in-rows", f"The series seem to run along the rows, not down. {_SAVE_AS_COLUMNS}"
    elif second := _second_table(numbers, header):
        code = "side-by-side"
        text = f'Another table seems to begin at "{second}". Both were read as one: take x and y from the same table.'
    elif not named and _has_keys(top):
        code, text = "settings", "These rows look like settings, not data. Check the file, or set the first row."
    else:
        return []
    return [Note(code, text)]


def _is_ordered(values: np.ndarray) -> bool:
    rising, falling = values[1:] > values[:-1], values[1:] < values[:-1]
    return len(values) >= _FEWEST_POINTS and bool(rising.all() or falling.all())


def _runs_on(values: np.ndarray) -> bool:
    """Whether each line takes up where the last one stopped, as one curve that was wrapped does."""
    whole = values[np.isfinite(values).all(axis=1)] / 4  # So that no sum below can overflow.
    if min(whole.shape) < _FEWEST_POINTS:
        return False
    wrapping, downward = whole[1:, 0] - whole[:-1, -1], whole[1:, 0] - whole[:-1, 0]
    return bool(np.median(np.abs(wrapping)) < np.median(np.abs(downward)) / 2)


def _alternates(values: np.ndarray) -> bool:
    """Whether every other value of a lone column is in order, and the column as a whole is not."""
    column = values.ravel()
    ordered = len(column) >= 4 * _FEWEST_POINTS and _is_ordered(column[::2])
    return values.shape[1] == 1 and ordered and bool(np.mean(column[1:] > column[:-1]).round(1) == 0.5)


def _runs_across(numbers: pd.DataFrame, named: bool) -> bool:
    """Whether x lies along the top of a wide table, and not down its first column."""
    rows, columns = numbers.shape
    if columns < _FEWEST_POINTS or columns <= rows:
        return False
    if not named:
        return _is_ordered(numbers.to_numpy()[0]) and not _is_ordered(numbers.to_numpy()[:, 0])
    numeric = [_NUMERIC_NAME.fullmatch(name) is not None for name in numbers.columns]
    return sum(numeric) >= 0.8 * columns and (numeric[0] or not _is_ordered(numbers.to_numpy()[:, 0]))


def _has_row_of_x(table: pd.DataFrame, values: np.ndarray) -> bool:
    """Whether one of the first rows is in order under a label such as "Time"."""
    return any(_NAME_OF_X.match(str(label)) and _is_ordered(row) for label, row in zip(table.iloc[:3, 0], values))


def _second_table(numbers: pd.DataFrame, header: Header) -> str | None:
    """The first column after an empty one, or under the first name again, with a pair of columns on either side."""
    positions = {name: position for position, name in header.names.items()}
    names = list(numbers.columns)
    for name in names[2:-1]:
        repeated = name == f"{names[0]} 2"
        if repeated or positions[name] - 1 not in header.names:
            return str(name)
    return None


def _has_keys(table: pd.DataFrame) -> bool:
    """Whether a column is mostly words such as "Gain:"."""
    words = table.select_dtypes(exclude=["number", "datetime"])
    return any(column.str.endswith((":", "=")).mean() > 0.5 for _, column in words.items())
