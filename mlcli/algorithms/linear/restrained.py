"""Least squares held back by one setting: a penalty, or a number of features or components.

One pass over the rows serves every value of the setting, and the cross-validation that chooses it.
"""

from collections.abc import Sequence
from typing import Annotated, Self

import numpy as np

from mlcli.algorithms.findings import Findings
from mlcli.algorithms.linear.solvers.moments import Moments, measure, pool
from mlcli.algorithms.linear.weights import describe_weights, weighted_sums
from mlcli.algorithms.model import Prediction, Supervised
from mlcli.algorithms.splitter import Fold
from mlcli.core.arrays import Array, Floats
from mlcli.core.errors import UserError, count
from mlcli.core.options import NonNegative, Options, about
from mlcli.core.parallel import parallel_map


class PenaltyOptions(Options, frozen=True):
    alpha: Annotated[
        NonNegative | None, about("Strength of the penalty (unset: chosen by cross-validation)")
    ] = None
    fit_intercept: Annotated[bool, about("Fit an intercept, which is never penalised")] = True


class Restrained(Supervised):
    """The setting is the one path option. The value used is saved under its name, as `alpha_`."""

    weights_: Floats

    def solve(self, moments: Moments, values: Array, /) -> Floats:
        """The best slopes for each value of the setting, as rows."""
        raise NotImplementedError

    def candidates(self, moments: Moments) -> Array:
        """The values worth trying, strictest first, so that a tie goes to the simpler model."""
        raise NotImplementedError

    def fit(self, X: Floats, y: Floats) -> Self:
        self.fit_path([self], X, y)
        return self

    @classmethod
    def fit_path(cls, models: Sequence[Self], X: Floats, y: Floats) -> None:
        first, (setting,) = models[0], cls.path_options
        given = [getattr(model.options, setting) for model in models]
        if None in given:
            parts, folds = _measure_parts(X, y, first.context.inner_folds(len(X)))
            moments = first._prepared(pool(parts))
            chosen = first._choose(moments, parts, folds)
        else:
            moments = first._prepared(measure(X, y[:, None]))
        values = np.array([chosen if value is None else value for value in given])
        weights = moments.with_bias(first.solve(moments, values))
        for model, value, row in zip(models, values.tolist(), weights, strict=True):
            setattr(model, f"{setting}_", value)
            model.weights_ = row[None]

    def predict(self, X: Floats) -> Prediction:
        return Prediction(weighted_sums(X, self.weights_)[:, 0])

    def findings(self) -> Findings:
        used = {setting: getattr(self, f"{setting}_") for setting in self.path_options}
        return describe_weights(self.weights_, self.context).plus(used)

    def require_features(self, moments: Moments, wanted: int) -> None:
        """For a setting that counts features, or directions among them."""
        if wanted > (features := len(moments.x_mean)):
            raise UserError(
                f"{self.path_options[0]} is {wanted:,}, but the data has only "
                f"{count(features, 'feature')}."
            )

    def _prepared(self, moments: Moments) -> Moments:
        return moments

    def _choose(self, whole: Moments, parts: list[Moments], folds: list[Fold]) -> float:
        """The one with the least squared error on held-out rows. The parts' moments suffice."""
        values = self.candidates(whole)

        def held_out_errors(fold: Fold) -> Floats:
            training = self._prepared(pool([parts[at] for at in fold.fit]))
            weights = training.with_bias(self.solve(training, values))
            held = pool([parts[at] for at in fold.held])
            return held.total * held.squared_error(weights)

        errors = sum(parallel_map(held_out_errors, folds), np.zeros(len(values)))
        best: float = values[errors.argmin()].item()
        return best


class Penalised(Restrained):
    options: PenaltyOptions
    path_options = ("alpha",)

    alpha_: float

    def _prepared(self, moments: Moments) -> Moments:
        return moments if self.options.fit_intercept else moments.about_origin()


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
    return parts, list(map(Fold, having[: len(folds)], having[len(folds) :], strict=True))
