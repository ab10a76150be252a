"""cluster: groups of similar rows."""

import math

import numpy as np

from mlcli.algorithms.clustering.clusterer import strays_among
from mlcli.algorithms.model import Prediction
from mlcli.algorithms.numerics.centring import cluster_means
from mlcli.algorithms.numerics.distances import squared_distances
from mlcli.algorithms.splitter import sample_rows
from mlcli.core.arrays import Floats, Ints
from mlcli.core.errors import listing
from mlcli.data.dataset import Schema
from mlcli.evaluation.jobs import Outcome
from mlcli.evaluation.problem import Problem
from mlcli.evaluation.tasks.diagnostics import EXAMPLES
from mlcli.evaluation.tasks.task import Columns, Names, Parts, Task
from mlcli.result.result import ModelResult, RowDensity, Silhouettes
from mlcli.result.rows import OutputColumn
lazy from mlcli.algorithms.numerics.strays import few
lazy from mlcli.evaluation.inspection.profiles import cross_table, profile
lazy from mlcli.metrics import clustering
lazy from mlcli.metrics.clarity import beats_structureless
lazy from mlcli.metrics.clustering import SILHOUETTE_ROWS, real_clusters

CERTAIN = 0.99  # the mean chance of a row's own Gaussian, if they hardly overlap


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
        defined = len(values) and len(real_clusters(found.clusters.sizes)) > 1
        scores = {
            "silhouette": float(values.sum()) / rows if defined else math.nan,
            "sse": clustering.sse(X, labels, centers),
        }
        if problem.classes and (known := problem.y[outcome.rows] >= 0).any():
            classes = problem.y[outcome.rows][known]
            scores["ari"] = clustering.adjusted_rand_index(classes, labels[known])
        if outcome.part == "train" and found.gaussians:
            scores["bic"] = found.gaussians.bic
        return scores

    def diagnose(self, problem: Problem, parts: Parts, into: ModelResult) -> None:
        (train,) = parts["train"]
        into.silhouettes = self._silhouettes(train)
        if len(problem.train) > SILHOUETTE_ROWS:
            problem.notes.remark(
                "sampled", f"The silhouette is measured on a sample of {SILHOUETTE_ROWS:,} rows."
            )
        labels = train.prediction.values
        into.profile = profile(problem, train.rows, labels, into.features)
        into.cross_table = cross_table(problem, train.rows, labels) if problem.classes else {}
        _name_strays(problem, train, into)
        _judge_clarity(train, into)
        if (densities := train.prediction.log_density) is not None:
            lowest = densities.argsort(kind="stable")[:EXAMPLES]
            rows = problem.data.rows[train.rows[lowest]]
            into.least_likely = list(
                map(RowDensity, rows.tolist(), densities[lowest].tolist(), strict=True)
            )

    def columns(self, schema: Schema, prediction: Prediction, names: Names) -> Columns:
        columns = [OutputColumn("cluster", prediction.values)]
        if prediction.probabilities is not None:
            for cluster, chances in enumerate(prediction.probabilities.T):
                columns.append(OutputColumn(f"p_{cluster}", chances, rounded=True))
        if prediction.log_density is not None:
            columns.append(OutputColumn("log_density", prediction.log_density, rounded=True))
        return columns

    @staticmethod
    def _silhouettes(outcome: Outcome) -> Silhouettes:
        assert outcome.X is not None
        sample = sample_rows(len(outcome.X), SILHOUETTE_ROWS)
        labels = outcome.prediction.values[sample]
        values = clustering.silhouettes(outcome.X[sample], labels)
        return Silhouettes(labels[~np.isnan(values)], values[~np.isnan(values)])


def _name_strays(problem: Problem, train: Outcome, into: ModelResult) -> None:
    """Those that the model left out, and those to which it gave a cluster of their own."""
    X, labels, found = train.X, train.prediction.values, into.findings.clusters
    assert X is not None and found and into.pipeline

    def name(strays: Ints, fate: str) -> None:
        if rows := problem.data.rows[train.rows[strays]].tolist():
            into.strays = sorted(into.strays + rows)
            who = "Row {} lies" if len(rows) == 1 else "Rows {} lie"
            problem.notes.warn(
                "strays",
                f"{who.format(listing(list(map(str, rows))))} far from all the rest, {fate}. "
                "Look for a mistyped value, or a number that stands for a gap.",
            )

    if noise := np.count_nonzero(labels < 0):
        strays = strays_among(X, into.pipeline.model.context)
        name(strays[labels[strays] < 0], "outside every cluster (label -1)")
        if noise > len(strays):
            problem.notes.remark(
                "noise", "Noise (cluster -1) counts as 0 in the silhouette, and not in the SSE."
            )
    sizes = np.array(found.sizes)
    tiny = sizes <= few(len(X))
    if 0 < sizes[tiny].sum() < sizes.sum() / 3 and not into.sweep:
        name(_far_outside(X, labels, np.flatnonzero(~tiny)), "in too small a group to be a cluster")


def _far_outside(X: Floats, labels: Ints, real: Ints) -> Ints:
    """Rows outside the real clusters, at twice their greatest radius and twice their spread."""
    means = cluster_means(X, labels, int(labels.max()) + 1)[real]
    gaps, inside = squared_distances(X, means).min(axis=1), np.isin(labels, real)
    usual = max(gaps[inside].max(), X[inside].var(axis=0).sum())
    return np.flatnonzero(~inside & (labels >= 0) & (gaps > 4 * usual))


def _judge_clarity(train: Outcome, into: ModelResult) -> None:
    X, found, silhouette = train.X, into.findings.clusters, into.metrics["train"]["silhouette"]
    assert X is not None and found
    chances = train.prediction.probabilities
    if into.params.get("n_clusters") == 1 and not (into.search or into.sweep):
        return  # the user asked for no division
    if silhouette is None:
        into.clear_clusters = False
    elif found.centers is None:
        return  # clusters of any shape, such as rings, may be clear and still score poorly
    else:
        kept = train.prediction.values >= 0
        clear = beats_structureless(X if kept.all() else X[kept], len(found.sizes), silhouette)
        if not clear and chances is not None and chances[kept].max(axis=1).mean() > CERTAIN:
            return  # so may long ellipses
        into.clear_clusters = clear
