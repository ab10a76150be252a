"""reduce: fewer coordinates for each row."""

from mlcli.algorithms.model import Prediction
from mlcli.data.dataset import Schema
from mlcli.evaluation.jobs import Outcome
from mlcli.evaluation.problem import Problem
from mlcli.evaluation.tasks.task import Columns, Names, Parts, Task
from mlcli.metrics import ranking
from mlcli.result.result import ModelResult
from mlcli.result.rows import OutputColumn
lazy from mlcli.metrics.embedding import TRUSTWORTHINESS_ROWS, trustworthiness


class Reduce(Task):
    name = "reduce"
    metrics = (
        "explained_variance",
        "threshold_accuracy",
        "trustworthiness",
        "kl_divergence",
        "reconstruction_rmse",
    )
    rows_file = "embedding"

    def score(self, problem: Problem, outcome: Outcome, only: str = "") -> dict[str, float]:
        assert outcome.findings and outcome.X is not None
        embedding, scores = outcome.prediction.values, {}
        if not outcome.findings.components:  # a map, whose axes mean nothing
            scores["trustworthiness"] = trustworthiness(outcome.X, embedding)
            if outcome.part == "train" and outcome.findings.divergence is not None:
                scores["kl_divergence"] = outcome.findings.divergence
            return scores
        if outcome.part == "train":
            shares = outcome.findings.components.shares[: embedding.shape[1]]
            scores["explained_variance"] = sum(shares)
        if len(problem.classes) == 2 and (known := problem.y[outcome.rows] >= 0).any():
            is_second = problem.y[outcome.rows][known] == 1
            scores["threshold_accuracy"] = ranking.threshold_accuracy(
                is_second, embedding[known, 0]
            )
        if (errors := outcome.prediction.reconstruction_error) is not None:
            scores["reconstruction_rmse"] = float((errors**2).mean() ** 0.5)
        return scores

    def diagnose(self, problem: Problem, parts: Parts, into: ModelResult) -> None:
        if not into.findings.components and len(problem.train) > TRUSTWORTHINESS_ROWS:
            problem.notes.remark(
                "sampled",
                f"Trustworthiness is measured on a sample of {TRUSTWORTHINESS_ROWS:,} rows.",
            )

    def columns(self, schema: Schema, prediction: Prediction, names: Names) -> Columns:
        components = enumerate(prediction.values.T, start=1)
        columns = [OutputColumn(f"pc{at}", values, rounded=True) for at, values in components]
        rows, errors = prediction.reconstruction, prediction.reconstruction_error
        if rows is not None and errors is not None:
            columns += map(
                OutputColumn, (f"reconstructed_{name}" for name in names), rows.T, strict=False
            )
            columns.append(OutputColumn("reconstruction_error", errors, rounded=True))
        return columns
