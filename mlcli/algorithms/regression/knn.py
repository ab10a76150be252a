"""k nearest neighbours: a row's value is the mean among the training rows nearest to it.

Nothing is optimised; fitting only remembers the rows. With N(x) the k rows nearest to x, and a
weight w_i of 1 or 1 / distance for each:

    prediction(x) = Σ over i in N(x) of w_i y_i  /  Σ over i in N(x) of w_i

k = 1 traces every training row, noise included; a larger k smooths the curve and flattens its
peaks. A training row is its own nearest neighbour, so training scores flatter it.

Time: none to fit, and training rows × features for each prediction. With many rows and few
features, a k-d tree brings that down to about log(training rows).

It fails beyond the training rows, where it cannot follow a trend; on unscaled features, since the
widest one then decides every distance; and with many irrelevant features.

Unlike scikit-learn, of rows at the same distance the earliest always counts as nearer, and p is 1
or 2 only.

Reference: Stone, Consistent nonparametric regression, Annals of Statistics 5 (1977).
"""

from mlcli.algorithms.model import Prediction
from mlcli.algorithms.shared.neighbour_model import NeighbourModel
from mlcli.core.arrays import Array, Floats


class KnnRegressor(NeighbourModel):
    """Mean of the k nearest training rows."""

    def combine(self, targets: Array, says: Floats) -> Prediction:
        return Prediction((says * targets).sum(axis=1) / says.sum(axis=1))
