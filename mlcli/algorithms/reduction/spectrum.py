"""Eigenvalues and eigenvectors as the reductions need them: largest first, with settled signs."""

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.parallel import map_blocks

SMALL = 400  # rows of a matrix that is quicker to decompose whole


def descending_eigenpairs(matrix: Floats) -> tuple[Floats, Floats]:
    """Decompose a symmetric matrix. Eigenvectors are rows; negative eigenvalues become zero."""
    values, vectors = np.linalg.eigh(matrix)
    return np.maximum(values[::-1], 0.0), vectors.T[::-1]


def settle_signs(vectors: Floats) -> Floats:
    """Make each row's largest entry positive: the first, if several tie but for rounding."""
    sizes = np.abs(vectors)
    largest = (sizes >= (1 - 1e-6) * sizes.max(axis=1, keepdims=True)).argmax(axis=1)
    negative = vectors[np.arange(len(vectors)), largest] < 0
    return np.ascontiguousarray(np.where(negative[:, None], -vectors, vectors))


def describe_variance(eigenvalues: Floats, total: float) -> dict[str, list[float]]:
    shares = eigenvalues / total if total > 0 else np.zeros(len(eigenvalues))
    return {
        "eigenvalues": eigenvalues.tolist(),
        "explained_variance_ratio": shares.tolist(),
        "cumulative_variance_ratio": np.minimum(shares.cumsum(), 1.0).tolist(),
    }


def leading_eigenpairs(
    matrix: Floats, number: int, precise: int, seed: int
) -> tuple[Floats, Floats]:
    """The `number` largest eigenvalues of a symmetric matrix, and the first `precise` vectors.

    Multiplying by M stretches a vector most along the leading eigenvectors. So from a random block
    B, the span of B, MB, M²B, ... soon holds them, and it is enough to decompose M within that
    span: the block Lanczos method. A large M takes longer to read than to multiply, and a block
    reads it a tenth as often as single vectors would.
    """
    size = len(matrix)
    basis = images = np.empty((0, size))  # orthonormal rows, and each of them times M
    block = np.random.default_rng(seed).normal(size=(number, size))
    while size > SMALL and len(basis) + number <= size // 2:
        block = orthonormal_to(basis, block)
        basis, block = np.vstack([basis, block]), times(block, matrix)
        images = np.vstack([images, block])
        values, mixtures = (part[:number] for part in descending_eigenpairs(basis @ images.T))
        vectors = mixtures @ basis
        # A vector's error is of the order of its residual, and a value's of the residual squared.
        residuals = np.linalg.norm(mixtures @ images - values[:, None] * vectors, axis=1)
        if residuals[:precise].max() <= 1e-10 * values[0] and residuals.max() <= 1e-6 * values[0]:
            return values, vectors[:precise]
    values, vectors = descending_eigenpairs(matrix)
    return values[:number], vectors[:precise]


def orthonormal_to(basis: Floats, block: Floats) -> Floats:
    for _ in range(2):  # the second pass removes the rounding that the first one magnified
        block = np.linalg.qr((block - block @ basis.T @ basis).T).Q.T
    return block


def times(block: Floats, symmetric: Floats) -> Floats:
    return np.hstack(map_blocks(lambda rows: block @ symmetric[rows].T, len(symmetric), 1024))
