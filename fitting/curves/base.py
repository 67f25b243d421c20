"""What every curve can do."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from fitting.arrays import Array, blocks
from fitting.formula.tree import Node, number, substitute


@dataclass(frozen=True, eq=False)
class Expression:
    tree: Node
    predictors: tuple[str, ...]
    values: Mapping[str, float]

    @property
    def numeric(self) -> Node:
        return substitute(self.tree, {name: number(value) for name, value in self.values.items()})


@dataclass(frozen=True, eq=False)
class ChebyshevSeries:
    coefficients: Array
    centre: float
    scale: float
    predictor: str


@dataclass(frozen=True, eq=False)
class Pieces:
    starts: Array
    coefficients: Array
    """(powers, pieces), of rising powers of x less the piece's start. The outer pieces go on for ever."""
    predictor: str


Form = Expression | ChebyshevSeries | Pieces
"""A curve with its numbers in, as exports write it."""


class Curve(ABC):
    """A function of x and of `size` free numbers, theta.

    x has one row for each predictor. Theta is one vector, or a stack of them along a leading axis.
    Theta is whatever computes best; `parameters` turns it into the numbers that `names` label.
    """

    names: tuple[str, ...]
    size: int
    linear = False
    """Whether the curve is linear in theta."""
    has_corners = False

    @abstractmethod
    def evaluate(self, x: Array, theta: Array, jacobian: Array | None = None) -> Any:
        """Values that broadcast to (..., n). Also writes ∂/∂theta[j] to `jacobian[..., j, :]`, if that is given."""

    @abstractmethod
    def derivative(self, predictor: int = 0) -> Curve:
        """The exact derivative, as a curve in the same theta."""

    @abstractmethod
    def antiderivative(self) -> Curve | None:
        """An antiderivative in the same theta, where there is one in closed form."""

    @abstractmethod
    def latex(self, theta: Array) -> str:
        """The right side of the equation, in terms of `names`."""

    @abstractmethod
    def form(self, theta: Array) -> Form: ...

    def symbolic(self) -> Expression | None:
        """The curve as a formula of `names`, without their values, if it is one."""
        return None

    def parameters(self, theta: Array) -> tuple[Array, Array]:
        """The values of `names`, and their gradient in theta. Theta may be a stack."""
        return theta, np.eye(self.size)

    def poles(self, theta: Array, grid: Array) -> Array:
        """Where the curve goes to infinity between the points of a sorted grid."""
        return np.empty(0)

    def values(self, x: Array, theta: Array) -> Array:
        found = np.empty((*theta.shape[:-1], x.shape[-1]))
        with np.errstate(all="ignore"):
            for rows in blocks(x.shape[-1]):
                found[..., rows] = self.evaluate(x[..., rows], theta)
        return found

    def linearise(self, x: Array, theta: Array) -> tuple[Array, Array]:
        """Values (..., n), and the Jacobian (..., size, n)."""
        both = np.empty((*theta.shape[:-1], self.size + 1, x.shape[-1]))
        with np.errstate(all="ignore"):
            both[..., -1, :] = self.evaluate(x, theta, both)
        return both[..., -1, :], settle_limits(both[..., :-1, :])


class BasisCurve(Curve):
    """Σ theta[j]·(basis function j of one predictor)."""

    linear = True

    @abstractmethod
    def write_basis(self, x: Array, out: Array) -> None:
        """Write function j at the points x to `out[j]`."""

    def evaluate(self, x: Array, theta: Array, jacobian: Array | None = None) -> Array:
        in_place = jacobian is not None and jacobian.ndim == 2
        basis = jacobian[: self.size] if jacobian is not None and in_place else np.empty((self.size, *x[0].shape))
        self.write_basis(x[0], basis)
        if jacobian is not None and not in_place:
            jacobian[..., : self.size, :] = np.moveaxis(basis, 0, -2)
        return theta @ basis if basis.ndim == 2 else np.einsum("...j,j...n->...n", theta, basis)


def settle_limits(derivatives: Array) -> Array:
    """Replace undefined derivatives by 0, in place.

    Where a curve is finite but its derivative computes as 0·∞, the curve has reached a plateau:
    a dose of 0 under a power, or a logistic whose exponential has overflowed.
    """
    derivatives[~np.isfinite(derivatives)] = 0
    return derivatives
