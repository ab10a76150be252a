"""Scores of predicted classes, all read off the confusion matrix. NaN stands for undefined."""

from typing import NamedTuple

import numpy as np

from mlcli.core.arrays import Floats, Ints


def confusion_matrix(actual: Ints, predicted: Ints, classes: int) -> Ints:
    """Counts, with a row for each actual class and a column for each predicted one."""
    return np.bincount(actual * classes + predicted, minlength=classes**2).reshape(classes, classes)


class ByClass(NamedTuple):
    precision: Floats  # of the rows called this class, the share that are
    recall: Floats  # of the rows that are this class, the share called so
    f1: Floats  # their harmonic mean


def by_class(confusion: Ints) -> ByClass:
    right, called, actual = confusion.diagonal(), confusion.sum(axis=0), confusion.sum(axis=1)
    with np.errstate(invalid="ignore"):
        return ByClass(right / called, right / actual, 2 * right / (called + actual))


def class_scores(confusion: Ints, positive: int | None) -> dict[str, float]:
    """Precision, recall and F1 are the positive class's, or else means over the classes."""
    each = by_class(confusion)
    rows, right = int(confusion.sum()), int(confusion.trace())
    scores = {
        "accuracy": right / rows,
        "errors": rows - right,
        "balanced_accuracy": float(each.recall[~np.isnan(each.recall)].mean()),
    }
    involved = ~np.isnan(each.f1)
    for name, values in each._asdict().items():
        # A class that is never predicted counts as 0: leaving it out would reward ignoring it.
        macro = np.where(np.isnan(values), 0.0, values)[involved].mean()
        scores[name] = float(macro if positive is None else values[positive])
    return scores
