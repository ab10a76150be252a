"""What differs between the tasks. The runner asks these, and has no branch of its own for any."""

import math
from typing import Any, ClassVar

import numpy as np

from mlcli.algorithms.model import Prediction
from mlcli.core.arrays import Array, Ints
from mlcli.data.dataset import Schema, TargetUse
from mlcli.data.splits import sample_rows
from mlcli.experiment import diagnostics
from mlcli.experiment.problem import Problem
from mlcli.experiment.result import ModelResult
from mlcli.experiment.rows import Column
from mlcli.experiment.trials import Outcome
from mlcli.metrics import clustering, ranking, regression
from mlcli.metrics.classification import class_scores, confusion_matrix

SILHOUETTE_ROWS = 3000
CLEAR_SILHOUETTE = 0.25


class Task:
    name: ClassVar[str] = "plot"
    target: ClassVar[TargetUse] = "optional"
    supervised: ClassVar[bool] = False
    metrics: ClassVar[tuple[str, ...]] = ()
    ranks_by: ClassVar[str | None] = None
    baseline_name: ClassVar[str | None] = None
    rows_file: ClassVar[str] = "predictions"

    def score(
        self, problem: Problem, outcome: Outcome, only: str | None = None
    ) -> dict[str, float]:
        """The metrics, NaN where undefined. With `only`, the others may be left out."""
        return {}

    def baseline(self, problem: Problem, fit_rows: Ints, rows: int) -> Prediction:
        """What can be predicted without looking at the features."""
        raise NotImplementedError

    def diagnose(
        self, problem: Problem, parts: dict[str, list[Outcome]], into: ModelResult
    ) -> None:
        """Add what the task's tables and figures need beyond the metrics."""

    def columns(
        self, schema: Schema, prediction: Prediction, names: tuple[str, ...]
    ) -> list[Column]:
        """A prediction as CSV columns. `names` are the features that the model saw."""
        return []

    def arrange(
        self, schema: Schema, output: list[Column], actual: Array | None, identifiers: list[Column]
    ) -> list[Column]:
        """Put the model's `output` together with what the rows themselves say."""
        return [*output, *identifiers]

    def files(self, parts: dict[str, list[Outcome]], scored_on: str) -> dict[str, list[Outcome]]:
        """Which predictions go into which file."""
        return {self.rows_file: parts["train"] + parts.get("test", [])}

    def readable(self, schema: Schema, values: Array) -> list[Any]:
        """Predicted values as the user would write them."""
        listed: list[Any] = values.tolist()
        return listed


class SupervisedTask(Task):
    supervised = True

    def arrange(
        self, schema: Schema, output: list[Column], actual: Array | None, identifiers: list[Column]
    ) -> list[Column]:
        truth = [] if actual is None else [Column("actual", actual, schema.classes)]
        return [*truth, output[0], *identifiers, *output[1:]]

    def files(self, parts: dict[str, list[Outcome]], scored_on: str) -> dict[str, list[Outcome]]:
        return {self.rows_file: parts[scored_on]}


class Regress(SupervisedTask):
    name = "regress"
    target = "number"
    metrics = ("r2", "rmse", "mae")
    ranks_by = "r2"
    baseline_name = "mean"

    def score(
        self, problem: Problem, outcome: Outcome, only: str | None = None
    ) -> dict[str, float]:
        actual, predicted = problem.y[outcome.rows], outcome.prediction.values
        names = [only] if only else self.metrics
        return {name: float(getattr(regression, name)(actual, predicted)) for name in names}

    def baseline(self, problem: Problem, fit_rows: Ints, rows: int) -> Prediction:
        return Prediction(np.full(rows, problem.y[fit_rows].mean()))

    def diagnose(
        self, problem: Problem, parts: dict[str, list[Outcome]], into: ModelResult
    ) -> None:
        into.examples = diagnostics.first_examples(problem, parts[into.scored_on])

    def columns(
        self, schema: Schema, prediction: Prediction, names: tuple[str, ...]
    ) -> list[Column]:
        return [Column("predicted", prediction.values)]


class Classify(SupervisedTask):
    name = "classify"
    target = "classes"
    metrics = ("accuracy", "errors", "balanced_accuracy", "precision", "recall", "f1", "auc")
    ranks_by = "accuracy"
    baseline_name = "majority"

    def score(
        self, problem: Problem, outcome: Outcome, only: str | None = None
    ) -> dict[str, float]:
        actual, (predicted, ranks, _) = problem.y[outcome.rows], outcome.prediction
        scores = {}
        if only != "auc":
            confusion = confusion_matrix(actual, predicted, len(problem.classes))
            scores = class_scores(confusion, problem.positive)
        if only in (None, "auc"):
            area = math.nan if ranks is None else ranking.mean_auc(actual, ranks, problem.positive)
            scores["auc"] = area
        return scores

    def baseline(self, problem: Problem, fit_rows: Ints, rows: int) -> Prediction:
        majority = np.bincount(problem.y[fit_rows]).argmax()
        all_alike = np.broadcast_to(0.0, (rows, len(problem.classes)))
        return Prediction(np.full(rows, majority), all_alike)

    def diagnose(
        self, problem: Problem, parts: dict[str, list[Outcome]], into: ModelResult
    ) -> None:
        held_out = parts[into.scored_on]
        into.examples = diagnostics.first_examples(problem, held_out)
        into.confusion, into.classes = diagnostics.by_class_tables(problem, held_out)
        for part in dict.fromkeys([into.scored_on, *parts.keys() & {"cv"}]):
            if roc := diagnostics.roc(problem, parts[part]):
                into.roc[part] = roc

    def columns(
        self, schema: Schema, prediction: Prediction, names: tuple[str, ...]
    ) -> list[Column]:
        columns = [Column("predicted", prediction.values, schema.classes)]
        if prediction.probabilities is not None:
            for label, chances in zip(schema.classes, prediction.probabilities.T, strict=False):
                columns.append(Column(f"p_{label}", chances, rounded=True))
        return columns

    def readable(self, schema: Schema, values: Array) -> list[Any]:
        return [schema.classes[value] for value in values]


