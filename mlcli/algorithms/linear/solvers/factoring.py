"""Turn a design's columns into orthonormal ones, leaving out those that add nothing.

Both ways are Gram-Schmidt: take the columns in order, subtract from each its projections on those
before, and keep what is left unless that is nothing. Neither works on the n rows themselves, but
on a square matrix with the same inner products.
"""

from typing import NamedTuple

import numpy as np

from mlcli.algorithms.linear.solvers.design import Design
from mlcli.algorithms.numerics.gram import block_rows, gram_matrix
from mlcli.core.arrays import Floats, Ints
from mlcli.core.parallel import map_blocks

COLLINEAR = 1e-10  # a column with no more than this share of its length left is dropped
GRAM_CONDITION = 1e4  # the Gram matrix squares the condition number, so this leaves 8 digits


class Factors(NamedTuple):
    """The design Z = Q·R, and Q = Z·inverse, where Q has orthonormal columns."""

    kept: Ints  # the independent columns
    R: Floats  # (kept, columns)
    inverse: Floats  # (columns, kept), zero in the rows of the other columns
    lengths: Floats  # of the columns

    @property
    def condition(self) -> float:
        """About the condition number of the kept columns, each scaled to length 1."""
        scaled = self.inverse * self.lengths[:, None]
        return float(np.linalg.norm(scaled, axis=1).max())

    def leftovers(self, columns: Ints) -> Floats:
        """Weights v, a column for each one given: Z·v is that column less its projections."""
        weights = -self.inverse @ self.R[:, columns]
        weights[columns, np.arange(len(columns))] += 1.0
        return weights


def by_gram_matrix(design: Design, candidates: Ints) -> Factors | None:
    """Fast, but it declines with None unless each column is clearly independent or clearly not."""
    gram = gram_matrix(design.table, *design.shape)
    if not np.isfinite(gram).all():
        return None
    lengths = np.sqrt(gram.diagonal())
    rounding = design.rounding(lengths)
    inverse = np.zeros((len(candidates), len(gram)))  # transposed, so that it grows by rows
    kept: list[int] = []
    for column in candidates.tolist():
        earlier = inverse[: len(kept), :column]
        projections = earlier @ gram[column, :column]
        weights = np.append(-projections @ earlier, 1.0)
        left = np.sqrt(max(gram[column, column] - projections @ projections, 0.0))
        if left > max(lengths[column] / GRAM_CONDITION, _noise(weights, rounding)):
            inverse[len(kept), : column + 1] = weights / left
            kept.append(column)
    inverse = inverse[: len(kept)]
    factors = Factors(np.array(kept, np.int64), inverse @ gram, inverse.T, lengths)
    dropped = np.setdiff1d(candidates, kept, assume_unique=True)
    trusted = factors.condition < GRAM_CONDITION and _are_collinear(design, factors, dropped)
    return factors if trusted else None


def by_qr(design: Design, candidates: Ints) -> Factors:
    """Several times slower, and loses only half as many digits."""
    rows, columns = design.shape
    parts = map_blocks(lambda block: _triangle(design.table(block)), rows, block_rows(columns))
    triangle = parts[0] if len(parts) == 1 else _triangle(np.vstack(parts))
    lengths = np.hypot.reduce(triangle, axis=0, initial=0.0)
    rounding = design.rounding(lengths)
    Q, inverse = np.zeros((len(triangle), len(triangle))), np.zeros((len(triangle), columns))
    kept: list[int] = []
    for column in candidates.tolist():
        if len(kept) == rows:
            break
        earlier, rest = Q[: len(kept), : column + 1], triangle[: column + 1, column]
        projections = np.zeros(len(kept))
        for _ in range(2):  # the second round removes what rounding left of the first
            overlap = earlier @ rest
            projections, rest = projections + overlap, rest - overlap @ earlier
        weights = np.append(-projections @ inverse[: len(kept), :column], 1.0)
        left = np.hypot.reduce(rest, initial=0.0)
        if left > max(COLLINEAR * lengths[column], _noise(weights, rounding)):
            Q[len(kept), : column + 1] = rest / left
            inverse[len(kept), : column + 1] = weights / left
            kept.append(column)
    rank = len(kept)
    return Factors(np.array(kept, np.int64), Q[:rank] @ triangle, inverse[:rank].T, lengths)


def _triangle(table: Floats) -> Floats:
    return np.asarray(np.linalg.qr(table, mode="r"))


def _noise(weights: Floats, rounding: Floats) -> Floats:
    """How long a weighted sum of the first columns could be from the data's rounding alone."""
    return 2 * rounding[: len(weights)] @ np.abs(weights)


def _are_collinear(design: Design, factors: Factors, dropped: Ints) -> bool:
    """Measure on the rows themselves what is left of columns too slight for the Gram matrix."""
    if not len(dropped):
        return True
    weights = factors.leftovers(dropped)
    rows, columns = design.shape
    parts = map_blocks(
        lambda block: np.abs(design.table(block) @ weights).sum(axis=0), rows, block_rows(columns)
    )
    left = np.sum(parts, axis=0) / np.sqrt(rows)  # about its length, with no squares to underflow
    noise = _noise(weights, design.rounding(factors.lengths))
    return bool((left <= np.maximum(COLLINEAR * factors.lengths[dropped], noise)).all())
