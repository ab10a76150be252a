"""regress: predict a number."""

import numpy as np

from mlcli.algorithms.model import Prediction
from mlcli.core.arrays import Ints
from mlcli.data.dataset import Schema
from mlcli.evaluation.jobs import Outcome
from mlcli.evaluation.problem import Problem
from mlcli.evaluation.tasks import diagnostics
from mlcli.evaluation.tasks.task import Columns, Names, Parts, SupervisedTask
from mlcli.metrics import regression
from mlcli.result.result import ModelResult
from mlcli.result.rows import OutputColumn


class Regress(SupervisedTask):
    name = "regress"
    target = "number"
    metrics = ("r2", "rmse", "mae")
    ranks_by = "r2"
    baseline_name = "mean"

    def score(self, problem: Problem, outcome: Outcome, only: str = "") -> dict[str, float]:
        actual, predicted = problem.y[outcome.rows], outcome.prediction.values
        names = [only] if only else self.metrics
        return {name: float(getattr(regression, name)(actual, predicted)) for name in names}

    def baseline(self, problem: Problem, fit_rows: Ints, rows: int) -> Prediction:
        return Prediction(np.full(rows, problem.y[fit_rows].mean()))

    def diagnose(self, problem: Problem, parts: Parts, into: ModelResult) -> None:
        into.examples = diagnostics.first_examples(problem, parts[into.scored_on])

    def columns(self, schema: Schema, prediction: Prediction, names: Names) -> Columns:
        return [OutputColumn("predicted", prediction.values)]
