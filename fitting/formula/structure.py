"""What the shape of a tree says about its parameters."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

from fitting.formula.calculus import derivative
from fitting.formula.tree import ZERO, Node, factors, fold, node, symbol, total, walk

NONLINEAR = 2


@dataclass(frozen=True)
class Separated:
    """A formula as offset + Σ linear[j]·columns[j], where offset and columns hold only the nonlinear parameters."""

    linear: tuple[str, ...]
    nonlinear: tuple[str, ...]
    columns: tuple[Node, ...]
    offset: Node


def degree(root: Node, names: Collection[str]) -> int:
    """0 if the tree is free of the names, 1 if it is linear in all of them together, else NONLINEAR."""

    def rule(part: Node, inner: list[int]) -> int:
        if part.op == "name":
            return int(part.name in names)
        if part.op in ("add", "sub", "neg") or not any(inner):
            return max(inner, default=0)
        if part.op == "mul" or (part.op == "div" and not inner[1]):
            return min(sum(inner), NONLINEAR)
        return NONLINEAR

    return fold(root, rule)


@lru_cache(maxsize=512)
def separate(root: Node, parameters: tuple[str, ...]) -> Separated:
    """Find a large set of parameters in which the formula is linear."""
    alone = [name for name in parameters if degree(root, [name]) == 1]
    if degree(root, alone) > 1:
        # In a*(1 + b*x + c*x^2) either a, or b and c, can be linear. An overall factor frees the rest from y's scale.
        alone = max((_compatible(root, order) for order in (alone, alone[::-1])), key=lambda s: _worth(root, s))
    linear = tuple(name for name in parameters if name in alone)
    columns = tuple(derivative(root, name) for name in linear)
    return Separated(linear, tuple(name for name in parameters if name not in linear), columns, _without(root, linear))


def _compatible(root: Node, candidates: Sequence[str]) -> list[str]:
    chosen: list[str] = []
    for name in candidates:
        if degree(root, [*chosen, name]) == 1:
            chosen.append(name)
    return chosen


def _worth(root: Node, linear: list[str]) -> tuple[bool, int]:
    return _without(root, linear) is ZERO, len(linear)


def _without(root: Node, linear: Collection[str]) -> Node:
    """The tree with its linear parameters set to 0."""

    def rule(part: Node, args: list[Node]) -> Node:
        if part.names.isdisjoint(linear):
            return part
        match part.op:
            case "name":
                return ZERO
            case "neg":
                return -args[0]
            case "add":
                return args[0] + args[1]
            case "sub":
                return args[0] - args[1]
            case "mul":
                return args[0] * args[1]
        return args[0] / args[1]

    return fold(root, rule)


@lru_cache(maxsize=512)
def multiplied_out(root: Node, parameters: tuple[str, ...]) -> tuple[Node, dict[str, str]]:
    """Rewrite a*(g + d*h) as a*g + d*h, which is linear in both, and name the factor that each such d took in."""
    split, taken = separate(root, parameters), dict[str, str]()
    pieces = dict(zip(split.linear, split.columns))
    for factor, column in zip(split.linear, split.columns):
        others = [split.offset, *(other for other in split.columns if other is not column)]
        own = [name for name in split.nonlinear if name in column.names and not any(name in o.names for o in others)]
        inner = _compatible(column, own)
        if inner and (rest := _without(column, inner)) is not ZERO:
            pieces |= {factor: rest} | {name: derivative(column, name) for name in inner}
            taken |= dict.fromkeys(inner, factor)
    return split.offset + total(symbol(name) * piece for name, piece in pieces.items()), taken


def divisors(root: Node, variables: Collection[str]) -> list[Node]:
    """Subexpressions whose change of sign along the variables may mark a pole."""
    found: list[Node] = []
    for part in walk(root):
        if part.op == "div":
            found += factors(part.args[1])[0]
        elif part.op == "pow" and not (part.args[1].op == "number" and part.args[1].value > 0):
            found.append(part.args[0])
        elif part.op == "tan":
            found.append(node("cos", part.args[0]))
    bare = (_zero_set(part) for part in found)
    return [part for part in dict.fromkeys(bare) if not part.names.isdisjoint(variables)]


def _zero_set(part: Node) -> Node:
    while part.op in ("pow", "abs", "sqrt"):
        part = part.args[0]
    return part
