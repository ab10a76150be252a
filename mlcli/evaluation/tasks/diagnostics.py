"""What tables and figures show of a supervised model's held-out predictions."""

import numpy as np

from mlcli.algorithms.model import Prediction
from mlcli.core.arrays import Bools, Floats
from mlcli.evaluation.jobs import Outcome
from mlcli.evaluation.problem import Problem
from mlcli.metrics import ranking
from mlcli.metrics.classification import by_class, confusion_matrix
from mlcli.result.result import Curve, Example, Roc, Scores
from mlcli.result.scores import defined

EXAMPLES = 10
MOST_CURVES = 12


def pooled(outcomes: list[Outcome]) -> Outcome:
    """The folds' predictions as one, in file order."""
    if len(outcomes) == 1:
        return outcomes[0]
    rows = np.concatenate([outcome.rows for outcome in outcomes])
    order = rows.argsort(kind="stable")
    prediction = Prediction.join([outcome.prediction for outcome in outcomes])
    return Outcome(rows[order], prediction.take(order), outcomes[0].part)


def first_examples(problem: Problem, outcomes: list[Outcome]) -> list[Example]:
    """The first test rows. Others are spread out, since a file may be sorted by class."""
    rows, prediction, part, *_ = pooled(outcomes)
    chosen = slice(None, None, 1 if part == "test" else max(len(rows) // EXAMPLES, 1))
    rows, prediction = rows[chosen], prediction.take(chosen)
    values, scores, chances = prediction.values, prediction.scores, prediction.probabilities
    labels = problem.classes
    examples = []
    for place, row in enumerate(rows[:EXAMPLES]):
        pair = problem.y[row].item(), values[place].item()
        actual, predicted = (labels[each] for each in pair) if labels else pair
        example = Example(int(problem.data.rows[row]), actual, predicted)
        if chances is not None:
            example.probabilities = dict(zip(labels, chances[place].tolist(), strict=True))
        if scores is not None and len(labels) == 2:
            example.decision = defined(scores[place, 1])
        examples.append(example)
    return examples


def by_class_tables(
    problem: Problem, outcomes: list[Outcome]
) -> tuple[list[list[int]], dict[str, Scores]]:
    """The confusion matrix, and each class's scores."""
    classes = len(problem.classes)
    matrices = [
        confusion_matrix(problem.y[each.rows], each.prediction.values, classes) for each in outcomes
    ]
    confusion = np.sum(matrices, axis=0)
    scores = by_class(confusion)._asdict()
    return confusion.tolist(), {
        label: {name: defined(values[place]) for name, values in scores.items()}
        | {"rows": int(confusion[place].sum())}
        for place, label in enumerate(problem.classes)
    }


def roc(problem: Problem, outcomes: list[Outcome]) -> Roc | None:
    """The positive class's curve in each fold, or else each class's against the rest."""
    positive = problem.positive
    if positive is None:
        whole = pooled(outcomes)
        contests = [(label, whole, place) for place, label in enumerate(problem.classes)]
    else:
        contests = [(f"fold {fold}", each, positive) for fold, each in enumerate(outcomes, start=1)]
    curves = []
    for label, outcome, place in contests:
        is_positive, scores = problem.y[outcome.rows] == place, outcome.prediction.scores
        if scores is not None and is_positive.any() and not is_positive.all():
            name = label if len(contests) > 1 else problem.classes[place]
            curves.append(_curve(name, is_positive, scores[:, place]))
    if len(curves) < 2:
        return Roc(curves) if curves else None
    x, y = ranking.mean_roc([(curve.x, curve.y) for curve in curves])
    return Roc(curves[:MOST_CURVES], Curve("mean", x, y, float(np.trapezoid(y, x))))


def _curve(label: str, is_positive: Bools, scores: Floats) -> Curve:
    return Curve(label, *ranking.roc_curve(is_positive, scores), ranking.auc(is_positive, scores))
