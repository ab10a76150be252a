"""A regression tree cuts the rows into boxes, and predicts the mean target of each box.

Starting from all the rows, it takes the cut "is this feature at most t?" that minimises

    Σ_left w (y − mean_left)² + Σ_right w (y − mean_right)²

and repeats on each side until the targets are equal or a limit is reached. Cuts lie midway between
neighbouring values, and equally good ones are chosen between by the seed. A node's impurity is the
variance of its targets, and a feature's importance is its share of the total fall in squared error.
Fitting n rows of d features takes time n · d · depth, and predicting a row takes time depth.

The prediction is a staircase: it follows a smooth trend poorly, and is flat beyond the training
rows. An unlimited tree learns the noise too: limit `max_depth` or `min_samples_leaf`, or use a
forest.

Unlike scikit-learn, values are compared in double precision, so features near 1e9 or 1e-9 keep
their order, and a value on a cut goes left however it was rounded. `min_samples_split` and
`min_samples_leaf` are always numbers of rows.

Reference: Breiman, Friedman, Olshen and Stone, Classification and Regression Trees (1984).
"""

from typing import Annotated, Any, Literal

import numpy as np

from mlcli.algorithms.model import Prediction
from mlcli.algorithms.shared.decision_tree import DecisionTree, GrowthOptions
from mlcli.core.arrays import Array, Floats
from mlcli.core.options import about


class TreeOptions(GrowthOptions, frozen=True):
    criterion: Annotated[Literal["squared_error"], about("How impurity is measured")] = (
        "squared_error"
    )


class TreeRegressor(DecisionTree):
    """Regression tree: the mean target of the rows that answer its questions alike."""

    options: TreeOptions

    def conclude(self, answers: Floats) -> Prediction:
        return Prediction(answers[:, 0])

    def summarise(self, y: Array, weights: Floats) -> dict[str, Any]:
        mean = np.average(y, weights=weights)
        variance = np.average((y - mean) ** 2, weights=weights)
        return {"impurity": float(variance), "value": float(mean)}
