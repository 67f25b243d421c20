"""Digits of agreement with the certified values of NIST's Statistical Reference Datasets for regression.

Usage: python -m benchmarks.accuracy FOLDER
FOLDER, or a folder below it, holds NIST's .dat files for linear and nonlinear least squares.
"""

from __future__ import annotations

import re
import statistics
import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np

import fitting
from benchmarks.timing import print_table

LINEAR = {
    "Norris": fitting.Line(),
    "Pontius": fitting.Polynomial(2),
    "NoInt1 NoInt2": fitting.Line(intercept=False),
    "Filip": fitting.Polynomial(10),
    "Longley": fitting.MultipleLinear(),
    "Wampler1 Wampler2 Wampler3 Wampler4 Wampler5": fitting.Polynomial(5),
}
NONLINEAR = {
    "Misra1a BoxBOD": "b1*(1 - exp(-b2*x))",
    "Misra1b": "b1*(1 - 1/(1 + b2*x/2)^2)",
    "Misra1c": "b1*(1 - 1/sqrt(1 + 2*b2*x))",
    "Misra1d": "b1*b2*x/(1 + b2*x)",
    "Chwirut1 Chwirut2": "exp(-b1*x)/(b2 + b3*x)",
    "Lanczos1 Lanczos2 Lanczos3": "b1*exp(-b2*x) + b3*exp(-b4*x) + b5*exp(-b6*x)",
    "Gauss1 Gauss2 Gauss3": "b1*exp(-b2*x) + b3*exp(-((x - b4)/b5)^2) + b6*exp(-((x - b7)/b8)^2)",
    "DanWood": "b1*x^b2",
    "Kirby2": "(b1 + b2*x + b3*x^2)/(1 + b4*x + b5*x^2)",
    "Hahn1 Thurber": "(b1 + b2*x + b3*x^2 + b4*x^3)/(1 + b5*x + b6*x^2 + b7*x^3)",
    "Nelson": "b1 - b2*x1*exp(-b3*x2)",
    "MGH09": "b1*(x^2 + b2*x)/(x^2 + b3*x + b4)",
    "MGH10": "b1*exp(b2/(x + b3))",
    "MGH17": "b1 + b2*exp(-b4*x) + b3*exp(-b5*x)",
    "Roszman1": "b1 - b2*x - atan(b3/(x - b4))/pi",
    "ENSO": "b1 + b2*cos(pi*x/6) + b3*sin(pi*x/6) + b5*cos(2*pi*x/b4) + b6*sin(2*pi*x/b4) "
    "+ b8*cos(2*pi*x/b7) + b9*sin(2*pi*x/b7)",
    "Rat42": "b1/(1 + exp(b2 - b3*x))",
    "Rat43": "b1/(1 + exp(b2 - b3*x))^(1/b4)",
    "Eckerle4": "b1/b2*exp(-((x - b3)/b2)^2/2)",
    "Bennett5": "b1*(b2 + x)^(-1/b3)",
}
HEADER_LINES = 60


def digits(found: Iterable[float], certified: Iterable[float]) -> float:
    """The fewest correct digits. Sizes are compared in order, since like terms may change places."""
    ours, theirs = (np.sort(np.abs(list(values))) for values in (found, certified))
    return float(-np.log10(max(np.max(abs(ours - theirs) / theirs), 1e-15))) if theirs.all() else np.nan


def measure(path: Path, model: object) -> tuple[float, float]:
    """Digits in the parameters and in their standard errors, with no starting values."""
    lines = path.read_text().splitlines()
    certified = np.array(
        [line.split()[-2:] for line in lines[:HEADER_LINES] if re.match(r"\s*[bB]\d+\s+=?\s*-?[\d.]", line)], float
    )
    columns = np.loadtxt(lines[HEADER_LINES:])
    y = np.log(columns[:, 0]) if path.stem == "Nelson" else columns[:, 0]
    fit = fitting.fit(columns[:, 1:], y, model)  # type: ignore[arg-type]
    return digits(fit.params.values(), certified[:, 0]), digits(fit.stderr.values(), certified[:, 1])


def summary(found: dict[str, float]) -> str:
    known = {name: value for name, value in found.items() if not np.isnan(value)}
    worst = ", ".join(f"{known[name]:.1f} ({name})" for name in sorted(known, key=known.__getitem__)[:2])
    return f"{statistics.median(known.values()):.1f} | {worst}"


def main(folder: Path) -> None:
    files, rows = {path.stem: path for path in folder.rglob("*.dat")}, []
    for kind, models in (("Linear", LINEAR), ("Nonlinear", NONLINEAR)):
        results = {
            name: measure(files[name], model)
            for names, model in models.items()
            for name in names.split()
            if name in files
        }
        if results:
            rows.append(
                [
                    f"{kind}, {len(results)} sets",
                    *(summary({name: pair[k] for name, pair in results.items()}) for k in (0, 1)),
                ]
            )
    print_table(["Problems", "Parameters: median digits", "Fewest", "Errors: median digits", "Fewest"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1])) if sys.argv[1:] else sys.exit(__doc__)
