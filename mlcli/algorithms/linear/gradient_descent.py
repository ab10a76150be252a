"""Least squares by batch gradient descent, which shows its cost at every step.

Start from zeros or `initial_weights`, and step against the gradient of the cost until it vanishes:

    J(w) = Σ (w·x - y)² / 2n        w ← w - learning_rate · Σ (w·x - y)·x / n

Each x begins with a 1, whose weight is the intercept. J is a bowl, and its lowest point is the line
that the linear model finds directly. With no learning_rate, the rate is ½ over the bowl's sharpest
curvature and the steps gather momentum. With one, the descent is exactly the rule above.

The sums over the n rows are taken once, in O(n·d²) for d features. Each step then costs O(d²).

It diverges when the rate is more than 2 over the sharpest curvature, and crawls when the bowl is a
narrow valley, as it is for unscaled or nearly collinear features.

Reference: Boyd and Vandenberghe, Convex Optimization (2004), section 9.3.
"""

from typing import Self

import numpy as np

from mlcli.algorithms.findings import DescentPath, Findings
from mlcli.algorithms.linear.solvers.descent import DescentOptions, QuadraticCost, descend
from mlcli.algorithms.linear.solvers.moments import measure
from mlcli.algorithms.linear.weights import (
    InitialWeights,
    describe_weights,
    starting_weights,
    weighted_sums,
)
from mlcli.algorithms.model import Prediction, Supervised
from mlcli.core.arrays import Floats

MOST_DRAWN_FEATURES = 100  # beyond this the bowl's matrix is too large to keep for a figure


class GradientDescentOptions(DescentOptions, frozen=True):
    initial_weights: InitialWeights = None


class GradientDescent(Supervised):
    """Least squares by batch gradient descent, which shows its cost at every step."""

    options: GradientDescentOptions
    step_label = "step"

    def fit(self, X: Floats, y: Floats) -> Self:
        self._cost = QuadraticCost(measure(X, y[:, None]))
        given = self.options.initial_weights
        start = None if given is None else starting_weights(given, 1, X.shape[1], self.context)
        # At full pace one feature is fitted in one step, which leaves no curve to learn from.
        self._descent = descent = descend(self._cost, self.options, pace=0.5, start=start)
        self.weights_, self.status_, self.notes_ = descent.weights, descent.status, descent.notes
        self.history_ = descent.costs[1:]
        return self

    def predict(self, X: Floats) -> Prediction:
        return Prediction(weighted_sums(X, self.weights_)[:, 0])

    def findings(self) -> Findings:
        facts = {
            "learning_rate": self._descent.rate,
            "initial_cost": self._descent.costs[0],
            "steps": len(self.history_),
        }
        return describe_weights(self.weights_, self.context).plus(facts, descent=self._path())

    def _path(self) -> DescentPath | None:
        context, columns = self.context, self.weights_.shape[1] - 1
        if columns > MOST_DRAWN_FEATURES:
            return None
        cost, gradient = self._cost.cost_and_gradient(np.zeros_like(self.weights_))
        scaled = bool(np.any(context.scale != 1) or np.any(context.offset != 0))
        names, path = list(context.feature_names(columns)), self._descent.path[:, 0]
        return DescentPath(names, scaled, path, self._cost.curvature(), -gradient[0], cost)
