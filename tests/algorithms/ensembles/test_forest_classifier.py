import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

from mlcli.core.errors import UserError
from tests.algorithms.ensemble_data import noisy_classes, petals, split, two_wines
from tests.support import fitted


def forests(X, y, seeds=15, **options):
    return [fitted("classify", "forest", X, y, seed=seed, **options) for seed in range(seeds)]


def median_errors(models, X, y):
    return np.median([(model.predict(X).values != y).sum() for model in models])


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({}, {}),
        ({"max_features": 0.9, "max_samples": 0.3}, {}),
        ({"class_weight": {"0": 10.0}, "min_samples_leaf": 5}, {"class_weight": {0: 10}}),
    ],
)
def test_forest_is_near_scikit_learns(ours, theirs):
    X, y = noisy_classes(2000, 3)
    forest = fitted("classify", "forest", X[:600], y[:600], n_estimators=200, **ours)
    reference = RandomForestClassifier(200, oob_score=True, random_state=0, **ours | theirs)
    reference.fit(X[:600], y[:600])

    # Two independent means of 200 votes differ by at most 0.04 on average.
    difference = forest.predict(X[600:]).probabilities - reference.predict_proba(X[600:])
    assert abs(difference).mean() < 0.04
    described = forest.describe().record()
    assert described["oob_error"] == pytest.approx(1 - reference.oob_score_, abs=0.03)
    importances = list(described["importances"].values())
    assert importances == pytest.approx(reference.feature_importances_, abs=0.02)


# With ten trees, half of scikit-learn's seeds make 1 error or none: 149 of the first 300.
@pytest.mark.parametrize(("trees", "medians"), [(2, [2]), (5, [2]), (10, [1, 2])])
def test_small_forests_on_iris_petals(trees, medians):
    X, y, X_test, y_test = petals()
    models = forests(X, y, seeds=101, n_estimators=trees, criterion="entropy")
    assert median_errors(models, X_test, y_test) in medians


def test_out_of_bag_error_on_iris_petals():
    X, y, X_test, y_test = petals()
    models = forests(X, y, n_estimators=49)
    curve = np.median([model.describe().out_of_bag for model in models], axis=0)
    assert len(curve) == 49
    assert curve[[24, 48]] == pytest.approx(0.057, abs=0.001)
    assert 1 <= median_errors(models, X_test, y_test) <= 2


def test_importances_on_iris():
    X, y, _, _ = split(*load_iris(return_X_y=True), 0.3, 0)
    each = [
        list(m.describe().record()["importances"].values()) for m in forests(X, y, n_estimators=50)
    ]
    assert np.sum(each, axis=1) == pytest.approx(1)
    median = np.median(each, axis=0)
    assert (median >= [0.06, 0.01, 0.34, 0.30]).all()
    assert (median <= [0.17, 0.04, 0.56, 0.52]).all()


def test_two_wines():
    X, y, X_test, y_test = two_wines()
    models = forests(X, y, seeds=5, n_estimators=501)
    assert 4 <= median_errors(models, X_test, y_test) <= 5
    auc = np.median([roc_auc_score(y_test, m.predict(X_test).scores[:, 1]) for m in models])
    assert 0.94 <= auc <= 0.96


def test_without_bootstrap_no_row_is_out_of_bag():
    forest = fitted("classify", "forest", *noisy_classes(100), n_estimators=3, bootstrap=False)
    assert forest.describe().record()["oob_error"] is None
    assert forest.describe().out_of_bag is None


def test_a_sample_larger_than_the_data_is_refused():
    with pytest.raises(UserError, match="only 100 rows"):
        fitted("classify", "forest", *noisy_classes(100), max_samples=101)


@pytest.mark.parametrize(
    "options", [{}, {"max_samples": 0.3}, {"class_weight": "balanced"}, {"max_depth": 3}]
)
def test_training_rows_are_predicted_as_new_rows_would_be(options):
    X, y = noisy_classes(200, 3)
    forest = fitted("classify", "forest", X, y, n_estimators=7, **options)
    (shortcut,) = forest.predict_training_path([forest], X)
    np.testing.assert_equal(shortcut.parts, forest.predict(X).parts)
