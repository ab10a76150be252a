"""A weighted sum of Gaussians, and the two steps of EM that fit it, in one pass over the rows."""

import math
from collections.abc import Callable
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.parallel import map_blocks

CHUNK_CELLS = 100_000  # gaps worked on at once, to stay within the cache
BLOCKS = 8  # parts of X that threads share; each returns k matrices of d by d
LEAST_SHARE = 1e-100  # keeps every component alive, and the sums clear of slow subnormal numbers


class WeightedSums(NamedTuple):
    """Sums over rows, in which a row counts for each component by its share r."""

    mass: Floats  # (k,)        Σ r
    first: Floats  # (k, d)     Σ r (x - mean)
    second: Floats  # (k, d, d) Σ r (x - mean)(x - mean)ᵀ
    log_likelihood: float

    @classmethod
    def of(cls, gaps: Floats, shares: Floats, log_likelihood: float = 0.0) -> WeightedSums:
        weighted = gaps * shares[:, None, :]
        return cls(shares.sum(axis=1), weighted.sum(axis=2), weighted @ gaps.mT, log_likelihood)

    def plus(self, other: WeightedSums) -> WeightedSums:
        return WeightedSums._make(map(add, self, other, strict=True))


class Mixture:
    def __init__(self, weights: Floats, means: Floats, covariances: Floats) -> None:
        self.weights, self.means, self.covariances = weights, means, covariances
        # With Σ = LLᵀ, L⁻¹(x - mean) is standard normal. Factoring the correlations instead of Σ
        # makes the result as accurate in any units.
        spreads = np.sqrt(covariances.diagonal(axis1=1, axis2=2))
        roots = np.linalg.cholesky(covariances / (spreads[:, :, None] * spreads[:, None, :]))
        self._whiteners = np.linalg.inv(roots) / spreads[:, None, :]
        log_volumes = np.log(roots.diagonal(axis1=1, axis2=2) * spreads).sum(axis=1)
        self._log_peaks = np.log(weights) - log_volumes - means.shape[1] / 2 * math.log(2 * math.pi)

    def assess(self, X: Floats) -> tuple[Floats, Floats]:
        """The (rows, k) chances that a row came from each component, and its log density."""
        shares, log_densities = np.empty((len(X), len(self.means))), np.empty(len(X))

        def fill(rows: slice) -> None:
            shares.T[:, rows], log_densities[rows] = self._share(gaps_from(self.means, X[rows]))

        map_blocks(fill, len(X), chunk_rows(self.means))
        return shares, log_densities

    def expect(self, X: Floats) -> WeightedSums:
        """The E step: share each row among the components, and sum what the M step needs."""

        def of_chunk(rows: slice) -> WeightedSums:
            gaps = gaps_from(self.means, X[rows])
            shares, log_densities = self._share(gaps)
            return WeightedSums.of(gaps, shares + LEAST_SHARE, float(log_densities.sum()))

        return total_moments(of_chunk, len(X), chunk_rows(self.means))

    def _share(self, gaps: Floats) -> tuple[Floats, Floats]:
        whitened = self._whiteners @ gaps
        logs = self._log_peaks[:, None] - 0.5 * np.einsum("kdn,kdn->kn", whitened, whitened)
        largest = logs.max(axis=0)  # taken out, or a far row's densities would all round to zero
        densities = np.exp(logs - largest)
        totals = densities.sum(axis=0)
        return densities / totals, largest + np.log(totals)


def maximise(
    moments: WeightedSums, means: Floats, floor: Floats, *, diagonal: bool = False
) -> Mixture:
    """The M step: each component takes the weight, mean and covariance of its share of the rows.

    `means` are those about which the moments were taken, and `floor` is added to the variances.
    """
    shifts = moments.first / moments.mass[:, None]
    about_old_means = moments.second / moments.mass[:, None, None]
    covariances = about_old_means - shifts[:, :, None] * shifts[:, None, :]
    if diagonal:
        covariances *= np.eye(len(floor))
    # In a component far wider than the data, the floor could be lost to rounding.
    rounding = 1e-13 * about_old_means.diagonal(axis1=1, axis2=2)
    covariances += np.maximum(floor, rounding)[:, :, None] * np.eye(len(floor))
    return Mixture(moments.mass / moments.mass.sum(), means + shifts, covariances)


def moments_of_clusters(X: Floats, labels: Ints, centers: Floats) -> WeightedSums:
    """The moments when each row belongs wholly to one component."""

    def of_chunk(rows: slice) -> WeightedSums:
        shares = labels[rows] == np.arange(len(centers))[:, None]
        return WeightedSums.of(gaps_from(centers, X[rows]), shares + LEAST_SHARE)

    return total_moments(of_chunk, len(X), chunk_rows(centers))


def total_moments(of_chunk: Callable[[slice], WeightedSums], rows: int, chunk: int) -> WeightedSums:
    def of_block(block: slice) -> WeightedSums:
        starts = range(block.start, block.stop, chunk)
        return reduce(WeightedSums.plus, (of_chunk(slice(at, at + chunk)) for at in starts))

    block_rows = chunk * math.ceil(rows / (chunk * BLOCKS))
    return reduce(WeightedSums.plus, map_blocks(of_block, rows, block_rows))


def gaps_from(means: Floats, rows: Floats) -> Floats:
    """x - mean as (k, d, rows). With the rows last, NumPy's loops are long even when d is 2."""
    return np.ascontiguousarray(rows.T) - means[:, :, None]


def chunk_rows(means: Floats) -> int:
    return max(512, CHUNK_CELLS // means.size)
