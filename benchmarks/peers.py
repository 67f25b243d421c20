"""The library beside its fastest peers. A job counts only if our answer is as good, which is asserted.

Usage: python -m benchmarks.peers [SEED]
"""

from __future__ import annotations

import statistics
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import iminuit
import iminuit.cost
import lmfit
import numpy as np
from numpy.random import Generator
from scipy.interpolate import CubicSpline, make_smoothing_spline
from scipy.optimize import curve_fit

import fitting
from benchmarks.models import DECAY, LOGISTIC, MODELS, RING_DOWN, SATURATION, TWO_PEAKS, Model, bells
from benchmarks.timing import milliseconds, peak_bytes, print_table, race, seed_from_arguments
from fitting.arrays import Array

MILLION = 1_000_000


class Result(NamedTuple):
    job: str
    peer: str
    ours: float
    theirs: float


def _read(fit: fitting.Fit) -> list[float]:
    """The errors are read too, since they are worked out only then."""
    assert all(error > 0 for error in fit.stderr.values())
    return list(fit.params.values())


def _ours(x: Array, y: Array, model: Any, **options: Any) -> list[float]:
    return _read(fitting.fit(x, y, model, **options))


def _minimiser(model: Model, x: Array, y: Array, start: dict[str, float]) -> lmfit.Minimizer:
    return lmfit.Minimizer(lambda p: model.function(x, *p.valuesdict().values()) - y, lmfit.create_params(**start))


def _lmfit(model: Model, x: Array, y: Array, start: dict[str, float]) -> list[float]:
    return list(_minimiser(model, x, y, start).minimize().params.valuesdict().values())


def _iminuit(model: Model, x: Array, y: Array, start: dict[str, float]) -> list[float]:
    cost = iminuit.cost.LeastSquares(x, y, 0.1, lambda x, *p: model.function(x, *p), name=list(start))
    return list(iminuit.Minuit(cost, *start.values()).migrad().values)


def _curve_fit(model: Model, x: Array, y: Array, start: dict[str, float], jac: Any = None) -> Array:
    return curve_fit(model.function, x, y, list(start.values()), jac=jac)[0]


def _as_good(model: Model, x: Array, y: Array, ours: Any, theirs: Any) -> None:
    mine, peers = (np.sum((y - model.function(x, *values)) ** 2) for values in (ours, theirs))
    assert mine <= peers * (1 + 1e-9), f"{model.name}: a worse minimum"


def million_points(rng: Generator) -> Iterator[Result]:
    """Each time is a geometric mean over five models of 3 to 10 parameters, with sorted and shuffled rows in turn."""
    times, memory = [], []
    for index, model in enumerate(MODELS):
        (x, y), start = model.data(MILLION, rng, shuffled=bool(index % 2)), model.start(rng)
        peers = (_curve_fit, partial(_curve_fit, jac=model.jacobian), _lmfit, _iminuit)
        ours = [partial(_ours, x, y, model.formula, start=given) for given in (start, None)]
        timed = race(*ours, *(partial(peer, model, x, y, start) for peer in peers), rounds=3)
        for _, mine in timed[:2]:
            for _, theirs in timed[2:]:
                _as_good(model, x, y, mine, theirs)
        times.append([seconds for seconds, _ in timed])
        memory.append(peak_bytes(ours[0]) / (x.nbytes + y.nbytes))
    started, searched, *others = map(statistics.geometric_mean, zip(*times))
    job = f"1,000,000 points from a start 10% off (peak memory {max(memory):.1f} times the data)"
    for peer, seconds in zip(("curve_fit", "curve_fit with a Jacobian", "lmfit", "iminuit"), others):
        yield Result(job, peer, started, seconds)
        job = "The same"
    yield Result("The same, ours with no start", "curve_fit", searched, others[0])


