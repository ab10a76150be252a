"""Sums Σ_j c_j K(x, z_j) for many rows x, without ever holding the kernel matrix."""

from collections.abc import Callable

import numpy as np

from mlcli.algorithms.numerics.distances import left_factor, right_factor
from mlcli.algorithms.numerics.kernels import Kernel
from mlcli.core.arrays import Array, Floats, Ints
from mlcli.core.parallel import map_blocks

TILE = 100_000  # similarities at a time, which stay in the processor's cache
TILE_WIDTH = 400
BLOCK_ROWS = 2048
FEW_VECTORS = 1000  # sums of fewer terms are quick enough in double precision
SINGLE_ERROR = 2e-5  # what single precision may add to a decision value, whose margin is 1
LEAST_EXPONENT = -60.0  # below this, exp is nothing beside 1 and gets slow


class KernelSums:
    """Call this on rows to get (rows, sums), for `coefficients` of shape (vectors, sums)."""

    def __init__(
        self, kernel: Kernel, vectors: Floats, coefficients: Floats, rough: bool = False
    ) -> None:
        """`rough` allows single precision, three times as fast, where its error is negligible."""
        self.coefficients: Array = coefficients
        self.vectors: Array = vectors
        self.lift: Callable[[Floats], Array] = np.asarray
        self.similarities: Callable[[Array, Array], Array] = kernel.matrix
        if kernel.name == "linear":  # the sum is a product with one vector
            self.vectors = coefficients.T @ vectors
            self.coefficients = np.eye(len(self.vectors))
        elif kernel.name == "rbf" and len(vectors):
            # In units of 1/√gamma, one product of the two factors gives the exponents.
            centre, root, origin = vectors.mean(axis=0), kernel.gamma**0.5, np.zeros(1)
            factor = right_factor((vectors - centre) * root, origin)
            errors = np.finfo(np.float32).eps * (1 + factor[:, -1:]) * coefficients
            single = rough and np.linalg.norm(errors, axis=0).max() < SINGLE_ERROR
            dtype = np.float32 if single else np.float64
            self.vectors = np.negative(factor, out=factor).astype(dtype, copy=False)
            self.coefficients = coefficients.astype(dtype)
            self.lift = lambda rows: left_factor((rows - centre) * root, origin, dtype)
            self.similarities = _exp_of_products

    def at_rows(self, X: Floats, rows: Ints) -> Floats:
        """The sums at some of X's rows, on all cores."""
        return np.concatenate(map_blocks(lambda part: self(X[rows[part]]), len(rows), BLOCK_ROWS))

    def __call__(self, X: Floats) -> Floats:
        lifted = self.lift(X)
        sums = np.zeros((len(X), self.coefficients.shape[1]))
        for first in range(0, len(self.vectors), TILE_WIDTH):
            vectors = self.vectors[first : first + TILE_WIDTH]
            coefficients = self.coefficients[first : first + TILE_WIDTH]
            height = TILE // len(vectors)
            for top in range(0, len(X), height):
                rows = slice(top, top + height)
                sums[rows] += self.similarities(lifted[rows], vectors) @ coefficients
        return sums


def _exp_of_products(left: Array, right: Array) -> Array:
    exponents: Array = left @ right.T
    exponents.clip(LEAST_EXPONENT, 0.0, out=exponents)
    np.exp(exponents, out=exponents)
    return exponents
