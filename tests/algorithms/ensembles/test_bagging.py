import numpy as np
import pytest
from sklearn.ensemble import BaggingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from mlcli.algorithms.model import Context
from mlcli.algorithms.splitter import Splitter
from tests.algorithms.ensemble_data import noisy_classes, two_wines
from tests.support import fitted, recipe


@pytest.mark.parametrize(
    ("name", "options", "reference_base"),
    [("tree", {"max_depth": 4}, DecisionTreeClassifier), ("knn", {}, KNeighborsClassifier)],
)
def test_bagging_is_near_scikit_learns(name, options, reference_base):
    X, y = noisy_classes(700, 3)
    base = recipe("classify", name, **options)
    bag = fitted("classify", "bagging", X[:400], y[:400], members=[base], n_estimators=100)
    reference = BaggingClassifier(reference_base(**options), 100, oob_score=True, random_state=0)
    reference.fit(X[:400], y[:400])

    difference = bag.predict(X[400:]).probabilities - reference.predict_proba(X[400:])
    assert abs(difference).mean() < 0.03
    assert bag.describe().record()["oob_error"] == pytest.approx(1 - reference.oob_score_, abs=0.03)


def test_a_bag_beats_its_tree_on_two_wines():
    X, y, X_test, y_test = two_wines()

    def medians(name, **options):
        scores = []
        for seed in range(5):
            model = fitted("classify", name, X, y, seed=seed, **options)
            assert np.array_equal(model.predict(X).values, y)
            said = model.predict(X_test)
            values, ranking = said.values, said.scores
            scores.append([(values != y_test).sum(), roc_auc_score(y_test, ranking[:, 1])])
        return np.median(scores, axis=0).round(2)

    errors, auc = medians("tree", criterion="entropy")
    assert 7 <= errors <= 8
    assert 0.83 <= auc <= 0.86
    base = recipe("classify", "tree", criterion="entropy")
    errors, auc = medians("bagging", members=[base], n_estimators=501)
    assert 4 <= errors <= 5
    assert 0.93 <= auc <= 0.95


def test_every_member_meets_a_rare_class():
    X, y = noisy_classes(60)
    y[0] = 2
    base = recipe("classify", "knn", n_neighbors=1)
    bag = fitted("classify", "bagging", X, y, members=[base], max_samples=0.2)
    assert bag.predict(X[:1]).probabilities.tolist() == [[0, 0, 1]]


@pytest.mark.parametrize("kind", ["groups", "times"])
def test_rows_that_are_not_independent_get_no_out_of_bag_score(kind):
    X, y = np.random.default_rng(0).normal(size=(40, 2)), np.arange(40) % 2

    def error(splitter):
        model = recipe("classify", "forest", n_estimators=20).build(Context(splitter=splitter))
        return model.fit(np.repeat(X, 3, axis=0), y.repeat(3)).describe().record()["oob_error"]

    assert error(Splitter()) < 0.1  # on noise, by the copies of each row
    assert error(Splitter(**{kind: np.arange(120) // 3})) is None