def polynomial(rng: Generator) -> Iterator[Result]:
    x, y = LOGISTIC.data(MILLION, rng)
    (ours, fit), (theirs, series) = race(
        partial(fitting.fit, x, y, fitting.Polynomial(9)), partial(np.polynomial.Polynomial.fit, x, y, 9)
    )
    assert np.allclose(fit.predict(x), series(x), rtol=0, atol=1e-9)
    yield Result("Polynomial of degree 9, 1,000,000 points", "Polynomial.fit", ours, theirs)


def smoothing(rng: Generator) -> Iterator[Result]:
    x, y = RING_DOWN.data(10_000, rng)
    (ours, fit), (theirs, spline) = race(
        partial(fitting.fit, x, y, fitting.SmoothingSpline()), partial(make_smoothing_spline, x, y), rounds=1
    )
    truth = RING_DOWN.function(x, *RING_DOWN.truth.values())
    assert np.std(fit.predict(x) - truth) <= 1.1 * np.std(spline(x) - truth)
    yield Result("Smoothing spline, 10,000 points", "make_smoothing_spline", ours, theirs)


def interpolation(rng: Generator) -> Iterator[Result]:
    x, y = RING_DOWN.data(MILLION, rng)
    (ours, fit), (theirs, spline) = race(
        partial(fitting.fit, x, y, fitting.InterpolatingSpline()), partial(CubicSpline, x, y, bc_type="natural")
    )
    between = rng.uniform(0, 10, 1000)
    assert np.allclose(fit.predict(between), spline(between))
    yield Result("Interpolating spline, 1,000,000 points", "CubicSpline", ours, theirs)


def bootstrap(rng: Generator) -> Iterator[Result]:
    x, y = DECAY.data(40, rng)
    fit = fitting.fit(x, y, DECAY.formula)

    def loop() -> Array:
        refits = [_curve_fit(DECAY, x, fit.fitted + rng.choice(fit.residuals, 40), fit.params) for _ in range(2000)]
        return np.quantile(refits, [0.025, 0.975], axis=0).T

    (ours, limits), (theirs, percentiles) = race(
        partial(fitting.intervals, fit, "bootstrap", resamples=2000), loop, rounds=3
    )
    assert np.allclose(np.ptp(list(limits.values()), axis=1), np.ptp(percentiles, axis=1), rtol=0.3)
    yield Result("2,000 bootstrap refits of 40 points", "a loop of curve_fit", ours, theirs)


def plate(rng: Generator) -> Iterator[Result]:
    x, truth = np.linspace(0, 10, 40), np.array(list(LOGISTIC.truth.values()))
    wells = [
        LOGISTIC.function(x, *truth * rng.uniform(0.8, 1.2, 4)) + 0.1 * rng.standard_normal(40) for _ in range(1536)
    ]

    def batch() -> list[list[float]]:
        fits = fitting.fit_many({str(k): (x, y) for k, y in enumerate(wells)}, LOGISTIC.formula)
        return [_read(fit) for fit in fits.values()]

    (ours, found), (theirs, expected) = race(batch, lambda: [_curve_fit(LOGISTIC, x, y, LOGISTIC.truth) for y in wells])
    for y, mine, peers in zip(wells, found, expected, strict=True):
        _as_good(LOGISTIC, x, y, mine, peers)
    yield Result("1,536 series of 40 points, ours with no start", "a loop of curve_fit", ours, theirs)


def plate_of_lines(rng: Generator) -> Iterator[Result]:
    x = np.linspace(0, 10, 40)
    wells = {str(k): (x, rng.normal() * x + rng.normal(1, 0.1, 40)) for k in range(1536)}
    (ours, found), (theirs, expected) = race(
        lambda: [_read(fit) for fit in fitting.fit_many(wells, fitting.Line()).values()],
        lambda: [np.polyfit(x, y, 1, cov=True)[0][::-1] for x, y in wells.values()],
    )
    assert np.allclose(found, expected, rtol=1e-10)
    yield Result("1,536 straight lines of 40 points", "a loop of polyfit", ours, theirs)


