"""How well a score puts one class's rows above the others: ROC curves and the area under them."""

import math

import numpy as np

from mlcli.core.arrays import Bools, Floats, Ints

CURVE_POINTS = 1000


def auc(is_positive: Bools, scores: Floats) -> float:
    """The chance that a positive row outranks a negative one, a tie counting half."""
    if is_positive.all() or not is_positive.any():
        return math.nan
    if scores.min() == scores.max():  # as for a baseline, which is not worth sorting
        return 0.5
    positives, negatives = np.sort(scores[is_positive]), np.sort(scores[~is_positive])
    outranked = sum(
        int(negatives.searchsorted(positives, side).sum()) for side in ("left", "right")
    )
    return outranked / (2 * len(positives) * len(negatives))


def mean_auc(actual: Ints, scores: Floats, positive: int | None) -> float:
    """The positive class's AUC, or else the mean of each class's against the rest."""
    classes = range(scores.shape[1]) if positive is None else [positive]
    areas = [auc(actual == label, scores[:, label]) for label in classes]
    defined = [area for area in areas if not math.isnan(area)]
    return sum(defined) / len(defined) if defined else math.nan


def roc_curve(is_positive: Bools, scores: Floats) -> tuple[Floats, Floats]:
    """False and true positive rates as the threshold falls, thinned if there are many rows."""
    positives, negatives = np.sort(scores[is_positive]), np.sort(scores[~is_positive])
    sides = [side[:: len(side) // CURVE_POINTS + 1] for side in (positives, negatives)]
    thresholds = np.sort(np.concatenate(sides))[::-1]
    false_rate, true_rate = (
        np.append(0.0, (len(side) - side.searchsorted(thresholds)) / len(side))
        for side in (negatives, positives)
    )
    return false_rate, true_rate


def mean_roc(curves: list[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    """The curves' mean height at 100 even false positive rates, starting from the origin."""
    false_rate = np.linspace(0, 1, 100)
    true_rate = np.mean([np.interp(false_rate, *curve) for curve in curves], axis=0)
    true_rate[0] = 0.0
    return false_rate, true_rate


def threshold_accuracy(is_positive: Bools, scores: Floats) -> float:
    """The accuracy of the best single cut through the scores, in either direction."""
    order = np.argsort(scores)
    can_cut = np.append(np.diff(scores[order]) > 0, True)
    right = is_positive.sum() + np.cumsum(np.where(is_positive[order], -1, 1))[can_cut]
    return float(max(right.max(), len(scores) - right.min()) / len(scores))
