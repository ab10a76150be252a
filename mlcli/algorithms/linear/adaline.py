"""A linear unit fitted to targets of ±1 by batch gradient descent.

Adaline learns from its sum w·x before the threshold. So unlike the perceptron it has a smooth cost,
and a best answer even when no line separates the classes. Each x begins with a 1, for the bias:

    J(w) = ½ Σ (target - w·x)²        w ← w + learning_rate · Σ (target - w·x)·x

The cost is a sum, so more rows need a smaller rate. With no learning_rate, the rate is 1 over the
cost's sharpest curvature and the steps gather momentum. With one, the descent is exactly the rule
above. The curve shows the cost before each update. With more than two classes each has a unit of
its own, trained against the rest, the costs are added, and the largest sum wins.

The sums over the n rows are taken once, in O(n·d²) for d features. An epoch then costs O(d²).

It diverges when the rate is too large, which unscaled features make likely. Squared error also
punishes rows for being far on the right side, so outliers tilt the boundary, and a class that lies
between two others may never win.

Reference: Widrow and Hoff, "Adaptive switching circuits", IRE WESCON Convention Record (1960).
"""

from typing import Annotated, Self

from mlcli.algorithms.findings import Findings
from mlcli.algorithms.linear.solvers.descent import (
    DescentOptions,
    QuadraticCost,
    Tolerance,
    descend,
)
from mlcli.algorithms.linear.solvers.moments import measure
from mlcli.algorithms.linear.weights import LinearUnits, unit_targets
from mlcli.algorithms.model import ClassWeight
from mlcli.core.arrays import Floats, Ints
from mlcli.core.options import Count, about


class AdalineOptions(DescentOptions, frozen=True):
    max_iter: Annotated[Count, about("Most epochs, each of which is one update")] = 10_000
    tol: Tolerance = 1e-5
    class_weight: ClassWeight = None


class Adaline(LinearUnits):
    """A linear unit fitted to targets of ±1 by batch gradient descent."""

    options: AdalineOptions

    def fit(self, X: Floats, y: Ints, weights: Floats | None = None) -> Self:
        if weights is not None or self.options.class_weight is not None:
            weights = self.row_weights(y, self.options.class_weight, weights)
        moments = measure(X, unit_targets(y), weights)
        descent = descend(QuadraticCost(moments, size=moments.total), self.options)
        self.weights_, self.status_, self.notes_ = descent.weights, descent.status, descent.notes
        self.history_, self.learning_rate_ = descent.costs[:-1], descent.rate
        return self

    def findings(self) -> Findings:
        return super().findings().plus({"learning_rate": self.learning_rate_})