def profiles(rng: Generator) -> Iterator[Result]:
    times = []
    for model in (LOGISTIC, RING_DOWN, TWO_PEAKS):
        x, y = model.data(100, rng)
        fit, minimiser = fitting.fit(x, y, model.formula), _minimiser(model, x, y, model.truth)
        peer = partial(lmfit.conf_interval, minimiser, minimiser.minimize(), sigmas=[0.95])
        (ours, limits), (theirs, expected) = race(partial(fitting.intervals, fit, "profile"), peer, rounds=3)
        for name, (low, _, high) in expected.items():
            assert np.allclose(limits[name], (low[1], high[1]), rtol=0, atol=0.01 * fit.stderr[name])
        times.append((ours, theirs))
    ours, theirs = map(statistics.geometric_mean, zip(*times))
    yield Result("Profile intervals, 4 to 7 parameters", "lmfit's conf_interval", ours, theirs)


def ten_peaks(rng: Generator) -> Iterator[Result]:
    model = bells(
        "Ten peaks", *((rng.uniform(2, 9), k * 0.8 + rng.uniform(1.3, 1.5), rng.uniform(0.1, 0.25)) for k in range(10))
    )
    x, y = model.data(1500, rng)
    start = {name: value if name[0] == "m" else 1.05 * value for name, value in model.truth.items()}
    (ours, fit), (theirs, values) = race(
        partial(fitting.fit, x, y, fitting.Peaks()), partial(_lmfit, model, x, y, start)
    )
    assert len(fit.params) == 31 and fit.rss <= np.sum((y - model.function(x, *values)) ** 2) * (1 + 1e-9)
    yield Result("Ten peaks, 1,500 points, ours with no start", "lmfit", ours, theirs)


def _small_fits(models: list[Model], rng: Generator) -> Iterator[float]:
    """Geometric means of the times of ours, of ours with no search, of lmfit and of curve_fit."""
    times = []
    for model in models:
        (x, y), start = model.data(100, rng), model.start(rng)
        ours = [partial(_ours, x, y, model.formula, start=start, search=search) for search in (True, False)]
        timed = race(*ours, *(partial(peer, model, x, y, start) for peer in (_lmfit, _curve_fit)), rounds=7)
        _as_good(model, x, y, timed[0][1], timed[2][1])
        times.append([seconds for seconds, _ in timed])
    return map(statistics.geometric_mean, zip(*times))


def one_small_fit(rng: Generator) -> Iterator[Result]:
    # One fit in some hundreds leaves residuals that call for a search. It takes many to give those their due weight.
    hinted, local, by_lmfit, by_scipy = _small_fits(MODELS * 40, rng)
    yield Result("One fit of 100 points from a start, 3 to 10 parameters", "lmfit", hinted, by_lmfit)
    yield Result("The same with search=False", "lmfit", local, by_lmfit)
    yield Result("The same with search=False", "curve_fit", local, by_scipy)
    hinted, _, by_lmfit, _ = _small_fits([SATURATION] * 100, rng)
    yield Result("One fit of 100 points from a start, 2 parameters", "lmfit", hinted, by_lmfit)


JOBS: tuple[Callable[[Generator], Iterator[Result]], ...] = (
    million_points,
    polynomial,
    smoothing,
    interpolation,
    bootstrap,
    plate,
    plate_of_lines,
    profiles,
    ten_peaks,
    one_small_fit,
)


def main(seed: int) -> None:
    results = (result for job in JOBS for result in job(np.random.default_rng(seed)))
    print_table(
        ["Job", "Peer", "Ours", "Theirs", "Times as fast"],
        (
            (job, peer, milliseconds(ours), milliseconds(theirs), f"{theirs / ours:.1f}")
            for job, peer, ours, theirs in results
        ),
    )


if __name__ == "__main__":
    main(seed_from_arguments())
