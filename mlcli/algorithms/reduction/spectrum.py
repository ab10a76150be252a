"""Eigenvalues and eigenvectors as the reductions need them: largest first, with settled signs."""

import numpy as np
lazy from scipy.linalg.blas import dsymv
lazy from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, eigsh

from mlcli.algorithms.findings import Components
from mlcli.core.arrays import Floats
from mlcli.core.blas import one_blas_thread

SMALL = 1100  # rows of a matrix that takes less time to decompose whole than SciPy does to load


def descending_eigenpairs(matrix: Floats) -> tuple[Floats, Floats]:
    """Decompose a symmetric matrix. Eigenvectors are rows; negative eigenvalues become zero."""
    values, vectors = np.linalg.eigh(matrix)
    return np.maximum(values[::-1], 0.0), vectors.T[::-1]


def fix_signs(vectors: Floats) -> Floats:
    """Make each row's largest entry positive: the first, if several tie but for rounding."""
    sizes = np.abs(vectors)
    largest = (sizes >= (1 - 1e-6) * sizes.max(axis=1, keepdims=True)).argmax(axis=1)
    negative = vectors[np.arange(len(vectors)), largest] < 0
    return np.ascontiguousarray(np.where(negative[:, None], -vectors, vectors))


def describe_variance(kept: int, eigenvalues: Floats, total: float) -> Components:
    shares = eigenvalues / total if total > 0 else np.zeros(len(eigenvalues))
    cumulative = np.minimum(shares.cumsum(), 1.0)
    return Components(kept, eigenvalues.tolist(), shares.tolist(), cumulative.tolist())


def leading_eigenpairs(matrix: Floats, number: int, seed: int) -> tuple[Floats, Floats]:
    """The `number` largest eigenvalues of a positive semi-definite matrix, and their vectors."""
    found = by_lanczos(matrix, number, seed) if len(matrix) > max(SMALL, 8 * number) else None
    values, vectors = found or descending_eigenpairs(matrix)
    return values[:number], vectors[:number]


def by_lanczos(matrix: Floats, number: int, seed: int) -> tuple[Floats, Floats] | None:
    """Multiplying by M stretches a vector most along the leading eigenvectors, so the span of
    v, Mv, M²v, ... soon holds them. Gives None if the eigenvalues are too close to tell apart."""
    # ARPACK judges an error against its own eigenvalue, so a zero would never do. Those of
    # M / trace + I lie between 1 and 2. `dsymv` reads only half of M.
    trace = float(np.abs(matrix.diagonal()).sum()) or 1.0
    shifted = LinearOperator(
        matrix.shape, matvec=lambda v: dsymv(1 / trace, matrix.T, v) + v, dtype=np.float64
    )
    start = np.random.default_rng(seed).uniform(-1, 1, len(matrix))
    steps = len(matrix) // 25
    try:
        with one_blas_thread():  # SciPy has a BLAS of its own, which may only now have loaded
            values, vectors = eigsh(
                shifted, number, which="LA", tol=1e-13, maxiter=steps, v0=start, rng=seed + 1
            )
    except ArpackNoConvergence:
        return None
    order = np.argsort(-values, kind="stable")
    return np.maximum(values[order] - 1, 0.0) * trace, vectors.T[order]
