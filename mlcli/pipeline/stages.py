"""Stages: what happens to a model's answers before the user sees them. They are saved with it."""

from dataclasses import replace

import numpy as np
from msgspec import Struct

from mlcli.algorithms.model import Prediction
from mlcli.core.arrays import Array, Bools, Floats

LARGEST_LOG = 300  # a wild prediction must stay a number, and so must its square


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


class Threshold(Stage, tag="threshold"):
    """Of two classes, call the positive one wherever its score reaches the cut."""

    positive: int
    cut: float
    on_probability: bool  # or else on the model's decision value

    def score(self, prediction: Prediction) -> Floats:
        table = prediction.probabilities if self.on_probability else prediction.scores
        assert table is not None
        return table[:, self.positive]

    def apply(self, prediction: Prediction) -> Prediction:
        called = self.score(prediction) >= self.cut
        return replace(prediction, values=np.where(called, self.positive, 1 - self.positive))


class LogTarget(Stage, tag="log"):
    """The model fits log(shift + y), so its errors count as ratios and it predicts a median."""

    shift: float  # 1 if the target has zeros

    def target(self, y: Array) -> Array:
        logarithms: Array = np.log(y + self.shift)
        return logarithms

    def apply(self, prediction: Prediction) -> Prediction:
        return Prediction(np.exp(prediction.values.clip(max=LARGEST_LOG)) - self.shift)

    def name(self, target: str) -> str:
        return f"log({'1 + ' * bool(self.shift)}{target})"


AnyStage = AllClasses | Threshold | LogTarget
