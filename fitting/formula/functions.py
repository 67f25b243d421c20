"""Every operation that a tree may hold: how to evaluate it, and its partial derivatives."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from fitting.formula import voigt
from fitting.formula.tree import ONE, ZERO, Node, node

TWO_OVER_ROOT_PI = 2 / math.sqrt(math.pi)


@dataclass(frozen=True)
class Function:
    evaluate: Callable[..., Any]
    partials: Callable[..., Node | tuple[Node, ...]]
    """From the call itself and its arguments, to the derivative in each argument."""
    arity: int = 1


def _power_partials(f: Node, u: Node, v: Node) -> tuple[Node, Node]:
    return v * u ** (v - 1), f * node("log", u)


def _choice_partials(first_wins: Node) -> tuple[Node, Node]:
    return node("step", first_wins), 1 - node("step", first_wins)


def _voigt_partials(x: Node, sigma: Node, gamma: Node, order: float) -> tuple[Node, ...]:
    value = node("complex_voigt", x, sigma, gamma)
    slope, bend = (node("voigt_derivative", x, sigma, gamma, order + more, value) for more in (1, 2))
    return slope, sigma * bend, node("times_i", slope), ZERO, ZERO


def _emg(u: Any, ratio: Any) -> Any:
    """exp(r²/2 − r·u)·erfc((r − u)/√2), in whichever of two forms does not overflow."""
    z = (ratio - u) / math.sqrt(2)
    scaled = np.exp(-u * u / 2) * special.erfcx(abs(z))
    return np.where(z >= 0, scaled, 2 * np.exp(ratio * (ratio / 2 - u)) - scaled)


def _emg_partials(f: Node, u: Node, ratio: Node) -> tuple[Node, Node]:
    bell = math.sqrt(2 / math.pi) * node("exp", -0.5 * u**2)
    return bell - ratio * f, (ratio - u) * f - bell


def _add_limits(u: Any, v: Any) -> Any:
    """For two parts of a derivative, of which one may be 0·∞ on a plateau while the other still counts."""
    total = u + v
    return total if np.isfinite(total.sum()) else np.where(np.isfinite(u), u, 0) + np.where(np.isfinite(v), v, 0)


def _polygamma(order: Any, u: Any) -> Any:
    # SciPy counts its way up from a negative argument, which can take hours. Below -200, gamma is 0 to a float.
    return special.polygamma(int(order), np.where(u > -200, u, np.nan))


def _lambert(u: Any) -> Any:
    return np.where(u >= -1 / math.e, special.lambertw(u).real, np.nan)


FUNCTIONS = {
    "exp": Function(np.exp, lambda f, u: f),
    "expm1": Function(np.expm1, lambda f, u: node("exp", u)),
    "log": Function(np.log, lambda f, u: 1 / u),
    "log1p": Function(np.log1p, lambda f, u: 1 / (1 + u)),
    "log10": Function(np.log10, lambda f, u: 1 / (u * node("log", 10))),
    "log2": Function(np.log2, lambda f, u: 1 / (u * node("log", 2))),
    "sqrt": Function(np.sqrt, lambda f, u: 0.5 / f),
    "cbrt": Function(np.cbrt, lambda f, u: 1 / (3 * f**2)),
    "abs": Function(np.abs, lambda f, u: 2 * node("step", u) - 1),
    "sign": Function(np.sign, lambda f, u: ZERO),
    "step": Function(lambda u: np.heaviside(u, 1.0), lambda f, u: ZERO),
    "min": Function(np.minimum, lambda f, u, v: _choice_partials(v - u), 2),
    "max": Function(np.maximum, lambda f, u, v: _choice_partials(u - v), 2),
    "sin": Function(np.sin, lambda f, u: node("cos", u)),
    "cos": Function(np.cos, lambda f, u: -node("sin", u)),
    "tan": Function(np.tan, lambda f, u: 1 + f**2),
    "asin": Function(np.arcsin, lambda f, u: 1 / node("sqrt", 1 - u**2)),
    "acos": Function(np.arccos, lambda f, u: -1 / node("sqrt", 1 - u**2)),
    "atan": Function(np.arctan, lambda f, u: 1 / (1 + u**2)),
    "atan2": Function(np.arctan2, lambda f, u, v: (v / (u**2 + v**2), -u / (u**2 + v**2)), 2),
    "sinh": Function(np.sinh, lambda f, u: node("cosh", u)),
    "cosh": Function(np.cosh, lambda f, u: node("sinh", u)),
    "tanh": Function(np.tanh, lambda f, u: 1 / node("cosh", u) ** 2),
    "asinh": Function(np.arcsinh, lambda f, u: 1 / node("sqrt", u**2 + 1)),
    "acosh": Function(np.arccosh, lambda f, u: 1 / node("sqrt", u**2 - 1)),
    "atanh": Function(np.arctanh, lambda f, u: 1 / (1 - u**2)),
    "erf": Function(special.erf, lambda f, u: TWO_OVER_ROOT_PI * node("exp", -(u**2))),
    "erfc": Function(special.erfc, lambda f, u: -TWO_OVER_ROOT_PI * node("exp", -(u**2))),
    "erfcx": Function(special.erfcx, lambda f, u: 2 * u * f - TWO_OVER_ROOT_PI),
    "gamma": Function(special.gamma, lambda f, u: f * node("polygamma", 0, u)),
    "lgamma": Function(special.gammaln, lambda f, u: node("polygamma", 0, u)),
    "j0": Function(special.j0, lambda f, u: -node("j1", u)),
    "j1": Function(special.j1, lambda f, u: (node("j0", u) - node("bessel", 2, u)) / 2),
    "lambertw": Function(_lambert, lambda f, u: node("exp", -f) / (1 + f)),
    "emg": Function(_emg, _emg_partials, 2),
}
"""What a formula may call, beside the `SHORTHANDS`."""

OPERATIONS = {
    **FUNCTIONS,
    "add": Function(np.add, lambda f, u, v: (ONE, ONE), 2),
    "sub": Function(np.subtract, lambda f, u, v: (ONE, -ONE), 2),
    "mul": Function(np.multiply, lambda f, u, v: (v, u), 2),
    "div": Function(np.divide, lambda f, u, v: (1 / v, -f / v), 2),
    "pow": Function(np.power, _power_partials, 2),
    "neg": Function(np.negative, lambda f, u: -ONE),
    "polygamma": Function(_polygamma, lambda f, n, u: (ZERO, node("polygamma", n + 1, u)), 2),
    "bessel": Function(
        special.jv, lambda f, n, u: (ZERO, (node("bessel", n - 1, u) - node("bessel", n + 1, u)) / 2), 2
    ),
    "complex_voigt": Function(voigt.profile, lambda f, x, s, g: _voigt_partials(x, s, g, 0)[:3], 3),
    "voigt_derivative": Function(voigt.derivative, lambda f, x, s, g, n, _: _voigt_partials(x, s, g, n.value), 5),
    "add_limits": Function(_add_limits, lambda f, u, v: (ONE, ONE), 2),
    # These two are linear maps, which `derivative` applies to the argument's derivative.
    "real": Function(np.real, lambda f, u: ONE),
    "times_i": Function(lambda u: 1j * u, lambda f, u: ONE),
}

SHORTHANDS: dict[str, tuple[int, Callable[..., Node]]] = {
    "sec": (1, lambda u: 1 / node("cos", u)),
    "csc": (1, lambda u: 1 / node("sin", u)),
    "cot": (1, lambda u: 1 / node("tan", u)),
    "sech": (1, lambda u: 1 / node("cosh", u)),
    "csch": (1, lambda u: 1 / node("sinh", u)),
    "coth": (1, lambda u: 1 / node("tanh", u)),
    "pow": (2, lambda u, v: node("pow", u, v)),
    "voigt": (3, lambda x, s, g: node("real", node("complex_voigt", x, node("abs", s), node("abs", g)))),
}
"""Functions that are written in terms of others: the number of arguments, and the tree."""

SPELLINGS = {
    "ln": "log",
    "lg": "log10",
    "heaviside": "step",
    "sgn": "sign",
    "power": "pow",
    "arctan2": "atan2",
    **{f"arc{name}{h}": f"a{name}{h}" for name in ("sin", "cos", "tan") for h in ("", "h")},
    **{f"ar{name}h": f"a{name}h" for name in ("sin", "cos", "tan")},
}
