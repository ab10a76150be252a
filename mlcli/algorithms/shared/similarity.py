"""Kernels: similarities between rows that are dot products in some larger space.

linear   x·z
rbf      exp(-gamma |x - z|²)
poly     (gamma x·z + coef0)^degree
"""

from typing import Literal

import numpy as np

from mlcli.algorithms.shared.distances import squared_distances
from mlcli.core.arrays import Floats

KernelName = Literal["linear", "rbf", "poly"]


def kernel_matrix(
    A: Floats, B: Floats, kernel: KernelName, gamma: float, degree: int = 3, coef0: float = 0.0
) -> Floats:
    """The (rows of A, rows of B) similarities."""
    if kernel == "rbf":
        exponents = squared_distances(A, B)
        exponents *= -gamma
        return np.exp(exponents, out=exponents)
    products = A @ B.T
    if kernel == "linear":
        return products
    products *= gamma
    products += coef0
    powers = products.copy()
    for _ in range(degree - 1):  # far quicker than `**`, which calls pow for each number
        powers *= products
    return powers


def resolve_gamma(gamma: float | Literal["scale", "auto"], X: Floats) -> float:
    """`auto` is 1 / features, and `scale` is 1 / (features · the variance of all values)."""
    if gamma == "auto":
        return 1.0 / int(X.shape[1])
    if gamma == "scale":
        return 1.0 / (float(X.shape[1] * X.var()) or 1.0)
    return gamma