class Cluster(Task):
    name = "cluster"
    metrics = ("silhouette", "sse", "ari", "bic")
    ranks_by = "silhouette"

    def score(
        self, problem: Problem, outcome: Outcome, only: str | None = None
    ) -> dict[str, float]:
        X, model, labels = outcome.X, outcome.model, outcome.prediction.values
        assert X is not None and model is not None
        details = model.details()
        centers = details["centers"] if details.get("nearest") else None
        values = self._silhouettes(outcome)["values"]
        rows = min(len(X), SILHOUETTE_ROWS)  # noise counts as 0, or leaving rows out would win
        scores = {
            "silhouette": float(values.sum()) / rows if len(values) else math.nan,
            "sse": clustering.sse(X, labels, centers),
        }
        if problem.classes and (known := problem.y[outcome.rows] >= 0).any():
            classes = problem.y[outcome.rows][known]
            scores["ari"] = clustering.adjusted_rand_index(classes, labels[known])
        if outcome.rows is not problem.test and "bic" in (fitted := model.describe()):
            scores["bic"] = fitted["bic"]
        return scores

    def diagnose(
        self, problem: Problem, parts: dict[str, list[Outcome]], into: ModelResult
    ) -> None:
        into.details["silhouette"] = self._silhouettes(parts["train"][0])
        if len(problem.train) > SILHOUETTE_ROWS:
            problem.note(f"The silhouette is measured on a sample of {SILHOUETTE_ROWS:,} rows.")
        if (parts["train"][0].prediction.values < 0).any():
            problem.note("Noise (cluster -1) counts as 0 in the silhouette, and not in the SSE.")
        silhouette = into.metrics["train"]["silhouette"]
        model = parts["train"][0].model
        seeks_round = model is not None and model.choice is not None  # rings score poorly
        unclear = silhouette is None or (seeks_round and silhouette < CLEAR_SILHOUETTE)
        if into.sweep is None and unclear:
            problem.note(
                f"{into.label} finds no clear clusters: the silhouette is "
                + ("undefined." if silhouette is None else f"{silhouette:.2f}, under 0.25.")
            )

    def columns(
        self, schema: Schema, prediction: Prediction, names: tuple[str, ...]
    ) -> list[Column]:
        columns = [Column("cluster", prediction.values)]
        if prediction.probabilities is not None:
            for cluster, chances in enumerate(prediction.probabilities.T):
                columns.append(Column(f"p_{cluster}", chances, rounded=True))
        return columns

    @staticmethod
    def _silhouettes(outcome: Outcome) -> dict[str, Array]:
        assert outcome.X is not None
        sample = sample_rows(len(outcome.X), SILHOUETTE_ROWS)
        labels = outcome.prediction.values[sample]
        values = clustering.silhouettes(outcome.X[sample], labels)
        return {"labels": labels[~np.isnan(values)], "values": values[~np.isnan(values)]}


class Reduce(Task):
    name = "reduce"
    metrics = ("explained_variance", "threshold_accuracy")
    rows_file = "embedding"

    def score(
        self, problem: Problem, outcome: Outcome, only: str | None = None
    ) -> dict[str, float]:
        assert outcome.model is not None
        embedding, scores = outcome.prediction.values, {}
        if outcome.rows is not problem.test:
            shares = outcome.model.describe()["explained_variance_ratio"][: embedding.shape[1]]
            scores["explained_variance"] = sum(share or 0.0 for share in shares)
        if len(problem.classes) == 2 and (known := problem.y[outcome.rows] >= 0).any():
            is_second = problem.y[outcome.rows][known] == 1
            scores["threshold_accuracy"] = ranking.threshold_accuracy(
                is_second, embedding[known, 0]
            )
        return scores

    def columns(
        self, schema: Schema, prediction: Prediction, names: tuple[str, ...]
    ) -> list[Column]:
        components = enumerate(prediction.values.T, start=1)
        return [Column(f"pc{number}", values, rounded=True) for number, values in components]


class Prepare(Task):
    name = "prepare"
    rows_file = "prepared"

    def columns(
        self, schema: Schema, prediction: Prediction, names: tuple[str, ...]
    ) -> list[Column]:
        return [Column(*column) for column in zip(names, prediction.values.T, strict=True)]

    def arrange(
        self, schema: Schema, output: list[Column], actual: Array | None, identifiers: list[Column]
    ) -> list[Column]:
        target = [] if actual is None else [Column(str(schema.target), actual, schema.classes)]
        return [*identifiers, *output, *target]

    def files(self, parts: dict[str, list[Outcome]], scored_on: str) -> dict[str, list[Outcome]]:
        return parts if "test" in parts else {self.rows_file: parts["train"]}


TASKS = {task.name: task() for task in (Regress, Classify, Cluster, Reduce, Prepare, Task)}
