"""Squared distances between all pairs of rows, by one matrix product.

    |a - b|² = |a|² - 2 a·b + |b|² = (a, |a|², 1) · (-2b, 1, |b|²)

Far from the origin the three terms are huge and their sum is lost to rounding, so the rows are
first moved to a centre among them, which changes no distance.
"""

import numpy as np
from numpy.typing import DTypeLike

from mlcli.core.arrays import Array, Floats

WIDE = 200  # columns, from which the product costs more than a few passes over it


def squared_distances(A: Floats, B: Floats) -> Floats:
    """The (rows of A, rows of B) squared distances. Given A twice, the diagonal is exactly 0."""
    centre = B.sum(axis=0) / max(len(B), 1)
    if A is B and A.shape[1] > WIDE:  # BLAS then works out only half of the products
        moved = A - centre
        squares: Floats = moved @ moved.T
        norms = squares.diagonal().copy()
        squares *= -2.0
        squares += norms
        squares += norms[:, None]
    else:
        squares = left_factor(A, centre) @ right_factor(B, centre).T
    np.maximum(squares, 0.0, out=squares)
    if A is B:
        np.fill_diagonal(squares, 0.0)
    return squares


def left_factor(A: Floats, centre: Floats, dtype: DTypeLike = np.float64) -> Array:
    """The rows (a, |a|², 1), with a measured from `centre`."""
    factor = np.empty((len(A), A.shape[1] + 2), dtype)
    moved = np.subtract(A, centre, out=factor[:, :-2])
    factor[:, -2] = np.einsum("ij,ij->i", moved, moved)
    factor[:, -1] = 1.0
    return factor


def right_factor(B: Floats, centre: Floats, dtype: DTypeLike = np.float64) -> Array:
    """The rows (-2b, 1, |b|²), with b measured from `centre`."""
    factor = left_factor(B, centre, dtype)
    factor[:, :-2] *= -2.0
    factor[:, -1] = factor[:, -2]
    factor[:, -2] = 1.0
    return factor
