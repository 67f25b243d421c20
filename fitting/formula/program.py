"""Trees as a flat list of NumPy calls, with shared subexpressions computed once. No text is ever executed."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from fitting.formula.functions import OPERATIONS
from fitting.formula.tree import Node, walk

# On NumPy scalars, which is what one problem's parameters are, operators are ten times faster than ufuncs.
_OPERATORS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "neg": operator.neg,
}
_SMALL_POWERS: dict[float, Callable[[Any, Any], Any]] = {
    2: lambda u, _: u * u,
    3: lambda u, _: u * u * u,
    4: lambda u, _: np.square(u * u),
    -1: lambda u, _: 1 / u,
    -2: lambda u, _: 1 / (u * u),
    -3: lambda u, _: 1 / (u * u * u),
}


def _gated_product(gate: Any, other: Any) -> Any:
    return np.where(gate == 0, 0.0, gate * other)


class Program:
    """Computes `outputs` from `inputs`, which are names or subexpressions whose values the caller has.

    Inputs are NumPy scalars or arrays that broadcast together. The caller silences floating-point warnings.
    """

    def __init__(self, inputs: Sequence[str | Node], outputs: Sequence[Node]) -> None:
        given = {key: slot for slot, key in enumerate(inputs)}
        order = _needed(outputs, given)
        last_use = {arg: part for part in order if part not in given for arg in part.args}
        slots: dict[Node, int] = {}
        spare: list[int] = []
        gates = {part for part in order if part.op == "step"}
        self._constants: list[Any] = []
        self._steps: list[tuple[Callable[..., Any], tuple[int, ...], int]] = []
        for part in order:
            if part in given or part.op == "name":
                slots[part] = given[part if part in given else part.name]
                continue
            slots[part] = spare.pop() if spare and part.args else len(inputs) + len(self._constants)
            if slots[part] == len(inputs) + len(self._constants):
                self._constants.append(np.float64(part.value))
            if part.args:
                function, args = _choose(part, gates)
                self._steps.append((function, tuple(slots[arg] for arg in args), slots[part]))
                # Reusing a slot frees its array, so that the next one is allocated in memory that is still in cache.
                finished = (arg for arg in dict.fromkeys(args) if last_use[arg] is part and arg.args)
                spare += [slots[arg] for arg in finished if arg not in outputs and arg not in given]
        self._outputs = [slots[output] for output in outputs]

    def __call__(self, *inputs: Any) -> list[Any]:
        slots = [*inputs, *self._constants]
        for function, args, target in self._steps:
            if len(args) == 2:
                slots[target] = function(slots[args[0]], slots[args[1]])
            elif len(args) == 1:
                slots[target] = function(slots[args[0]])
            else:
                slots[target] = function(*[slots[arg] for arg in args])
        return [slots[output] for output in self._outputs]


def _needed(outputs: Sequence[Node], given: Mapping[str | Node, int]) -> list[Node]:
    order, needed = walk(*outputs), set(outputs)
    for part in reversed(order):
        if part in needed and part not in given:
            needed.update(part.args)
    return [part for part in order if part in needed]


def _choose(part: Node, gates: set[Node]) -> tuple[Callable[..., Any], tuple[Node, ...]]:
    if part.op == "mul" and not gates.isdisjoint(part.args):
        # step(x - m)*(x - m)^p is 0 left of m, though its second factor is undefined there.
        gates.add(part)
        return _gated_product, part.args if part.args[0] in gates else part.args[::-1]
    if part.op == "pow" and part.args[1].op == "number" and part.args[1].value in _SMALL_POWERS:
        return _SMALL_POWERS[part.args[1].value], part.args
    return _OPERATORS.get(part.op) or OPERATIONS[part.op].evaluate, part.args


@lru_cache(maxsize=4096)
def compiled(inputs: tuple[str | Node, ...], outputs: tuple[Node, ...]) -> Program:
    return Program(inputs, outputs)


def evaluate(root: Node, values: Mapping[str, Any]) -> Any:
    """The value of one tree. Where it is undefined the result is NaN or infinite, without a warning."""
    names = tuple(sorted(root.names))
    with np.errstate(all="ignore"):
        return compiled(names, (root,))(*(np.asarray(values[name], dtype=float) for name in names))[0]
