"""Kernel ridge regression, the smooth member of the blend: a weighted sum of bumps.

Each bump is a Matérn kernel k(r) = (1 + r)·exp(−r) of the distance r from a landmark, which is one
of some hundreds of the rows. With K the kernel between rows and landmarks, and L that among the
landmarks, the weights solve

    (KᵀK + alpha·L) β = Kᵀy

With every row a landmark, that is the mean of a Gaussian process. Classes are fitted as 0/1
columns. It takes time rows · landmarks², and wants distances of about 1.

Reference: Rasmussen and Williams, Gaussian Processes for Machine Learning (2006), section 8.3.
"""

from typing import Self

import numpy as np

from mlcli.algorithms.model import Prediction, Supervised
from mlcli.algorithms.numerics.distances import squared_distances
from mlcli.algorithms.splitter import Fold, sample_rows
from mlcli.core.arrays import Array, Floats, Ints
from mlcli.core.parallel import map_blocks, parallel_map

ALPHAS = 4.0 ** np.arange(2, -5, -1)
JITTER = 1e-6  # keeps the equations solvable when landmarks coincide
LEAST_CHANCE = 1e-3
BLOCK_ROWS = 2048


class KernelRidge(Supervised):
    """Kernel ridge regression on landmarks, for numbers or classes."""

    landmarks_: Floats
    mean_: Floats  # (outputs,)
    weights_: Floats  # (landmarks, outputs)

    def fit_on_folds(self, X: Floats, y: Array, folds: list[Fold], landmarks: int) -> Self:
        """The folds choose alpha, and then all the rows are fitted."""
        targets = np.eye(y.max() + 1)[y] if self.context.classes else y[:, None]
        self.landmarks_ = X[sample_rows(len(X), landmarks, self.context.seed)]
        self.mean_, everything = targets.mean(axis=0), np.arange(len(X))
        targets = targets - self.mean_
        among = self._kernel(self.landmarks_) + JITTER * np.eye(len(self.landmarks_))

        def products(rows: Ints) -> Floats:
            """KᵀK and Kᵀy, side by side."""
            total = np.zeros((len(among), len(among) + len(self.mean_)))
            for block in np.split(rows, range(BLOCK_ROWS, len(rows), BLOCK_ROWS)):
                K = self._kernel(X[block])
                total += np.hstack([K.T @ K, K.T @ targets[block]])
            return total

        def solve(sums: Floats, alpha: float) -> Floats:
            gram, moments = np.hsplit(sums, [len(among)])
            return np.linalg.solve(gram + alpha * among, moments).astype(np.float64)

        def predict_held(fold: Fold) -> Floats:
            sums = whole - products(np.delete(everything, fold.fit))
            weights = np.hstack([solve(sums, alpha) for alpha in ALPHAS])
            return self._sums(X[fold.held], weights).reshape(len(fold.held), len(ALPHAS), -1)

        whole = sum(parallel_map(products, np.array_split(everything, 4)), np.zeros(1))
        answers = np.concatenate(parallel_map(predict_held, folds))
        truth = targets[np.concatenate([fold.held for fold in folds])]
        best = ((answers - truth[:, None]) ** 2).sum(axis=(0, 2)).argmin()
        self.weights_, self._held_out = solve(whole, ALPHAS[best]), answers[:, best]
        return self

    def predict(self, X: Floats) -> Prediction:
        return self._conclude(self._sums(X, self.weights_))

    def predict_held_out(self) -> Prediction:
        return self._conclude(self._held_out)

    def _kernel(self, X: Floats) -> Floats:
        distances = np.sqrt(squared_distances(X, self.landmarks_))
        bumps: Floats = np.exp(-distances)
        distances += 1
        bumps *= distances
        return bumps

    def _sums(self, X: Floats, weights: Floats) -> Floats:
        return np.concatenate(map_blocks(lambda rows: self._kernel(X[rows]) @ weights, len(X), 256))

    def _conclude(self, sums: Floats) -> Prediction:
        answers = sums + self.mean_
        if not self.context.classes:
            return Prediction(answers[:, 0])
        chances = np.maximum(answers, LEAST_CHANCE)
        return Prediction.from_probabilities(chances / chances.sum(axis=1, keepdims=True))
