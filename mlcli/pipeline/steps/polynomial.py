"""Polynomial terms, which let a linear model bend: x, z, then x^2, z^2 (and x*z), then x^3, ..."""

from collections import Counter
from dataclasses import replace
from itertools import combinations_with_replacement
from typing import Self

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.errors import UserError
from mlcli.core.parallel import map_blocks
from mlcli.pipeline.options import Preprocess
from mlcli.pipeline.steps.step import Columns, Step

LARGEST_TERM = 1e150  # its square must still be a number


class Polynomial(Step, tag="polynomial"):
    terms: tuple[tuple[int, ...], ...]  # for each new column, the columns to multiply

    outcome = "expanded"

    @classmethod
    def learn(cls, X: Floats, columns: Columns, options: Preprocess) -> tuple[Self, Columns] | None:
        if options.degree == 1:
            return None
        measured = columns.measured.tolist()
        if max(X.max(), -X.min()) > LARGEST_TERM ** (1 / options.degree):
            raise UserError("the features are too large for such powers. Lower --degree.")
        terms: list[tuple[int, ...]] = []
        for degree in range(2, options.degree + 1):
            if options.interactions:
                terms += combinations_with_replacement(measured, degree)
            else:
                terms += [(column,) * degree for column in measured]
        names = columns.context.features
        context = replace(
            columns.context,
            features=names + tuple(_name(term, names) for term in terms),
            terms=(*((column,) for column in range(len(names))), *terms),
        )
        return cls(tuple(terms)), Columns(context, (None,) * len(context.features))

    def apply(self, X: Floats, *, overwrite: bool) -> Floats:
        expanded = np.empty((len(X), X.shape[1] + len(self.terms)))

        def expand(block: slice) -> None:
            by_column = X[block].T.copy()
            products = [by_column[list(term)].prod(axis=0) for term in self.terms]
            expanded[block] = np.vstack([by_column, *products]).T

        map_blocks(expand, len(X))
        return expanded


def _name(term: tuple[int, ...], names: tuple[str, ...]) -> str:
    return "*".join(
        names[column] if power == 1 else f"{names[column]}^{power}"
        for column, power in Counter(term).items()
    )
