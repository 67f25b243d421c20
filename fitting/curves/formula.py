"""A curve given by an expression tree."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from fitting.arrays import Array
from fitting.curves.base import Curve, Expression
from fitting.formula import calculus, printing
from fitting.formula.program import Program, compiled, evaluate
from fitting.formula.structure import Separated, divisors, separate
from fitting.formula.tree import Node, fold, node, split_constant, substitute, symbol, walk

BISECTIONS = 40


@dataclass(frozen=True, eq=False)
class FormulaCurve(Curve):
    written: Node
    """The formula as typed, in all its parameters."""
    predictors: tuple[str, ...]
    names: tuple[str, ...]
    held: Mapping[str, Node] | None = None
    """Fixed and tied parameters, each as a tree of the free ones."""
    limit_step: bool = False
    """Set on derivatives, where 0·∞ at an isolated point stands for a limit."""

    @cached_property
    def tree(self) -> Node:
        return substitute(self.written, self.held) if self.held else self.written

    @cached_property
    def free(self) -> tuple[str, ...]:
        return tuple(name for name in self.names if name not in (self.held or ()))

    @cached_property
    def separated(self) -> Separated:
        return separate(self.tree, self.free)

    @cached_property
    def amounts(self) -> Array:
        """Rows that pick from theta the multiplier of each nonlinear term."""
        split = self.separated
        names = [name for name, column in zip(split.linear, split.columns) if column.names & {*split.nonlinear}]
        return np.eye(self.size)[[self.free.index(name) for name in names]]

    @cached_property
    def size(self) -> int:  # type: ignore[override]
        return len(self.free)

    @cached_property
    def linear(self) -> bool:  # type: ignore[override]
        return not self.separated.nonlinear

    @cached_property
    def has_corners(self) -> bool:  # type: ignore[override]
        return any(part.op in ("abs", "sign", "step", "min", "max") for part in walk(self.tree))

    @cached_property
    def _value_program(self) -> Program:
        return compiled(self.predictors + self.free, (self.tree,))

    @cached_property
    def _jacobian_program(self) -> Program:
        return compiled(self.predictors + self.free, (self.tree, *slopes(self.tree, self.free, self.predictors)))

    def evaluate(self, x: Array, theta: Array, jacobian: Array | None = None) -> Any:
        if jacobian is None:
            (values,) = self._value_program(*x, *as_inputs(theta))
        else:
            values, *parts = self._jacobian_program(*x, *as_inputs(theta))
            write_slopes(parts, jacobian)
        if self.limit_step and np.isnan(values).any():
            (beside,) = self._value_program(*(x + np.maximum(abs(x) * 1e-13, 1e-100)), *as_inputs(theta))
            values = np.where(np.isnan(values), np.where(np.isnan(beside), 0.0, beside), values)
        return values

    def derivative(self, predictor: int = 0) -> FormulaCurve:
        return replace(self, written=calculus.derivative(self.written, self.predictors[predictor]), limit_step=True)

    def antiderivative(self) -> FormulaCurve | None:
        integral = calculus.antiderivative(self.written, self.predictors[0])
        return None if integral is None else replace(self, written=integral)

    def latex(self, theta: Array) -> str:
        return printing.latex(self.written)

    def symbolic(self) -> Expression:
        return Expression(self.written, self.predictors, {})

    def form(self, theta: Array) -> Expression:
        values = zip(self.names, self.parameters(theta)[0].tolist())
        return Expression(self.written, self.predictors, {name: v for name, v in values if name in self.written.names})

    def parameters(self, theta: Array) -> tuple[Array, Array]:
        if not self.held:
            return super().parameters(theta)
        free, stack = dict(zip(self.free, theta.T)), theta.shape[:-1]
        values, gradient = np.empty((*stack, len(self.names))), np.zeros((*stack, len(self.names), self.size))
        for row, name in enumerate(self.names):
            tree = self.held.get(name, symbol(name))
            values[..., row] = evaluate(tree, free)
            for other in tree.names:
                gradient[..., row, self.free.index(other)] = evaluate(calculus.derivative(tree, other), free)
        return values, gradient

    def poles(self, theta: Array, grid: Array) -> Array:
        found = [np.empty(0)]
        for divisor in divisors(self.written, self.predictors):
            curve = replace(self, written=divisor)
            signs = np.sign(curve.values(grid[None], theta))
            crossing = np.flatnonzero(signs[:-1] * signs[1:] <= 0)
            if not crossing.size:
                continue
            low, high = grid[crossing], grid[crossing + 1]
            width = high - low
            for _ in range(BISECTIONS):
                middle = (low + high) / 2
                before = np.sign(curve.values(middle[None], theta)) * signs[crossing] > 0
                low, high = np.where(before, middle, low), np.where(before, high, middle)
            # sin(u)/u and atan(1/u) divide by zero too, but stay finite on the way there.
            near, nearer = (
                np.fmax(*(abs(self.values((low + side * share * width)[None], theta)) for side in (-1, 1)))
                for share in (1e-2, 1e-6)
            )
            found.append(low[nearer > 10 * near])
        return np.unique(np.concatenate(found))


@lru_cache(maxsize=1024)
def slopes(tree: Node, names: tuple[str, ...], predictors: tuple[str, ...]) -> tuple[Node, ...]:
    """Each parameter's derivative as two trees, a constant and a vector, so that constants never touch an array."""
    own = set(walk(tree))

    def rule(part: Node, args: list[Node]) -> Node:
        if part in own or not args:
            return part
        if part.op in ("add", "sub") and not any(arg.names.isdisjoint(predictors) for arg in args):
            return node("add_limits", args[0], args[1] if part.op == "add" else -args[1])
        return node(part.op, *args)

    return tuple(
        part for name in names for part in split_constant(fold(calculus.derivative(tree, name), rule), predictors)
    )


def write_slopes(parts: list[Any], jacobian: Array) -> None:
    rows = jacobian if jacobian.ndim == 2 else jacobian.swapaxes(0, 1)
    for constant, vector, row in zip(parts[::2], parts[1::2], rows):
        np.multiply(constant, vector, row)


def as_inputs(theta: Array) -> Any:
    """One input for each parameter: scalars for one problem, columns for a stack."""
    if theta.ndim == 1 or len(theta) == 1:
        return theta.flat
    return theta.T[:, :, None]
