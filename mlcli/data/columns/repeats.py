"""Rows that occur twice: a model that has seen one has seen the other's answer."""

from dataclasses import replace

import numpy as np

from mlcli.core.arrays import Array
from mlcli.core.documents import split_words
from mlcli.core.errors import UserError
from mlcli.core.parallel import map_rows
from mlcli.data.columns.screening import NEARLY_ALL
from mlcli.data.dataset import Dataset

FEWEST_ORIGINALS = 20
SAMPLE_ROWS = 256
FEWEST_WORDS = 5  # in a text that two people would not write alike
CHANCE = 3  # standard deviations


def group_duplicates(dataset: Dataset) -> None:
    if (groups := _copied_rows(dataset)) is not None:
        dataset.groups = groups
        copies = len(groups) - groups.max() - 1
        are = (
            "row is an exact copy of another" if copies == 1 else "rows are exact copies of others"
        )
        dataset.notes.remark(
            "copied-rows",
            f"{copies:,} {are}, so each row and its copies stay on one side of every split, as a "
            "group.",
        )


def _copied_rows(dataset: Dataset) -> Array | None:
    """A number that each row shares with its copies, if there are many and they cannot be chance.

    Rows of a few categories repeat by chance, and belong on both sides. Copies are told by two
    finely measured features that nearly fix the whole row, its target included.
    """
    X = dataset.X
    if dataset.schema.text_columns and (groups := _copied_texts(dataset)) is not None:
        return groups
    if X.shape[1] < 2 or len(X) <= FEWEST_ORIGINALS:
        return None
    sample = X[:: max(1, len(X) // SAMPLE_ROWS)]
    first, second = (X[:, at] for at in np.argsort(_distinct(sample), kind="stable")[-2:])
    with np.errstate(all="ignore"):
        pairs = _distinct(first + np.pi * second)
    if not FEWEST_ORIGINALS <= pairs <= NEARLY_ALL * len(X):
        return None
    if 2 * min(_distinct(first), _distinct(second)) < pairs:
        return None
    originals, groups = np.unique(fingerprints(dataset), return_inverse=True)
    copied = NEARLY_ALL * len(originals) <= pairs and len(originals) <= NEARLY_ALL * len(X)
    return groups if copied else None


def _copied_texts(dataset: Dataset) -> Array | None:
    """One long text rules out chance, whatever its target. Blanks and "ok" repeat by chance."""
    keys = fingerprints(replace(dataset, y=None))
    _, firsts, kinds, sizes = np.unique(
        keys, return_index=True, return_inverse=True, return_counts=True
    )
    repeated, columns = np.flatnonzero(sizes > 1), dataset.schema.text_columns
    texts = [" ".join(dataset.documents.at(dataset.X[row, columns])) for row in firsts[repeated]]
    long = np.array([len(words) >= FEWEST_WORDS for words in split_words(texts)], bool)
    if len(firsts) < FEWEST_ORIGINALS or not long.any():
        return None
    originals = np.where(np.isin(kinds, repeated[long]), firsts[kinds], np.arange(len(keys)))
    return np.unique(originals, return_inverse=True)[1]


def check_overlap(test: Dataset, training: Dataset, refuse: bool) -> None:
    """Warn of test rows that are training rows beyond chance, and `refuse` a file of mostly those.

    A fresh row is among the training rows as often as a training row is among the others.
    """
    held, known = np.sort(fingerprints(test)), np.sort(fingerprints(training))
    originals, copies = np.unique(known, return_counts=True)
    repeats = int(np.isin(held, originals).sum())
    if not repeats:
        return
    same = len(held) > FEWEST_ORIGINALS and np.array_equal(held, known)
    twins = 0 if same or _copied_rows(training) is not None else int(copies[copies > 1].sum())
    share, chance = repeats / len(held), twins / len(known)
    pooled = (repeats + twins) / (len(held) + len(known))
    spread = np.sqrt(pooled * (1 - pooled) * (1 / len(held) + 2 / len(known)))  # twins are pairs
    if share - chance <= (CHANCE * spread if twins else 1 / len(known)):
        return
    verb = "is also a training row" if repeats == 1 else "are also training rows"
    fact = f"{repeats:,} of the {len(held):,} test rows {verb}"
    fact += f", where chance would give {round(chance * len(held)):,}" if twins else ""
    if refuse and share - chance > (1 - chance) / 2:
        raise UserError(
            f"{fact}, so the test score would mean nothing. Remove them from one file, or use "
            "--test-size instead of --test."
        )
    test.notes.warn("test-overlap", f"{fact}, which flatters the test score.")


def fingerprints(dataset: Dataset) -> Array:
    """A 64-bit hash of each row, with its target."""
    X, y = dataset.X, dataset.y
    weights = np.random.default_rng(0).integers(0, 2**64, X.shape[1] + 1, dtype=np.uint64) | 1

    def of_block(rows: slice) -> Array:
        target = np.zeros(len(X[rows])) if y is None else y[rows]
        bits = (np.column_stack([X[rows], target]) + 0.0).view(np.uint64)  # -0.0 becomes 0.0
        mixed = (bits ^ (bits >> 32)) * weights
        hashes: Array = (mixed ^ (mixed >> 29)).sum(axis=1)
        return hashes

    return np.concatenate(map_rows(of_block, X))


def _distinct(values: Array) -> Array:
    """The number of different values in each column, leaving out gaps."""
    ordered = np.sort(values, axis=0)
    counts: Array = 1 + (ordered[1:] > ordered[:-1]).sum(axis=0)
    return counts
