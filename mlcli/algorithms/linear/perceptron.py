"""The first learning rule: move the boundary towards each row that it gets wrong.

A unit outputs +1 if w·x ≥ 0 and -1 otherwise, where each x begins with a 1 whose weight is the
bias. Start from zero, and for each row in turn:

    w ← w + learning_rate · (target - output) · x

A right answer changes nothing. If some line separates the classes, the updates end after finitely
many mistakes. With more than two classes each has a unit of its own, trained against the rest, and
the largest sum wins. An epoch takes O(n·d) for each unit, for n rows and d features.

If no line separates the classes, as with XOR, the updates never end, and the last weights depend on
which rows came last. Even when one does, it finds any such line, however near to the rows.

Unlike scikit-learn, a unit that is still making mistakes at the end gives the average of its later
weights, which predicts much better than the last; set average to false for the plain rule. The
error target - output is ±2, so learning_rate 0.5 takes the steps of scikit-learn's eta0 = 1, and
`tol` is measured in updates per row, not in loss.

Reference: Rosenblatt, "The perceptron: a probabilistic model for information storage and
organization in the brain", Psychological Review 65 (1958).
"""

from typing import Annotated, Self

import numpy as np

from mlcli.algorithms.findings import Findings
from mlcli.algorithms.linear.solvers.online import Epochs, OnlineLearner, Shuffle, has_levelled
from mlcli.algorithms.linear.weights import LinearUnits, unit_targets
from mlcli.algorithms.model import ClassWeight
from mlcli.algorithms.numerics.scaling import UNSCALED_NOTE, far_from_scaled
from mlcli.core.arrays import Floats, Ints
from mlcli.core.errors import count
from mlcli.core.notes import Note, remark
from mlcli.core.options import NonNegative, Options, Positive, about


class PerceptronOptions(Options, frozen=True):
    learning_rate: Annotated[Positive, about("Step size, which only scales the weights")] = 0.5
    max_iter: Epochs = 1000
    tol: Annotated[
        NonNegative, about("Stop when updates per row fall by less than this; 0 never stops")
    ] = 1e-3
    shuffle: Shuffle = True
    average: Annotated[bool, about("Average the weights of a unit that never settles")] = True
    class_weight: ClassWeight = None


class Perceptron(LinearUnits):
    """The first learning rule: move the boundary towards each row that it gets wrong."""

    options: PerceptronOptions
    history_label = "updates"

    def fit(self, X: Floats, y: Ints, weights: Floats | None = None) -> Self:
        options, rows = self.options, len(X)
        rates = options.learning_rate * self.row_weights(y, options.class_weight, weights)
        learner = OnlineLearner(X, unit_targets(y), rates, np.sign(rates), threshold=True)
        random, order = np.random.RandomState(self.context.seed), np.arange(rows)
        patience = max(2, 2000 // rows)  # on few rows, many epochs may pass before a clean one
        history: list[int] = []
        levelled = False

        while len(history) < options.max_iter and not levelled:
            if options.shuffle:
                order = order[random.permutation(rows)]
            updates = learner.learn(order) / 4  # a mistake is an error of ±2
            history.append(int(updates.sum()))
            clean = options.tol > 0 and history[-1] == 0
            levelled = clean or has_levelled(history, options.tol * rows, patience)

        averaged = options.average & (updates > 0)
        self.weights_ = np.where(averaged[:, None], learner.average(), learner.weights)
        self.history_ = history
        settled = history[-1] == 0 or (levelled and options.average)
        self.status_ = "converged" if settled else "stopped"
        self.notes_ = [self._explain_mistakes()] if history[-1] else []
        if history[-1] and far_from_scaled(X):
            self.status_, self.notes_ = "stopped", [*self.notes_, UNSCALED_NOTE]
        return self

    def findings(self) -> Findings:
        clean = (epoch for epoch, updates in enumerate(self.history_, start=1) if updates == 0)
        return super().findings().plus({"first_clean_epoch": next(clean, None)})

    def _explain_mistakes(self) -> Note:
        ending = ", so the weights are an average" if self.options.average else ""
        epochs = count(len(self.history_), "epoch")
        return remark(
            "not-separable", f"No line separating the classes was found in {epochs}{ending}."
        )
