"""From many series to their jobs. Those that are plain columns of numbers are checked end to end, as one."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from fitting.arrays import Array
from fitting.checking import ORDINARY, AboutData, Job, prepare
from fitting.columns import Clock, as_numbers, is_dates, name_of, named_columns
from fitting.copying import copier
from fitting.errors import FittingError


class _Plain(NamedTuple):
    predictors: tuple[str]
    response: str
    x: Array
    y: Array
    sigma: Array | None


def prepare_each(
    series: Mapping[str, Sequence[Any]], about: AboutData, same_origin: bool
) -> tuple[dict[str, Job], dict[str, FittingError]]:
    """The jobs and the refusals of series that are (x, y), (x, y, sigma) or (x, y, {keywords of its own})."""
    together = _together({name: it for name, given in series.items() if (it := _plain(*given))}, about)
    if len(together) == len(series):
        return together, {}
    if about.get("time_origin") is None:
        about = {**about, **_common_clock((it[0] for it in series.values()), about.get("time_unit"), same_origin)}
    jobs, refusals = {}, {}
    for name, (x, y, *more) in series.items():
        own: Any = more[0] if more and isinstance(more[0], Mapping) else dict(zip(["sigma"], more))
        try:
            jobs[name] = together.get(name) or prepare(x, y, **about | own)
        except FittingError as error:
            refusals[name] = error
    if len({(job.weighing, job.data.known) for job in jobs.values()}) > 1:
        raise FittingError("The series are weighed in different ways. Give errors for all of them, or for none.")
    return jobs, refusals


def _plain(x: Any, y: Any, *more: Any) -> _Plain | None:
    if more and (more[0] is None or isinstance(more[0], Mapping)):
        return None
    try:
        (predictor, column), *others = named_columns(x).items()
        xs, ys, sigma = as_numbers(column, "x"), as_numbers(y, "y"), as_numbers(more[0], "sigma") if more else None
    except FittingError:
        return None
    if others or ys.ndim != 1 or not ys.size or xs.shape != ys.shape or (sigma is not None and sigma.shape != ys.shape):
        return None
    return _Plain((predictor,), name_of(y, "y"), xs, ys, sigma)


@np.errstate(all="ignore")
def _together(series: Mapping[str, _Plain], about: AboutData) -> dict[str, Job]:
    """Leaves out each series that would be refused or noted, so that its message can name its own rows."""
    if not series or not all(value is None or np.isscalar(value) for value in about.values()):
        return {}
    _, _, xs, ys, sigmas = zip(*series.values())
    x, y, ends = np.concatenate(xs), np.concatenate(ys), np.cumsum([0, *map(len, ys)])
    if len({sigma is None for sigma in sigmas}) > 1:
        return {}
    own: Any = {} if sigmas[0] is None else {"sigma": np.concatenate(sigmas)}
    sizes = np.add.reduceat(y * y + 0 * x + 0 * np.log(own.get("sigma", 1)), ends[:-1])
    if not (usable := (sizes > 1 / ORDINARY) & (sizes < ORDINARY)).all():
        return _together({name: it for (name, it), kept in zip(series.items(), usable) if kept}, about)
    try:
        whole = prepare(x, y, **about | own)
    except FittingError:
        return {}
    data, copy = whole.data, copier(whole.data)
    if data.notes or data.kept is not None or data.x_sigma is not None:
        return {}
    return {
        name: Job(
            copy(
                x=data.x[:, first:last],
                y=data.y[first:last],
                weight=None if data.weight is None else data.weight[first:last],
                predictors=plain.predictors,
                response=plain.response,
                given=(last - first, 1),
            ),
            whole.weighing,
            whole.asked,
        )
        for (name, plain), first, last in zip(series.items(), ends.tolist(), ends[1:].tolist())
    }


def _common_clock(series: Iterable[Any], time_unit: str | None, same_origin: bool) -> AboutData:
    """Keywords that give the dated x of all these series one unit, and if asked one origin."""
    ends = []
    for x in series:
        with suppress(FittingError):
            ends += [Clock.ends(values) for values in named_columns(x).values() if is_dates(values)]
    if not (ends := [pair for pair in ends if pair.size]):
        return {}
    clock = Clock.starting_at(np.concatenate(ends) if same_origin else max(ends, key=np.ptp), time_unit)
    return {"time_unit": clock.unit, "time_origin": clock.origin if same_origin else None}
