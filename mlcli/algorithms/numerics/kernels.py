"""Kernels: similarities between rows that are dot products in some larger space.

linear   x·z
rbf      exp(-gamma |x - z|²)
poly     (gamma x·z + coef0)^degree
"""

from typing import Annotated, Literal, NamedTuple

import numpy as np

from mlcli.algorithms.numerics.distances import squared_distances
from mlcli.core.arrays import Floats
from mlcli.core.errors import UserError
from mlcli.core.options import Count, about

KernelName = Literal["linear", "rbf", "poly"]
KernelOption = Annotated[KernelName, about("How the likeness of two rows is measured")]
Degree = Annotated[Count, about("Power of the poly kernel")]
COEF0_HELP = about("Constant in the poly kernel, (gamma x·z + coef0)^degree")


class Kernel(NamedTuple):
    """A kernel with its settings."""

    name: KernelName
    gamma: float
    degree: int
    coef0: float

    def matrix(self, A: Floats, B: Floats) -> Floats:
        """The (rows of A, rows of B) similarities."""
        if self.name == "rbf":
            exponents = squared_distances(A, B)
            exponents *= -self.gamma
            return np.exp(exponents, out=exponents)
        products = A @ B.T
        if self.name == "linear":
            return products
        products *= self.gamma
        products += self.coef0
        powers = products.copy()
        for _ in range(self.degree - 1):  # far quicker than `**`, which calls pow for each number
            powers *= products
        return powers


def refuse_overflow(kernel: KernelName, similarities: Floats) -> None:
    """The solvers square these numbers, and add up many of the squares."""
    if not np.abs(similarities).max() < 1e140:
        raise UserError(
            f"the {kernel} kernel overflows on these features. "
            "Use --scale standard, or a lower degree or gamma."
        )


def resolve_gamma(gamma: float | Literal["scale", "auto"], X: Floats) -> float:
    """`auto` is 1 / features, and `scale` is 1 / (features · the variance of all values)."""
    if gamma == "auto":
        return 1.0 / int(X.shape[1])
    if gamma == "scale":
        return 1.0 / (float(X.shape[1] * X.var()) or 1.0)
    return gamma
