"""Analyses that between them use every choice an export has to honour."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fitting.analysis import Analysis, ErrorChoice, Selection, Source, View
from fitting.analysis.model_choice import Constraint, ModelChoice
from fitting.tables.derived import DerivedColumn
from fitting.tables.examples import EXAMPLES

HOSTILE_X = '=HYPERLINK("x") """\'\n$\\frac$ \\ <script>alert(1)</script>\x0b'
HOSTILE_Y = "<r>&{0}$^$ 温度</r>"
HOSTILE_FILE = '"""\nraise SystemExit(3) # <img src=x>.csv'


def analysed(table, x, y, kind="Line", name="run.csv", constraints=(), settings=None, **choices):
    model = ModelChoice(kind, constraints=constraints).with_settings(**settings or {})
    return Analysis(Source.of(table, name), x, y, model=model, **choices), table


def noise(count):
    return np.random.default_rng(1).standard_normal(count)


def example(title):
    found = next(it for it in EXAMPLES if it.title == title)
    return Analysis.of_example(found, found.table()), found.table()


def pendulum():
    length = np.linspace(0.2, 1.2, 11)
    period = 2 * np.pi * np.sqrt(length / 9.81) + 0.03 * noise(11) + 0.3 * (np.arange(11) == 4)
    table = pd.DataFrame({"L": length, "dL": 0.015, "T": period, "dT": 0.03})
    table.attrs["units"] = {"L": "m", "T": "s"}
    errors, selection = ErrorChoice("column", "dT", "column", "dL"), Selection(excluded=(("T", (4,)),))
    settings = {"text": "T = 2*pi*sqrt(L/g)"}
    return analysed(table, "L", "T", "Formula", settings=settings, errors=errors, selection=selection)


def spectrum():
    analysis, table = example("Many peaks")
    model = analysis.model.with_constraints(Constraint("fwhm2", tie="fwhm1"))
    return replace(analysis, model=model), table


def doses():
    analysis, table = example("Two inhibitors")
    model = analysis.model.with_constraints(Constraint("top", fixed="100"), Constraint("n", "1", "0", "inf"))
    selection = Selection(excluded=((analysis.y, (2, 40)),))
    return replace(analysis, series="B", model=model, selection=selection), table


def logger(count=600):
    minutes = np.linspace(0, 120, count)
    level = 20 + 15 * (1 - np.exp(-minutes / 18)) + 0.2 * noise(count)
    level[7] = np.nan
    dates = pd.Timestamp("2024-03-01 09:00", tz="Europe/Berlin") + pd.to_timedelta(minutes, "min")
    choices = {"time_unit": "minutes", "selection": Selection(5.0, 100.0), "errors": ErrorChoice(correlated=True)}
    table = pd.DataFrame({"Time": dates, "Oven (°C)": level})
    return analysed(table, "Time", "Oven (°C)", "Formula", settings={"text": "c - a*exp(-x/tau)"}, **choices)


def triplicates():
    x = np.geomspace(1, 1000, 8)
    table = pd.DataFrame(
        {"root": x**0.5} | dict(zip(["a", "b", "Fitted"], 3 * x * (1 + 0.1 * noise(24).reshape(3, 8))))
    )
    choices = {
        "replicates": ("b", "Fitted"),
        "errors": ErrorChoice("1/x^2"),
        "derived": (DerivedColumn("c", "root^2"),),
    }
    view = View(True, True, bands=("confidence", "prediction"), replicates="sd")
    return analysed(table, "c", "a", selection=Selection(excluded=(("b", (2,)),)), view=view, **choices)


def hostile():
    table = pd.DataFrame({HOSTILE_X: np.arange(20) / 3, HOSTILE_Y: np.arange(20) + noise(20)})
    return analysed(table, HOSTILE_X, HOSTILE_Y, name=HOSTILE_FILE, errors=ErrorChoice(robust="huber"))


def spline():
    return analysed(pd.DataFrame({"y": noise(12)}), "Row number", "y", "InterpolatingSpline")


def reactor():
    return example("Three predictors")


CASES = [pendulum, spectrum, doses, logger, triplicates, hostile, spline, reactor]


def fitted(case):
    analysis, table = case()
    return analysis, table, analysis.fit(table)
