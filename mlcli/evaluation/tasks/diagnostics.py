"""What tables and figures show of a supervised model's held-out predictions."""

from collections import defaultdict
from functools import reduce

import numpy as np

from mlcli.algorithms.model import Prediction
from mlcli.core.arrays import Bools, Floats, Ints
from mlcli.evaluation.jobs import Outcome
from mlcli.evaluation.problem import Problem
from mlcli.metrics import ranking
from mlcli.metrics.classification import by_class, confusion_matrix
from mlcli.result.result import Curve, Example, Roc, Scores
from mlcli.result.scores import defined

EXAMPLES = 10
MOST_CURVES = 12
MOST_PERIODS, PERIOD_ROWS = 40, 30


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
    return _examples(problem, rows[chosen], prediction.take(chosen))


def least_certain(problem: Problem, outcomes: list[Outcome]) -> list[Example]:
    """The rows whose likeliest class has the lowest probability, the least certain first."""
    if any(each.prediction.probabilities is None for each in outcomes):
        return []
    finalists = []
    for rows, prediction, part, *_ in outcomes:
        lowest = _certainty(prediction).argpartition(min(EXAMPLES, len(rows)) - 1)[:EXAMPLES]
        finalists.append(Outcome(rows[lowest], prediction.take(lowest), part))
    rows, prediction, *_ = pooled(finalists)
    order = np.lexsort((rows, _certainty(prediction)))
    return _examples(problem, rows[order], prediction.take(order))


def _certainty(prediction: Prediction) -> Floats:
    assert prediction.probabilities is not None
    highest: Floats = reduce(np.maximum, prediction.probabilities.T)  # `max` is slow on short rows
    return highest


def _examples(problem: Problem, rows: Ints, prediction: Prediction) -> list[Example]:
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


def pooled_curves(problem: Problem, outcomes: list[Outcome]) -> dict[str, list[Curve]]:
    """Over all the folds at once: for the positive class, or else for each of the rarest."""
    rows = np.concatenate([each.rows for each in outcomes])
    actual, said = problem.y[rows], Prediction.join([each.prediction for each in outcomes])
    sizes = np.bincount(actual, minlength=len(problem.classes))
    rarest = [place for place in sizes.argsort(kind="stable") if 0 < sizes[place] < len(rows)]
    wanted = rarest if problem.positive is None else set(rarest) & {problem.positive}
    found = defaultdict(list)
    for place in sorted(list(wanted)[:MOST_CURVES]):
        label, is_positive = problem.classes[place], actual == place
        if said.scores is not None:
            ranked = ranking.Ranked.of(is_positive, said.scores[:, place])
            found["precision-recall"].append(Curve(label, *ranking.precision_recall(ranked)))
            found["gains"].append(Curve(label, *ranking.gains(ranked)))
        if said.probabilities is not None:
            bins = ranking.calibration(is_positive, said.probabilities[:, place])
            found["calibration"].append(Curve(label, *bins))
    if problem.data.times is not None:
        found["timeline"] = _along_time(problem, problem.data.times[rows], actual, said)
    return dict(found)


def _along_time(problem: Problem, times: Floats, actual: Ints, said: Prediction) -> list[Curve]:
    """Period by period: the positive class's actual and predicted share, or else the accuracy."""
    periods = int(np.clip(len(times) // PERIOD_ROWS, 2, MOST_PERIODS))
    starts = np.unique(np.sort(times)[np.arange(periods) * len(times) // periods])
    period = starts.searchsorted(times, "right") - 1
    sizes, positive = np.bincount(period), problem.positive
    shares = {"predicted right": said.values == actual}
    if positive is not None:
        shares = {"actual": actual == positive, "predicted": said.values == positive}
        if said.probabilities is not None:
            shares["mean probability"] = said.probabilities[:, positive]
    middles = np.bincount(period, times) / sizes
    return [
        Curve(name, middles, np.bincount(period, each) / sizes) for name, each in shares.items()
    ]
