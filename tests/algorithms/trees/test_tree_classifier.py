import subprocess
import sys

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.tree import DecisionTreeClassifier

from mlcli.algorithms.model import Context
from mlcli.core.errors import UserError
from tests.algorithms.ensemble_data import noisy_classes, petals
from tests.support import fitted, recipe


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize(
    "limits",
    [
        {"max_depth": 3},
        {"min_samples_leaf": 40},
        {"min_samples_split": 150, "min_samples_leaf": 10},
        {"min_impurity_decrease": 0.008, "min_samples_leaf": 10},
    ],
)
def test_weighted_tree_is_scikit_learns(classes, criterion, limits):
    X, y = noisy_classes(1500, classes)
    weights = np.random.default_rng(1).exponential(size=1000)
    context = Context(0, tuple("abcdef"), tuple("vwxyz"[:classes]))
    tree = recipe("classify", "tree", criterion=criterion, **limits).build(context)
    tree.fit(X[:1000], y[:1000], weights)
    reference = DecisionTreeClassifier(criterion=criterion, random_state=0, **limits)
    reference.fit(X[:1000], y[:1000], weights)

    assert tree.predict(X).probabilities == pytest.approx(reference.predict_proba(X))
    described = tree.describe().record()
    assert described["leaves"] == reference.get_n_leaves()
    assert described["depth"] == reference.get_depth()
    assert list(described["importances"].values()) == pytest.approx(reference.feature_importances_)
    assert described["root"]["impurity"] == pytest.approx(reference.tree_.impurity[0])


def test_no_bucket_that_is_closed_holds_the_best_cut():
    """Noise makes many cuts nearly as good, and uneven weights loosen nothing."""
    for seed in range(60):
        random = np.random.default_rng(seed)
        rows, classes, fewest = random.integers([100, 3, 1], [3000, 9, 30]).tolist()
        X, y = random.normal(size=(rows, 2)).round(seed % 4), random.integers(classes, size=rows)
        weights = random.lognormal(sigma=seed % 3, size=rows)
        limits = {"max_depth": 1, "min_samples_leaf": fewest}
        ours = recipe("classify", "tree", **limits).build(Context()).fit(X, y, weights)
        theirs = DecisionTreeClassifier(**limits).fit(X, y, weights)
        shares = ours.predict(X).probabilities, theirs.predict_proba(X)
        purities = [weights @ (each**2).sum(axis=1) for each in shares]
        assert purities[0] == pytest.approx(purities[1], rel=1e-12)


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize(
    ("ours", "theirs"), [(None, None), ("balanced", "balanced"), ({"1": 4.5}, {1: 4.5})]
)
def test_class_weights_are_scikit_learns(criterion, ours, theirs):
    X, y = noisy_classes(1000, 3)
    options = {"max_depth": 3, "criterion": criterion}
    tree = fitted("classify", "tree", X, y, class_weight=ours, **options)
    reference = DecisionTreeClassifier(class_weight=theirs, **options).fit(X, y)
    assert tree.predict(X).probabilities == pytest.approx(reference.predict_proba(X))


@pytest.mark.parametrize(("depth", "errors"), [(2, 4), (3, 1), (5, 2)])
def test_iris_petals_errors(depth, errors):
    X, y, X_test, y_test = petals()
    for seed in range(5):
        tree = fitted("classify", "tree", X, y, seed=seed, max_depth=depth)
        assert (tree.predict(X_test).values != y_test).sum() == errors


def test_iris_petals_nodes_are_in_the_users_units():
    X, y, _, _ = petals()
    raw = petals(standardise=False)[0]
    context = Context(0, ("length", "width"), ("a", "b", "c"), raw.mean(axis=0), raw.std(axis=0))
    root = (
        recipe("classify", "tree", max_depth=2).build(context).fit(X, y).describe().record()["root"]
    )

    assert (root["feature"], round(root["threshold"], 9)) in [("width", 0.75), ("length", 2.35)]
    second = root["right"]
    assert (second["feature"], second["threshold"]) == ("length", pytest.approx(4.95))
    assert second["scaled_threshold"] == pytest.approx(0.6244, abs=1e-4)
    nodes = [root, root["left"], second, second["left"], second["right"]]
    counts = [[34, 32, 39], [34, 0, 0], [0, 32, 39], [0, 31, 3], [0, 1, 36]]
    assert [node["counts"] for node in nodes] == counts
    impurities = [node["impurity"] for node in nodes]
    assert impurities == pytest.approx([0.6643, 0, 0.4951, 0.1609, 0.0526], abs=1e-4)


def test_outline_marks_where_it_is_cut_off():
    def ends(node):
        return ends(node["left"]) + ends(node["right"]) if "left" in node else [node]

    tree = fitted("classify", "tree", *noisy_classes(1000, 3))
    shallow, deep = (
        ends(tree.describe().record()["root"]),
        ends(tree.describe().tree.root.record(99)),
    )
    assert len(shallow) < len(deep) < tree.describe().record()["leaves"]
    assert sum(node["rows"] for node in deep) == 1000
    assert all(node.get("more", False) == (node["impurity"] > 0) for node in deep)


def test_cuts_that_gain_nothing_are_taken_so_that_xor_is_learned():
    X, y = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0])
    assert fitted("classify", "tree", X, y).predict(X).values.tolist() == y.tolist()


@pytest.mark.parametrize(
    "values", [1e9 + np.arange(6) / 8, 1e-9 * np.arange(6), 1 + np.arange(6) * 2.0**-52]
)
def test_close_values_are_told_apart(values):
    X, y = values[:, np.newaxis], np.arange(6) % 2
    assert fitted("classify", "tree", X, y).predict(X).values.tolist() == y.tolist()


@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (3.758, 1.765), (-100, 0.3)])
def test_a_value_on_a_cut_goes_left_in_any_units(offset, scale):
    for tenths in range(1, 80):
        X = ((tenths + np.array([[0], [1], [2]])) / 10 - offset) / scale
        tree = fitted("classify", "tree", X[::2].copy(), np.array([0, 1]))
        assert tree.predict(X).values.tolist() == [0, 0, 1]


def test_constant_features_give_the_class_shares():
    tree = fitted("classify", "tree", np.ones((4, 2)), np.array([0, 1, 1, 1]))
    assert tree.predict(np.zeros((1, 2))).probabilities.tolist() == [[0.25, 0.75]]
    assert tree.describe().record()["importances"] == {"x1": 0, "x2": 0}


def test_more_features_than_there_are_is_refused():
    with pytest.raises(UserError, match="only 4 features"):
        fitted("classify", "tree", *load_iris(return_X_y=True), max_features=5)


def test_a_validated_classroom_tree_loads_no_numba():
    script = """
import sys
import numpy as np
from mlcli.core.compiled import repeated
from tests.support import fitted
X = np.random.default_rng(0).normal(size=(344, 10))
with repeated(6):
    trees = [fitted("classify", "tree", X, (X[:, 0] > X[:, 1]) + 0) for _ in range(6)]
trees[0].predict(np.tile(X, (300, 1)))
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
