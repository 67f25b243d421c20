"""How often a fit with no start reaches the minimum, how often a sound fit gets a note, and how well a ranking does.

Usage: python -m benchmarks.search [SEED]
"""

from __future__ import annotations

import statistics
import time
import warnings
from collections import Counter
from contextlib import suppress

import numpy as np
from scipy.optimize import curve_fit

import fitting
from benchmarks.families import HARD, ORDINARY, Case, Family, cases
from benchmarks.timing import milliseconds, print_table, seed_from_arguments

CASES_OF_EACH = 10


def scipy_solves(case: Case) -> bool:
    """From its default start, in which every parameter is 1."""
    with suppress(RuntimeError, ValueError), warnings.catch_warnings(action="ignore"):
        found, _ = curve_fit(
            lambda _, *p: case.curve(dict(zip(case.truth, p))), case.x, case.y, np.ones(len(case.truth))
        )
        return case.solved_by(dict(zip(case.truth, found)))
    return False


def searches(title: str, families: list[Family], seed: int) -> list[str]:
    seconds, missed, by_scipy, noted = [], Counter[str](), 0, 0
    for case in (case for family in families for case in cases(family, CASES_OF_EACH, seed)):
        began = time.perf_counter()
        fit = fitting.fit(case.x, case.y, case.family.formula)
        seconds.append(time.perf_counter() - began)
        missed.update([case.family.name] * (not case.solved_by(fit.params)))
        by_scipy, noted = by_scipy + scipy_solves(case), noted + bool(fit.notes)
    count, times = len(seconds), (milliseconds(each(seconds)) for each in (statistics.median, max))
    solved = f"{count - missed.total()} of {count}" + (f" (missed: {', '.join(missed)})" if missed else "")
    return [f"{title}, {len(families)} families", solved, str(by_scipy), *times, f"{noted / count:.1%}"]


def rankings(seed: int) -> list[str]:
    """The leader is right if it is within half the noise of the true curve, with at most two parameters more."""
    seconds, right = [], 0
    for family in ORDINARY[seed % 2 :: 2]:
        (case,) = cases(Family(family.name, family.formula, family.truth, family.axis, (200,), family.noises), 1, seed)
        began = time.perf_counter()
        best = fitting.rank(case.x, case.y)[0]
        seconds.append(time.perf_counter() - began)
        truth = case.curve(case.truth)
        close = np.std(best.predict(case.x) - truth) < np.std(case.y - truth) / 2
        right += bool(close and len(best.params) <= len(case.truth) + 2)
    return [f"{right} of {len(seconds)}", milliseconds(statistics.median(seconds)), milliseconds(max(seconds))]


def main(seed: int) -> None:
    rows = (searches(title, families, seed) for title, families in (("Ordinary", ORDINARY), ("Hard", HARD)))
    print_table(["Problems", "Solved", "By curve_fit", "Median time", "Slowest", "With a note"], rows)
    print()
    print_table(["Rankings of 200 points: leader right", "Median time", "Slowest"], [rankings(seed)])


if __name__ == "__main__":
    main(seed_from_arguments())
