"""Which columns to offer as x, y and their errors."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fitting.tables.units import unit_in_name

if TYPE_CHECKING:
    import pandas as pd

_ERROR_WORD = re.compile(
    r"(?<![a-z])(?:err(?:ors?)?|sig(?:ma)?|s\.?d|s\.?e\.?m?|su|esd|std(?:[ _.]?(?:dev|err))?|stdev|unc|uncertainty"
    r"|standard (?:deviation|error)|fehler)(?![a-z])|[σ±]|\+/-"
)
_ERROR_AFFIX = re.compile(r"(?:[dsuδ]|e|delta|err|sig|sigma)[ _]?(.+)")
_COUNTER = re.compile(r"#|i|(?:no|nr|num|number|id|idx|index|row|record|point|pt|sample|scan|obs|column \d+)\.?")
_USUAL_X = re.compile(
    r"(?<![a-z])(?:time(?:stamp)?|zeit|date|elapsed|wave(?:length|number)?|freq(?:uency)?|energy|dose"
    r"|conc(?:entration)?|2 ?theta|angle)(?![a-z])"
)


@dataclass(frozen=True)
class Roles:
    """Names of columns, or None where no column suits. The errors are for offering, not for applying unasked."""

    x: str | None = None
    y: str | None = None
    y_error: str | None = None
    x_error: str | None = None


def propose_roles(table: pd.DataFrame) -> Roles:
    """Choose columns by their names and content. A lone usable column is y."""
    filled = [name for name in table.select_dtypes(["number", "datetime"]) if table[name].notna().any()]
    numbers = [name for name in filled if table[name].dtype.kind != "M"]
    errors = [name for name in numbers if _is_error(name, filled) and table[name].min() >= 0]
    varying = [name for name in filled if table[name].min() != table[name].max()]
    # Each preference gives way when it would leave too few columns to plot.
    choices = (
        [name for name in varying if name not in errors and not _is_counter(table, name)],
        [name for name in varying if name not in errors],
        [name for name in filled if name not in errors],
    )
    usable = next((names for names in choices if len(names) >= 2 and set(names) & set(numbers)), None)
    usable = usable or (filled if len(filled) == 2 or not choices[-1] else choices[-1])

    x = max(usable, key=lambda name: _merit_as_x(table, name)) if len(usable) >= 2 else None
    after_x = usable.index(x) + 1 if x else 0
    others = [name for name in usable[after_x:] + usable[:after_x] if name != x and name in numbers]
    if not others:
        return Roles(y=next(iter(numbers), None))
    y = max(others, key=lambda name: (_stem(name) == "y", not _is_clock(name), _is_measured(table[name])))
    errors = [name for name in errors if name not in (x, y)]
    x_error = _error_of(x, "x", errors, filled) if x else None
    y_error = _error_of(y, "y", [name for name in errors if name != x_error], filled)
    return Roles(x, y, y_error, x_error)


def axis_label(table: pd.DataFrame, name: str) -> str:
    """The name of a column with its unit, once."""
    unit = table.attrs.get("units", {}).get(name)
    if not unit or unit == unit_in_name(name) or re.search(rf"[ (\[/]{re.escape(unit)}(?!\w)", name):
        return name
    return f"{name} ({unit})"


def _stem(name: str) -> str:
    """A name in lower case, without its unit."""
    return (re.split(r"[(\[/,]", str(name))[0].strip() or str(name)).lower()


def _subject(name: str) -> str:
    """What an error column is the error of: "y" for "y_err" or "dy", and nothing for "sigma"."""
    stem = _stem(name)
    if _ERROR_WORD.search(stem):
        return re.sub(r"^of ", "", _ERROR_WORD.sub("", stem).strip(" _.-"))
    match = _ERROR_AFFIX.fullmatch(stem)
    return match[1] if match else stem.removesuffix("err") if stem.endswith("err") else stem


def _is_error(name: str, names: list[str]) -> bool:
    if name == names[0] or re.search(r"/d[A-Za-z]\b", str(name)):  # dI/dV is a derivative.
        return False
    return bool(_ERROR_WORD.search(_stem(name))) or _subject(name) in {_stem(other) for other in names if other != name}


def _error_of(name: str, role: str, errors: list[str], names: list[str]) -> str | None:
    """The error column that names this column, or else one that names none and comes right after it."""
    stems = {_stem(other) for other in names}
    named = [error for error in errors if _subject(error) == _stem(name)]
    by_role = [error for error in errors if _subject(error) == role and role not in stems]
    next_door = [e for e in errors if names.index(e) == names.index(name) + 1 and _subject(e) not in {*stems, "x", "y"}]
    return next(iter(named + by_role + next_door), None)


def _is_counter(table: pd.DataFrame, name: str) -> bool:
    """Whether a column only numbers the rows. Times and doses can rise by ones too, so the name must agree."""
    if not _COUNTER.fullmatch(_stem(name)) or table[name].dtype.kind == "M":
        return False
    if not np.all(np.diff(table[name].dropna()) == 1):
        return False
    unnamed = _stem(name).startswith("column")
    return not unnamed or any(_is_ordered(table[other]) for other in table.columns[1:2] if other != name)


def _is_ordered(column: pd.Series) -> bool:
    values = column.dropna()
    return bool(values.is_monotonic_increasing or values.is_monotonic_decreasing)


def _is_clock(name: str) -> bool:
    return _stem(name) in ("time", "date", "timestamp")


def _is_measured(column: pd.Series) -> bool:
    """Flags and settings take few values, and measurements many."""
    return bool(column.iloc[:: max(1, len(column) // 1000)].nunique() > min(3, len(column) / 3))


def _merit_as_x(table: pd.DataFrame, name: str) -> tuple[bool, ...]:
    """Ties go to the leftmost column."""
    column, stem = table[name], _stem(name)
    is_date = column.dtype.kind == "M"
    usual = bool(_USUAL_X.search(stem)) and (_is_ordered(column) or stem.startswith(("dose", "conc")))
    return stem == "x", is_date or usual, (is_date or usual) and _is_measured(column)
