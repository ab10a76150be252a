"""A decision tree asks one question at a time, of the form "is this feature at most t?".

Starting from all the rows, it takes the cut that leaves the two sides least mixed, and repeats on
each side until the rows are of one class or a limit is reached. Cuts lie midway between
neighbouring values. A leaf predicts the shares of the classes among its rows. Each cut minimises

    W_left · impurity(left) + W_right · impurity(right)

where W is the rows' total weight and, with p_k the share of class k,

    Gini = 1 − Σ p_k²        entropy = −Σ p_k log₂ p_k

Equally good cuts are chosen between by the seed. A feature's importance is its share of the total
fall in impurity. Fitting n rows of d features takes time n · d · depth, and predicting a row takes
time depth. Only the order of a feature's values matters, so scaling changes nothing.

An unlimited tree learns its training rows by heart, and a small change in them can give quite
another tree: limit `max_depth` or `min_samples_leaf`, or use a forest. A slanting boundary becomes
a staircase. Importances flatter features with many distinct values.

Unlike scikit-learn, values are compared in double precision, so features near 1e9 or 1e-9 keep
their order, and a value on a cut goes left however it was rounded. `min_samples_split` and
`min_samples_leaf` are always numbers of rows.

Reference: Breiman, Friedman, Olshen and Stone, Classification and Regression Trees (1984).
"""

from typing import Annotated, Any, Literal

import numpy as np

from mlcli.algorithms.model import ClassWeight, Prediction
from mlcli.algorithms.shared.decision_tree import DecisionTree, GrowthOptions
from mlcli.core.arrays import Array, Floats
from mlcli.core.options import about


class TreeOptions(GrowthOptions, frozen=True):
    criterion: Annotated[Literal["gini", "entropy"], about("How impurity is measured")] = "gini"
    class_weight: ClassWeight = None


class TreeClassifier(DecisionTree):
    """Decision tree: a flow chart of questions about one feature at a time."""

    options: TreeOptions

    def weigh(self, y: Array, weights: Floats | None) -> Floats:
        return self.row_weights(y, self.options.class_weight, weights)

    def conclude(self, answers: Floats) -> Prediction:
        return Prediction.from_probabilities(answers)

    def summarise(self, y: Array, weights: Floats) -> dict[str, Any]:
        classes = self.context.classes
        counts, weighted = np.bincount(y, None, len(classes)), np.bincount(y, weights, len(classes))
        p = weighted[weighted > 0] / weighted.sum()
        impurity = 1 - p @ p if self.options.criterion == "gini" else p @ np.log2(1 / p)
        return {
            "impurity": float(impurity),
            "counts": counts.tolist(),
            "class": classes[weighted.argmax()],
        } | ({} if (weights == 1).all() else {"weighted_counts": weighted.tolist()})
