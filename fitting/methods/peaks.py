"""A sum of peaks on a polynomial baseline, started from the data."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from fitting.arrays import Array, Indices
from fitting.curves.formula import FormulaCurve
from fitting.curves.polynomial import PolynomialCurve
from fitting.data import Data
from fitting.errors import FittingError, listed
from fitting.formula.tree import symbol, total
from fitting.methods.base import Method, Options, require_distinct, setting
from fitting.methods.constraints import checked_bounds, constrain, finite
from fitting.methods.formula import variable_for
from fitting.methods.peak_finding import MARGIN, NEAR_ITS_PLACE, Finder
from fitting.methods.peak_layout import CENTRE, FWHM, HEIGHT, Layout
from fitting.methods.peak_shapes import SHAPES, baseline_names, baseline_tree, peak_names, peak_tree, shape_named
from fitting.methods.solving import assemble, descend, explained
from fitting.problem import Problem
from fitting.result import Fit
from fitting.solvers import thinning
from fitting.working import Step

MOST_PEAKS = 45
CLEAR_SKEW = 1.0
"""With less skew than this, both peaks and dips are tried."""
SEARCH_POINTS = 3000
DIRECTIONS = ("automatic", "peaks", "dips", "both")
FOUND = Step(
    "The clear peaks are read from the data. More are added, or split off, for as long as each explains more than "
    "noise would. All peaks and the baseline are then fitted together."
)


@dataclass(frozen=True)
class Peaks(Method):
    """Parameters are height1, centre1, fwhm1, … in order of centre, then baseline0, baseline1, …"""

    shape: str = setting("gaussian", "Shape", "Of every peak.", choices=tuple(SHAPES))
    count: int | None = setting(
        None, "Number of peaks", "Shoulders count too.", low=1, high=MOST_PEAKS, when_none="Find from the data"
    )
    baseline: int | None = setting(
        0, "Baseline degree", "0 is flat and 1 slopes.", low=0, high=10, when_none="No baseline"
    )
    direction: str = setting("automatic", "Direction", "Whether they point up or down.", choices=DIRECTIONS)

    at: tuple[float, ...] = ()
    """Where the peaks are, roughly. If given, there is one peak near each place, and no other."""

    title = "Peaks"
    summary = "A sum of peaks on a baseline, found in the data."

    def __post_init__(self) -> None:
        object.__setattr__(self, "shape", shape_named(str(self.shape)))
        object.__setattr__(self, "at", tuple(sorted(finite("A peak's place", place) for place in self.at)))
        super().__post_init__()
        if len(self.at) > MOST_PEAKS or (self.at and self.count not in (None, len(self.at))):
            raise FittingError(
                f"There are {len(self.at)} places for {self.count or f'at most {MOST_PEAKS}'} peaks. Make them agree."
            )

    def fit(self, data: Data, options: Options) -> Fit:
        needed = (self.count or len(self.at) or 1) * len(SHAPES[self.shape].names) + len(baseline_names(self.baseline))
        require_distinct(data, needed, "This set of peaks", "Use fewer peaks or add points")
        low, high = data.limits
        if outside := [
            f"{place:g}" for place in self.at if abs(place - np.clip(place, low, high)) > (high - low) * MARGIN / 1.9
        ]:
            raise FittingError(f"There are no data near the peak at {listed(outside)}. Remove it, or widen the range.")
        frame = _Frame.around(data, self.baseline)
        sign, layout = self._layout(frame, options)
        if not len(layout):
            raise FittingError("No peak stands out from the noise. To fit one anyway, give the number of peaks.")
        order = _numbering(frame.peaks(layout.peaks, sign)[:, CENTRE], options)
        found = np.append(frame.peaks(layout.peaks[order], sign), frame.base(layout.base, sign))
        problem = self._problem(frame, sign, layout, data, options)
        curve = problem.curve
        assert isinstance(curve, FormulaCurve)
        start = found[[curve.names.index(name) for name in curve.free]]
        given = np.array(
            [finite(f"The start of {p}", options.start.get(p, value)) for p, value in zip(curve.free, start)]
        )
        starts = [start] if not options.start else [given, start] if options.search else [given]
        minimum = min((descend(problem, theta, options) for theta in starts), key=lambda minimum: minimum.cost)
        if not options.constrained:
            minimum = minimum.reordered(self._by_centre(minimum.theta, len(layout)))
        name = f"{len(layout)} {SHAPES[self.shape].title} {'dip' if sign < 0 else 'peak'}{'s' * (len(layout) > 1)}"
        name += {0: "", 1: " on a slope", None: " with no baseline"}.get(self.baseline, " on a curved baseline")
        parts = {
            f"Peak {k}": replace(curve, written=peak_tree(self.shape, k, curve.predictors[0]))
            for k in range(1, len(layout) + 1)
        }
        shape, numbers = SHAPES[self.shape], range(1, len(layout) + 1)
        meanings = {f"{p}{k}": extra.meaning for k in numbers for p, extra in shape.extras.items()}
        areas = {f"area{k}": f"height{k}*fwhm{k}*({shape.area.replace('eta', f'eta{k}')})" for k in numbers}
        if self.baseline is not None:
            parts["Baseline"] = replace(
                curve, written=baseline_tree(self.baseline, symbol(curve.predictors[0]) - frame.centre)
            )
        return replace(
            explained(assemble(name, problem, minimum), FOUND),
            parts=parts,
            meanings=meanings,
            derived=areas,
            peak_shape=self.shape,
        )

    def _layout(self, frame: _Frame, options: Options) -> tuple[int, Layout]:
        skew = frame.skew(self.baseline)
        likely = [1 if skew > 0 else -1] if abs(skew) > CLEAR_SKEW else [1, -1]
        signs = {"peaks": [1], "dips": [-1], "both": [1]}.get(self.direction, likely)
        places, layouts = (np.array(self.at) - frame.centre) / frame.half_width, {}
        for sign in signs:
            points = replace(frame.points, y=sign * frame.points.y)
            finder = Finder(
                points, self.shape, self.baseline, self.direction == "both", options.ticker("Finding peaks")
            )
            layouts[sign] = finder.first(self.count, places)

        def criterion(sign: int) -> float:
            return len(frame.points) * np.log(layouts[sign].variance) + finder.threshold * len(layouts[sign])

        for sign in () if self.at else sorted(signs, key=criterion):
            layouts[sign] = layouts[sign].finder.completed(layouts[sign], self.count)
            if layouts[sign].pure_noise and len(layouts[sign]):
                return sign, layouts[sign]
        best = min(signs, key=criterion)
        # Where neither is exact, dips can mimic the gaps between peaks. Peaks are by far the commoner.
        if len(signs) > 1 and len(layouts[-1]) >= len(layouts[1]) > 0 and skew > -CLEAR_SKEW / 2:
            best = 1
        return best, layouts[best]

    def _problem(self, frame: _Frame, sign: int, layout: Layout, data: Data, options: Options) -> Problem:
        count = len(layout)
        names = peak_names(self.shape, count) + baseline_names(self.baseline)
        variable = variable_for(data, names)
        peaks = [peak_tree(self.shape, number, variable) for number in range(1, count + 1)]
        curve = FormulaCurve(
            total([*peaks, baseline_tree(self.baseline, symbol(variable) - frame.centre)]), (variable,), names
        )
        limits = frame.peaks(np.array(layout.finder.limits), sign)
        limits[0, FWHM] /= 1000
        natural = dict(zip(peak_names(self.shape, count), np.sort(limits, axis=0).T.tolist() * count))
        for number, place in enumerate(self.at, 1):
            reach = frame.half_width * NEAR_ITS_PLACE
            natural[f"centre{number}"] = [place - reach, place + reach]
        free = {name: tuple(pair) for name, pair in natural.items() if name not in (*options.fixed, *options.ties)}
        return constrain(curve, data, replace(options, bounds={**free, **options.bounds}))

    def _by_centre(self, theta: Array, count: int) -> Indices:
        places = np.arange(count * len(SHAPES[self.shape].names)).reshape(count, -1)
        return np.append(places[np.argsort(theta[places[:, CENTRE]])], np.arange(places.size, len(theta)))


def _numbering(centres: Array, options: Options) -> Indices:
    """Which peak gets each number: in order of centre, except that a fixed or bounded centre claims the nearest."""
    waiting, claimed = list(np.argsort(centres)), {}
    for number in range(len(centres)):
        name = f"centre{number + 1}"
        limits = (options.fixed[name],) * 2 if name in options.fixed else options.bounds.get(name)
        if limits is not None:
            low, high = checked_bounds(name, limits)
            misses = abs(centres - np.clip(centres, low, high))
            if misses[np.argsort(centres)[number]] > misses.min() or name in options.fixed:
                claimed[number] = waiting.pop(int(np.argmin(misses[waiting])))
    return np.array([claimed[number] if number in claimed else waiting.pop(0) for number in range(len(centres))])


@dataclass(frozen=True, eq=False)
class _Frame:
    """The data in the finder's units, and the way back."""

    points: Data
    centre: float
    half_width: float
    level: float
    height: float

    @classmethod
    def around(cls, data: Data, baseline: int | None) -> _Frame:
        points = thinning.merge_repeats(thinning.detailed(data, SEARCH_POINTS))
        centre, half_width = PolynomialCurve.over(*data.limits, ()).centre, np.ptp(data.limits) / 2
        level, height = 0.0 if baseline is None else np.median(points.y), np.ptp(points.y) or 1.0
        return cls(
            replace(points, x=(points.x - centre) / half_width, y=(points.y - level) / height),
            centre,
            half_width,
            level,
            height,
        )

    def skew(self, baseline: int | None) -> float:
        """Peaks leave a long tail above the trend, and dips one below."""
        x, y = self.points.x[0], self.points.y
        if baseline is not None:
            y = y - np.polynomial.Polynomial.fit(x, y, baseline)(x)
        return float(np.mean(y**3) / (np.mean(y**2) ** 1.5 or 1))

    def peaks(self, rows: Array, sign: int) -> Array:
        rows = rows.copy()
        rows[:, HEIGHT] *= sign * self.height
        rows[:, CENTRE] = self.centre + rows[:, CENTRE] * self.half_width
        rows[:, FWHM] *= self.half_width
        return rows

    def base(self, coefficients: Array, sign: int) -> Array:
        powers = np.arange(len(coefficients))
        return sign * self.height * coefficients / self.half_width**powers + self.level * (powers == 0)
