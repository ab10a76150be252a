"""k nearest neighbours: a row is like the training rows that are nearest to it.

Nothing is optimised; fitting only remembers the rows. With N(x) the k rows nearest to x, and a
weight w_i of 1 or 1 / distance for each, a number is their mean and a class is put to their vote:

    prediction(x)  = Σ over i in N(x) of w_i y_i        /  Σ over i in N(x) of w_i
    P(class c | x) = Σ over i in N(x) of w_i [y_i = c]  /  Σ over i in N(x) of w_i

k = 1 traces every training row, noise included; a larger k smooths the answer. Tied votes go to
the lowest class. A training row is its own nearest neighbour, so training scores flatter it.

Time: none to fit, and training rows × features for each prediction. With many rows and few
features, a k-d tree brings that down to about log(training rows). With hundreds of related
features, a short sketch of each row rules out most others first.

It fails on unscaled features, since the widest one then decides every distance; with many
irrelevant features, which leave all rows about equally far apart; and beyond the training rows,
where it cannot follow a trend.

Unlike scikit-learn, of rows at the same distance the earliest always counts as nearer, and p is 1
or 2 only.

Reference: Cover and Hart, Nearest neighbor pattern classification, IEEE Transactions on Information
Theory 13 (1967).
"""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

import numpy as np
from msgspec import Meta

from mlcli.algorithms.model import Prediction, Supervised
from mlcli.algorithms.neighbours.nearest import nearest
from mlcli.core.arrays import Array, Floats
from mlcli.core.errors import UserError, count
from mlcli.core.options import Count, Options, about, tune


class KnnOptions(Options, frozen=True):
    n_neighbors: Annotated[
        Count,
        about("How many of the nearest training rows have a say"),
        tune(5, 1, 3, 9, 15, 25, 45),
    ] = 5
    weights: Annotated[
        Literal["uniform", "distance"],
        about("An equal say, or one in proportion to 1 / distance"),
        tune("uniform", "distance"),
    ] = "uniform"
    metric: Annotated[
        Literal["minkowski", "euclidean", "manhattan"],
        about("Distance between rows; minkowski leaves the choice to p"),
    ] = "minkowski"
    p: Annotated[int, Meta(ge=1, le=2), about("1 for Manhattan distance, 2 for Euclidean")] = 2

    def __post_init__(self) -> None:
        if self.metric == "euclidean" and self.p == 1:
            raise UserError("p=1 means Manhattan distance, but metric is euclidean. Give only one.")


class NeighbourModel(Supervised):
    options: KnnOptions
    path_options = ("n_neighbors", "weights")
    aliases = {"k": "n_neighbors", "n_neighbours": "n_neighbors"}

    points_: Floats
    targets_: Array

    def fit(self, X: Floats, y: Array) -> Self:
        if self.options.n_neighbors > len(X):
            raise UserError(
                f"n_neighbors is {self.options.n_neighbors:,}, but knn has only "
                f"{count(len(X), 'training row')} to choose from. Use -p n_neighbors={len(X)} or "
                "fewer."
            )
        self.points_, self.targets_ = X, y
        return self

    def predict(self, X: Floats) -> Prediction:
        return self.predict_path([self], X)[0]

    @classmethod
    def predict_path(cls, models: Sequence[Self], X: Floats) -> list[Prediction]:
        """One search serves all: the k nearest are the first k of any longer list."""
        lead, most = models[0], max(model.options.n_neighbors for model in models)
        p = 1 if lead.options.metric == "manhattan" else lead.options.p
        rows, distances = nearest(lead.points_, X, most, p)
        targets = lead.targets_[rows]
        predictions = []
        for model in models:
            k = model.options.n_neighbors
            predictions.append(model.combine(targets[:, :k], model._says(distances[:, :k])))
        return predictions

    def _says(self, distances: Floats) -> Floats:
        says = np.ones(distances.shape)
        if self.options.weights == "distance":
            # Relative to the nearest, so that neighbours at distance 0 share the whole say.
            least = distances[:, :1]
            np.divide(least, distances, out=says, where=distances > least)
        return says

    def combine(self, targets: Array, says: Floats) -> Prediction:
        """Predict from the neighbours' (rows, k) targets and their weights."""
        raise NotImplementedError


class KnnClassifier(NeighbourModel):
    """Vote among the k nearest training rows."""

    classes_: int

    def fit(self, X: Floats, y: Array) -> Self:
        self.classes_ = int(y.max()) + 1
        return super().fit(X, y)

    def combine(self, targets: Array, says: Floats) -> Prediction:
        rows = len(targets)
        boxes = np.arange(rows)[:, None] * self.classes_ + targets  # one for each row and class
        votes = np.bincount(boxes.ravel(), says.ravel(), rows * self.classes_)
        shares = votes.astype(float, copy=False).reshape(rows, self.classes_)
        shares /= says.sum(axis=1, keepdims=True)
        return Prediction.from_probabilities(shares)


class KnnRegressor(NeighbourModel):
    """Mean of the k nearest training rows."""

    def combine(self, targets: Array, says: Floats) -> Prediction:
        return Prediction((says * targets).sum(axis=1) / says.sum(axis=1))
