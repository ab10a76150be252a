"""Eigenvalues and eigenvectors as the reductions need them: largest first, with settled signs."""

import numpy as np

from mlcli.core.arrays import Floats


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
