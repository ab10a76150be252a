"""A fitted model with its steps and stages: source columns in, predictions out."""

import numpy as np
from msgspec import Struct

from mlcli.algorithms.model import Model, Prediction
from mlcli.core.arrays import Floats, Ints
from mlcli.pipeline.preparation import Preparation
from mlcli.pipeline.stages import AnyStage


class Pipeline(Struct):
    preparation: Preparation
    model: Model
    stages: list[AnyStage] = []

    def predict(self, source: Floats, rows: Ints | None = None) -> Prediction:
        with np.errstate(all="ignore"):
            return self.finish(self.model.predict(self.preparation.apply(source, rows)))

    def finish(self, prediction: Prediction) -> Prediction:
        """Take the model's own prediction through the stages."""
        for stage in self.stages:
            prediction = stage.apply(prediction)
        return prediction
