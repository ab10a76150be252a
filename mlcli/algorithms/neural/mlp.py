"""Multilayer perceptron: layers of simple units that together fit curved borders and surfaces.

Each hidden unit takes a weighted sum of the layer below and bends it by an activation function.
The last layer is a logistic or a linear regression on what the hidden layers have learned:

    minimise  ( Σ loss + ½·alpha·‖W‖² ) / n      loss = -ln p(true class), or ½ (prediction - y)²

A classifier with `loss: squared_error` has tanh outputs and targets of ±1 instead, as the first
back-propagation networks had. Back-propagation gives the gradient in O(n·weights) time for each
pass over the rows. L-BFGS follows it on small data, and Adam, on shuffled batches, on large.

The cost is not convex, so another seed finds another network. It fails on unscaled features and
beyond the range of the data, and with few rows and a small `alpha` it learns the noise.

Unlike scikit-learn, whose defaults stop short of convergence on small data, the `solver` suits the
data's size, `max_iter` is 1000, and Adam starts at a rate of 0.01 and halves it on each plateau. A
converged network needs more restraint, the more so with many features in which to find noise, so
for d features `alpha` is d²/25 for classes and 0.4·d for numbers, but at most 4 and n/20. It is
weighed against all the rows, not one batch, and so means the same for every solver. A numeric
target is standardised for training, and the cost curve is in those units. `learning_rate` is the
step size, sgd's momentum is the classical kind, and for lbfgs `tol` is a share of the cost.

Reference: Rumelhart, Hinton and Williams, "Learning representations by back-propagating errors",
Nature 323 (1986).
"""

from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from msgspec import Meta

from mlcli.algorithms.findings import Findings
from mlcli.algorithms.model import Prediction, Supervised
from mlcli.algorithms.neural.network import (
    BLOCK_ROWS,
    ActivationName,
    Loss,
    Network,
    NetworkCost,
    log_loss,
    squared_error,
    tanh_squared_error,
)
from mlcli.algorithms.neural.optimisers import Adam, Momentum, descend, safe_rate
from mlcli.algorithms.numerics.newton import Descent, minimise
from mlcli.algorithms.numerics.probability import class_chances, one_hot
from mlcli.algorithms.numerics.scaling import UNSCALED_NOTE, far_from_scaled
from mlcli.core.arrays import Array, Floats
from mlcli.core.errors import UserError, count
from mlcli.core.limits import require_memory
from mlcli.core.notes import warning
from mlcli.core.options import Count, NonNegative, Options, Positive, about, tune
from mlcli.core.parallel import map_blocks

MOST_ROWS_FOR_LBFGS = 1000
ADAM_RATE = 0.01


class MultilayerOptions(Options, frozen=True):
    hidden_layer_sizes: Annotated[
        Count | tuple[Count, ...],
        about("Units in the hidden layer, or in each of several"),
        tune((100,), (20,), (64, 64)),
    ] = (100,)
    activation: Annotated[ActivationName, about("Function of the hidden units")] = "relu"
    alpha: Annotated[
        NonNegative | None,
        about("Penalty on squared weights (unset: more for more features)"),
        tune(None, 0.01, 0.3, 10.0),
    ] = None
    solver: Annotated[
        Literal["auto", "lbfgs", "adam", "sgd", "gd"],
        about("sgd has batches and momentum, gd neither; auto is lbfgs on small data, else adam"),
    ] = "auto"
    learning_rate: Annotated[
        Positive | None, about("Step size of adam, sgd and gd (unset: from the data)")
    ] = None
    batch_size: Annotated[
        Count | Literal["auto"], about("Rows for each step of adam and sgd (auto: 200 to 1000)")
    ] = "auto"
    momentum: Annotated[float, Meta(ge=0, lt=1), about("Share of the last step that sgd keeps")] = (
        0.9
    )
    average_loss: Annotated[bool, about("Average the cost over the rows, or else sum it")] = True
    init_range: Annotated[
        Positive | None, about("Start uniformly within ± this (unset: by each layer's size)")
    ] = None
    max_iter: Annotated[Count, about("Most passes over the rows")] = 1000
    tol: Annotated[NonNegative, about("Stop when the cost changes by less than this")] = 1e-4

    def __post_init__(self) -> None:
        if self.solver == "lbfgs" and self.sets_steps:
            raise UserError(
                "solver lbfgs takes no learning_rate or batch_size. Use solver adam or sgd."
            )
        if self.solver == "gd" and self.batch_size != "auto":
            raise UserError("solver gd uses every row in each step. Use solver sgd for batches.")

    @property
    def sets_steps(self) -> bool:
        return self.learning_rate is not None or self.batch_size != "auto"


