"""What ridge and lasso share: one pass over the rows, and choosing alpha by cross-validation."""

from collections.abc import Sequence
from typing import Annotated, Self

import numpy as np

from mlcli.algorithms.findings import Findings
from mlcli.algorithms.linear.solvers.moments import Moments, measure, pool
from mlcli.algorithms.linear.weights import describe_weights, weighted_sums
from mlcli.algorithms.model import Prediction, Supervised
from mlcli.algorithms.splitter import Fold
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
            parts, folds = _measure_parts(X, y, first.context.inner_folds(len(X)))
            moments = first._prepared(pool(parts))
            chosen = first._choose_alpha(moments, parts, folds)
        else:
            moments = first._prepared(measure(X, y[:, None]))
        alphas = np.array([chosen if alpha is None else alpha for alpha in given])
        weights = moments.with_bias(first.solve(moments, alphas))
        for model, alpha, row in zip(models, alphas.tolist(), weights, strict=True):
            model.alpha_, model.weights_ = alpha, row[None]

    def predict(self, X: Floats) -> Prediction:
        return Prediction(weighted_sums(X, self.weights_)[:, 0])

    def findings(self) -> Findings:
        return describe_weights(self.weights_, self.context).plus({"alpha": self.alpha_})

    def _prepared(self, moments: Moments) -> Moments:
        return moments if self.options.fit_intercept else moments.about_origin()

    def _choose_alpha(self, whole: Moments, parts: list[Moments], folds: list[Fold]) -> float:
        """The one with the least squared error on held-out rows. The parts' moments suffice."""
        alphas = self.candidates(whole)

        def held_out_errors(fold: Fold) -> Floats:
            training = self._prepared(pool([parts[at] for at in fold.fit]))
            weights = training.with_bias(self.solve(training, alphas))
            held = pool([parts[at] for at in fold.held])
            return held.total * held.squared_error(weights)

        errors = sum(parallel_map(held_out_errors, folds), np.zeros(len(alphas)))
        return float(alphas[errors.argmin()])


def _measure_parts(X: Floats, y: Floats, folds: list[Fold]) -> tuple[list[Moments], list[Fold]]:
    """Measure each row once, in parts that no fold divides. Also give the folds, made of parts."""
    roles = np.zeros(len(X), np.int64)  # a bit for each fold that fits a row, or holds it out
    for at, fold in enumerate(folds):
        roles[fold.fit] |= 1 << at
        roles[fold.held] |= 1 << at + len(folds)
    kinds = np.flatnonzero(np.bincount(roles))
    parts = parallel_map(
        lambda kind: measure(X, y[:, None], rows=np.flatnonzero(roles == kind)), kinds
    )
    having = [np.flatnonzero(kinds >> bit & 1) for bit in range(2 * len(folds))]
    return parts, list(map(Fold, having[: len(folds)], having[len(folds) :]))
