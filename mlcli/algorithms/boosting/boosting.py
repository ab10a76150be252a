"""Gradient boosting adds up many small trees, each of which corrects the sum of those before it.

Start from the best constant. In each round, find the slope g and the curvature h of every row's
cost in its present score F, grow a tree that gathers rows of like slope, and move each leaf's rows
a short way towards their least cost, by Newton's rule:

    F  ←  F − learning_rate · Σ g / (Σ h + l2_regularization)        over the rows of the leaf

For squared error −g is the residual and h is 1. For classes F is the log-odds, g = p − y and
h = p(1 − p); beyond two, each class has its own F. Trees see each column as up to 255 bins. A split
may take any set of a category's levels, and sends gaps to whichever side suits them.

The training cost falls for ever, so rows that are held out say when to stop. By default each of
five inner folds has its own booster, they stop together, and the model is their mean. Large tables
have one booster. In time order the latest rows set the number of rounds, and all are then fitted.
A feature's importance is its share of the splits' gains. Fitting takes time
rounds · rows · features · log(leaves), for each booster and each class beyond two.

Like any trees it is flat beyond the training rows, so it cannot carry a trend forward, and it makes
a staircase of a smooth surface: on few rows a linear model often wins.

Unlike scikit-learn, `early_stopping` is on unless it is false, and then `max_iter`,
`learning_rate`, `max_leaf_nodes`, `min_samples_leaf`, `l2_regularization`, `max_features`,
`max_bins` and `n_iter_no_change` suit the number of rows, and `subsample`, `random_cuts` and
`level_discount` restrain the trees. With early_stopping=false, `auto` means scikit-learn's default.
The rounds after the best are dropped, `quantile` has a default, and gradients are rounded to 13
bits or more.

Reference: Friedman, Greedy function approximation: a gradient boosting machine, Annals of
Statistics 29 (2001).
"""

import math
from functools import partial
from typing import Annotated, Literal, Self

import numpy as np
from msgspec import Meta

from mlcli.algorithms.boosting.bins import Bins
from mlcli.algorithms.boosting.boosters import Boosters
from mlcli.algorithms.boosting.losses import BinaryLogLoss, LogLoss, Loss, Pinball, SquaredError
from mlcli.algorithms.boosting.packed import Splits
from mlcli.algorithms.boosting.settings import Settings, settle, validation_folds
from mlcli.algorithms.findings import Findings, Stopping
from mlcli.algorithms.model import ClassWeight, Prediction, Supervised, Weighted
from mlcli.algorithms.numerics.probability import class_chances
from mlcli.algorithms.splitter import Fold
from mlcli.algorithms.trees.growth.grower import shares
from mlcli.core.arrays import Array, Floats
from mlcli.core.compiled import repeated
from mlcli.core.errors import UserError
from mlcli.core.notes import remark, warning
from mlcli.core.options import Count, NonNegative, Options, Positive, Share, about, tune

TRAINING, HELD_OUT = range(2)
Auto = Literal["auto"]
Fraction = Annotated[float, Meta(gt=0, lt=1)]
# To put off stopping, the held-out cost must fall by these shares of itself and of the first cost.
PROGRESS, PROGRESS_NEAR_ZERO = 1e-4, 2e-6


