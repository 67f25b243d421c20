"""The expression tree.

Equal expressions are one object, so they compare by identity and are evaluated once.
The arithmetic operators simplify as they build; `node` builds exactly what it is given.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TypeVar
from weakref import WeakValueDictionary

T = TypeVar("T")


@dataclass(frozen=True, eq=False, repr=False)
class Node:
    op: str
    """"number", "name", "add", "sub", "mul", "div", "pow", "neg", or the name of a function."""
    args: tuple[Node, ...]
    value: float
    name: str
    names: frozenset[str]
    """Every name in and below this node."""

    def __add__(self, other: Node | float) -> Node:
        other = as_node(other)
        if self is ZERO or other is ZERO:
            return other if self is ZERO else self
        if self.op == other.op == "number":
            return number(self.value + other.value)
        return node("sub", self, other.args[0]) if other.op == "neg" else node("add", self, other)

    def __sub__(self, other: Node | float) -> Node:
        return self + -as_node(other)

    def __neg__(self) -> Node:
        if self.op == "number":
            return number(-self.value)
        return self.args[0] if self.op == "neg" else node("neg", self)

    def __mul__(self, other: Node | float) -> Node:
        other = as_node(other)
        if self is ZERO or other is ZERO:
            return ZERO
        if self.op == other.op == "number" and PI not in (self, other):
            return number(self.value * other.value)
        for unit, rest in ((self, other), (other, self)):
            if unit.op == "number" and abs(unit.value) == 1:
                return rest if unit is ONE else -rest
        return node("mul", self, other)

    def __truediv__(self, other: Node | float) -> Node:
        other = as_node(other)
        return self if self is ZERO or other is ONE else node("div", self, other)

    def __pow__(self, other: Node | float) -> Node:
        other = as_node(other)
        if other is ZERO:
            return ONE
        return self if other is ONE else node("pow", self, other)

    def __radd__(self, other: float) -> Node:
        return number(other) + self

    def __rsub__(self, other: float) -> Node:
        return number(other) - self

    def __rmul__(self, other: float) -> Node:
        return number(other) * self

    def __rtruediv__(self, other: float) -> Node:
        return number(other) / self

    def __reduce__(self) -> tuple[Callable[..., Node], tuple[object, ...]]:
        # A copy must be the same object, or identity would no longer mean equality.
        return _intern, (self.op, self.args, self.value, self.name)


_INTERNED: WeakValueDictionary[tuple[object, ...], Node] = WeakValueDictionary()


def _intern(op: str, args: tuple[Node, ...] = (), value: float = 0.0, name: str = "") -> Node:
    key = (op, args, value, name)
    if (known := _INTERNED.get(key)) is not None:
        return known
    names = frozenset([name]) if op == "name" else frozenset().union(*(arg.names for arg in args))
    return _INTERNED.setdefault(key, Node(op, args, value, name, names))


def node(op: str, *args: Node | float) -> Node:
    return _intern(op, tuple(map(as_node, args)))


def number(value: float) -> Node:
    return _intern("number", value=float(value) + 0.0)


def symbol(name: str) -> Node:
    return _intern("name", name=name)


def as_node(value: Node | float) -> Node:
    return value if isinstance(value, Node) else number(value)


ZERO, ONE, PI = number(0), number(1), number(math.pi)


def walk(*roots: Node, holding: str | None = None) -> list[Node]:
    """Each distinct node once, left to right, arguments first. Not recursive, since a long sum is a deep tree.

    With `holding`, the walk does not go below a node that lacks that name.
    """
    done: dict[Node, None] = {}
    stack = list(reversed(roots))
    while stack:
        waiting = [arg for arg in stack[-1].args if arg not in done]
        if waiting and (holding is None or holding in stack[-1].names):
            stack.extend(reversed(waiting))
        else:
            done[stack.pop()] = None
    return list(done)


def fold(root: Node, rule: Callable[[Node, list[T]], T]) -> T:
    """Apply `rule` to each node and the results for its arguments."""
    results: dict[Node, T] = {}
    for part in walk(root):
        results[part] = rule(part, [results[arg] for arg in part.args])
    return results[root]


def names_in_order(root: Node) -> tuple[str, ...]:
    return tuple(part.name for part in walk(root) if part.op == "name")


def substitute(root: Node, replacements: Mapping[str, Node]) -> Node:
    def rule(part: Node, args: list[Node]) -> Node:
        if part.names.isdisjoint(replacements):
            return part
        return replacements[part.name] if part.op == "name" else node(part.op, *args)

    return fold(root, rule)


def terms(root: Node) -> list[Node]:
    """The terms of a sum, each with its sign."""
    found, stack = [], [(root, False)]
    while stack:
        part, negative = stack.pop()
        if part.op in ("add", "sub"):
            stack += [(part.args[1], negative != (part.op == "sub")), (part.args[0], negative)]
        elif part.op == "neg":
            stack.append((part.args[0], not negative))
        else:
            found.append(-part if negative else part)
    return found


def factors(root: Node) -> tuple[list[Node], list[Node]]:
    """The factors above and below the line of a product. A minus sign is the factor -1."""
    above: list[Node] = []
    below: list[Node] = []
    stack = [(root, False)]
    while stack:
        part, divides = stack.pop()
        if part.op in ("mul", "div"):
            stack += [(part.args[1], divides != (part.op == "div")), (part.args[0], divides)]
        elif part.op == "neg":
            above.append(-ONE)
            stack.append((part.args[0], divides))
        else:
            (below if divides else above).append(part)
    return above, below


def total(parts: Iterable[Node]) -> Node:
    return sum(parts, ZERO)


def product(parts: Iterable[Node]) -> Node:
    result = ONE
    for part in parts:
        result = result * part
    return result


def split_constant(root: Node, variables: Iterable[str]) -> tuple[Node, Node]:
    """Write a product as (what is free of the variables) × (the rest)."""
    variables = set(variables)
    above, below = factors(root)

    def share(constant: bool) -> Node:
        top, bottom = ([f for f in side if f.names.isdisjoint(variables) == constant] for side in (above, below))
        return product(top) / product(bottom)

    return share(True), share(False)
