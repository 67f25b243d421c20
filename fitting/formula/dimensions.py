"""The units of a formula's parameters, as powers of the units of x and y.

Terms of a sum share a dimension, a function's argument has none, and the whole has y's. These equations may leave
a parameter free, or conflict because a number has a unit, so they are solved by least squares.
"""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from fitting.arrays import Array
from fitting.formula.tree import Node, fold

KEEPS_DIMENSION = {"neg": 1, "abs": 1, "real": 1, "sqrt": 1 / 2, "cbrt": 1 / 3}
DOUBTFUL = 0.01
"""The weight of a rule that people often break: they take logarithms and odd powers of quantities with units."""


@lru_cache(maxsize=512)
def dimensions(root: Node, parameters: tuple[str, ...], predictors: tuple[str, ...]) -> Array:
    """For each parameter, its power of each predictor's unit and then of y's."""
    names = (*parameters, *predictors)
    unit = np.eye(len(names) + 1)
    equations: list[Array] = []

    def rule(part: Node, args: list[Array]) -> Array:
        match part.op:
            case "name":
                return unit[names.index(part.name)]
            case "mul":
                return args[0] + args[1]
            case "div":
                return args[0] - args[1]
            case "add" | "sub" | "min" | "max" | "atan2" | "complex_voigt":
                equations.extend(args[0] - other for other in args[1:])
                return args[0] * {"atan2": 0, "complex_voigt": -1}.get(part.op, 1)
            case "pow" if part.args[1].op == "number":
                return args[0] * part.args[1].value
            case "pow":
                equations.extend([args[0] * DOUBTFUL, args[1]])
            case op if op in KEEPS_DIMENSION:
                return args[0] * KEEPS_DIMENSION[op]
            case op if op not in ("step", "sign"):
                equations.extend(arg * (DOUBTFUL if op.startswith("log") else 1) for arg in args)
        return np.zeros(len(unit))

    whole = fold(root, rule)
    system = np.array([*equations, whole - unit[-1]])
    return np.linalg.lstsq(system[:, : len(parameters)], -system[:, len(parameters) :], rcond=1e-9)[0]