class BoostingOptions(Options, frozen=True):
    max_iter: Annotated[Count | Auto, about("Most rounds of boosting")] = "auto"
    learning_rate: Annotated[
        Positive | Auto, about("Shrinks each tree's step"), tune("auto", 0.02, 0.1)
    ] = "auto"
    max_leaf_nodes: Annotated[
        Annotated[int, Meta(ge=2)] | Auto | None,
        about("Most leaves of a tree (null: no limit)"),
        tune("auto", 4, 8, 24, 64),
    ] = "auto"
    max_depth: Annotated[
        Count | None, about("Most splits from the root to a leaf (unset: no limit)")
    ] = None
    min_samples_leaf: Annotated[
        Count | Auto, about("Fewest rows in a leaf"), tune("auto", 2, 20, 60)
    ] = "auto"
    l2_regularization: Annotated[
        NonNegative | Auto,
        about("Penalty on the squares of the leaves' values"),
        tune("auto", 0.1, 20.0),
    ] = "auto"
    max_features: Annotated[
        Share | Auto, about("Share of the features tried for each split"), tune("auto", 0.15, 1.0)
    ] = "auto"
    subsample: Annotated[Share | Auto, about("Share of the rows drawn for each tree")] = "auto"
    random_cuts: Annotated[
        Annotated[float, Meta(ge=0, le=1)] | Auto,
        about("Share of the features tried that offer one cut at random, not their best"),
        tune("auto", 0.0, 1.0),
    ] = "auto"
    level_discount: Annotated[
        NonNegative | Auto,
        about("A split among k levels has its gain divided by k/2 to this power"),
    ] = "auto"
    max_bins: Annotated[
        Annotated[int, Meta(ge=2, le=255)] | Auto, about("Most bins of a feature, besides its gaps")
    ] = "auto"
    early_stopping: Annotated[
        bool | Auto,
        about("auto averages a booster for each inner fold; true fits one, and false a plain one"),
    ] = "auto"
    validation_fraction: Annotated[
        Fraction, about("Share of the rows held out to stop a lone booster")
    ] = 0.1
    n_iter_no_change: Annotated[
        Count | Auto, about("Rounds without progress on the held-out rows, at which to stop")
    ] = "auto"


class Boosting(Supervised):
    options: BoostingOptions
    needs_scaling = False
    takes_gaps = takes_categories = True
    step_label = "round"
    passes = 20

    bins_: list[Array]
    baseline_: Floats  # (outputs,)
    boosters_: int
    trees_: list[Array]

    def conclude(self, scores: Floats) -> Prediction:
        """From (outputs, rows) scores."""
        raise NotImplementedError

    def learn(self, X: Floats, y: Array, weights: Floats | None, loss: Loss) -> None:
        options, baseline = self.options, loss.baseline(y, weights)
        settings = settle(options, len(X), X.shape[1], len(baseline))
        bins = Bins.learn(X, self.context.levels, settings.max_bins)
        everything = [Fold(np.arange(len(y)), np.arange(0))]
        folds = validation_folds(
            self.context, y, options.early_stopping, options.validation_fraction
        )
        boosters_for = partial(Boosters, bins, X, y, weights, loss, baseline, settings.rules)
        boosters = boosters_for(folds or everything)
        costs, rounds, scores = self._boost(boosters, settings, stopping=bool(folds))
        self._held_out = [scores[at][:, fold.held] for at, fold in enumerate(folds)]
        if folds and self.context.splitter.times is not None:  # the latest rows matter most
            boosters = boosters_for(everything)
            *_, scores = self._boost(boosters, settings._replace(max_iter=rounds), stopping=False)

        trees, gains = boosters.trees(rounds)
        self.bins_, self.trees_ = list(bins), list(trees)
        self.baseline_, self.boosters_ = baseline, len(scores)
        self._training_scores = scores.mean(axis=0)
        self._gains = np.bincount(trees.column, gains, X.shape[1]).astype(np.float64)
        self._report(costs * loss.cost_unit, rounds, settings.max_iter)

    @np.errstate(all="ignore")
    def _boost(
        self, boosters: Boosters, settings: Settings, *, stopping: bool
    ) -> tuple[Floats, int, Floats]:
        """Returns the two costs at the start and after each round, the rounds to keep, and their
        scores."""
        random = np.random.default_rng(self.context.seed)
        costs = [boosters.differentiate()]
        kept, scores, last_progress, to_beat = 0, boosters.scores, 0, math.inf
        with repeated(min(settings.max_iter, 100)):
            for rounds in range(1, settings.max_iter + 1):
                boosters.grow_trees(random)
                boosters.step(settings.learning_rate)
                costs.append(boosters.differentiate())

                training, held_out = costs[-1]
                if not stopping:
                    kept = last_progress = rounds
                elif rounds == 1 or held_out < costs[kept][HELD_OUT]:
                    kept, scores = rounds, boosters.scores.copy()
                if held_out < to_beat:
                    margin = PROGRESS * held_out + PROGRESS_NEAR_ZERO * costs[0][HELD_OUT]
                    last_progress, to_beat = rounds, held_out - margin
                if rounds - last_progress >= settings.n_iter_no_change or not np.isfinite(training):
                    break
        return np.array(costs), kept, scores

    def _report(self, costs: Floats, rounds: int, max_iter: int) -> None:
        curves = costs[1:][np.isfinite(costs[1:]).all(axis=1)].T.tolist()
        self.history_, self.status_, self.notes_ = curves[TRAINING], "converged", []
        self._rounds = rounds
        self._stopping = Stopping(curves[HELD_OUT], rounds) if self._held_out else None
        if not costs[rounds, TRAINING] <= 2 * costs[0, TRAINING]:
            self.status_ = "diverged"
            self.notes_ = [
                warning("diverged", "The cost grew instead of falling. Lower learning_rate.")
            ]
        elif self._stopping and rounds == max_iter:
            advice = (
                f"The held-out cost was still falling at round {rounds:,}. Try a higher max_iter."
            )
            self.notes_ = [remark("last-round", advice)]

    def predict(self, X: Floats) -> Prediction:
        scores = np.tile(self.baseline_[:, None], (self.boosters_, len(X)))
        Splits(*self.trees_).add(Bins(*self.bins_).apply(X), scores)
        return self.conclude(scores.reshape(self.boosters_, len(self.baseline_), -1).mean(axis=0))

    def predict_training(self, X: Floats) -> Prediction:
        return self.conclude(self._training_scores)

    def predict_held_out(self) -> Prediction:
        """For the rows of each fold in turn, by the booster that did not fit them."""
        return self.conclude(np.hstack(self._held_out))

    def findings(self) -> Findings:
        facts = {"rounds": self._rounds, "boosters": self.boosters_}
        importances = self.context.by_feature(shares(self._gains))
        return Findings(facts, importances=importances, stopping=self._stopping)


