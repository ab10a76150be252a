"""Linear units as classifiers: one for two classes, or else one for each against the rest."""

import numpy as np

from mlcli.algorithms.findings import Findings
from mlcli.algorithms.linear.weights import describe_weights, weighted_sums
from mlcli.algorithms.model import Prediction, Weighted
from mlcli.algorithms.numerics.probability import one_hot
from mlcli.core.arrays import Floats, Ints


def unit_targets(y: Ints) -> Floats:
    """(rows, units): +1 where a row is of the unit's class, and -1 elsewhere."""
    return np.where(np.ascontiguousarray(one_hot(y).T), 1.0, -1.0)


class LinearUnits(Weighted):
    step_label = "epoch"

    weights_: Floats  # (units, 1 + features), bias first

    def predict(self, X: Floats) -> Prediction:
        sums = weighted_sums(X, self.weights_)
        if len(self.weights_) > 1:
            return Prediction.from_scores(sums)
        return Prediction((sums[:, 0] >= 0).astype(np.int64), np.hstack([-sums, sums]))

    def findings(self) -> Findings:
        return describe_weights(self.weights_, self.context).plus({"epochs": len(self.history_)})
