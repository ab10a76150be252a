"""A fitted model with its steps and stages: source columns in, predictions out."""

import numpy as np
from msgspec import Struct, structs

from mlcli.algorithms.model import Model, Prediction
from mlcli.core.arrays import Array, Floats
from mlcli.core.documents import Documents
from mlcli.core.errors import UserError
from mlcli.pipeline.preparation import Preparation
from mlcli.pipeline.residuals import Residuals
from mlcli.pipeline.stages import AnyStage, LogTarget

WORDY_ROWS = 10_000  # at once, since each may become a thousand numbers


class Pipeline(Struct):
    preparation: Preparation
    model: Model
    stages: list[AnyStage] = []
    residuals: Residuals | None = None  # of a regression that had held-out rows

    def reading(self, documents: Documents) -> Pipeline:
        return structs.replace(self, preparation=self.preparation.reading(documents))

    def predict(self, source: Floats) -> Prediction:
        if self.preparation.words and len(source) > WORDY_ROWS:
            starts = range(0, len(source), WORDY_ROWS)
            return Prediction.join([self.predict(source[at : at + WORDY_ROWS]) for at in starts])
        with np.errstate(all="ignore"):
            return self.finish(self.model.predict(self.preparation.apply(source)))

    def intervals(self, source: Floats, level: float) -> tuple[dict[str, Floats], bool]:
        """Bounds for each row, by name, and whether they are the model's own exact ones."""
        X = self.preparation.apply(source)
        bounds = exact = self.model.intervals(X, level)
        if not exact:
            if self.residuals is None:
                raise UserError(
                    "this run kept no held-out errors to make intervals from. Run it again, with "
                    "--cv 5."
                )
            middle, (low, high) = self.model.predict(X).values, self.residuals.reach(level)
            bounds = {"lower": middle + low, "upper": middle + high}
        return {name: self.finish(Prediction(at)).values for name, at in bounds.items()}, bool(
            exact
        )

    def target(self, y: Array) -> Array:
        """The target as the model sees it."""
        for stage in reversed(self.stages):
            y = stage.target(y)
        return y

    def target_name(self, name: str) -> str:
        return next((at.name(name) for at in self.stages if isinstance(at, LogTarget)), name)

    def finish(self, prediction: Prediction) -> Prediction:
        """Take the model's own prediction through the stages."""
        for stage in self.stages:
            prediction = stage.apply(prediction)
        return prediction
