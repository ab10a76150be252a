"""Divide rows into training and test rows, or into cross-validation folds.

With `classes`, every part gets its share of each class. With `groups`, a group stays whole.
The draws come from `RandomState`, whose stream NumPy keeps the same in every version.
"""

import math

import numpy as np
from numpy.random import RandomState

from mlcli.core.arrays import Ints


def hold_out(
    rows: int, share: float, seed: int, classes: Ints | None = None, groups: Ints | None = None
) -> tuple[Ints, Ints]:
    """The training rows and the test rows."""
    if groups is not None:
        group_of_row, group_classes = _summarise_groups(groups, classes)
        _, test_groups = hold_out(int(group_of_row.max()) + 1, share, seed, group_classes)
        held = np.isin(group_of_row, test_groups)
        return np.flatnonzero(~held), np.flatnonzero(held)

    drawn = RandomState(seed).permutation(rows)
    test_rows = math.ceil(share * rows)
    if classes is None:
        return drawn[test_rows:], drawn[:test_rows]

    held = np.zeros(rows, dtype=bool)
    drawn_classes = classes[drawn]
    for label, quota in enumerate(_quotas(np.bincount(classes), test_rows)):
        held[drawn[drawn_classes == label][:quota]] = True
    return np.flatnonzero(~held), drawn[held[drawn]]


def assign_folds(
    rows: int, folds: int, seed: int | None, classes: Ints | None = None, groups: Ints | None = None
) -> Ints:
    """The fold in which each row is held out. With no seed, rows are taken in order."""
    random = None if seed is None else RandomState(seed)
    if groups is not None:
        return _deal_groups(folds, random, classes, groups)
    assigned = np.empty(rows, dtype=np.int64)
    if classes is None:
        order = np.arange(rows) if random is None else random.permutation(rows)
        assigned[order] = np.sort(np.arange(rows) % folds)
        return assigned

    # Dealing the classes out in turn, like cards, fixes each fold's quota of each.
    members = [np.flatnonzero(classes == label) for label in np.flatnonzero(np.bincount(classes))]
    dealt = 0
    for of_class in sorted(members, key=lambda of_class: of_class[0]):
        share = np.sort(np.arange(dealt, dealt + len(of_class)) % folds)
        if random is not None:
            random.shuffle(share)
        assigned[of_class] = share
        dealt += len(of_class)
    return assigned


def sample_rows(rows: int, most: int, seed: int = 0) -> Ints:
    """Every row, or `most` of them at random, in order."""
    if rows <= most:
        return np.arange(rows)
    return np.sort(np.random.default_rng(seed).choice(rows, most, replace=False))


def _quotas(sizes: Ints, total: int) -> Ints:
    """Share `total` among the classes by largest remainder, leaving each a training row."""
    exact = sizes * total / sizes.sum()
    quotas: Ints = np.minimum(exact.astype(np.int64), np.maximum(sizes - 1, 0))
    by_remainder = np.argsort(quotas - exact, kind="stable")
    with_room = by_remainder[(quotas < sizes - 1)[by_remainder]]
    quotas[with_room[: total - quotas.sum()]] += 1
    return quotas


def _summarise_groups(groups: Ints, classes: Ints | None) -> tuple[Ints, Ints | None]:
    """Number the groups from 0, and find the commonest class of each."""
    distinct, group_of_row = np.unique(groups, return_inverse=True)
    if classes is None:
        return group_of_row, None
    tally = np.zeros((len(distinct), classes.max() + 1), dtype=np.int64)
    np.add.at(tally, (group_of_row, classes), 1)
    return group_of_row, tally.argmax(axis=1)


def _deal_groups(
    folds: int, random: RandomState | None, classes: Ints | None, groups: Ints
) -> Ints:
    """Deal whole groups class by class, largest first, which keeps the folds alike."""
    group_of_row, group_classes = _summarise_groups(groups, classes)
    sizes = np.bincount(group_of_row)
    ties = np.arange(len(sizes)) if random is None else random.permutation(len(sizes))
    keys = (ties, -sizes) if group_classes is None else (ties, -sizes, group_classes)
    fold_of_group = np.empty(len(sizes), dtype=np.int64)
    fold_of_group[np.lexsort(keys)] = np.arange(len(sizes)) % folds
    return fold_of_group[group_of_row]
