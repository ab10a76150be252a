"""Stages: what happens to a model's answers before the user sees them. They are saved with it."""

import numpy as np
from msgspec import Struct

from mlcli.algorithms.model import Prediction
from mlcli.core.arrays import Array, Bools, Floats


class Stage(Struct, tag_field="stage"):
    def target(self, y: Array) -> Array:
        """The training target, as the model is to see it."""
        return y

    def apply(self, prediction: Prediction) -> Prediction:
        raise NotImplementedError


class AllClasses(Stage, tag="classes"):
    """For training rows that lack some classes: the model numbers only those that it meets."""

    seen: Bools

    def target(self, y: Array) -> Array:
        renumbered: Array = (np.cumsum(self.seen) - 1)[y]
        return renumbered

    def apply(self, prediction: Prediction) -> Prediction:
        return Prediction(
            np.flatnonzero(self.seen)[prediction.values],
            self._widen(prediction.scores, -np.inf),
            self._widen(prediction.probabilities, 0.0),
        )

    def _widen(self, part: Floats | None, filler: float) -> Floats | None:
        if part is None:
            return None
        wide = np.full((len(part), len(self.seen)), filler)
        wide[:, self.seen] = part
        return wide


AnyStage = AllClasses
