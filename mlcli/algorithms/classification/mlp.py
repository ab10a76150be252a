"""Multilayer perceptron: layers of simple units that together draw curved borders.

Each hidden unit takes a weighted sum of the layer below and bends it by an activation function.
The last layer is a logistic regression on the features that the hidden layers have learned:

    minimise  ( Σ -ln p(true class) + ½·alpha·‖W‖² ) / n

With `loss: squared_error` the outputs are tanh units instead, and the loss is ½ Σ (output - t)² for
targets t of ±1, as in the first back-propagation networks. Back-propagation gives the gradient in
O(n·weights) time for each pass over the rows. L-BFGS follows it on small data, and Adam, on
shuffled batches, on large.

The cost is not convex, so another seed finds another network. It fails on unscaled features, and
with few rows and a small `alpha` it learns the noise.

Unlike scikit-learn, whose defaults stop short of convergence on small data, the `solver` suits the
data's size, `max_iter` is 1000, and Adam starts at a rate of 0.01 and halves it on each plateau. A
converged network needs more restraint, the more so with many features in which to find noise, so
`alpha` is d²/25 for d features, but at most 4 and n/20. It is weighed against all the rows, not one
batch, and so means the same for every solver. `learning_rate` is the step size, sgd's momentum is
the classical kind, and for lbfgs `tol` is a share of the cost.

Reference: Rumelhart, Hinton and Williams, "Learning representations by back-propagating errors",
Nature 323 (1986).
"""

from typing import Annotated, Literal, Self

from mlcli.algorithms.model import Prediction
from mlcli.algorithms.shared.multilayer import MultilayerOptions, MultilayerPerceptron
from mlcli.algorithms.shared.network import log_loss, tanh_squared_error
from mlcli.algorithms.shared.probability import class_chances, one_hot
from mlcli.core.arrays import Array, Floats
from mlcli.core.options import about


class MlpClassifierOptions(MultilayerOptions, frozen=True):
    loss: Annotated[
        Literal["log_loss", "squared_error"],
        about("log_loss on softmax outputs, or squared_error on tanh outputs"),
    ] = "log_loss"


class MlpClassifier(MultilayerPerceptron):
    """A neural network, trained by back-propagation."""

    options: MlpClassifierOptions

    def fit(self, X: Floats, y: Array) -> Self:
        loss = log_loss if self.options.loss == "log_loss" else tanh_squared_error
        self.learn(X, one_hot(y), loss, default_alpha=X.shape[1] ** 2 / 25)
        return self

    def predict(self, X: Floats) -> Prediction:
        if self.options.loss == "log_loss":
            return class_chances(self.outputs(X))
        # tanh(z), moved from -1..1 to 0..1, is sigmoid(2z).
        return class_chances(2 * self.outputs(X), one_vs_rest=True)
