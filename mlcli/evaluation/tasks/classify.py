"""classify: predict a class."""

import math
from typing import Any

import numpy as np

from mlcli.algorithms.model import Prediction
from mlcli.core.arrays import Array, Ints
from mlcli.data.dataset import Schema
from mlcli.evaluation.jobs import Outcome
from mlcli.evaluation.problem import Problem
from mlcli.evaluation.tasks import diagnostics
from mlcli.evaluation.tasks.task import Columns, Names, Parts, SupervisedTask
from mlcli.metrics import ranking
from mlcli.metrics.classification import class_scores, confusion_matrix
from mlcli.result.result import ModelResult
from mlcli.result.rows import OutputColumn


class Classify(SupervisedTask):
    name = "classify"
    target = "classes"
    metrics = ("accuracy", "errors", "balanced_accuracy", "precision", "recall", "f1", "auc")
    ranks_by = "accuracy"
    baseline_name = "majority"

    def score(self, problem: Problem, outcome: Outcome, only: str = "") -> dict[str, float]:
        actual, ranks = problem.y[outcome.rows], outcome.prediction.scores
        scores = {}
        if only != "auc":
            confusion = confusion_matrix(actual, outcome.prediction.values, len(problem.classes))
            scores = class_scores(confusion, problem.positive)
        if only in ("", "auc"):
            area = math.nan if ranks is None else ranking.mean_auc(actual, ranks, problem.positive)
            scores["auc"] = area
        return scores

    def baseline(self, problem: Problem, fit_rows: Ints, rows: int) -> Prediction:
        majority = np.bincount(problem.y[fit_rows]).argmax()
        all_alike = np.broadcast_to(0.0, (rows, len(problem.classes)))
        return Prediction(np.full(rows, majority), all_alike)

    def diagnose(self, problem: Problem, parts: Parts, into: ModelResult) -> None:
        held_out = parts[into.scored_on]
        into.examples = diagnostics.first_examples(problem, held_out)
        into.least_certain = diagnostics.least_certain(problem, held_out)
        into.curves = diagnostics.pooled_curves(problem, held_out)
        into.confusion, into.classes = diagnostics.by_class_tables(problem, held_out)
        for part in dict.fromkeys([into.scored_on, *parts.keys() & {"cv"}]):
            if roc := diagnostics.roc(problem, parts[part]):
                into.roc[part] = roc

    def columns(self, schema: Schema, prediction: Prediction, names: Names) -> Columns:
        columns = [OutputColumn("predicted", prediction.values, schema.classes)]
        if prediction.probabilities is not None:
            for label, chances in zip(schema.classes, prediction.probabilities.T, strict=False):
                columns.append(OutputColumn(f"p_{label}", chances, rounded=True))
        return columns

    def readable(self, schema: Schema, values: Array) -> list[Any]:
        return [schema.classes[value] for value in values]
