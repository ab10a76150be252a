"""The columns that least squares really works on: 1, the centred terms, and the centred target.

The powers of a feature that lies far from zero are nearly the same column, and rounding them has
already destroyed what tells them apart. So each feature is centred first, and the powers are taken
again. They span the same curves, and the binomial theorem converts the weights back.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import comb, prod
lazy from fractions import Fraction

import numpy as np

from mlcli.algorithms.numerics.double_double import Pair, multiply, two_sum
from mlcli.core.arrays import Floats, Ints

Term = tuple[int, ...]


def product_steps(terms: tuple[Term, ...]) -> Ints:
    """Rows (column, earlier column, feature): each product is a lower one times a feature."""
    place = {term: column for column, term in enumerate(terms)}
    steps = [(place[term], place[term[:-1]], term[-1]) for term in terms if len(term) > 1]
    return np.array(steps, dtype=np.int64).reshape(-1, 3)


def centred_terms(X: Floats, centre: Floats, steps: Ints, out: Floats | None = None) -> Floats:
    Z: Floats = np.subtract(X, centre, out=out)
    for column, lower, feature in steps.tolist():
        Z[:, column] = Z[:, lower] * Z[:, feature]
    return Z


@dataclass(frozen=True)
class Basis:
    """How the columns are made. Column 0 is the constant, and 1..d are those of X."""

    centre: Floats
    y_centre: float
    terms: tuple[Term, ...]  # for each column of X, the features whose product it is
    steps: Ints

    def expand(self, column: int) -> Iterator[tuple[Term, Fraction]]:
        """Multiply out a centred column: (x - c)² is x² - 2c·x + c². The constant is ()."""
        term = self.terms[column - 1] if column else ()
        powers = {feature: term.count(feature) for feature in term}
        for kept in product(*(range(power + 1) for power in powers.values())):
            parts = list(zip(powers, powers.values(), kept, strict=True))
            factors = (comb(p, k) * Fraction(-self.centre[f]) ** (p - k) for f, p, k in parts)
            yield tuple(f for f, _, k in parts for _ in range(k)), Fraction(prod(factors))


@dataclass(frozen=True)
class Design:
    """The rows in a basis, with the target as one more column."""

    X: Floats
    y: Floats
    basis: Basis

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.X), self.X.shape[1] + 2

    def table(self, block: slice) -> Floats:
        part = np.empty((block.stop - block.start, self.shape[1]))
        part[:, 0] = 1.0
        centred_terms(self.X[block], self.basis.centre, self.basis.steps, out=part[:, 1:-1])
        part[:, -1] = self.y[block] - self.basis.y_centre
        return part

    def exact_table(self, block: slice) -> Pair:
        raw = np.column_stack([np.ones(block.stop - block.start), self.X[block], self.y[block]])
        part = two_sum(raw, -np.concatenate([[0.0], self.basis.centre, [self.basis.y_centre]]))
        for column, lower, feature in (self.basis.steps + 1).tolist():
            term = multiply(part.at(np.s_[:, lower]), part.at(np.s_[:, feature]))
            part.high[:, column], part.low[:, column] = two_sum(*term)
        return part

    def rounding(self, lengths: Floats) -> Floats:
        """How far rounding the data to float64 may have moved each column, given their lengths."""
        spread = lengths[1:-1] / np.sqrt(len(self.X))
        distance = np.abs(self.basis.centre)
        lost = np.divide(distance, spread, out=np.zeros_like(spread), where=spread > 0)
        for column, lower, feature in self.basis.steps.tolist():
            lost[column] = lost[lower] + lost[feature]
        rounding: Floats = np.finfo(float).eps * lengths * (1 + np.pad(lost, 1))
        return rounding
