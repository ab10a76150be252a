"""Apply a saved model to new rows, a chunk at a time, and score it if they have the target."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from msgspec import structs

from mlcli.core.arrays import Array
from mlcli.core.blas import one_blas_thread
from mlcli.core.errors import UserError, count, unknown
from mlcli.core.notes import Note, remark
from mlcli.data.dataset import Dataset
from mlcli.data.names import quoted_list
from mlcli.data.spec import DataSpec
from mlcli.evaluation.tasks.catalogue import TASKS
from mlcli.metrics.classification import class_scores, confusion_matrix
from mlcli.result.result import ModelResult, Result, Scores
from mlcli.result.rows import OutputColumn
from mlcli.result.scores import defined

MOST_NOTES = 12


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
        several = len(result.usable) > 1
        advice = "Name another model with -m." if several else "Its own are in predictions.csv."
        raise UserError(f"{model.name} cannot place new rows. {advice}")
    return model


class Predictor:
    def __init__(
        self,
        result: Result,
        model: ModelResult,
        interval: float | None = None,
        keep: Sequence[str] = (),
    ) -> None:
        if interval is not None and result.task != "regress":
            raise UserError(f"--interval is for a regression, and this run is {result.task}.")
        if interval is not None and not 0 < interval < 1:
            raise UserError(
                f"--interval takes a share between 0 and 1, such as 0.9, not {interval:g}."
            )
        self._interval, self._keep = interval, keep
        assert result.schema and result.data and model.pipeline
        # The user's own markers for gaps carry over; the layout of new rows is found afresh.
        self.spec = DataSpec(missing=tuple(result.config["data"].get("missing", ())))
        self._task = TASKS[result.task]
        # The new rows need only the columns that this model uses.
        preparation = model.pipeline.preparation
        used = tuple(result.schema.features[column] for column in preparation.sources)
        self.schema = structs.replace(
            result.schema, features=used, identifiers=(*result.schema.identifiers, *keep)
        )
        preparation = structs.replace(preparation, sources=tuple(range(len(used))))
        self._pipeline = structs.replace(model.pipeline, preparation=preparation)
        classes = self.schema.classes
        self.tally = ClassTally(classes, result.data.positive) if classes else ErrorTally()
        self._chunk_notes: dict[Note, None] = {}
        self._gaps = 0

    @property
    def notes(self) -> list[Note]:
        """On the rows so far. Each chunk of a long file may add its own, so they are limited."""
        notes = list(self._chunk_notes)
        if len(notes) > MOST_NOTES:
            notes[MOST_NOTES:] = [
                remark("more-notes", f"And {count(len(notes) - MOST_NOTES, 'more note')}.")
            ]
        if self._gaps:
            notes.append(
                remark(
                    "gaps",
                    f"{count(self._gaps, 'missing value')} treated as in training.",
                )
            )
        return notes

    def tables(self, chunks: Iterable[Dataset]) -> Iterator[list[OutputColumn]]:
        task, names = self._task, self._pipeline.preparation.names[-1]
        for chunk in chunks:
            self._chunk_notes |= dict.fromkeys(chunk.notes)
            self._gaps += int(np.isnan(chunk.X).sum())
            self._pipeline = self._pipeline.reading(chunk.documents)
            with one_blas_thread():
                prediction = self._pipeline.predict(chunk.X)
            if task.supervised and chunk.y is not None:
                self.tally.add(chunk, chunk.y, prediction.values)
            if absent := [name for name in self._keep if name not in chunk.identifiers]:
                raise UserError(f"--keep: the new rows have no column {quoted_list(absent)}.")
            identifiers = [OutputColumn(*column) for column in chunk.identifiers.items()]
            output = task.columns(self.schema, prediction, names)
            arranged = task.arrange(
                chunk.schema, output, chunk.y, [*self._bounds(chunk), *identifiers]
            )
            yield [OutputColumn("row", chunk.rows), *arranged]

    def _bounds(self, chunk: Dataset) -> list[OutputColumn]:
        if (level := self._interval) is None:
            return []
        with one_blas_thread():
            bounds, exact = self._pipeline.intervals(chunk.X, level)
        basis = "the model's exact ones, if its errors are independent and of one normal spread"
        if (residuals := self._pipeline.residuals) and not exact:
            basis = (
                f"from the errors on {count(len(residuals.errors), 'held-out row')}, where such "
                f"intervals covered {residuals.coverage(level):.1%}"
            )
        self._chunk_notes[remark("interval", f"The {100 * level:g}% intervals are {basis}.")] = None
        return [OutputColumn(*column) for column in bounds.items()]


class ClassTally:
    """Counts by label, since each chunk numbers in its own way the classes that are new."""

    def __init__(self, classes: tuple[str, ...], positive: str | None) -> None:
        self._classes, self._positive = classes, positive
        self._pairs: Counter[tuple[str, str]] = Counter()  # actual and predicted
        self.rows = 0

    def add(self, chunk: Dataset, actual: Array, predicted: Array) -> None:
        labels, known = chunk.schema.classes, actual >= 0
        confusion = confusion_matrix(actual[known], predicted[known], len(labels))
        for row, column in np.argwhere(confusion).tolist():
            self._pairs[labels[row], labels[column]] += int(confusion[row, column])
        self.rows += int(known.sum())

    def scores(self) -> Scores:
        labels = sorted({*self._classes, *(actual for actual, _ in self._pairs)})
        confusion = np.array([[self._pairs[row, column] for column in labels] for row in labels])
        positive = None if self._positive is None else labels.index(self._positive)
        return {name: defined(at) for name, at in class_scores(confusion, positive).items()}


class ErrorTally:
    def __init__(self) -> None:
        self._sums = np.zeros(4)  # of |error|, error², and of the target and its square
        self._origin = 0.0  # the target is summed about its first value, to keep its digits
        self.rows = 0

    def add(self, chunk: Dataset, actual: Array, predicted: Array) -> None:
        known = ~np.isnan(actual)
        if known.any() and not self.rows:
            self._origin = float(actual[known][0])
        errors, shifted = (actual - predicted)[known], actual[known] - self._origin
        with np.errstate(all="ignore"):
            self._sums += [np.abs(errors).sum(), errors @ errors, shifted.sum(), shifted @ shifted]
        self.rows += len(errors)

    def scores(self) -> Scores:
        absolute, squared, mean, mean_square = (self._sums / self.rows).tolist()
        variance = mean_square - mean * mean
        r2 = 1 - squared / variance if variance > 0 else None
        return {"r2": r2, "rmse": squared**0.5, "mae": absolute}
