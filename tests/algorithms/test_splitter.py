import numpy as np
import pytest
from sklearn.model_selection import KFold, StratifiedKFold, TimeSeriesSplit, train_test_split

from mlcli.algorithms.splitter import Splitter, sample_rows


def hold_out(rows, share, seed, classes=None, groups=None):
    return Splitter(groups).hold_out(rows, share, seed, classes)


def assign_folds(rows, count, seed, classes=None, groups=None):
    assigned = np.full(rows, -1)
    for number, (fit, held) in enumerate(Splitter(groups).folds(rows, count, seed, classes)):
        assert sorted([*fit, *held]) == list(range(rows))
        assigned[held] = number
    return assigned


def held_rows(assigned):
    return [np.flatnonzero(assigned == fold).tolist() for fold in range(assigned.max() + 1)]


@pytest.mark.parametrize(("rows", "share", "seed"), [(150, 0.3, 0), (100, 0.07, 1), (7, 0.5, 2)])
def test_a_plain_split_has_scikit_learns_rows(rows, share, seed):
    expected = train_test_split(np.arange(rows), test_size=share, random_state=seed)
    for ours, theirs in zip(hold_out(rows, share, seed), expected, strict=True):
        assert ours.tolist() == theirs.tolist()


@pytest.mark.parametrize("count", [2, 3, 5, 12])
@pytest.mark.parametrize("equal", [False, True])
def test_a_stratified_split_has_scikit_learns_rows(count, equal):
    for seed in range(100):
        random = np.random.default_rng(seed)
        sizes = random.integers(10, 60, 1 if equal else count)
        classes = random.permutation(np.repeat(np.arange(count), sizes))
        rows, share = np.arange(len(classes)), random.choice([0.1, 0.2, 0.25, 0.3, 0.5, 0.8])
        expected = train_test_split(rows, test_size=share, random_state=seed, stratify=classes)
        for ours, theirs in zip(hold_out(len(rows), share, seed, classes), expected, strict=True):
            assert ours.tolist() == theirs.tolist()


def test_a_class_too_rare_for_its_share_still_gets_a_training_row():
    classes = np.repeat([0, 1, 2], [97, 2, 1])
    train, test = hold_out(100, 0.8, 0, classes)
    assert np.bincount(classes[train]).tolist() == [18, 1, 1] and len(test) == 80


@pytest.mark.parametrize("seed", [None, 0, 7])
@pytest.mark.parametrize(("rows", "folds"), [(53, 5), (40, 3), (101, 10)])
def test_folds_have_scikit_learns_rows(rows, folds, seed):
    classes = np.random.default_rng(rows).permutation(np.arange(rows) % 5 % 3)
    for kind, labels in ((KFold, None), (StratifiedKFold, classes)):
        splitter = kind(folds, shuffle=seed is not None, random_state=seed)
        expected = [held.tolist() for _, held in splitter.split(classes, classes)]
        assert held_rows(assign_folds(rows, folds, seed, labels)) == expected


@pytest.mark.parametrize("seed", range(20))
def test_a_stratified_split_shares_out_each_class_and_leaves_it_a_training_row(seed):
    random = np.random.default_rng(seed)
    sizes, share = random.integers(1, 40, 4), random.uniform(0.1, 0.5)
    classes = random.permutation(np.repeat(np.arange(4), sizes))
    train, test = hold_out(len(classes), share, seed, classes)
    assert sorted([*train, *test]) == list(range(len(classes)))
    assert len(test) == np.ceil(share * len(classes))
    assert (
        np.abs(np.bincount(classes[test], minlength=4) - sizes * len(test) / sizes.sum()).max() < 1
    )
    assert set(classes[train]) == {0, 1, 2, 3}


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("stratified", [False, True])
def test_groups_stay_whole(seed, stratified):
    groups = 3 * np.random.default_rng(seed).integers(0, 30, 300)
    classes = groups % 2 if stratified else None
    train, test = hold_out(300, 0.3, seed, classes, groups)
    assert len(train) + len(test) == 300 and len(set(groups[test])) == 9
    assert not set(groups[train]) & set(groups[test])
    assigned = assign_folds(300, 5, seed, classes, groups)
    assert len(set(zip(groups, assigned, strict=True))) == len(set(groups))
    assert np.bincount(assigned).min() > 40
    if stratified:
        assert len(set(zip(classes, assigned, strict=True))) == 10


def test_no_fold_is_empty_when_every_class_is_rare():
    assert np.bincount(assign_folds(6, 5, 0, np.array([0, 1, 2, 0, 1, 2]))).tolist() == [
        2,
        1,
        1,
        1,
        1,
    ]


@pytest.mark.parametrize(("rows", "count", "gap"), [(100, 5, 0), (53, 3, 4), (12, 5, 1), (6, 5, 0)])
def test_forward_folds_have_scikit_learns_rows_whatever_the_files_order(rows, count, gap):
    times = np.random.default_rng(0).permutation(rows).astype(float)
    ours = Splitter(times=times, gap=gap).folds(rows, count, 0)
    theirs = TimeSeriesSplit(count, gap=gap).split(times)
    for fold, expected in zip(ours, theirs, strict=True):
        assert [sorted(times[side]) for side in fold] == [side.tolist() for side in expected]


@pytest.mark.parametrize("seed", range(20))
def test_rows_of_one_moment_stay_together_and_no_fold_is_lost(seed):
    random = np.random.default_rng(seed)
    moments = random.integers(2, 12)
    times = random.permutation(np.repeat(np.arange(moments), random.geometric(0.05, moments))) + 0.0
    folds = Splitter(times=times).folds(len(times), 5, 0)
    assert len(folds) == min(5, moments - 1)
    for fit, held in [*folds, Splitter(times=times).hold_out(len(times), 0.2, 0)]:
        assert times[fit].max() < times[held].min()
        assert len(fit) + len(held) == (times <= times[held].max()).sum()


def test_a_subject_held_out_is_not_fitted_even_in_its_past():
    groups = np.arange(60) // 4
    for fit, held in Splitter(groups, np.arange(60.0)).folds(60, 5, 0):
        assert fit.max() < held.min() and not set(groups[fit]) & set(groups[held])


def test_inner_folds_of_one_subject_are_shuffled():
    folds = Splitter(np.zeros(10, int)).inner_folds(10, 0)
    assert [len(fold.held) for fold in folds] == [2] * 5


def test_a_sample_is_distinct_rows_in_order():
    assert sample_rows(3, 5).tolist() == [0, 1, 2]
    sample = sample_rows(1000, 50)
    assert len(sample) == 50 and (np.diff(sample) > 0).all() and sample[-1] > 500
