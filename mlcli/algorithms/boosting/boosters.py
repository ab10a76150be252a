"""The state of a fit: boosters that advance together, each with its own rows held out.

Every booster keeps scores for all the rows, so held-out costs and predictions come for nothing.
"""

import numpy as np

from mlcli.algorithms.boosting.bins import Bins
from mlcli.algorithms.boosting.growth.grower import Grower
from mlcli.algorithms.boosting.growth.state import Rules
from mlcli.algorithms.boosting.losses import Loss, Pinball
from mlcli.algorithms.boosting.packed import Splits
from mlcli.algorithms.splitter import Fold
from mlcli.core.arrays import Array, Floats
from mlcli.core.parallel import map_blocks

SCORES_AT_ONCE = 50_000  # which stay in the processor's cache


class Boosters:
    def __init__(
        self,
        bins: Bins,
        X: Floats,
        y: Array,
        weights: Floats | None,
        loss: Loss,
        baseline: Floats,
        rules: Rules,
        folds: list[Fold],
    ) -> None:
        """There is a booster for each fold, and each starts from the `baseline` scores."""
        self.y, self.loss = y, loss
        self.weights = None if weights is None else weights.astype(np.float32)
        # Each row's share of the training cost and of the held-out cost.
        self._shares = np.zeros((2, len(folds), len(y)), np.float32)
        for booster, fold in enumerate(folds):
            for shares, rows in zip(self._shares[:, booster], fold, strict=True):
                shares[rows] = 1 if weights is None else weights[rows]
        self._fitted = self._shares[0] > 0
        self._shares /= np.maximum(self._shares.sum(axis=(1, 2), keepdims=True, dtype=float), 1e-30)

        self._grower = Grower(bins, X, self._fitted, len(baseline), rules)
        self.scores = np.tile(baseline[:, None], (len(folds), 1, len(y)))
        self._block_rows = max(SCORES_AT_ONCE // len(self._grower.round.sizes), 1024)
        self._rounds: list[tuple[Array, ...]] = []

    def differentiate(self) -> Floats:
        """Find each row's gradient and hessian. Returns the training cost and the held-out cost."""
        this, shape = self._grower.round, self.scores.shape
        gradients, hessians = this.gradients.reshape(shape), this.hessians.reshape(shape)

        def of_block(rows: slice) -> tuple[Array, Array]:
            g, h = gradients[..., rows], hessians[..., rows]
            costs, g[:], h[:] = self.loss.derivatives(self.scores[..., rows], self.y[rows])
            if self.weights is not None:
                g *= self.weights[rows]
                h *= self.weights[rows]
            largest = np.array([np.abs(g).max(axis=2), h.max(axis=2)])
            return np.einsum("pbr,br->p", self._shares[..., rows], costs), largest

        costs, largest = zip(*map_blocks(of_block, len(self.y), self._block_rows), strict=True)
        self._largest = np.max(largest, axis=0).reshape(2, -1).T.astype(np.float64)
        total: Floats = np.sum(costs, axis=0, dtype=np.float64)
        return total

    def grow_trees(self, random: np.random.Generator) -> None:
        """One for each booster and output, whose leaves hold the steps that lower the cost most."""
        self._grower.grow(self._largest, random)
        if isinstance(self.loss, Pinball):
            this, residuals = self._grower.round, self.y - self.scores[:, 0]
            fitted = residuals[self._fitted], this.leaves[self._fitted]
            this.values[:] = self.loss.best_steps(*fitted, len(this.values))

    def step(self, learning_rate: float) -> None:
        this = self._grower.round
        steps, leaves = learning_rate * this.values, this.leaves.reshape(self.scores.shape)

        def move(rows: slice) -> None:
            self.scores[..., rows] += steps.take(leaves[..., rows], mode="clip")

        map_blocks(move, len(self.y), self._block_rows)
        used = np.flatnonzero(np.arange(self._grower.rules.max_leaf_nodes) < this.sizes[:, None])
        by_leaf = this.parent, this.column, this.staying, steps, this.gains
        self._rounds.append((this.sizes.copy(), *(each.take(used, axis=0) for each in by_leaf)))

    def trees(self, rounds: int) -> tuple[Splits, Floats]:
        """Those of the first rounds, and each split's gain."""
        *trees, gains = map(np.concatenate, zip(*self._rounds[:rounds], strict=True))
        return Splits._make(trees), gains
