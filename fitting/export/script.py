"""A Python script that holds its data and repeats an analysis.

Users' text enters it only through `repr`, and the block of data holds nothing but numbers and dates.
"""

from __future__ import annotations

import math
import textwrap
from collections.abc import Mapping
from dataclasses import fields
from typing import TYPE_CHECKING, Any

import numpy as np

from fitting.analysis import Analysis, reports
from fitting.columns import as_numbers, is_dates
from fitting.methods.base import LEAST_SQUARES, Method
from fitting.result import Fit

if TYPE_CHECKING:
    import pandas as pd

_DEFAULTS = {"loss": "squares", "rescale": False, "search": True, "solver": LEAST_SQUARES}
_SCRIPT = '''\
"""Repeats a fit made in Fitboard. Run it with a Python in which Fitboard is installed. Its data are at the end."""

import io
import sys

{imports}

SOURCE = {source!r}
COLUMNS = {columns!r}


def analyse(table):
{body}


def main():
    table = pd.read_csv(io.StringIO(DATA), names=COLUMNS)
    fit = analyse(table)
    print(SOURCE)
    print(fit)
    print(fit.error_meaning)
{intervals}    return fit


DATA = """\\
{data}"""

if __name__ == "__main__":
    sys.stdout.reconfigure(errors="backslashreplace")  # Not every console can show ± or χ.
    fit = main()
'''
_INTERVALS = """\
    for name, (low, high) in fitting.intervals(fit, {method!r}, level={level!r}).items():
        print(f"{{name}} = {{fit.params[name]!r}}, interval from {{low:.6g}} to {{high:.6g}}")
"""


def python_script(analysis: Analysis, table: pd.DataFrame, fit: Fit) -> str:
    rows, choice = analysis.rows(table), analysis.intervals
    columns = _used_columns(analysis, rows)
    dated = [name for name in columns if is_dates(columns[name])]
    lines = [f'table[{name!r}] = pd.to_datetime(table[{name!r}], format="ISO8601")' for name in dated]
    lines += [f"# {column.name!r} was worked out as {column.formula!r}." for column in analysis.derived]
    leaving_out = _leaving_out(analysis, rows, fit)
    arguments = _arguments(analysis, table, fit) + ["exclude=exclude"] * bool(leaving_out)
    lines += [*leaving_out, "return fitting.fit(", *(f"    {argument}," for argument in arguments), ")"]
    imports = ["import numpy as np"] * bool(leaving_out) + ["import pandas as pd", "", "import fitting"]
    imports += ["from fitting.columns import Clock"] * bool(fit.data.clocks[0] and analysis.selection.ranged)
    return _SCRIPT.format(
        imports="\n".join(imports),
        source=analysis.title,
        columns=list(columns),
        body=textwrap.indent("\n".join(lines), "    "),
        intervals="" if reports.is_spline(fit) else _INTERVALS.format(method=choice.method, level=choice.level),
        data=columns.to_csv(header=False, index=False, na_rep="nan", lineterminator="\n"),
    )


def _used_columns(analysis: Analysis, rows: pd.DataFrame) -> pd.DataFrame:
    import pandas as pd

    named = (*analysis.responses, *analysis.applied_errors.columns)
    used = analysis.points(rows)["x"] | {name: rows[name] for name in named}
    return pd.DataFrame(
        {
            name: pd.to_datetime(values, utc=True).dt.tz_localize(None).to_numpy()
            if is_dates(values)
            else as_numbers(values, name)
            for name, values in used.items()
        }
    )


def _leaving_out(analysis: Analysis, rows: pd.DataFrame, fit: Fit) -> list[str]:
    """Lines that make the mask `exclude`, if one is needed."""
    selection, lines = analysis.selection, []
    for column, excluded in enumerate(analysis.excluded(rows).T):
        if excluded.any():
            numbers = textwrap.fill(str(np.flatnonzero(excluded).tolist()), 100, subsequent_indent="    ")
            lines.append(f"exclude[{numbers}, {column}] = True  # Excluded rows, counted from 0.")
    if selection.ranged:
        x = f"table[{analysis.x!r}]"
        if clock := fit.data.clocks[0]:
            lines.append(f"x = Clock.starting_at({x}, {clock.unit!r}).elapsed({x})  # In {clock}.")
        else:
            lines.append(f"x = {x}.to_numpy()")
        ends = {"<": selection.low, ">": selection.high}
        outside = " | ".join(f"(x {sign} {_literal(end)})" for sign, end in ends.items() if end is not None)
        lines.append(f"exclude[{outside}] = True  # Outside the fitted range.")
    return [f"exclude = np.zeros((len(table), {len(analysis.responses)}), dtype=bool)", *lines] if lines else []


def _arguments(analysis: Analysis, table: pd.DataFrame, fit: Fit) -> list[str]:
    responses, clock = analysis.responses, fit.data.clocks[0]
    keywords = analysis.applied_errors.keywords(analysis.rows(table))
    if keywords["x_sigma"] is not None and len(analysis.predictors) > 1:
        keywords["x_sigma"] = {analysis.x: keywords["x_sigma"]}
    keywords |= {"time_unit": clock.unit if clock and len(analysis.predictors) == 1 else analysis.time_unit}
    keywords |= {name: given for name, given in analysis.options(table).items() if given != {}}
    return [
        f"table[{list(analysis.predictors)!r}]",
        f"table[{list(responses) if len(responses) > 1 else analysis.y!r}]",
        _constructor(analysis.model.method()),
        *(
            f"{name}={_literal(value)}"
            for name, value in keywords.items()
            if value is not None and (name not in _DEFAULTS or value != _DEFAULTS[name])
        ),
    ]


def _constructor(method: Method) -> str:
    settings = (f"{entry.name}={_literal(getattr(method, entry.name))}" for entry in fields(method))
    return f"fitting.{type(method).__name__}({', '.join(settings)})"


def _literal(value: Any) -> str:
    import pandas as pd

    if isinstance(value, pd.Series):
        return f"table[{value.name!r}]"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{name!r}: {_literal(it)}" for name, it in value.items()) + "}"
    if isinstance(value, tuple | list):
        return f"({', '.join(map(_literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, float):
        return repr(float(value)) if math.isfinite(value) else f'float("{value}")'
    return repr(value.item() if isinstance(value, np.generic) else value)
