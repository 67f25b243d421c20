"""Exact derivatives of a tree, and its antiderivative where a short table of rules finds one."""

from __future__ import annotations

import math
from collections import Counter
from functools import lru_cache

from fitting.formula.functions import OPERATIONS
from fitting.formula.tree import (
    ONE,
    PI,
    ZERO,
    Node,
    factors,
    fold,
    node,
    number,
    product,
    split_constant,
    symbol,
    terms,
    total,
    walk,
)


@lru_cache(maxsize=4096)
def derivative(root: Node, name: str) -> Node:
    slopes: dict[Node, Node] = {}
    for part in walk(root, holding=name):
        if name not in part.names or part.op == "name":
            slopes[part] = ONE if part.name == name else ZERO
        elif part.op in ("real", "times_i"):
            slopes[part] = node(part.op, slopes[part.args[0]])
        else:
            partials = OPERATIONS[part.op].partials(part, *part.args)
            pairs = zip(partials if isinstance(partials, tuple) else [partials], part.args)
            slopes[part] = total(partial * slopes[arg] for partial, arg in pairs)
    return slopes[root]


def polynomial_coefficients(root: Node, name: str, most: int) -> list[Node] | None:
    """The coefficients of rising powers of `name`, or None unless this is a polynomial of degree `most` or less."""

    def times(left: list[Node], right: list[Node]) -> list[Node]:
        powers = range(len(left) + len(right) - 1)
        return [total(a * right[k - i] for i, a in enumerate(left) if 0 <= k - i < len(right)) for k in powers]

    def rule(part: Node, inner: list[list[Node] | None]) -> list[Node] | None:
        if name not in part.names:
            return [part]
        args = [arg for arg in inner if arg is not None]
        if len(args) < len(inner):
            return None
        match part.op, args:
            case "name", _:
                return [ZERO, ONE]
            case "neg", [u]:
                return [-c for c in u]
            case "add" | "sub", [u, v]:
                u, v = (side + [ZERO] * (max(len(u), len(v)) - len(side)) for side in (u, v))
                return [a + b if part.op == "add" else a - b for a, b in zip(u, v)]
            case "mul", [u, v] if len(u) + len(v) - 2 <= most:
                return times(u, v)
            case "div", [u, [v]]:
                return [c / v for c in u]
            case "pow", [u, [v]] if v.op == "number" and v.value.is_integer() and 0 <= v.value * (len(u) - 1) <= most:
                result = [ONE]
                for _ in range(int(v.value)):
                    result = times(result, u)
                return result
        return None

    return fold(root, rule)


def antiderivative(root: Node, name: str) -> Node | None:
    """For sums of powers, exponentials, waves, Gaussians, Lorentzians and steps of a straight line in `name`."""
    found = []
    for term in terms(root):
        constant, varying = split_constant(term, [name])
        integral = antiderivative(varying, name) if len(terms(varying)) > 1 else _integrate_term(varying, name)
        if integral is None:
            return None
        found.append(constant * integral)
    return total(found)


_OF_A_LINE = {
    "exp": lambda u: node("exp", u),
    "sin": lambda u: -node("cos", u),
    "cos": lambda u: node("sin", u),
    "sinh": lambda u: node("cosh", u),
    "cosh": lambda u: node("sinh", u),
    "tanh": lambda u: node("abs", u) + node("log1p", node("exp", -2 * node("abs", u))),
    "log": lambda u: u * node("log", u) - u,
    "sqrt": lambda u: 2 * u**1.5 / 3,
    "atan": lambda u: u * node("atan", u) - node("log1p", u**2) / 2,
    "erf": lambda u: u * node("erf", u) + node("exp", -(u**2)) / math.sqrt(math.pi),
    "erfc": lambda u: u * node("erfc", u) - node("exp", -(u**2)) / math.sqrt(math.pi),
    "abs": lambda u: u * node("abs", u) / 2,
    "step": lambda u: node("max", u, 0),
}


def _integrate_term(term: Node, name: str) -> Node | None:
    if term is ONE:
        return symbol(name)
    inverse = term.op == "div" and term.args[0] is ONE
    core = term.args[1] if inverse else term
    base, power = core.args if core.op == "pow" and name not in core.args[1].names else (core, ONE)
    power = -power if inverse else power
    if slope := _slope(base, name):
        return node("log", node("abs", base)) / slope if power is -ONE else base ** (power + 1) / ((power + 1) * slope)
    if term.op in _OF_A_LINE and (slope := _slope(term.args[0], name)):
        return _OF_A_LINE[term.op](term.args[0]) / slope
    if term.op == "exp" and (square := _square(term.args[0], name)):
        scale, u, slope = square
        rate = node("sqrt", -scale)
        return math.sqrt(math.pi) / 2 * node("erf", rate * u) / (rate * slope)
    if power is -ONE:
        level = total(part for part in terms(base) if name not in part.names)
        if level is not ZERO and (square := _square(total(part for part in terms(base) if name in part.names), name)):
            scale, u, slope = square
            rate = node("sqrt", scale / level)
            return node("atan", rate * u) / (level * rate * slope)
    return None


def _slope(line: Node, name: str) -> Node | None:
    coefficients = polynomial_coefficients(line, name, 1)
    return coefficients[1] if coefficients and len(coefficients) == 2 else None


def _square(root: Node, name: str) -> tuple[Node, Node, Node] | None:
    """Write the tree as scale·u² for a straight line u, and return the scale, u and its slope."""
    scale, varying = split_constant(root, [name])
    above, below = factors(varying)
    if varying.op == "pow" and varying.args[1] is ONE + 1:
        above = [varying.args[0]] * 2
    if not below and len(above) == 2 and above[0] is above[1] and (slope := _slope(above[0], name)):
        return scale, above[0], slope
    return None


def tidy(root: Node) -> Node:
    """For reading: each product with its sign and number first, and its like factors cancelled or gathered."""

    def rule(part: Node, args: list[Node]) -> Node:
        if part.op in ("add", "sub"):
            return args[0] + args[1] if part.op == "add" else args[0] - args[1]
        if part.op not in ("mul", "div", "neg"):
            return node(part.op, *args) if args else part
        numbers, powers = [1.0, 1.0], Counter[Node]()
        for side, found in enumerate(factors(node(part.op, *args))):
            for factor in found:
                if factor.op == "number" and factor is not PI:
                    numbers[side] *= factor.value
                else:
                    powers[factor] += 1 - 2 * side
        if numbers[1] and (numbers[0] / numbers[1]).is_integer():
            numbers = [numbers[0] / numbers[1], 1.0]
        ordered = sorted(powers, key=lambda factor: bool(factor.args))
        above, below = (
            product([number(abs(numbers[side])), *(f ** abs(powers[f]) for f in ordered if powers[f] * sign > 0)])
            for side, sign in enumerate((1, -1))
        )
        return above / below if numbers[0] * numbers[1] >= 0 else -(above / below)

    return fold(root, rule)
