import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from tests.support import fitted

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(300, 3)).astype(np.float32).astype(float)
NUMBERS = X[:, 0] * X[:, 1] + X[:, 2] + RANDOM.normal(size=300) / 2
CLASSES = np.digitize(NUMBERS, [-0.5, 0.7])


@pytest.mark.parametrize("alpha", [0.021, 0.053, 9.0])
@pytest.mark.parametrize(
    "options", [{}, {"criterion": "gini", "class_weight": "balanced"}, {"criterion": "entropy"}]
)
def test_agrees_with_scikit_learn(options, alpha):
    task, y, kind = "regress", NUMBERS, DecisionTreeRegressor
    if options:
        task, y, kind = "classify", CLASSES, DecisionTreeClassifier
    options = options | {"ccp_alpha": alpha, "min_samples_leaf": 5}
    model, reference = (
        fitted(task, "tree", X, y, **options),
        kind(**options, random_state=0).fit(X, y),
    )
    found = model.describe()
    assert (found.tree.leaves, found.tree.depth) == (
        reference.get_n_leaves(),
        reference.get_depth(),
    )
    assert_allclose(list(found.importances.values()), reference.feature_importances_, atol=1e-9)
    if task == "classify":
        assert_allclose(model.predict(X).probabilities, reference.predict_proba(X), atol=1e-12)
    else:
        assert_allclose(model.predict(X).values, reference.predict(X))


def test_a_forest_prunes_each_of_its_trees():
    model = fitted("regress", "forest", X, NUMBERS, n_estimators=9, bootstrap=False, ccp_alpha=0.05)
    reference = DecisionTreeRegressor(ccp_alpha=0.05, random_state=0).fit(X, NUMBERS)
    assert_allclose(model.predict(X).values, reference.predict(X))
