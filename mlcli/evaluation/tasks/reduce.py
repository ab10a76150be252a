"""reduce: fewer coordinates for each row."""

from mlcli.algorithms.model import Prediction
from mlcli.data.dataset import Schema
from mlcli.evaluation.jobs import Outcome
from mlcli.evaluation.problem import Problem
from mlcli.evaluation.tasks.task import Task
from mlcli.metrics import ranking
from mlcli.result.rows import OutputColumn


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
    ) -> list[OutputColumn]:
        components = enumerate(prediction.values.T, start=1)
        return [OutputColumn(f"pc{number}", values, rounded=True) for number, values in components]
