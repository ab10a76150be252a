"""cluster: groups of similar rows."""

import math

import numpy as np

from mlcli.algorithms.model import Prediction
from mlcli.algorithms.splitter import sample_rows
from mlcli.data.dataset import Schema
from mlcli.evaluation.jobs import Outcome
from mlcli.evaluation.problem import Problem
from mlcli.evaluation.tasks.task import Columns, Names, Parts, Task
from mlcli.metrics import clustering
from mlcli.metrics.clustering import SILHOUETTE_ROWS
from mlcli.result.result import ModelResult, Silhouettes
from mlcli.result.rows import OutputColumn

CLEAR_SILHOUETTE = 0.25


class Cluster(Task):
    name = "cluster"
    metrics = ("silhouette", "sse", "ari", "bic")
    ranks_by = "silhouette"

    def score(self, problem: Problem, outcome: Outcome, only: str = "") -> dict[str, float]:
        X, found, labels = outcome.X, outcome.findings, outcome.prediction.values
        assert X is not None and found and found.clusters
        centers = found.clusters.scaled_centers if found.clusters.nearest else None
        values = self._silhouettes(outcome).values
        rows = min(len(X), SILHOUETTE_ROWS)  # noise counts as 0, or leaving rows out would win
        scores = {
            "silhouette": float(values.sum()) / rows if len(values) else math.nan,
            "sse": clustering.sse(X, labels, centers),
        }
        if problem.classes and (known := problem.y[outcome.rows] >= 0).any():
            classes = problem.y[outcome.rows][known]
            scores["ari"] = clustering.adjusted_rand_index(classes, labels[known])
        if outcome.part == "train" and found.gaussians:
            scores["bic"] = found.gaussians.bic
        return scores

    def diagnose(self, problem: Problem, parts: Parts, into: ModelResult) -> None:
        into.silhouettes = self._silhouettes(parts["train"][0])
        if len(problem.train) > SILHOUETTE_ROWS:
            problem.notes.remark(
                "sampled", f"The silhouette is measured on a sample of {SILHOUETTE_ROWS:,} rows."
            )
        if (parts["train"][0].prediction.values < 0).any():
            problem.notes.remark(
                "noise", "Noise (cluster -1) counts as 0 in the silhouette, and not in the SSE."
            )
        silhouette = into.metrics["train"]["silhouette"]
        seeks_round = into.pipeline and into.pipeline.model.choice  # rings score poorly
        unclear = silhouette is None or (seeks_round and silhouette < CLEAR_SILHOUETTE)
        if into.sweep is None and unclear:
            problem.notes.warn(
                "no-clusters",
                f"{into.label} finds no clear clusters: the silhouette is "
                + ("undefined." if silhouette is None else f"{silhouette:.2f}, under 0.25."),
            )

    def columns(self, schema: Schema, prediction: Prediction, names: Names) -> Columns:
        columns = [OutputColumn("cluster", prediction.values)]
        if prediction.probabilities is not None:
            for cluster, chances in enumerate(prediction.probabilities.T):
                columns.append(OutputColumn(f"p_{cluster}", chances, rounded=True))
        return columns

    @staticmethod
    def _silhouettes(outcome: Outcome) -> Silhouettes:
        assert outcome.X is not None
        sample = sample_rows(len(outcome.X), SILHOUETTE_ROWS)
        labels = outcome.prediction.values[sample]
        values = clustering.silhouettes(outcome.X[sample], labels)
        return Silhouettes(labels[~np.isnan(values)], values[~np.isnan(values)])
