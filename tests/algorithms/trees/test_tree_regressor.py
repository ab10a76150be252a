import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

from mlcli.algorithms.model import Context
from tests.algorithms.ensemble_data import noisy_values
from tests.support import fitted, recipe


@pytest.mark.parametrize(
    "limits",
    [
        {"max_depth": 3},
        {"min_samples_leaf": 25},
        {"min_impurity_decrease": 0.03, "min_samples_leaf": 10},
    ],
)
def test_weighted_tree_is_scikit_learns(limits):
    X, y = noisy_values(1500)
    weights = np.random.default_rng(2).exponential(size=1000)
    weights[::7] = 0
    tree = recipe("regress", "tree", **limits).build(Context(0, tuple("abcdef")))
    tree.fit(X[:1000], y[:1000], weights)
    reference = DecisionTreeRegressor(random_state=0, **limits).fit(X[:1000], y[:1000], weights)

    assert tree.predict(X).values == pytest.approx(reference.predict(X))
    described = tree.describe().record()
    assert list(described["importances"].values()) == pytest.approx(reference.feature_importances_)
    assert described["root"]["impurity"] == pytest.approx(reference.tree_.impurity[0])
    assert described["root"]["value"] == pytest.approx(reference.tree_.value[0, 0, 0])


def test_an_unlimited_tree_returns_its_targets_exactly():
    X, y = noisy_values(300)
    assert np.array_equal(fitted("regress", "tree", X, y).predict(X).values, y)


@pytest.mark.parametrize(("offset", "scale"), [(1e9, 1), (0, 1e-9)])
def test_the_targets_units_do_not_change_the_cuts(offset, scale):
    X, y = noisy_values(500)
    plain = fitted("regress", "tree", X, y, min_samples_leaf=20).predict(X).values
    moved = fitted("regress", "tree", X, y * scale + offset, min_samples_leaf=20).predict(X).values
    assert (moved - offset) / scale == pytest.approx(plain, abs=1e-6)
