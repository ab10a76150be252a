"""cluster: groups of similar rows."""

import math

import numpy as np

from mlcli.algorithms.model import Prediction
from mlcli.algorithms.splitter import sample_rows
from mlcli.core.arrays import Array
from mlcli.data.dataset import Schema
from mlcli.evaluation.jobs import Outcome
from mlcli.evaluation.problem import Problem
from mlcli.evaluation.tasks.task import Task
from mlcli.metrics import clustering
from mlcli.metrics.clustering import SILHOUETTE_ROWS
from mlcli.result.result import ModelResult
from mlcli.result.rows import OutputColumn

CLEAR_SILHOUETTE = 0.25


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
    ) -> list[OutputColumn]:
        columns = [OutputColumn("cluster", prediction.values)]
        if prediction.probabilities is not None:
            for cluster, chances in enumerate(prediction.probabilities.T):
                columns.append(OutputColumn(f"p_{cluster}", chances, rounded=True))
        return columns

    @staticmethod
    def _silhouettes(outcome: Outcome) -> dict[str, Array]:
        assert outcome.X is not None
        sample = sample_rows(len(outcome.X), SILHOUETTE_ROWS)
        labels = outcome.prediction.values[sample]
        values = clustering.silhouettes(outcome.X[sample], labels)
        return {"labels": labels[~np.isnan(values)], "values": values[~np.isnan(values)]}
