"""k nearest neighbours: a row takes the commonest class among the training rows nearest to it.

Nothing is optimised; fitting only remembers the rows. With N(x) the k rows nearest to x, and a
weight w_i of 1 or 1 / distance for each:

    P(class c | x) = Σ over i in N(x) of w_i [y_i = c]  /  Σ over i in N(x) of w_i

k = 1 traces every training row, noise included; a larger k smooths the boundary. Tied votes go to
the lowest class. A training row is its own nearest neighbour, so training scores flatter it.

Time: none to fit, and training rows × features for each prediction. With many rows and few
features, a k-d tree brings that down to about log(training rows).

It fails on unscaled features, since the widest one then decides every distance, and with many
irrelevant features, which leave all rows about equally far apart.

Unlike scikit-learn, of rows at the same distance the earliest always counts as nearer, and p is 1
or 2 only.

Reference: Cover and Hart, Nearest neighbor pattern classification, IEEE Transactions on Information
Theory 13 (1967).
"""

from typing import Self

import numpy as np

from mlcli.algorithms.model import Prediction
from mlcli.algorithms.shared.neighbour_model import NeighbourModel
from mlcli.core.arrays import Array, Floats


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
        shares = votes.reshape(rows, self.classes_) / says.sum(axis=1, keepdims=True)
        return Prediction.from_probabilities(shares)
