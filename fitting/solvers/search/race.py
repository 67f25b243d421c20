"""The search itself: race many guesses downhill, then redraw parts of the winner until nothing improves it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from fitting.arrays import Array, nonzero
from fitting.covariance import Covariance
from fitting.curves.formula import FormulaCurve
from fitting.data import Data
from fitting.formula.structure import Separated, multiplied_out
from fitting.formula.tree import Node, terms, walk
from fitting.problem import Problem
from fitting.solvers import signal, thinning
from fitting.solvers.marquardt import Solutions, in_logarithms, joined, levenberg_marquardt
from fitting.solvers.search.guessing import Guesser, needs_sampling
from fitting.solvers.search.landscape import Landscape
from fitting.solvers.search.projection import Projection
from fitting.solvers.system import ONLY, Residuals

COARSE_POINTS = 200
MOST_IMPROVEMENTS = 60
RUNAWAY = 1e6
"""A parameter this many times its usual guess may be on its way to infinity."""
SAME = 1e-5
"""Costs that differ by less than this share belong to one minimum."""


@dataclass(frozen=True)
class Effort:
    guesses: int
    racers: int
    attempts: int
    """How often to start afresh, while the best fit still looks wrong."""
    sweeps: int
    """How often each part of the formula is redrawn in vain before an attempt ends."""


THOROUGH, QUICK = Effort(480, 28, 5, 2), Effort(160, 10, 1, 1)


@dataclass(frozen=True, eq=False)
class Candidate:
    nonlinear: Array
    cost: float
    trail: Array
    """The cost and damping at each step that led here."""


class Search:
    """`problem` holds sorted data, few enough to evaluate often."""

    def __init__(self, problem: Problem, effort: Effort = THOROUGH, tick: Callable[[], None] | None = None) -> None:
        assert isinstance(problem.curve, FormulaCurve)
        self.problem, self.curve, self.data, self.effort, self.tick = problem, problem.curve, problem.data, effort, tick
        self.whole = Projection(problem)
        self.rng = np.random.default_rng(0)
        self.bounds = dict(zip(self.curve.free, zip(problem.lower, problem.upper)))
        self.rounding = 1e6 * self.data.rounding
        self._by_ratios = False
        self._drawn: Array = np.empty(0)
        self.found: list[Candidate] = []
        """Every minimum that was reached, best first."""

    def run(self) -> list[Candidate]:
        """Make independent attempts, until one leaves only noise or enough of them have been made."""
        if self._by_way_of_linear_form():
            return self.found
        parts = _parts(self.curve.tree, self.curve.separated, self.curve.predictors)
        earlier, self.found = self.found, []
        for attempt in range(self.effort.attempts):
            # Where only a product of parameters is well determined, its valley is straight in their logarithms.
            self._by_ratios = bool(attempt % 2)
            self.race()
            for _ in range(MOST_IMPROVEMENTS):
                if not (self.found and (any(self._redraw(*move) for move in self._moves(parts)) or self._jiggle())):
                    break
            repeated = (
                bool(earlier and self.found) and abs(earlier[0].cost - self.found[0].cost) <= SAME * earlier[0].cost
            )
            self.found = sorted([*earlier, *self.found], key=lambda candidate: candidate.cost)
            confirmed = attempt or (len(self.found) > 1 and not self._beats(self.found[0], self.found[1]))
            if (confirmed and self.satisfied()) or (repeated and len(parts) > 2):
                return self.found
            earlier, self.found = self.found, []
        self.found = earlier
        return self.found

    def _by_way_of_linear_form(self) -> bool:
        """In a*(f*g + (1 - f)*h) the product a·f is linear though f is not. Returns whether that settled it."""
        tree, taken = multiplied_out(self.curve.tree, self.curve.free)
        if not taken:
            return False
        curve = FormulaCurve(tree, self.curve.predictors, self.curve.free)
        freed = np.isin(curve.names, list(taken))
        lower, upper = np.where(freed, -np.inf, self.problem.lower), np.where(freed, np.inf, self.problem.upper)
        if curve.linear:
            return False
        easier = Search(Problem(curve, self.data, lower, upper), self.effort, self.tick)
        racers = []
        for candidate in _varied(easier.run(), 4):
            values = dict(zip(curve.names, easier.whole.complete(candidate.nonlinear[None])[0]))
            values |= {name: values[name] / (values[factor] or 1) for name, factor in taken.items()}
            racers.append(replace(candidate, nonlinear=np.array([values[name] for name in self.whole.names])))
        self.finish(racers)
        return bool(self.found) and not self._beats(easier.found[0], self.found[0])

    def satisfied(self) -> bool:
        """Whether the best fit leaves only noise, which no other minimum could much improve on."""
        if not self.found:
            return False
        return self.found[0].cost <= self.rounding or signal.looks_like_noise(self._misfit())

    def _misfit(self) -> Array:
        return self.whole.residuals(self.found[0].nonlinear[None])[0]

    def guesses(self, count: int, held: Mapping[str, float] | None = None) -> Array:
        land = Landscape(self.data, self.whole.unexplained, self.rng)
        self._drawn = self._guesses(land, self.whole.names, held or {}, count, 4)
        return self._drawn

    def filled_in(self, start: Mapping[str, float]) -> dict[str, float]:
        """A partial start, with the best values for the other parameters while its nonlinear ones stay as they are."""
        names = self.whole.names
        values = {name: float(np.clip(start[name], *self.bounds[name])) for name in names if name in start}
        if len(values) < len(names):
            system = Projection(self.problem, values)
            guesses = self.guesses(self.effort.guesses, values)[:, [names.index(name) for name in system.names]]
            racers = self._descend(system, self._most_promising(system, guesses, 8), 15)
            values |= dict(zip(system.names, racers[0].nonlinear if racers else guesses[0]))
        return dict(zip(self.curve.free, self.whole.complete(np.array([[values[name] for name in names]]))[0])) | dict(
            start
        )

    def finish_from(self, starts: Sequence[Array]) -> list[Candidate]:
        return self._descend(self.whole, [Candidate(start, np.inf, np.empty((0, 2))) for start in starts], 200)

    def reined_in(self, candidate: Candidate) -> Candidate | None:
        """Where the best value of a parameter is infinite, the nearest finite one that fits as well.

        Left to run, it would end where rounding error rules the curve, and nothing could be said of the others.
        """
        usual = np.median(abs(self._drawn if len(self._drawn) else self.guesses(16)), axis=0)
        if not (away := abs(candidate.nonlinear) > RUNAWAY * usual).any():
            return None
        starts = np.where(
            away, np.sign(candidate.nonlinear) * usual * np.logspace(2, 8, 7)[:, None], candidate.nonlinear
        )
        box = (np.where(away, starts, edge) for edge in (self.whole.lower, self.whole.upper))
        solved = levenberg_marquardt(self.whole, starts, *box, steps=30, tolerance=1e-10)
        limit, variance = solved.cost[-1], candidate.cost / len(self.data)
        close = (solved.cost <= limit * (1 + SAME / 10) + self.rounding) & (starts >= self.whole.lower).all(axis=1)
        if not (close[-2] and limit <= candidate.cost + 10 * variance + self.rounding):
            return None
        return replace(candidate, nonlinear=solved.theta[np.argmax(close)])

    def race(self) -> bool:
        """Race fresh guesses. Returns whether the best improved."""
        # Where points are few, a guess costs little more than the call that carries it.
        more = 2 if len(self.data) < 40 or len(self.whole.names) > 3 else 1
        guesses = self.guesses(self.effort.guesses * more)
        coarse = Projection(replace(self.problem, data=self._coarse(self.whole.unexplained)))
        racers = self._descend(coarse, self._most_promising(coarse, guesses, self.effort.racers * more), 10)
        racers = self._descend(coarse, _varied(racers, self.effort.racers * more // 4 + 1), 25)
        return self.finish(_varied(racers, 4 if len(self.data) <= 4 * COARSE_POINTS else 3))

    def finish(self, racers: Sequence[Candidate]) -> bool:
        finished = self._descend(self.whole, racers, 40)
        improved = bool(finished) and (not self.found or self._beats(finished[0], self.found[0]))
        self.found = sorted([*self.found, *finished], key=lambda candidate: candidate.cost)
        return improved

    def _beats(self, one: Candidate, other: Candidate) -> bool:
        return one.cost < other.cost * (1 - SAME) - self.rounding

    def _guesses(
        self, land: Landscape, names: tuple[str, ...], held: Mapping[str, float], count: int, groups: int
    ) -> Array:
        groups = min(groups, len(names))
        return np.vstack(
            [Guesser(self.curve, land, -(-count // groups), held, self.bounds).draw(names) for _ in range(groups)]
        )

    def _most_promising(self, system: Projection, guesses: Array, count: int, share: float = 1 / 3) -> list[Candidate]:
        """The best, and some of the next best, since the best often all lie in one basin."""
        costs = system.costs(guesses)
        order = np.argsort(costs)[: np.isfinite(costs).sum()]
        ranks = np.arange(count) + np.linspace(0, 1, count) ** 3 * max(len(order) * share - count, 0)
        return [Candidate(guesses[k], costs[k], np.empty((0, 2))) for k in order[ranks[ranks < len(order)].astype(int)]]

    def _descend(self, system: Projection, racers: Sequence[Candidate], steps: int) -> list[Candidate]:
        if not racers:
            return []
        starts = np.array([racer.nonlinear for racer in racers])
        descend: Callable[..., Solutions] = in_logarithms if self._by_ratios else levenberg_marquardt
        solved = descend(
            system,
            starts,
            system.lower,
            system.upper,
            steps=steps,
            tolerance=SAME / 30,
            rounding=self.rounding / 100,
            tick=self.tick,
        )
        ranked = (k for k in np.argsort(solved.cost) if np.isfinite(solved.cost[k]))
        return [Candidate(solved.theta[k], solved.cost[k], joined(racers[k].trail, solved.trail(k))) for k in ranked]

    def _coarse(self, misfit: Array) -> Data:
        """Few points: a random sample for a wave, or else means, of narrower bins where the misfit stands out."""
        data, size = self.data, COARSE_POINTS + 10 * len(self.whole.names)
        if len(data) <= size * 1.3:
            return data
        if needs_sampling(self.curve, data):
            return thinning.sample(data, size)
        change = abs(np.diff(np.convolve(misfit, np.ones(3), "same"), prepend=0)) ** 2
        share = np.cumsum(1 / len(data) + 0.5 * change / nonzero(change.sum()))
        return thinning.merge(data, np.unique(np.searchsorted(share, np.linspace(0, share[-1], size, endpoint=False))))

    def _moves(self, parts: Sequence[frozenset[str]]) -> Iterator[tuple[frozenset[str], bool]]:
        """Parts to redraw, the least certain first, and whether each is to seek what the present fit misses."""
        if not parts or self.found[0].cost <= self.rounding:
            return
        theta = self.whole.complete(self.found[0].nonlinear[None])
        triangle = Residuals.of(self.curve, self.data)(theta, ONLY)[0]
        errors = Covariance.from_triangle(triangle[:-1, :-1]).stderr(np.eye(self.curve.size))
        with np.errstate(all="ignore"):
            certainty = dict(zip(self.curve.free, np.nan_to_num(abs(theta[0]) / errors)))
        split = self.curve.separated

        def strength(part: frozenset[str]) -> tuple[bool, float]:
            amounts = [name for name, column in zip(split.linear, split.columns) if column.names & part]
            return len(part) == 1 and any(part < other for other in parts), max(
                certainty[name] for name in amounts or part
            )

        ranked = sorted(parts, key=strength)
        if self.satisfied():
            yield from ((part, True) for part in ranked[: self.effort.sweeps - 1])
        else:
            for sweep in range(self.effort.sweeps):
                yield from ((part, not sweep % 2) for part in ranked[: 5 * self.effort.sweeps])
            # Terms that prop one another up can only be moved together.
            for count in range(2, min(len(ranked), 2 * self.effort.sweeps)):
                if len(together := frozenset().union(*ranked[:count])) < len(self.whole.names):
                    yield together, False

    def _jiggle(self) -> bool:
        """A corner or a jump gives the cost a small minimum between each two points, which no descent can leave."""
        if not self.curve.has_corners:
            return False
        count = self.effort.guesses // 2
        spread = np.subtract(*np.quantile(self.guesses(40), [0.75, 0.25], axis=0))
        moves = spread * self.rng.standard_normal((count, len(spread))) * 10 ** self.rng.uniform(-3.3, -0.7, (count, 1))
        moves *= self.rng.integers(len(spread), size=(count, 1)) == np.arange(len(spread))
        trials = np.clip(self.found[0].nonlinear + moves, self.whole.lower, self.whole.upper)
        racers = self._descend(
            self.whole, self._most_promising(self.whole, trials, self.effort.racers // 2, share=1), 6
        )
        return self.finish([replace(racer, trail=self.found[0].trail) for racer in racers[:1]])

    def _redraw(self, part: frozenset[str], seeks_missing: bool) -> bool:
        best = self.found[0].nonlinear
        held = {name: value for name, value in zip(self.whole.names, best) if name not in part}
        misfit = self._misfit() if seeks_missing else Projection(self.problem, held).unexplained
        data, extra = self._coarse(misfit), None
        if seeks_missing and any(column.names & part for column in self.curve.separated.columns):
            # With the present fit as a free column, only what is new in a guess can lower the cost.
            extra = data.weighted(self.curve.values(data.x, self.whole.complete(best[None])))
        system = Projection(replace(self.problem, data=data), held, extra)
        guesses = self._guesses(Landscape(self.data, misfit, self.rng), system.names, held, self.effort.guesses // 3, 1)
        racers = _varied(self._descend(system, self._most_promising(system, guesses, self.effort.racers // 3), 5), 3)
        places = [self.whole.names.index(name) for name in system.names]
        starts = np.tile(best, (len(racers), 1))
        starts[:, places] = np.reshape([racer.nonlinear for racer in racers], (-1, len(places)))
        racers = self._descend(self.whole, [Candidate(start, np.inf, np.empty((0, 2))) for start in starts], 8)
        return self.finish([racer for racer in racers[:1] if racer.cost < 1.2 * self.found[0].cost])


def _varied(racers: Sequence[Candidate], count: int) -> list[Candidate]:
    """The best, with no more than two from one minimum. Two show that it was not found by luck."""
    kept: list[Candidate] = []
    for racer in racers:
        if len(kept) < 2 or racer.cost > kept[-2].cost * (1 + 100 * SAME):
            kept.append(racer)
    return kept[:count]


@lru_cache(maxsize=512)
def _parts(tree: Node, split: Separated, predictors: tuple[str, ...]) -> list[frozenset[str]]:
    """Sets of parameters that belong together: those of one term, or of one function call or divisor."""
    pieces = [*split.columns, *terms(split.offset)]
    for part in walk(tree):
        if part.op not in ("add", "sub", "mul", "neg") and part.args:
            pieces.append(part.args[1] if part.op == "div" else part)
    nonlinear = frozenset(split.nonlinear)
    found = dict.fromkeys(piece.names & nonlinear for piece in pieces if not piece.names.isdisjoint(predictors))
    proper = [part for part in found if part and part != nonlinear]
    return [part for part in proper if len(part) > 1 or not any(part < other for other in proper)]
