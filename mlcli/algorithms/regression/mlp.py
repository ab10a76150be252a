"""Multilayer perceptron: layers of simple units that together fit a curved surface.

Each hidden unit takes a weighted sum of the layer below and bends it by an activation function.
The last layer is a linear regression on the features that the hidden layers have learned:

    minimise  ( ½ Σ (prediction - y)² + ½·alpha·‖W‖² ) / n

Back-propagation gives the gradient in O(n·weights) time for each pass over the rows. L-BFGS follows
it on small data, and Adam, on shuffled batches, on large.

The cost is not convex, so another seed finds another network. It fails on unscaled features and
beyond the range of the data, and with few rows and a small `alpha` it learns the noise.

Unlike scikit-learn, it standardises y for training, so that prices and proportions need the same
settings; the cost curve is in those units. The `solver` suits the data's size, `max_iter` is 1000,
and Adam starts at a rate of 0.01 and halves it on each plateau. A converged network needs more
restraint, the more so with many features in which to find noise, so `alpha` is 0.4 for each
feature, but at most 4 and n/20. It is weighed against all the rows, not one batch, and so means the
same for every solver. `learning_rate` is the step size, sgd's momentum is the classical kind, and
for lbfgs `tol` is a share of the cost.

Reference: Rumelhart, Hinton and Williams, "Learning representations by back-propagating errors",
Nature 323 (1986).
"""

from typing import Self

from mlcli.algorithms.model import Prediction
from mlcli.algorithms.shared.multilayer import MultilayerPerceptron
from mlcli.algorithms.shared.network import squared_error
from mlcli.core.arrays import Array, Floats


class MlpRegressor(MultilayerPerceptron):
    """A neural network, trained by back-propagation."""

    mean_: float
    spread_: float

    def fit(self, X: Floats, y: Array) -> Self:
        self.mean_, self.spread_ = float(y.mean()), float(y.std())
        targets = (y[None] - self.mean_) / (self.spread_ or 1)
        self.learn(X, targets, squared_error, default_alpha=X.shape[1] * 2 / 5)
        return self

    def predict(self, X: Floats) -> Prediction:
        return Prediction(self.mean_ + self.spread_ * self.outputs(X)[:, 0])
