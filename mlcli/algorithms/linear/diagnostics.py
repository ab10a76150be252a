"""How a least-squares fit depends on its rows, from its residuals r and Q, the orthonormal design.

A row's leverage h is the squared length of its row of Q: the share of its fitted value that its own
target decides. With p terms, and s₍ᵢ₎ the errors' spread in a fit that leaves the row out,

    studentised residual = r / (s₍ᵢ₎ √(1 - h))        Cook's distance = r² h / (p s² (1 - h)²)

Reference: Cook and Weisberg, Residuals and Influence in Regression (1982).
"""

import numpy as np

from mlcli.algorithms.findings import Influence
from mlcli.core.arrays import Floats

ROUNDING = 1e-10  # of a leverage or an eigenvalue, both of which are on a scale of 1


@np.errstate(all="ignore")
def influence(Q: Floats, residuals: Floats) -> Influence:
    rows, terms = Q.shape
    leverage, rss, freedom = np.einsum("ij,ij->i", Q, Q), residuals @ residuals, rows - terms
    rest = np.where(leverage < 1 - ROUNDING, 1 - leverage, np.nan)
    own = residuals**2 / rest  # by how much the RSS falls without the row
    variance_without = (rss - own) / (freedom - 1 if freedom > 1 else np.nan)
    studentised = residuals / np.sqrt(
        np.where(variance_without > 0, variance_without, np.nan) * rest
    )
    cooks_distance = own * leverage / rest / (terms * rss / freedom)
    return Influence(leverage, studentised, cooks_distance, terms)


def resampled_shifts(Q: Floats, residuals: Floats, draws: int, seed: int) -> Floats:
    """How the weights of Q's columns move when the rows are drawn again, with replacement.

    A draw that cannot fix every weight, as when it misses a rare level, is left out.
    """
    random, shifts = np.random.default_rng(seed), []
    for _ in range(draws):
        rows = random.integers(len(Q), size=len(Q))
        drawn = Q[rows]
        sizes, axes = np.linalg.eigh(drawn.T @ drawn)
        if (sizes > ROUNDING).all():
            shifts.append(axes @ (residuals[rows] @ drawn @ axes / sizes))
    return np.array(shifts)
