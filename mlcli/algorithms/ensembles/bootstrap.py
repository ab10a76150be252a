"""Bootstrap aggregating, which forests and bagging share: fit each member to its own bag of rows.

A bag of n rows drawn with replacement leaves out 1/e, about 37%, of them. Predicting each row by
only the members that never saw it scores the ensemble without holding any rows back.
"""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import Annotated, Self

import numpy as np

from mlcli.algorithms.ensembles.ensemble import Ensemble
from mlcli.algorithms.ensembles.members import beliefs, build_member, with_every_class, worst_status
from mlcli.algorithms.findings import Findings
from mlcli.algorithms.model import Model, Prediction, Recipe
from mlcli.algorithms.trees.growth.grower import Grower, GrowthPlan, tree_seeds
from mlcli.algorithms.trees.packed import Trees
from mlcli.algorithms.trees.tree import DecisionTree, grow_trees
from mlcli.core.arrays import Array, Floats, Ints
from mlcli.core.compiled import repeated
from mlcli.core.errors import UserError
from mlcli.core.limits import is_ample, require_memory
from mlcli.core.options import Count, Share, about
from mlcli.core.parallel import jobs, map_blocks, parallel_map

Bootstrap = Annotated[bool, about("Draw each member's rows with replacement")]
MaxSamples = Annotated[
    Count | Share | None,
    about("Rows drawn for each member: a number, or a share (unset: as many as there are)"),
]

BATCH_ROWS = 32_768  # small trees are grown many at a call, until their rows add up to this


