"""An analysis with no choice left at its default, on a table with every kind of cell."""

import numpy as np
import pandas as pd

from fitting.analysis import Analysis, BatchChoice, ErrorChoice, IntervalChoice, Questions, Selection, Source, View
from fitting.analysis.model_choice import Constraint, ModelChoice
from fitting.analysis.saved.document import Saved
from fitting.errors import Note
from fitting.tables.derived import DerivedColumn, with_columns

NAME = "=cmd() <b>µ</b>"


def elaborate(rows=40):
    """Series A follows 5·exp(-t/2) + 1 to within 0.01, but for row 4, which is excluded."""
    t = np.linspace(0, 10, rows)
    y = 5 * np.exp(-t / 2) + 1 + 0.01 * np.sin(np.arange(rows) ** 2)
    y[4] += 3
    own = pd.DataFrame(
        {
            "t": t,
            NAME: y,
            "sd": np.resize([0.01, 0.02, 0.01], rows),
            "run": np.resize(["A", "B"], rows),
            "count": np.arange(rows) + 2**60,
            "odd": np.resize([np.nan, np.inf, -np.inf, -0.0, 5e-324, 1 / 3], rows),
            "when": np.resize(np.array(["2026-03-25T10:00:00.000001", "NaT"], "datetime64[us]"), rows),
            "remark": pd.Series(np.resize(np.array(["", None, "nan", 'a,"b"\n'], object), rows), dtype="str"),
        }
    )
    own.attrs = {"units": {"t": "s"}, "notes": (Note("cut-off", "The last line was cut off."),)}
    analysis = Analysis(
        Source.of(own, "run 7.csv"),
        "t",
        NAME,
        model=ModelChoice("Formula", (("text", "a*exp(-t/tau) + c"),), (Constraint("tau", low="0", high="10*pi"),)),
        view=View(log_y=True, bands=("confidence", "prediction"), replicates="sem"),
        errors=ErrorChoice("column", "sd", rescale=True),
        selection=Selection(0.0, 9.0).with_rows(NAME, [4, rows - 1]),
        intervals=IntervalChoice("wald", 0.9),
        questions=Questions("1 2", "3", 2, 0.5, 4.0, "ln(2)*tau"),
        batch=BatchChoice("run", shared=("c",), followed="tau", tested=True),
        derived=(DerivedColumn("twice", "2*t"),),
        series_column="run",
        series="A",
    )
    return Saved(analysis, with_columns(own, analysis.derived), "predict", "x from y")
