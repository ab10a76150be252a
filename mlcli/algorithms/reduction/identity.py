"""The model of `prepare`, which hands back what the preparation gave it."""

from typing import Self

from mlcli.algorithms.model import Prediction, Unsupervised
from mlcli.core.arrays import Floats
from mlcli.core.options import Options


class Identity(Unsupervised):
    """The prepared table itself."""

    options: Options

    def fit(self, X: Floats) -> Self:
        return self

    def predict(self, X: Floats) -> Prediction:
        return Prediction(X)