class Bagged(Ensemble):
    """Its options include `n_estimators`, `bootstrap` and `max_samples`."""

    def base(self) -> Recipe:
        raise NotImplementedError

    def fit(self, X: Floats, y: Array, weights: Floats | None = None) -> Self:
        base = self.base().build(self.context)
        self.trees_, self.models_ = [], []
        self.say_ = np.ones(self.options.n_estimators)
        if isinstance(base, DecisionTree):
            left_out = self._grow_trees(base, X, y, base.weigh(y, weights))
        else:
            left_out = self._fit_models(X, y, np.ones(len(y)) if weights is None else weights)
        self._out_of_bag = OutOfBag(self, X, y, left_out)
        return self

    def _grow_trees(self, base: DecisionTree, X: Floats, y: Array, weights: Floats) -> Array:
        """All the trees share one ranking of the columns. A row drawn twice weighs double."""
        trees, per_batch = self.options.n_estimators, max(1, BATCH_ROWS // len(y))
        plan, seeds = GrowthPlan.make(X, y, base.rules(X)), tree_seeds(self.context.seed, trees)

        def grow(batch: slice) -> tuple[Trees, Floats, Array]:
            size = batch.stop - batch.start
            drawn = self._draw(size, weights, self._random(batch.start))
            drawn += len(y) * np.arange(size)[:, np.newaxis]
            counts = np.bincount(drawn.ravel(), minlength=size * len(y)).reshape(size, len(y))
            bags = counts.astype(np.float64) if self.options.bootstrap else counts * weights
            left_out = np.packbits(counts == 0, axis=1)
            return *Grower(grow_trees, plan, size).grow(bags, seeds[batch]), left_out

        with repeated(-(-trees // per_batch)):
            if not is_ample(jobs() * trees * len(y) * (64 + 16 * plan.outputs)):
                each = sum(array.nbytes for array in grow(slice(0, 1))[0])  # joining copies them
                work = f"growing {trees:,} trees on {len(y):,} rows"
                require_memory(
                    2 * trees * each, work, "Lower n_estimators, or raise min_samples_leaf."
                )
            parts, gains, left_out = zip(*map_blocks(grow, trees, per_batch), strict=True)
        self.trees_, self._gains = list(Trees.join(parts)), np.concatenate(gains)
        self.outputs_ = plan.outputs
        return np.concatenate(left_out)

    def _fit_models(self, X: Floats, y: Array, weights: Floats) -> Array:
        def fit(member: int) -> tuple[Model, Array]:
            random = self._random(member)
            rows = with_every_class(self._draw(1, weights, random)[0], y, random)
            model = build_member(self.base(), self.context.of_rows(rows), random)
            model.train(X[rows], y[rows])
            return model, np.packbits(np.bincount(rows, minlength=len(y)) == 0)

        with repeated(self.options.n_estimators):
            models, left_out = zip(*parallel_map(fit, range(len(self.say_))), strict=True)
        self.models_, self.outputs_ = list(models), int(y.max()) + 1
        self.status_, self.notes_ = worst_status(models)
        return np.array(left_out)

    def _random(self, member: int) -> np.random.Generator:
        return np.random.default_rng([self.context.seed, member + 1])

    def _draw(self, bags: int, weights: Floats, random: np.random.Generator) -> Ints:
        """(bags, rows in a bag). With replacement, a row's chance follows its weight."""
        rows, size = len(weights), self._bag_size(len(weights))
        if not self.options.bootstrap:
            return np.array([np.sort(random.permutation(rows)[:size]) for _ in range(bags)])
        if (weights == weights[0]).all():
            return random.integers(rows, size=(bags, size))
        edges = weights.cumsum()
        points = np.sort(random.random((bags, size))) * edges[-1]  # sorted, they are found sooner
        drawn: Ints = edges[:-1].searchsorted(points, side="right")
        return drawn

    def _bag_size(self, rows: int) -> int:
        size = self.options.max_samples or rows
        if isinstance(size, float):
            return max(1, int(size * rows))
        if size > rows:
            raise UserError(f"max_samples is {size:,}, but there are only {rows:,} rows to fit.")
        return int(size)

    def answer(self, prediction: Prediction) -> Floats:
        return beliefs(prediction, self.outputs_)

    def conclude(self, means: Floats) -> Prediction:
        return Prediction.from_probabilities(means)

    def losses(self, predicted: Array, y: Array) -> Array:
        """What each row adds to the out-of-bag error."""
        wrong: Array = predicted != y
        return wrong

    @classmethod
    def predict_training_path(cls, models: Sequence[Self], X: Floats) -> list[Prediction]:
        """A tree with only pure leaves gives the rows of its bag their own class. The rest of its
        answers are those that the out-of-bag error needs anyway."""
        model, known = models[0], models[0]._out_of_bag
        pure = bool(model.trees_) and not len(Trees(*model.trees_).values)
        whole = len(models) == 1 and len(model.say_) == len(known.left_out)
        if not (pure and whole and model.options.bootstrap and X is known.X):
            return cls.predict_path(models, X)
        votes = known.totals.copy()
        votes[np.arange(len(X)), known.y] += len(model.say_) - votes.sum(axis=1)
        return [model.conclude(votes / len(model.say_))]

    def inherit(self, larger: Self) -> None:
        super().inherit(larger)
        self._out_of_bag = larger._out_of_bag
        if self.models_:
            self.status_, self.notes_ = worst_status(self.models_)

    def oob_error(self) -> float | None:
        splitter = self.context.splitter
        if splitter.groups is not None or splitter.times is not None:
            return None  # a row's judges have seen its subject's other rows, or its future
        error = self._out_of_bag.curve[len(self.say_) - 1]
        return None if np.isnan(error) else float(error)

    def findings(self) -> Findings:
        curve = None if self.oob_error() is None else self._out_of_bag.curve[: len(self.say_)]
        return Findings(self.out_of_bag_score(), importances=self.importances(), out_of_bag=curve)

    def out_of_bag_score(self) -> dict[str, float | None]:
        return {"oob_error": self.oob_error()}


class OutOfBag:
    """Scores that are worked out when first asked for, which spares the folds of a validation."""

    def __init__(self, ensemble: Bagged, X: Floats, y: Array, left_out: Array) -> None:
        # A copy, since a cycle of references would keep a fold's rows in memory after its model.
        self.ensemble, self.X, self.y = copy(ensemble), X, y
        self.left_out = left_out  # (members, rows), packed in bits

    @property
    def curve(self) -> Floats:
        """The mean loss of the first 1, 2, ... members, over the rows that any of them left out."""
        return self._scores[0]

    @property
    def totals(self) -> Floats:
        """For each row, the summed answers of the members that left it out."""
        return self._scores[1]

    @cached_property
    def _scores(self) -> tuple[Floats, Floats]:
        totals = np.zeros((len(self.y), self.ensemble.outputs_))
        with repeated(len(self.left_out)):
            scores = map_blocks(lambda block: self._score(block, totals[block]), len(self.y))
        loss, rows = np.sum(scores, axis=0)
        return loss / np.where(rows > 0, rows, np.nan), totals

    def _score(self, block: slice, totals: Floats) -> Floats:
        """The summed loss of a block of rows, and the number scored, after each member."""
        ensemble, X, y = self.ensemble, self.X[block], self.y[block]
        judges, losses = np.zeros(len(y)), np.zeros(len(y))
        scores = np.empty((2, len(self.left_out)))
        for member, bits in enumerate(self.left_out[:, block.start // 8 :]):
            rows = np.flatnonzero(np.unpackbits(bits, count=len(y)).view(bool))
            ensemble.add(range(member, member + 1), X, rows, totals)
            judges[rows] += 1
            means = totals.take(rows, axis=0) / judges[rows, np.newaxis]
            losses[rows] = ensemble.losses(ensemble.conclude(means).values, y[rows])
            scores[:, member] = losses.sum(), np.count_nonzero(judges)
        return scores
