"""A fitted model together with its preparation: source columns in, predictions out."""

import numpy as np
from msgspec import Struct

from mlcli.algorithms.model import Model, Prediction
from mlcli.core.arrays import Bools, Floats, Ints
from mlcli.pipeline.preparation import Preparation


class Pipeline(Struct):
    preparation: Preparation
    model: Model
    seen: Bools | None = None  # which classes the model met, if its training rows lacked some

    def predict(self, source: Floats, rows: Ints | None = None) -> Prediction:
        with np.errstate(all="ignore"):
            return self.among_all_classes(self.model.predict(self.preparation.apply(source, rows)))

    def among_all_classes(self, prediction: Prediction) -> Prediction:
        """Renumber the model's classes as the data's."""
        seen = self.seen
        if seen is None:
            return prediction

        def widen(part: Floats | None, filler: float) -> Floats | None:
            if part is None:
                return None
            wide = np.full((len(part), len(seen)), filler)
            wide[:, seen] = part
            return wide

        return Prediction(
            np.flatnonzero(seen)[prediction.values],
            widen(prediction.scores, -np.inf),
            widen(prediction.probabilities, 0.0),
        )
