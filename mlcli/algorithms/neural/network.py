"""A feed-forward network: its weights, its forward pass and back-propagation.

Layer l turns the units below it into a[l] = f(W[l]·a[l-1] + b[l]); the last layer has no f, and
its sums go to a loss. Back-propagation is the chain rule, applied from the top down. With δ[l] the
cost's gradient in layer l's sums:

    gradient of W[l] = δ[l]·a[l-1]ᵀ        δ[l-1] = W[l]ᵀ·δ[l] * f'

Arrays of units are (units, rows), and all weights live in one flat vector for the solvers.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from mlcli.algorithms.numerics.newton import Objective, Point
from mlcli.algorithms.numerics.probability import cross_entropy, sigmoid
from mlcli.core.arrays import Array, Floats, Ints
from mlcli.core.parallel import map_blocks

BLOCK_ROWS = 1024

ActivationName = Literal["relu", "tanh", "logistic", "identity"]
Loss = Callable[[Array, Array], tuple[Array, Array]]  # each row's loss, and its gradient in z


class Activation(NamedTuple):
    apply: Callable[[Array], Array]  # may overwrite its argument
    slope: Callable[[Array], Array | float]  # f'(z), in terms of f(z)


ACTIVATIONS: dict[ActivationName, Activation] = {
    "relu": Activation(lambda z: np.maximum(z, np.zeros_like(z[0]), out=z), lambda a: a > 0),
    "tanh": Activation(lambda z: np.tanh(z, out=z), lambda a: 1 - a * a),
    "logistic": Activation(sigmoid, lambda a: a * (1 - a)),
    "identity": Activation(lambda z: z, lambda a: 1.0),
}


def log_loss(z: Array, targets: Array) -> tuple[Array, Array]:
    losses, probabilities = cross_entropy(z.T, targets.T)
    return losses, probabilities.T - targets


def squared_error(z: Array, targets: Array) -> tuple[Array, Array]:
    residuals = z - targets.astype(z.dtype)
    return (residuals * residuals).sum(axis=0) / 2, residuals


def tanh_squared_error(z: Array, targets: Array) -> tuple[Array, Array]:
    outputs = np.tanh(z)
    losses, residuals = squared_error(outputs, np.where(targets, 1, -1))
    return losses, residuals * (1 - outputs * outputs)


class Network:
    """The shape of a network: the number of units in each layer, from inputs to outputs."""

    def __init__(self, sizes: Sequence[int], activation: ActivationName) -> None:
        self.sizes, self.activation = sizes, ACTIVATIONS[activation]
        self.size = sum((below + 1) * units for below, units in pairwise(sizes))

    def layers(self, weights: Array) -> list[tuple[Array, Array]]:
        """Views of the flat vector: each layer's (units, below) matrix and (units, 1) biases."""
        layers, at = [], 0
        for below, units in pairwise(self.sizes):
            end = at + units * below
            layers.append((weights[at:end].reshape(units, below), weights[end : end + units, None]))
            at = end + units
        return layers

    def random_weights(self, random: np.random.Generator, limit: float | None) -> Floats:
        """Glorot's range by default, which keeps the signal's variance from layer to layer."""
        weights = random.uniform(-1, 1, self.size)
        for matrix, biases in self.layers(weights):
            reach = limit or (6 / sum(matrix.shape)) ** 0.5
            matrix *= reach
            biases *= reach
        return weights

    def forward(self, layers: list[tuple[Array, Array]], X: Array) -> list[Array]:
        """The inputs, each hidden layer's units, and the output sums."""
        units = [X.T]
        for depth, (matrix, biases) in enumerate(layers, 1):
            sums = matrix @ units[-1]
            sums += biases
            units.append(sums if depth == len(layers) else self.activation.apply(sums))
        return units

    def backpropagate(
        self, weights: Array, X: Array, targets: Array, loss: Loss
    ) -> tuple[float, Array]:
        """The loss summed over the rows of X, and its gradient."""
        gradient = np.empty_like(weights)
        layers, gradients = self.layers(weights), self.layers(gradient)
        units = self.forward(layers, X)
        losses, delta = loss(units.pop(), targets)
        ones = np.ones((len(X), 1), X.dtype)
        for depth in reversed(range(len(layers))):
            np.dot(delta, units[depth].T, out=gradients[depth][0])
            np.dot(delta, ones, out=gradients[depth][1])
            if depth > 0:
                delta = np.dot(layers[depth][0].T, delta)
                delta *= self.activation.slope(units[depth])
        return float(losses.sum(dtype=np.float64)), gradient


class NetworkCost(Objective):
    """(Σ loss + ½·alpha·‖W‖²) / divisor. Biases go free."""

    def __init__(
        self,
        network: Network,
        X: Floats,
        targets: Array,
        loss: Loss,
        alpha: float,
        divisor: int,
        precision: type[np.floating] = np.float64,
    ) -> None:
        self.network, self.X, self.targets, self.loss = network, X, targets, loss
        self.rows, self.divisor, self.precision = len(X), divisor, precision
        self.ridge = np.zeros(network.size)
        for matrix, _ in network.layers(self.ridge):
            matrix[:] = alpha / divisor

    def evaluate(self, weights: Floats, batch: Ints | None = None) -> Point:
        """Exactly, or as estimated from a batch of the rows."""

        def of_block(part: slice) -> tuple[float, Array]:
            rows = part if batch is None else batch[part]
            X = self.X[rows].astype(self.precision, copy=False)
            return self.network.backpropagate(narrow, X, self.targets[:, rows], self.loss)

        narrow = weights.astype(self.precision, copy=False)
        count = self.rows if batch is None else len(batch)
        share = self.rows / count / self.divisor
        gradient = self.ridge * weights
        cost = float(gradient @ weights) / 2
        for loss, part in map_blocks(of_block, count, BLOCK_ROWS):
            cost += share * loss
            gradient += share * part
        return Point(weights, cost, gradient)
