"""Keep copies of a row together, since a model that has seen one has seen the others' answer."""

import numpy as np

from mlcli.core.arrays import Array
from mlcli.data.columns.cautions import SAMPLE_ROWS, fingerprints
from mlcli.data.columns.screening import NEARLY_ALL
from mlcli.data.dataset import Dataset

FEWEST_ORIGINALS = 20


def group_duplicates(dataset: Dataset) -> None:
    """Make each row's copies a group, if there are many and they cannot be chance.

    Rows of a few categories repeat by chance, and belong on both sides. Copies are told by two
    finely measured features that nearly fix the whole row, its target included.
    """
    X = dataset.X
    if X.shape[1] < 2 or len(X) <= FEWEST_ORIGINALS:
        return
    sample = X[:: max(1, len(X) // SAMPLE_ROWS)]
    first, second = (X[:, at] for at in np.argsort(_distinct(sample), kind="stable")[-2:])
    with np.errstate(all="ignore"):
        pairs = _distinct(first + np.pi * second)
    if not FEWEST_ORIGINALS <= pairs <= NEARLY_ALL * len(X):
        return
    if 2 * min(_distinct(first), _distinct(second)) < pairs:
        return
    originals, groups = np.unique(fingerprints(dataset), return_inverse=True)
    if NEARLY_ALL * len(originals) <= pairs and len(originals) <= NEARLY_ALL * len(X):
        dataset.groups = groups
        dataset.notes.remark(
            "copied-rows",
            f"{len(X) - len(originals):,} rows are exact copies of others, so each row and its "
            "copies stay on one side of every split, as a group.",
        )


def _distinct(values: Array) -> Array:
    """The number of different values in each column, leaving out gaps."""
    ordered = np.sort(values, axis=0)
    counts: Array = 1 + (ordered[1:] > ordered[:-1]).sum(axis=0)
    return counts
