"""Adaline by stochastic gradient descent: one small update after every row.

The cost is the mean of ½ (target - w·x)² for targets of ±1, where each x begins with a 1 for the
bias. One row gives a noisy estimate of its gradient, and the rule steps against that at once:

    w ← w + learning_rate · (target - w·x) · x

It needs no more than a row at a time, so it can go on learning as rows arrive. The online option
plays that out: after the epochs, it makes one pass over the first m rows for each m in a range. The
curve is the mean cost met during each pass. With more than two classes each has a unit of its own,
trained against the rest, the costs are added, and the largest sum wins. An epoch takes O(n·d) for
each unit, for n rows and d features, and large data needs only a few.

A fixed rate leaves the weights jittering around the minimum, and too large a rate diverges. So with
no learning_rate, the rate is derived from the rows' lengths, no step may overshoot its own row, and
the result is the average of the later weights. With one, it is exactly the rule above. Like batch
Adaline, it is tilted by outliers and may never choose a class that lies between two others.

Unlike scikit-learn, whose SGDClassifier has a penalty and a falling rate by default, there is no
penalty, `learning_rate` is the step size itself, and `average` covers the later half of the passes.

Reference: Widrow and Hoff, "Adaptive switching circuits", IRE WESCON Convention Record (1960).
"""

from collections.abc import Iterator
from typing import Annotated, Self

import numpy as np

from mlcli.algorithms.findings import Findings
from mlcli.algorithms.linear.solvers.descent import LARGEST_COST, LearningRate, divergence_note
from mlcli.algorithms.linear.solvers.online import Epochs, OnlineLearner, Shuffle, has_levelled
from mlcli.algorithms.linear.weights import LinearUnits, unit_targets
from mlcli.algorithms.model import ClassWeight
from mlcli.algorithms.numerics.scaling import UNSCALED_NOTE, far_from_scaled
from mlcli.core.arrays import Floats, Ints
from mlcli.core.errors import UserError, count
from mlcli.core.notes import Note, warning
from mlcli.core.options import Count, NonNegative, Options, about


class StochasticAdalineOptions(Options, frozen=True):
    learning_rate: LearningRate = None
    max_iter: Epochs = 1000
    tol: Annotated[NonNegative, about("Stop when the cost falls by less; 0 never stops")] = 1e-3
    shuffle: Shuffle = True
    average: Annotated[
        bool | None, about("Average the later weights (unset: only if learning_rate is unset too)")
    ] = None
    online: Annotated[
        tuple[Count, ...],
        about("Two numbers: after the epochs, pass over the first m rows for each m between them"),
    ] = ()
    class_weight: ClassWeight = None

    def __post_init__(self) -> None:
        if self.online and (len(self.online) != 2 or self.online[0] > self.online[1]):
            raise UserError("online takes the fewest rows and then the most, such as [5, 99].")


class StochasticAdaline(LinearUnits):
    """Adaline by stochastic gradient descent: one small update after every row."""

    options: StochasticAdalineOptions

    history_: list[float]

    def fit(self, X: Floats, y: Ints, weights: Floats | None = None) -> Self:
        options, targets = self.options, unit_targets(y)
        if options.online and options.online[1] > len(X):
            raise UserError(
                f"online goes up to {count(options.online[1], 'row')}, but there are only "
                f"{len(X):,} to train on. Lower its second number."
            )
        importance = self.row_weights(y, options.class_weight, weights)
        rates, safe_rate = self._rates(X, importance)
        # A timid rate gains little in an epoch, however far it is from the minimum.
        least_gain = options.tol * min(self.learning_rate_ / safe_rate, 1.0)
        learner = OnlineLearner(X, targets, rates, importance, threshold=False)
        self.weights_, self.history_, self.status_ = learner.weights, [], "stopped"

        for order in self._passes(len(X), least_gain):
            cost = float(learner.learn(order).sum() / 2 / (importance[order].sum() or 1.0))
            if not (cost < LARGEST_COST and np.isfinite(learner.weights).all()):
                self.status_ = "diverged"
                break
            self.history_.append(cost)
            self.weights_ = learner.weights

        cost_at_zero = targets.shape[1] / 2
        if self.status_ == "diverged" or self.history_[-1] > 2 * cost_at_zero:
            self.status_ = "diverged"
        elif options.average or (options.average is None and options.learning_rate is None):
            self.weights_ = learner.average()
        self.notes_ = self._explain(safe_rate)
        if self.status_ != "diverged" and far_from_scaled(X):
            self.status_, self.notes_ = "stopped", [UNSCALED_NOTE]
        return self

    def findings(self) -> Findings:
        return super().findings().plus({"learning_rate": self.learning_rate_})

    def _passes(self, rows: int, least_gain: float) -> Iterator[Ints]:
        """The rows of each pass, in order: whole epochs until the cost levels, then the online."""
        random, options = np.random.RandomState(self.context.seed), self.options

        def reordered(order: Ints) -> Ints:
            return order[random.permutation(len(order))] if options.shuffle else order

        order = np.arange(rows)
        for _ in range(options.max_iter):
            yield (order := reordered(order))
            if has_levelled(self.history_, least_gain, patience=max(2, 400 // rows)):
                self.status_ = "converged"
                break
        if options.online:
            for arrived in range(options.online[0], options.online[1] + 1):
                yield reordered(np.arange(arrived))

    def _rates(self, X: Floats, importance: Floats) -> tuple[Floats, float]:
        """Each row's rate, and a learning_rate at which none overshoots."""
        lengths = 1 + np.einsum("ij,ij->i", X, X)  # a rate of 1 / length cancels a row's error
        pulls = importance * lengths
        derived = float(pulls.sum() / (pulls @ pulls)) / 4  # long rows count for more
        derived *= min(1000 / len(X), 1.0) ** 0.5  # many rows can afford steps that jitter less
        self.learning_rate_ = self.options.learning_rate or derived
        rates = self.learning_rate_ * importance
        if self.options.learning_rate is None:
            rates = np.minimum(rates, 1 / lengths)
        return rates, min(derived, 1 / float(pulls.max()))

    def _explain(self, safe_rate: float) -> list[Note]:
        if self.status_ == "diverged":
            return [divergence_note(self.learning_rate_, safe_rate)]
        if self.status_ == "stopped" and self.options.tol:
            text = f"The cost had not levelled off after {count(self.options.max_iter, 'epoch')}."
            return [warning("unconverged", f"{text} Raise max_iter.")]
        return []
