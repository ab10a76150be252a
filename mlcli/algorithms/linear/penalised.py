"""What ridge and lasso share: one pass over the rows, and choosing alpha by cross-validation."""

from collections.abc import Sequence
from typing import Annotated, Any, Self

import numpy as np

from mlcli.algorithms.linear.solvers.moments import Moments, measure, pool
from mlcli.algorithms.linear.weights import describe_weights, weighted_sums
from mlcli.algorithms.model import INNER_FOLDS, Prediction, Supervised
from mlcli.core.arrays import Floats
from mlcli.core.options import NonNegative, Options, about
from mlcli.core.parallel import parallel_map


class PenaltyOptions(Options, frozen=True):
    alpha: Annotated[
        NonNegative | None, about("Strength of the penalty (unset: chosen by cross-validation)")
    ] = None
    fit_intercept: Annotated[bool, about("Fit an intercept, which is never penalised")] = True


class Penalised(Supervised):
    options: PenaltyOptions
    path_options = ("alpha",)

    alpha_: float
    weights_: Floats

    def solve(self, moments: Moments, alphas: Floats) -> Floats:
        """The best slopes for each alpha, as rows."""
        raise NotImplementedError

    def candidates(self, moments: Moments) -> Floats:
        """The alphas worth trying, largest first, so that a tie goes to the simpler model."""
        raise NotImplementedError

    def fit(self, X: Floats, y: Floats) -> Self:
        self.fit_path([self], X, y)
        return self

    @classmethod
    def fit_path(cls, models: Sequence[Self], X: Floats, y: Floats) -> None:
        first = models[0]
        given = [model.options.alpha for model in models]
        if None in given:
            folds = first._measure_folds(X, y)
            moments, chosen = first._prepared(pool(folds)), first._choose_alpha(folds)
        else:
            moments = first._prepared(measure(X, y[:, None]))
        alphas = np.array([chosen if alpha is None else alpha for alpha in given])
        weights = moments.with_bias(first.solve(moments, alphas))
        for model, alpha, row in zip(models, alphas.tolist(), weights, strict=True):
            model.alpha_, model.weights_ = alpha, row[None]

    def predict(self, X: Floats) -> Prediction:
        return Prediction(weighted_sums(X, self.weights_)[:, 0])

    def describe(self) -> dict[str, Any]:
        return describe_weights(self.weights_, self.context) | {"alpha": self.alpha_}

    def _prepared(self, moments: Moments) -> Moments:
        return moments if self.options.fit_intercept else moments.about_origin()

    def _measure_folds(self, X: Floats, y: Floats) -> list[Moments]:
        order = np.random.RandomState(self.context.seed).permutation(len(X))
        folds = self.context.subject_folds() or np.array_split(order, min(INNER_FOLDS, len(X)))
        return parallel_map(lambda rows: measure(X, y[:, None], rows=np.sort(rows)), folds)

    def _choose_alpha(self, folds: list[Moments]) -> float:
        """The one with the least squared error on held-out rows. The folds' moments suffice."""
        alphas = self.candidates(self._prepared(pool(folds)))
        if len(folds) == 1:
            return float(alphas[0])

        def held_out_errors(fold: int) -> Floats:
            training = self._prepared(pool(folds[:fold] + folds[fold + 1 :]))
            weights = training.with_bias(self.solve(training, alphas))
            return folds[fold].total * folds[fold].squared_error(weights)

        errors = np.sum(parallel_map(held_out_errors, range(len(folds))), axis=0)
        return float(alphas[errors.argmin()])
