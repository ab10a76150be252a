import math

import numpy as np
import pytest
from sklearn import metrics as reference

from mlcli.metrics import ranking, regression
from mlcli.metrics.classification import by_class, class_scores, confusion_matrix

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize("offset", [0, 1e9])
def test_regression_scores(offset):
    actual, noise = np.random.default_rng(0).normal(size=(2, 50))
    pair = actual + offset, actual + noise + offset
    assert regression.r2(*pair) == pytest.approx(reference.r2_score(*pair))
    assert regression.rmse(*pair) == pytest.approx(reference.root_mean_squared_error(*pair))
    assert regression.mae(*pair) == pytest.approx(reference.mean_absolute_error(*pair))


def test_r2_of_a_constant_is_undefined():
    assert math.isnan(regression.r2(np.full(3, 0.1), np.arange(3.0)))


@pytest.mark.parametrize("seed", range(15))
def test_class_scores_with_classes_absent_or_never_predicted(seed):
    actual, predicted = np.random.default_rng(seed).integers(0, 5, (2, 4 + seed))
    pair, labels = (actual, predicted), list(range(6))
    confusion = confusion_matrix(actual, predicted, 6)
    assert (confusion == reference.confusion_matrix(*pair, labels=labels)).all()
    macro = reference.precision_recall_fscore_support(*pair, average="macro", zero_division=0)
    assert class_scores(confusion, None) == pytest.approx(
        {
            "accuracy": reference.accuracy_score(*pair),
            "errors": (actual != predicted).sum(),
            "balanced_accuracy": reference.balanced_accuracy_score(*pair),
            **dict(zip(("precision", "recall", "f1"), macro[:3], strict=True)),
        }
    )
    each = reference.precision_recall_fscore_support(
        *pair, labels=labels, average=None, zero_division=np.nan
    )
    np.testing.assert_allclose(by_class(confusion), each[:3])
    first = class_scores(confusion, 0)
    np.testing.assert_allclose(
        [first[name] for name in ("precision", "recall", "f1")], [part[0] for part in each[:3]]
    )


@pytest.mark.parametrize("levels", [1, 2, 5, 1000])
def test_auc_and_the_roc_curve_with_ties(levels):
    random = np.random.default_rng(levels)
    is_positive, scores = random.random(80) < 0.3, random.integers(0, levels, 80).astype(float)
    assert ranking.auc(is_positive, scores) == pytest.approx(
        reference.roc_auc_score(is_positive, scores)
    )
    expected = reference.roc_curve(is_positive, scores, drop_intermediate=False)[:2]
    points = dict.fromkeys(zip(*ranking.roc_curve(is_positive, scores), strict=True))
    np.testing.assert_allclose(list(points), np.transpose(expected))


def test_a_thinned_curve_keeps_its_ends_and_its_area():
    random = np.random.default_rng(0)
    is_positive = random.random(30_000) < 0.1
    scores = is_positive + random.normal(size=30_000)
    x, y = ranking.roc_curve(is_positive, scores)
    assert len(x) < 2100 and (x[0], y[0], x[-1], y[-1]) == (0, 0, 1, 1)
    assert np.trapezoid(y, x) == pytest.approx(
        reference.roc_auc_score(is_positive, scores), abs=1e-3
    )


def test_auc_of_many_classes_leaves_out_an_absent_one():
    random = np.random.default_rng(0)
    actual, scores = random.integers(0, 3, 60), random.dirichlet(np.ones(3), 60)
    expected = reference.roc_auc_score(actual, scores, multi_class="ovr")
    assert ranking.mean_auc(actual, np.column_stack([scores, scores[:, 0]]), None) == pytest.approx(
        expected
    )
    assert math.isnan(ranking.mean_auc(0 * actual, scores, None))


@pytest.mark.parametrize("seed", range(8))
def test_threshold_accuracy_against_trying_every_cut(seed):
    random = np.random.default_rng(seed)
    is_positive, scores = random.random(15) < 0.5, random.integers(0, 6, 15).astype(float)
    shares = [((scores > cut) == is_positive).mean() for cut in range(-1, 6)]
    assert ranking.threshold_accuracy(is_positive, scores) == pytest.approx(
        max(*shares, 1 - min(shares))
    )
