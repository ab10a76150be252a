"""Learning one row at a time, by the rule that the perceptron and Adaline share.

    w ← w + rate · (target - output) · x

They differ in one thing. The perceptron's output is the sign of the sum w·x, and Adaline's is the
sum itself.

On noisy data the weights never come to rest, but wander around the answer. Their average is far
nearer to it than the last of them (Polyak and Juditsky, SIAM Journal on Control and Optimization
30, 1992), so the learner keeps that too.
"""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.compiled import compiled
from mlcli.core.options import Count, about

Epochs = Annotated[Count, about("Most passes over the rows")]
Shuffle = Annotated[bool, about("Reorder the rows before each epoch")]


@compiled
def learn_rows(
    X: Floats,
    targets: Floats,
    rates: Floats,
    importance: Floats,
    order: Ints,
    threshold: bool,
    weights: Floats,
    lag: Floats,
    squared_errors: Floats,
) -> None:
    """One pass. `lag` sums each change times when it came, which yields the mean of the weights."""
    for time in range(len(order)):
        row = order[time]
        x = X[row]
        for unit in range(len(weights)):
            w, late = weights[unit], lag[unit]
            output = 0.0
            for j in range(len(x)):
                output += w[j + 1] * x[j]
            output += w[0]
            if threshold:
                output = 1.0 if output >= 0 else -1.0
            error = targets[row, unit] - output
            if error != 0:
                squared_errors[unit] += importance[row] * error * error
                change = rates[row] * error
                w[0] += change
                late[0] += time * change
                for j in range(len(x)):
                    move = change * x[j]
                    w[j + 1] += move
                    late[j + 1] += time * move


class OnlineLearner:
    """Units that start from zero. Each row has its own rate, and its importance to the cost."""

    def __init__(
        self, X: Floats, targets: Floats, rates: Floats, importance: Floats, *, threshold: bool
    ) -> None:
        self._rows = X, targets, rates, importance
        self._threshold = threshold
        self._means: list[Floats] = []
        self.weights = np.zeros((targets.shape[1], 1 + X.shape[1]))

    def learn(self, order: Ints) -> Floats:
        """Visit rows in this order. Gives each unit's sum of squared errors, taken on the way."""
        self.weights = self.weights.copy()
        lag, squared_errors = np.zeros_like(self.weights), np.zeros(len(self.weights))
        one_pass = learn_rows.sized(len(order) * self.weights.size * (3 if self._threshold else 9))
        one_pass(*self._rows, order, self._threshold, self.weights, lag, squared_errors)
        self._means.append(self.weights - lag / len(order))
        return squared_errors

    def average(self) -> Floats:
        """The mean weights over the later half of the passes."""
        mean: Floats = np.mean(self._means[len(self._means) // 2 :], axis=0)
        return mean


def has_levelled(history: Sequence[float], least_gain: float, patience: int) -> bool:
    """Whether the last `patience` epochs failed to beat the best before them by enough."""
    earlier, latest = history[:-patience], history[-patience:]
    return bool(least_gain and earlier) and min(latest) > min(earlier) - least_gain
