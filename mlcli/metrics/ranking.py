"""How well a score puts one class's rows above the others, and how true its probabilities are."""

import math
from typing import NamedTuple

import numpy as np

from mlcli.core.arrays import Bools, Floats, Ints

CURVE_POINTS = 1000
CALIBRATION_BINS = 10


class Ranked(NamedTuple):
    """The scores of a class's rows, and of the others, each in rising order."""

    positives: Floats
    negatives: Floats

    @classmethod
    def of(cls, is_positive: Bools, scores: Floats) -> Ranked:
        return cls(np.sort(scores.compress(is_positive)), np.sort(scores.compress(~is_positive)))


def auc(is_positive: Bools, scores: Floats) -> float:
    """The chance that a positive row outranks a negative one, a tie counting half."""
    if is_positive.all() or not is_positive.any():
        return math.nan
    scores = np.ascontiguousarray(scores)  # a column of a wide table is slow to read again
    positives = np.sort(scores.compress(is_positive))
    if positives[0] == positives[-1] and (scores == positives[0]).all():  # as for a baseline
        return 0.5
    # Those below every positive need no sorting, and among many classes they are most.
    rivals = np.sort(scores.compress(~(is_positive | (scores < positives[0]))))
    negatives = len(scores) - len(positives)
    outranked = 2 * len(positives) * (negatives - len(rivals))
    outranked += sum(int(rivals.searchsorted(positives, side).sum()) for side in ("left", "right"))
    return outranked / (2 * len(positives) * negatives)


def mean_auc(actual: Ints, scores: Floats, positive: int | None) -> float:
    """The positive class's AUC, or else the mean of each class's against the rest."""
    classes = range(scores.shape[1]) if positive is None else [positive]
    areas = [auc(actual == label, scores[:, label]) for label in classes]
    defined = [area for area in areas if not math.isnan(area)]
    return sum(defined) / len(defined) if defined else math.nan


def roc_curve(is_positive: Bools, scores: Floats) -> tuple[Floats, Floats]:
    """False and true positive rates as the threshold falls, thinned if there are many rows."""
    return _rates(*Ranked.of(is_positive, scores))


def _rates(positives: Floats, negatives: Floats) -> tuple[Floats, Floats]:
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


def precision_recall(ranked: Ranked) -> tuple[Floats, Floats, float]:
    """Recall and precision as the threshold falls past each positive row, thinned if there are
    many; and the average precision, which is exact."""
    positives = ranked.positives
    found, false_alarms = (len(side) - side.searchsorted(positives) for side in ranked)
    recall, precision = found[::-1] / len(positives), (found / (found + false_alarms))[::-1]
    kept = np.linspace(0, len(recall) - 1, min(len(recall), CURVE_POINTS)).round().astype(int)
    return recall[kept], precision[kept], float(precision.mean())


def gains(ranked: Ranked) -> tuple[Floats, Floats]:
    """The share of all rows taken, from the highest score down, and of the positives found."""
    false_rate, true_rate = _rates(*ranked)
    share = len(ranked.positives) / sum(map(len, ranked))
    return share * true_rate + (1 - share) * false_rate, true_rate


def calibration(is_positive: Bools, probabilities: Floats) -> tuple[Floats, Floats]:
    """The mean probability and the share of positives, in bins that hold equal numbers of rows."""
    every, positives = np.sort(probabilities), np.sort(probabilities.compress(is_positive))
    tops = every[np.arange(1, CALIBRATION_BINS + 1) * (len(every) - 1) // CALIBRATION_BINS]
    ends = every.searchsorted(tops, "right")
    ends = ends[np.diff(ends, prepend=-1) > 0]  # ties share a bin, and may empty another
    rows = np.diff(ends, prepend=0)
    found = np.diff(positives.searchsorted(every[ends - 1], "right"), prepend=0)
    return np.add.reduceat(every, ends - rows) / rows, found / rows


def threshold_accuracy(is_positive: Bools, scores: Floats) -> float:
    """The accuracy of the best single cut through the scores, in either direction."""
    order = np.argsort(scores)
    can_cut = np.append(np.diff(scores[order]) > 0, True)
    right = is_positive.sum() + np.cumsum(np.where(is_positive[order], -1, 1))[can_cut]
    return float(max(right.max(), len(scores) - right.min()) / len(scores))
