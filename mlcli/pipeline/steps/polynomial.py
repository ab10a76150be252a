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
        if max(X.max(), -X.min()) > LARGEST_TERM ** (1 / training.options.degree):
            raise UserError("the features are too large for such powers. Lower --degree.")
        terms: list[tuple[int, ...]] = []
        for degree in range(2, training.options.degree + 1):
            if training.options.interactions:
                terms += combinations_with_replacement(measured, degree)
            else:
                terms += [(column,) * degree for column in measured]
        products = [
            Column(
                _name(term, columns),
                "number",
                columns[term[0]].source if len({*term}) == 1 else None,
                factors=term,
            )
            for term in terms
        ]
        return cls(tuple(terms)), columns + products

    def apply(self, X: Floats, *, overwrite: bool) -> Floats:
        expanded = np.empty((len(X), X.shape[1] + len(self.terms)))

        def expand(block: slice) -> None:
            by_column = X[block].T.copy()
            products = [by_column[list(term)].prod(axis=0) for term in self.terms]
            expanded[block] = np.vstack([by_column, *products]).T

        map_blocks(expand, len(X))
        return expanded


def _name(term: tuple[int, ...], columns: list[Column]) -> str:
    return "*".join(
        columns[column].name if power == 1 else f"{columns[column].name}^{power}"
        for column, power in Counter(term).items()
    )
