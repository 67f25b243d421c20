"""What types cannot say: a saved choice must be one that the app's controls could have made.

Typed text may be wrong, as it may be in the app. It meets the same parser and limits when it is fitted.
"""

from __future__ import annotations

from dataclasses import fields, replace
from typing import Any, get_type_hints

import pandas as pd
from pydantic import TypeAdapter

from fitting.analysis.error_choice import FROM_COLUMN, KNOWN
from fitting.analysis.model_choice import ModelChoice
from fitting.analysis.saved.schema import Part
from fitting.analysis.whole import ROW_NUMBER, Analysis, groups
from fitting.columns import TIME_UNITS
from fitting.methods.base import SOLVERS
from fitting.weighing import ROBUST, RULES

LARGEST_IN_A_BROWSER = 2**53 - 1


def checked(analysis: Analysis, table: pd.DataFrame) -> Analysis:
    """`table` has the derived columns. Raises a ValueError that names the choice."""
    errors, view, intervals = analysis.errors, analysis.view, analysis.intervals
    columns = {analysis.y, *errors.columns, *analysis.replicates}
    labels = analysis.series_column
    for what, sound in {
        "columns": columns <= set(table) and analysis.x in (*table, ROW_NUMBER) and labels in ("", *table),
        "series": not analysis.series or (labels in table and analysis.series in groups(table[labels])),
        "solver": analysis.solver in SOLVERS,
        "unit of time": analysis.time_unit in (None, *TIME_UNITS),
        "errors of y": errors.y in ("", "poisson", *FROM_COLUMN, *KNOWN, *RULES) and _suits(errors.y, errors.y_from),
        "errors of x": errors.x in ("", *KNOWN) and _suits(errors.x, errors.x_from),
        "robust fit": errors.robust in ("", *ROBUST),
        "view": set(view.bands) <= {"confidence", "prediction"} and view.replicates in ("points", "sd", "sem"),
        "intervals": intervals.method in ("wald", "profile", "bootstrap")
        and 1 <= round(100 * intervals.level, 8) <= 99.9999,
        "replicates": 1 <= analysis.questions.replicates <= LARGEST_IN_A_BROWSER,
    }.items():
        if not sound:
            raise ValueError(f"the choice of {what}")
    settings = tuple((name, _setting(analysis.model, name, value)) for name, value in analysis.model.settings)
    return replace(analysis, model=replace(analysis.model, settings=settings))


def _suits(kind: str, given: str | float | None) -> bool:
    if given is None:
        return True
    return kind != "constant" if isinstance(given, str) else kind not in FROM_COLUMN and given >= 0


def _setting(model: ModelChoice, name: str, value: Any) -> Any:
    """In the type of the method's field."""
    entry = {entry.name: entry for entry in fields(model.method_type)}.get(name)
    if entry is None:
        raise ValueError("a setting that the method lacks")
    adapter = TypeAdapter(get_type_hints(model.method_type)[name], config=Part.model_config)
    value = adapter.validate_python(tuple(value) if isinstance(value, list) else value)
    if (allowed := entry.metadata.get("setting")) and value is not None:
        too_low = allowed.low is not None and value < allowed.low
        too_high = allowed.high is not None and value > allowed.high
        if too_low or too_high or (allowed.choices and value not in allowed.choices):
            raise ValueError(f"the setting {allowed.label}")
    return value
