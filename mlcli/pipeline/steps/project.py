"""Replace the features by their leading principal components."""

import numpy as np

from mlcli.algorithms.model import Model
from mlcli.core.arrays import Floats
from mlcli.core.errors import UserError
from mlcli.pipeline.steps.step import Column, Learned, Step, Training
lazy from mlcli.algorithms.reduction.pca import Pca, PcaOptions


class Project(Step, tag="project"):
    pca: Model

    outcome = "reduced"

    @classmethod
    def learn(cls, X: Floats, columns: list[Column], training: Training) -> Learned | None:
        if training.options.reduce is None:
            return None
        if training.options.reduce > len(columns):
            raise UserError(
                f"preprocess.reduce is {training.options.reduce:,}, more than the number of "
                f"columns, {len(columns):,}. Lower it."
            )
        pca = Pca(PcaOptions(training.options.reduce)).fit(X)
        return cls(pca), [
            Column(f"pc{at + 1}", "number", None) for at in range(len(pca.components_))
        ]

    def apply(self, X: Floats, *, overwrite: bool) -> Floats:
        return np.ascontiguousarray(self.pca.predict(X).values)
