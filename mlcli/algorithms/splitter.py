"""Divide rows into those to fit and those held out: shuffled, stratified, grouped or in time order.

The evaluation cuts its folds with a splitter, and hands steps and models the one for their own
training rows. So what must hold between the outer folds holds between the inner ones too.
The draws come from `RandomState`, whose stream NumPy keeps the same in every version.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from mlcli.core.arrays import Floats, Ints

INNER_FOLDS = 5


class Fold(NamedTuple):
    fit: Ints
    held: Ints


class Splitter(Struct, frozen=True):
    groups: Ints | None = None  # rows with the same number stay on one side
    times: Floats | None = None  # a fit sees only rows from before those held out
    gap: int = 0  # rows left out between the two

    def of_rows(self, rows: Ints) -> Splitter:
        groups = None if self.groups is None else self.groups[rows]
        return Splitter(groups, None if self.times is None else self.times[rows], self.gap)

    def most_folds(self, rows: int) -> int:
        if self.times is not None:
            return len(np.unique(self.times)) - 1
        return rows if self.groups is None else int(np.count_nonzero(np.bincount(self.groups)))

    def folds(
        self, rows: int, count: int, seed: int | None, classes: Ints | None = None
    ) -> list[Fold]:
        """Up to `count` folds, each with its share of any `classes`. With no seed, in row order."""
        count = min(count, self.most_folds(rows))
        if self.times is not None:
            return self._forward(self.times, rows - rows // (count + 1) * np.arange(count, 0, -1))
        return _pairs(_assign_folds(rows, count, seed, classes, self.groups))

    def inner_folds(self, rows: int, seed: int, classes: Ints | None = None) -> list[Fold]:
        """For a choice made within one fit. Rows of one subject, or one moment, are shuffled."""
        if self.groups is not None or self.times is not None:
            return self.folds(rows, INNER_FOLDS, seed, classes) or Splitter().inner_folds(
                rows, seed, classes
            )
        if classes is None:
            return self.folds(rows, INNER_FOLDS, seed)
        order = np.random.default_rng(seed).permutation(rows)
        return _pairs(order[classes[order].argsort(kind="stable")].argsort() % INNER_FOLDS)

    def hold_out(self, rows: int, share: float, seed: int, classes: Ints | None = None) -> Fold:
        """Training rows and test rows, which in time order are the latest."""
        if self.times is None:
            return _hold_out(rows, share, seed, classes, self.groups)
        folds = self._forward(self.times, np.array([rows - math.ceil(share * rows)]))
        return folds[0] if folds else Fold(np.arange(0), np.arange(rows))

    def _forward(self, times: Floats, starts: Ints) -> list[Fold]:
        """Hold out the rows from each start to the next. Rows of one moment stay together."""
        order = times.argsort(kind="stable")
        moments = np.flatnonzero(np.diff(times[order])) + 1  # where each but the first begins
        if not len(moments):
            return []
        places = np.abs(moments - starts[:, None]).argmin(axis=1)
        # Several starts may fall in one long moment, so move them apart.
        rank = np.arange(len(starts))
        places = rank + np.maximum.accumulate(places - rank).clip(0, len(moments) - len(starts))
        folds = []
        for start, end in pairwise([*moments[places].tolist(), len(times)]):
            fit, held = np.sort(order[: max(start - self.gap, 0)]), np.sort(order[start:end])
            if self.groups is not None:
                fit = fit[~np.isin(self.groups[fit], self.groups[held])]
            folds.append(Fold(fit, held))
        return [fold for fold in folds if len(fold.fit)]


def _pairs(dealt: Ints) -> list[Fold]:
    """From the fold in which each row is held out."""
    sides = ((dealt != at, dealt == at) for at in range(dealt.max(initial=0) + 1))
    return [Fold(*map(np.flatnonzero, pair)) for pair in sides if all(map(np.any, pair))]


def sample_rows(rows: int, most: int, seed: int = 0) -> Ints:
    """Every row, or `most` of them at random, in order."""
    if rows <= most:
        return np.arange(rows)
    return np.sort(np.random.default_rng(seed).choice(rows, most, replace=False))


def _hold_out(
    rows: int, share: float, seed: int, classes: Ints | None, groups: Ints | None = None
) -> Fold:
    if groups is not None:
        group_of_row, group_classes = _summarise_groups(groups, classes)
        _, test_groups = _hold_out(int(group_of_row.max()) + 1, share, seed, group_classes)
        held = np.isin(group_of_row, test_groups)
        return Fold(np.flatnonzero(~held), np.flatnonzero(held))

    random, test_rows = np.random.RandomState(seed), math.ceil(share * rows)
    if classes is None:
        drawn = random.permutation(rows)
        return Fold(drawn[test_rows:], drawn[:test_rows])

    # The draws are made in the order that gives a seed the rows that it has in scikit-learn.
    members = _members(classes)
    sizes = np.array([len(each) for each in members])
    kept = _quotas(sizes, rows - test_rows, random)
    _quotas(sizes - kept, test_rows, random)  # all the rest, but rounding may spend draws on it
    for unseen in np.flatnonzero(kept == 0):  # a class without a training row is never predicted
        kept[kept.argmax()] -= kept.max() > 1
        kept[unseen] = 1
    cuts = [
        np.split(random.permutation(each), [at]) for each, at in zip(members, kept, strict=True)
    ]
    train, test = (random.permutation(np.concatenate(side)) for side in zip(*cuts, strict=True))
    return Fold(train, test)


def _assign_folds(
    rows: int, folds: int, seed: int | None, classes: Ints | None, groups: Ints | None
) -> Ints:
    """The fold in which each row is held out. With no seed, rows are taken in order."""
    random = None if seed is None else np.random.RandomState(seed)
    if groups is not None:
        return _deal_groups(folds, random, classes, groups)
    assigned = np.empty(rows, dtype=np.int64)
    if classes is None:
        order = np.arange(rows) if random is None else random.permutation(rows)
        assigned[order] = np.sort(np.arange(rows) % folds)
        return assigned

    # Dealing the classes out in turn, like cards, fixes each fold's quota of each.
    dealt = 0
    for of_class in sorted(_members(classes), key=lambda of_class: of_class[0]):
        share = np.sort(np.arange(dealt, dealt + len(of_class)) % folds)
        if random is not None:
            random.shuffle(share)
        assigned[of_class] = share
        dealt += len(of_class)
    return assigned


def _members(classes: Ints) -> list[Ints]:
    """The rows of each class that has any."""
    return [np.flatnonzero(classes == label) for label in np.flatnonzero(np.bincount(classes))]


def _quotas(sizes: Ints, total: int, random: np.random.RandomState) -> Ints:
    """Share `total` among the classes by largest remainder. Equal remainders draw lots."""
    remainders, whole = np.modf(sizes / sizes.sum() * total)
    quotas: Ints = whole.astype(np.int64)
    while (left := total - quotas.sum()) > 0:
        tied = np.flatnonzero(remainders == remainders.max())
        quotas[random.permutation(tied)[:left]] += 1
        remainders[tied] = -1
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
    folds: int, random: np.random.RandomState | None, classes: Ints | None, groups: Ints
) -> Ints:
    """Deal whole groups class by class, largest first, which keeps the folds alike."""
    group_of_row, group_classes = _summarise_groups(groups, classes)
    sizes = np.bincount(group_of_row)
    ties = np.arange(len(sizes)) if random is None else random.permutation(len(sizes))
    keys = (ties, -sizes) if group_classes is None else (ties, -sizes, group_classes)
    fold_of_group = np.empty(len(sizes), dtype=np.int64)
    fold_of_group[np.lexsort(keys)] = np.arange(len(sizes)) % folds
    return fold_of_group[group_of_row]
