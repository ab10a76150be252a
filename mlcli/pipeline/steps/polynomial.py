"""Polynomial terms, which let a linear model bend: x, z, then x^2, z^2 (and x*z), then x^3, ..."""

from collections import Counter
from itertools import combinations_with_replacement

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.errors import UserError
from mlcli.core.parallel import map_blocks
from mlcli.pipeline.steps.step import Column, Learned, Step, Training, places_of

LARGEST_TERM = 1e150  # its square must still be a number


class Polynomial(Step, tag="polynomial"):
    terms: tuple[tuple[int, ...], ...]  # for each new column, the columns to multiply

    outcome = "expanded"

    @classmethod
    def learn(cls, X: Floats, columns: list[Column], training: Training) -> Learned | None:
        if training.options.degree == 1:
            return None
        measured = places_of(columns, "number", "date")
        if np.abs(X[:, measured]).max(initial=0) > LARGEST_TERM ** (1 / training.options.degree):
            raise UserError("the features are too large for such powers. Lower --degree.")
        terms: list[tuple[int, ...]] = []
        for degree in range(2, training.options.degree + 1):
            if training.options.interactions:
                terms += combinations_with_replacement(measured, degree)
            else:
                terms += [(column,) * degree for column in measured]
        return cls(tuple(terms)), columns + [_product(term, columns) for term in terms]

    def apply(self, X: Floats, *, overwrite: bool) -> Floats:
        expanded = np.empty((len(X), X.shape[1] + len(self.terms)))

        def expand(block: slice) -> None:
            by_column = X[block].T.copy()
            products = [by_column[list(term)].prod(axis=0) for term in self.terms]
            expanded[block] = np.vstack([by_column, *products]).T

        map_blocks(expand, len(X))
        return expanded


def _product(term: tuple[int, ...], columns: list[Column]) -> Column:
    powers = Counter(term)
    name = "*".join(columns[at].name + f"^{power}" * (power > 1) for at, power in powers.items())
    source = columns[term[0]].source if len(powers) == 1 else None
    return Column(name, "number", source, factors=term)
