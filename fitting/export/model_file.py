"""A fitted curve without its data, as a small JSON file that can be evaluated, differentiated and integrated."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from fitting.arrays import Array
from fitting.columns import TIME_UNITS, Clock
from fitting.curves.base import ChebyshevSeries, Curve, Expression, Form
from fitting.curves.formula import FormulaCurve
from fitting.curves.landmarks import LANDMARKS
from fitting.curves.polynomial import PolynomialCurve, plain_powers
from fitting.curves.spline import PiecewiseCurve
from fitting.data import Data
from fitting.errors import FittingError
from fitting.formula import printing
from fitting.formula.code import identifiers
from fitting.formula.parser import parse
from fitting.formula.tree import substitute, symbol, terms, total
from fitting.limits import MODEL_FILE_BYTES, PARAMETERS, POLYNOMIAL_DEGREE
from fitting.problem import Problem
from fitting.result import Fit

FORMAT, VERSION = "fitboard-model", 1


@dataclass(frozen=True, eq=False)
class SavedModel:
    """The curve alone. It has no data, so it gives no intervals; `params` and `stderr` are as they were fitted."""

    params: dict[str, float]
    stderr: dict[str, float]
    fit: Fit
    """The curve, standing on a grid of its own values across the fitted range."""

    @property
    def name(self) -> str:
        return self.fit.name

    def predict(self, x: Any) -> Array:
        return self.fit.predict(x)

    def derivative(self, x: Any, order: int = 1, along: str | None = None) -> Array:
        return self.fit.derivative(x, order, along)

    def integral(self, a: Any, b: Any) -> float:
        return self.fit.integral(a, b).value

    def equation(self, language: str = "latex") -> str:
        return self.fit.equation(language, numbers=True)


def save_model(fit: Fit) -> bytes:
    data, listed = fit.data, fit.covariance is not None and not fit.problem.penalised
    predictors = [
        {"name": name, "from": x.min(), "to": x.max()}
        | ({"origin": str(clock.origin), "unit": clock.unit} if clock else {})
        for name, x, clock in zip(data.predictors, data.x, data.clocks)
    ]
    parameters = (
        {name: [_finite(value), _finite(fit.stderr[name])] for name, value in fit.params.items()} if listed else {}
    )
    content = {
        "format": FORMAT,
        "version": VERSION,
        "name": fit.name,
        "response": data.response,
        "predictors": predictors,
    }
    content |= {"parameters": parameters, "curve": _described(fit.curve.form(fit.theta))}
    saved = json.dumps(content, ensure_ascii=False, indent=1 if listed else None).encode()
    if len(saved) > MODEL_FILE_BYTES:
        raise FittingError(f"This model would take more than {MODEL_FILE_BYTES // 10**6} MB. Use a compressed spline.")
    return saved


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def _described(form: Form) -> dict[str, Any]:
    if isinstance(form, Expression):
        names = identifiers([*form.predictors, *form.values])
        tree = substitute(form.tree, {old: symbol(new) for old, new in names.items()})
        return {
            "variables": [names[name] for name in form.predictors],
            "terms": [printing.text(term) for term in terms(tree)],
            "values": {names[name]: value for name, value in form.values.items()},
        }
    if isinstance(form, ChebyshevSeries):
        return {"chebyshev": form.coefficients.tolist(), "centre": form.centre, "scale": form.scale}
    return {"starts": form.starts.tolist(), "pieces": form.coefficients.tolist()}


def load_model(source: bytes | str | PathLike[str]) -> SavedModel:
    """From a model file's bytes or its path."""
    if (len(source) if isinstance(source, bytes) else Path(source).stat().st_size) > MODEL_FILE_BYTES:
        raise FittingError(f"The file is larger than {MODEL_FILE_BYTES // 10**6} MB, which is the limit for a model.")
    try:
        content = json.loads(source if isinstance(source, bytes) else Path(source).read_bytes())
        if content["format"] != FORMAT:
            raise FittingError("This is not a Fitboard model file. Choose one that was saved as a model.")
        if content["version"] > VERSION:
            raise FittingError("This model was saved by a newer Fitboard. Update Fitboard to open it.")
        return _restored(content)
    except FittingError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError) as error:
        raise FittingError("This model file is damaged, or is no model file. Save it again from its fit.") from error


def _restored(content: dict[str, Any]) -> SavedModel:
    predictors = content["predictors"][:PARAMETERS]
    names = tuple(str(each["name"]) for each in predictors)
    ranges = _numbers([(each["from"], each["to"]) for each in predictors])
    x = np.linspace(ranges[:, 0], ranges[:, 1], LANDMARKS, axis=1)
    if len(names) == 1 and ranges.min() > 0:
        x = np.union1d(x, np.geomspace(ranges[0, 0], ranges[0, 1], LANDMARKS))[None]
    clocks = tuple(_clock(each) if "origin" in each else None for each in predictors)
    curve, theta = _curve(content["curve"], names)
    data = Data(x, curve.values(x, theta), predictors=names, response=str(content["response"]), clocks=clocks)
    pairs = {str(name): np.array(pair, float).tolist() for name, pair in content["parameters"].items()}
    fit = Fit(str(content["name"]), Problem.unbounded(curve, data), theta, math.nan, math.nan, covariance=None)
    return SavedModel(
        {name: pair[0] for name, pair in pairs.items()}, {name: pair[1] for name, pair in pairs.items()}, fit
    )


def _clock(predictor: dict[str, Any]) -> Clock:
    if predictor["unit"] not in TIME_UNITS:
        raise ValueError(predictor["unit"])
    return Clock(np.datetime64(predictor["origin"]), predictor["unit"])


def _numbers(values: Any) -> Array:
    numbers = np.array(values, float)
    if not np.isfinite(numbers).all():
        raise ValueError("not finite")
    return numbers


def _curve(described: dict[str, Any], predictors: tuple[str, ...]) -> tuple[Curve, Array]:
    if "terms" in described:
        values, variables = described["values"], tuple(described["variables"])
        if max(len(values), len(described["terms"]) / 2) > PARAMETERS:
            raise FittingError(f"The model has more than {PARAMETERS} parameters, which is the limit.")
        tree = total(parse(term, [*values, *variables]).tree for term in described["terms"])
        return FormulaCurve(tree, variables, tuple(values)), _numbers(list(values.values())).reshape(len(values))
    if "chebyshev" in described:
        theta, (centre, scale) = (
            _numbers(described["chebyshev"]),
            _numbers([described["centre"], described["scale"]]).tolist(),
        )
        if theta.ndim != 1 or len(theta) > POLYNOMIAL_DEGREE + 1 or scale <= 0:
            raise ValueError("no polynomial")
        return PolynomialCurve(plain_powers(len(theta)), centre, scale, predictors[0], "chebyshev"), theta

    from scipy.interpolate import PPoly

    starts, pieces = _numbers(described["starts"]), _numbers(described["pieces"]).reshape(4, -1)
    spline = PPoly(pieces[::-1], np.append(starts, starts[-1] + max(np.ptp(starts), abs(starts[-1]), 1)))
    return PiecewiseCurve(spline, starts, pieces[0], predictors[0]), np.empty(0)