class MultilayerPerceptron(Supervised):
    options: MultilayerOptions
    step_label = "epoch"
    aliases: ClassVar = {"learning_rate_init": "learning_rate"}

    sizes_: list[int]
    weights_: Floats
    solver_: str
    alpha_: float
    _initial_cost: float | None = None  # only L-BFGS prices the starting weights

    def findings(self) -> Findings:
        shape = {"layers": list(self.sizes_), "parameters": len(self.weights_)}
        solved = {"solver": self.solver_, "alpha": self.alpha_, "iterations": len(self.history_)}
        start = {} if self._initial_cost is None else {"initial_cost": self._initial_cost}
        return Findings(shape | solved | start)

    def outputs(self, X: Floats) -> Floats:
        """The last layer's sums, (rows, outputs)."""
        network = Network(self.sizes_, self.options.activation)
        layers = network.layers(self.weights_)
        blocks = map_blocks(lambda rows: network.forward(layers, X[rows])[-1], len(X), BLOCK_ROWS)
        return np.hstack(blocks).T

    @np.errstate(all="ignore")
    def learn(self, X: Floats, targets: Array, loss: Loss, default_alpha: float) -> None:
        """Fit the weights to targets of shape (outputs, rows)."""
        options = self.options
        hidden = options.hidden_layer_sizes
        self.sizes_ = [X.shape[1], *([hidden] if isinstance(hidden, int) else hidden), len(targets)]
        network = Network(self.sizes_, options.activation)
        small = len(X) <= MOST_ROWS_FOR_LBFGS and not options.sets_steps
        self.solver_ = options.solver if options.solver != "auto" else "lbfgs" if small else "adam"
        copies = 30 if self.solver_ == "lbfgs" else 9  # of the weights
        require_memory(
            8 * (copies * network.size + 2 * min(len(X), BLOCK_ROWS) * sum(self.sizes_)),
            f"A network of {network.size:,} weights",
            "Use smaller hidden_layer_sizes.",
        )
        # Single precision is twice as fast, and ample unless the features are far from scaled.
        precision = np.float32 if max(X.max(), -X.min()) < 1e4 else np.float64
        divisor = len(X) if options.average_loss else 1
        default_alpha = min(default_alpha, 4.0, len(X) / 20)  # or it would outweigh a few rows
        self.alpha_ = default_alpha if options.alpha is None else options.alpha
        cost = NetworkCost(network, X, targets, loss, self.alpha_, divisor, precision)
        random = np.random.default_rng(self.context.seed)
        start = network.random_weights(random, options.init_range)
        self.weights_, self.history_, self.status_ = self._solve(cost, start, random)
        self._initial_cost, self.notes_ = cost.initial_cost, []
        if self.status_ == "diverged":
            rate = self._default_rate(cost, start)
            advice = f"The cost grew instead of falling. Try learning_rate={rate:.2g}."
            self.notes_ = [warning("diverged", advice)]
        elif far_from_scaled(X):
            self.status_, self.notes_ = "stopped", [UNSCALED_NOTE]
        elif self.status_ == "stopped" and options.tol:
            epochs = count(len(self.history_), "epoch")
            advice = f"The cost had not levelled off after {epochs}. Raise max_iter."
            self.notes_ = [warning("unconverged", advice)]

    def _solve(self, cost: NetworkCost, start: Floats, random: np.random.Generator) -> Descent:
        options = self.options
        if self.solver_ == "lbfgs":
            return minimise(cost, start, options.max_iter, options.tol)
        rate = options.learning_rate or self._default_rate(cost, start)
        if self.solver_ == "gd":
            rule, batch_size = Momentum(rate, 0.0), cost.rows
        else:
            rule = Adam(rate) if self.solver_ == "adam" else Momentum(rate, options.momentum)
            batch_size = min(max(cost.rows // 100, 200), 1000)
        if options.batch_size != "auto":
            batch_size = options.batch_size
        return descend(cost, start, rule, batch_size, options.max_iter, options.tol, random)

    def _default_rate(self, cost: NetworkCost, start: Floats) -> float:
        if self.solver_ == "adam":
            # Each weight moves by about the rate, so a unit with many inputs moves further.
            return ADAM_RATE * min(1, 100 / max(self.sizes_[:-1]))
        return safe_rate(cost, start)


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
