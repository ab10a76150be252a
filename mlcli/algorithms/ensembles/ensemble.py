"""Ensembles of many copies of one base model, whose answers are added up in order.

The first m members of a large ensemble are an ensemble of m. So along `n_estimators` only the
largest is fitted, and one pass over its members predicts for every size.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from mlcli.algorithms.model import Model, Prediction, Weighted
from mlcli.algorithms.trees.growth.grower import importances
from mlcli.algorithms.trees.packed import Trees
from mlcli.core.arrays import Array, Floats, Ints
from mlcli.core.compiled import repeated
from mlcli.core.parallel import BLOCK_ROWS, cached_rows, jobs, map_blocks

FEWEST_ROWS = 1024  # that repay fetching every tree from memory


class Ensemble(Weighted):
    options: Any  # any that have `n_estimators`
    needs_scaling = False
    path_options = ("n_estimators",)

    # The members are either trees, packed together for speed, or models of any other kind.
    trees_: list[Array]
    models_: list[Model]
    say_: Floats  # the weight of each member's answer
    outputs_: int  # classes, or 1
    _gains: Floats  # (trees, columns)

    def answer(self, prediction: Prediction) -> Floats:
        """What a member that is not a tree adds to the totals."""
        raise NotImplementedError

    def conclude(self, means: Floats) -> Prediction:
        """Turn the members' weighted mean answer into a prediction."""
        raise NotImplementedError

    def add(self, span: range, X: Floats, rows: Ints, totals: Floats) -> None:
        """Add the answers of the members in `span` to these rows of `totals`."""
        if self.trees_:
            Trees(*self.trees_).add(span, self.say_, X, rows, totals)
            return
        asked = X[rows]
        for member in span:
            totals[rows] += self.say_[member] * self.answer(self.models_[member].predict(asked))

    def inherit(self, larger: Self) -> None:
        """Become the first members of a larger ensemble."""
        size = min(self.options.n_estimators, len(larger.say_))
        self.trees_ = list(Trees(*larger.trees_).first(size)) if larger.trees_ else []
        self.models_, self.say_ = larger.models_[:size], larger.say_[:size]
        self.outputs_ = larger.outputs_
        if self.trees_:
            self._gains = larger._gains[:size]

    def importances(self) -> dict[str, float] | None:
        return self.context.by_feature(importances(self._gains, self.say_)) if self.trees_ else None

    def predict(self, X: Floats) -> Prediction:
        return self.predict_path([self], X)[0]

    @classmethod
    def fit_path(cls, models: Sequence[Self], X: Floats, y: Array) -> None:
        largest = max(models, key=lambda model: model.options.n_estimators).fit(X, y)
        for model in models:
            if model is not largest:
                model.inherit(largest)

    @classmethod
    def predict_path(cls, models: Sequence[Self], X: Floats) -> list[Prediction]:
        largest = max(models, key=lambda model: len(model.say_))
        means = {len(model.say_): np.empty((len(X), largest.outputs_)) for model in models}

        def predict_block(block: slice) -> None:
            rows = np.arange(block.stop - block.start)
            totals, done = np.zeros((len(rows), largest.outputs_)), 0
            for size in sorted(means):
                largest.add(range(done, size), X[block], rows, totals)
                means[size][block], done = totals / largest.say_[:size].sum(), size

        share = min(cached_rows(X.shape[1]), -(-len(X) // jobs()))
        block_rows = max(share, FEWEST_ROWS) if largest.trees_ else BLOCK_ROWS
        with repeated(len(X) // block_rows + 1):
            map_blocks(predict_block, len(X), block_rows)
        return [model.conclude(means[len(model.say_)]) for model in models]
