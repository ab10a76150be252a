"""Apply a saved model to new rows, a chunk at a time, and score it if they have the target."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
from msgspec import structs

from mlcli.core.arrays import Array
from mlcli.core.errors import UserError, unknown
from mlcli.data.dataset import Dataset
from mlcli.experiment.result import ModelResult, Result, Scores
from mlcli.experiment.rows import Column
from mlcli.experiment.scores import defined
from mlcli.experiment.tasks import TASKS
from mlcli.metrics.classification import class_scores


def choose_model(result: Result, label: str | None) -> ModelResult:
    named = [model for model in result.models if label == model.label]
    named = named or sorted(
        (model for model in result.models if label == model.name), key=lambda m: m.rank or 10**9
    )
    if label is not None and not named:
        raise UserError(unknown("model", label, (model.label for model in result.models)))
    model = named[0] if named else result.leader
    if model is None:
        raise UserError("this run has no model to predict with.")
    if model.pipeline is None:
        raise UserError(f"{model.label} was not saved: its status is {model.status}.")
    if not model.pipeline.model.takes_new_rows:
        raise UserError(f"{model.name} cannot place new rows. Its own are in predictions.csv.")
    return model


class Predictor:
    def __init__(self, result: Result, model: ModelResult) -> None:
        assert result.schema and result.data and model.pipeline
        self._task, self._positive = TASKS[result.task], result.data.positive
        # The new rows need only the columns that this model uses.
        preparation = model.pipeline.preparation
        used = tuple(result.schema.features[column] for column in preparation.sources)
        self.schema = structs.replace(result.schema, features=used)
        preparation = structs.replace(preparation, sources=tuple(range(len(used))))
        self._pipeline = structs.replace(model.pipeline, preparation=preparation)
        self.notes: dict[str, None] = {}
        self.scored_rows = 0
        self._pairs: Counter[tuple[str, str]] = Counter()  # actual and predicted class
        self._sums = np.zeros(4)  # of |error|, error², and of the target and its square
        self._origin: float | None = None  # the target is summed about this, to keep its digits

    def tables(self, chunks: Iterable[Dataset]) -> Iterator[list[Column]]:
        task, names = self._task, self._pipeline.preparation.names[-1]
        for chunk in chunks:
            self.notes |= dict.fromkeys(chunk.notes)
            prediction = self._pipeline.predict(chunk.X)
            if task.supervised and chunk.y is not None:
                self._tally(chunk, chunk.y, prediction.values)
            identifiers = [Column(*column) for column in chunk.identifiers.items()]
            output = task.columns(self.schema, prediction, names)
            yield [
                Column("row", chunk.rows),
                *task.arrange(chunk.schema, output, chunk.y, identifiers),
            ]

    def scores(self) -> Scores:
        """The metrics that can be added up chunk by chunk."""
        if self._pairs:
            labels = sorted({*self.schema.classes, *(actual for actual, _ in self._pairs)})
            confusion = np.array(
                [[self._pairs[row, column] for column in labels] for row in labels]
            )
            positive = None if self._positive is None else labels.index(self._positive)
            return {name: defined(at) for name, at in class_scores(confusion, positive).items()}
        absolute, squared, mean, mean_square = (self._sums / self.scored_rows).tolist()
        variance = mean_square - mean**2
        r2 = 1 - squared / variance if variance > 0 else None
        return {"r2": r2, "rmse": squared**0.5, "mae": absolute}

    def _tally(self, chunk: Dataset, actual: Array, predicted: Array) -> None:
        classes = chunk.schema.classes
        known = actual >= 0 if classes else ~np.isnan(actual)
        actual, predicted = actual[known], predicted[known]
        self.scored_rows += len(actual)
        if classes:
            codes, counts = np.unique(actual * len(classes) + predicted, return_counts=True)
            for code, rows in zip(codes.tolist(), counts.tolist(), strict=True):
                self._pairs[classes[code // len(classes)], classes[code % len(classes)]] += rows
        elif len(actual):
            self._origin = float(actual[0]) if self._origin is None else self._origin
            errors, shifted = actual - predicted, actual - self._origin
            self._sums += [np.abs(errors).sum(), errors @ errors, shifted.sum(), shifted @ shifted]
