import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier

from mlcli.core.notes import texts
from tests.algorithms.ensemble_data import noisy_classes, two_wines
from tests.support import fitted, recipe


def boosted(X, y, base="tree", base_options=None, **options):
    members = [recipe("classify", base, **base_options or {})]
    return fitted("classify", "adaboost", X, y, members=members, **options)


@pytest.mark.parametrize(("classes", "depth", "rate"), [(2, 1, 1.0), (4, 1, 0.5), (3, 2, 1.0)])
def test_adaboost_is_scikit_learns(classes, depth, rate):
    X, y = noisy_classes(800, classes)
    options = {"n_estimators": 20, "learning_rate": rate}
    model = boosted(X, y, "tree", {"max_depth": depth}, **options)
    base = DecisionTreeClassifier(max_depth=depth)
    reference = AdaBoostClassifier(base, random_state=0, **options).fit(X, y)

    described = model.describe().record()
    assert described["errors"] == pytest.approx(reference.estimator_errors_)
    assert described["alphas"] == pytest.approx(reference.estimator_weights_)
    assert list(described["importances"].values()) == pytest.approx(reference.feature_importances_)
    said = model.predict(X)
    values, scores, probabilities = said.values, said.scores, said.probabilities
    assert np.array_equal(values, reference.predict(X))
    assert probabilities == pytest.approx(reference.predict_proba(X))
    decision = scores[:, 1] - scores[:, 0] if classes == 2 else scores
    assert decision == pytest.approx(reference.decision_function(X))

    says = np.zeros((len(y), classes))
    for tree, alpha in zip(reference.estimators_, reference.estimator_weights_, strict=True):
        says[np.arange(len(y)), tree.predict(X)] += alpha
    loss = np.exp(says.mean(axis=1) - says[np.arange(len(y)), y]).mean()
    assert model.history_[-1] == pytest.approx(loss)
    assert (np.diff(model.history_) < 0).all()


def test_two_wines():
    X, y, X_test, y_test = two_wines()
    stump = {"max_depth": 1, "criterion": "entropy"}
    model = boosted(X, y, "tree", stump, n_estimators=501, learning_rate=0.1)
    assert model.describe().record()["errors"][:2] == pytest.approx([0.154930, 0.178462], abs=1e-6)
    assert model.describe().record()["alphas"][:2] == pytest.approx([0.169645, 0.152680], abs=1e-6)
    assert (model.predict(X).values != y).sum() == 1
    said = model.predict(X_test)
    values, scores = said.values, said.scores
    assert (values != y_test).sum() == 5
    assert roc_auc_score(y_test, scores[:, 1]) == pytest.approx(0.954, abs=0.005)


def test_an_unlimited_tree_stops_after_one_round():
    model = boosted(*two_wines()[:2])
    assert model.describe().record()["rounds"] == 1
    assert "no mistakes" in texts(model.notes_)[0]


def test_a_base_that_can_only_guess_is_noted():
    X, y = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0])
    model = fitted("classify", "adaboost", X, y)
    assert model.describe().record()["errors"] == [0.5]
    assert "guessing" in texts(model.notes_)[0]


def test_too_large_a_rate_diverges():
    model = fitted("classify", "adaboost", *noisy_classes(200), learning_rate=1e6)
    assert model.status_ == "diverged"
    assert np.isfinite(model.history_).all()
    assert "learning_rate of 1" in texts(model.notes_)[0]


@pytest.mark.parametrize("base", ["logistic", "knn"])
def test_other_bases_vote_by_their_say(base):
    X, y = noisy_classes(200)
    model = boosted(X, y, base, n_estimators=4)
    votes = np.array([member.predict(X).values for member in model.models_])
    described = model.describe().record()
    weights = np.ones(len(y))
    for vote, error, alpha in zip(votes, described["errors"], described["alphas"], strict=True):
        assert error == pytest.approx(np.average(vote != y, weights=weights))
        weights *= np.exp(alpha * (vote != y))
    assert len(np.unique(votes, axis=0)) > 1
    assert np.array_equal(model.predict(X).values, described["alphas"] @ (2 * votes - 1) > 0)
