import numpy as np
import pytest
from sklearn.ensemble import VotingClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from mlcli.core.errors import UserError
from tests.algorithms.ensemble_data import generated, noisy_classes, scored, two_irises, validated
from tests.support import fitted, recipe

LOGISTIC = recipe("classify", "logistic", C=0.001, multi_class="ovr", penalize_bias=True)
KNN = recipe("classify", "knn", n_neighbors=3)
SMALL_TREE = recipe("classify", "tree", criterion="entropy", max_depth=3)
NARROW_SVM = recipe("classify", "svm", C=0.1, gamma=10.0)


def vote_of(*members):
    return recipe("classify", "voting", members)


@pytest.mark.parametrize("voting", ["hard", "soft"])
@pytest.mark.parametrize("weights", [None, (1.0, 2.0, 1.0)])
def test_vote_is_scikit_learns(voting, weights):
    X, y = noisy_classes(600, 4)
    members = [
        recipe("classify", "tree", max_depth=1),
        recipe("classify", "tree", max_depth=3, criterion="entropy"),
        recipe("classify", "knn", n_neighbors=7),
    ]
    references = [
        ("stump", DecisionTreeClassifier(max_depth=1)),
        ("tree", DecisionTreeClassifier(max_depth=3, criterion="entropy")),
        ("knn", KNeighborsClassifier(7)),
    ]
    vote = fitted("classify", "voting", X, y, members=members, voting=voting, weights=weights)
    reference = VotingClassifier(references, voting=voting, weights=weights).fit(X, y)
    soft = VotingClassifier(references, voting="soft", weights=weights).fit(X, y)
    assert np.array_equal(vote.predict(X).values, reference.predict(X))
    assert vote.predict(X).scores == pytest.approx(soft.predict_proba(X))


def test_an_svm_gives_probabilities_and_a_perceptron_its_vote():
    X, y = noisy_classes(100)
    members = [recipe("classify", "svm"), recipe("classify", "perceptron")]
    vote = fitted("classify", "voting", X, y, members=members, voting="soft")
    belief = fitted("classify", "svm", X, y, probability=True).predict(X).probabilities
    ballot = np.eye(2)[fitted("classify", "perceptron", X, y).predict(X).values]
    assert vote.predict(X).probabilities == pytest.approx((belief + ballot) / 2)


@pytest.mark.parametrize(
    ("weights", "message"), [((1.0, 2.0), "3 members but 2 weights"), ((0.0, 0.0, 0.0), "above 0")]
)
def test_bad_weights_are_refused(weights, message):
    with pytest.raises(UserError, match=message):
        fitted("classify", "voting", *noisy_classes(50), weights=weights)


@pytest.mark.parametrize(
    ("model", "errors", "auc", "cv_auc"),
    [
        (SMALL_TREE, 5, 0.93, 0.933),
        (vote_of(LOGISTIC, SMALL_TREE, KNN), 7, 0.97, 0.983),
        (vote_of(LOGISTIC, SMALL_TREE, recipe("classify", "svm", C=10, gamma=0.5)), 7, 0.95, 0.967),
    ],
)
def test_two_irises(model, errors, auc, cv_auc):
    X, y, X_test, y_test = two_irises()
    assert scored(model, X, y, X_test, y_test) == pytest.approx((errors, auc), abs=0.01)
    assert validated(model, X, y) == pytest.approx((0.92, cv_auc), abs=0.001)


@pytest.mark.parametrize(
    ("name", "errors", "accuracies"),
    [("circles", [31, 29, 29], [0.94, 0.95, 0.95]), ("moons", [24, 18, 18], [0.90, 0.92, 0.92])],
)
def test_curved_classes(name, errors, accuracies):
    data = generated(name, size=1000)
    models = [SMALL_TREE, *(vote_of(LOGISTIC, SMALL_TREE, third) for third in (KNN, NARROW_SVM))]
    assert [scored(model, *data)[0] for model in models] == errors
    assert [validated(m, *data[:2])[0] for m in models] == pytest.approx(accuracies, abs=0.01)


def test_ensembles_on_the_spiral():
    data = generated("spiral", reference=True)
    tree = recipe("classify", "tree", criterion="entropy")
    stump = recipe("classify", "tree", criterion="entropy", max_depth=1)
    bag = recipe("classify", "bagging", [tree], n_estimators=501)
    forest = recipe("classify", "forest", n_estimators=501)
    boost = recipe("classify", "adaboost", [stump], n_estimators=501, learning_rate=0.1)
    five = (tree, bag, LOGISTIC, KNN, NARROW_SVM)
    for model, fewest, most in [
        (tree, 19, 20),
        (bag, 16, 20),
        (forest, 20, 24),
        (boost, 34, 34),
        (vote_of(*five), 15, 16),
        (vote_of(*five, forest, boost), 15, 20),
    ]:
        assert fewest <= np.median([scored(model, *data, seed)[0] for seed in range(5)]) <= most