class BoostingClassifierOptions(BoostingOptions, frozen=True):
    class_weight: ClassWeight = None


class BoostingClassifier(Boosting, Weighted):
    """Gradient boosting: a sum of small trees, each correcting those before it."""

    options: BoostingClassifierOptions
    history_label = "log loss"

    def fit(self, X: Floats, y: Array, weights: Floats | None = None) -> Self:
        if weights is not None or self.options.class_weight is not None:
            weights = self.row_weights(y, self.options.class_weight, weights)
        self.learn(X, y, weights, BinaryLogLoss() if y.max() == 1 else LogLoss())
        return self

    def conclude(self, scores: Floats) -> Prediction:
        return class_chances(scores.T)


class BoostingRegressorOptions(BoostingOptions, frozen=True):
    loss: Annotated[
        Literal["squared_error", "absolute_error", "quantile"],
        about("Aim at the mean, the median or a quantile"),
    ] = "squared_error"
    quantile: Annotated[Fraction | None, about("For the quantile loss (unset: the median)")] = None

    def __post_init__(self) -> None:
        if self.quantile is not None and self.loss != "quantile":
            raise UserError(f"quantile is set, but the loss is {self.loss}. Add -p loss=quantile.")


class BoostingRegressor(Boosting):
    """Gradient boosting: a sum of small regression trees, each correcting those before it."""

    options: BoostingRegressorOptions

    unit_: float  # the target is fitted in units of about its spread, to suit single precision

    def fit(self, X: Floats, y: Array) -> Self:
        self.unit_ = math.ldexp(1, math.frexp(np.ptp(y))[1])  # a power of 2 rounds nothing
        loss = {
            "squared_error": SquaredError(self.unit_),
            "absolute_error": Pinball(0.5, factor=2, unit=self.unit_),
            "quantile": Pinball(self.options.quantile or 0.5, unit=self.unit_),
        }[self.options.loss]
        self.learn(X, y / self.unit_, None, loss)
        return self

    def conclude(self, scores: Floats) -> Prediction:
        return Prediction(scores[0] * self.unit_)
