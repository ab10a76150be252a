import numpy as np
import pytest
from scipy.stats import entropy

from mlcli.algorithms.model import Context
from mlcli.algorithms.trees.packed import Trees
from mlcli.core.compiled import forced
from tests.algorithms.ensemble_data import noisy_classes, noisy_values
from tests.support import fitted, recipe


def weighted_impurity(criterion, y, weights):
    if criterion == "squared_error":
        return weights @ (y - np.average(y, weights=weights)) ** 2
    p = np.bincount(y, weights) / weights.sum()
    return weights.sum() * (1 - p @ p if criterion == "gini" else entropy(p))


@pytest.mark.parametrize("seed", range(30))
def test_every_cut_is_as_good_as_brute_force_finds(seed):
    random = np.random.default_rng(seed)
    criterion = ["gini", "entropy", "squared_error"][seed % 3]
    rows, classes, fewest = random.integers((20, 2, 1), (70, 4, 4)).tolist()
    X = random.normal(size=(rows, 4))
    X = np.column_stack([X[:, 0], X[:, 1].round(), X[:, 2] > 1, X[:, 3].clip(0)])
    y = random.permutation(rows) % classes
    weights = 10 ** random.uniform(-30 * (seed % 2), 1, rows)  # as uneven as boosting makes them
    task = "regress" if criterion == "squared_error" else "classify"
    model = recipe(task, "tree", criterion=criterion, min_samples_leaf=fewest).build(Context())
    tree = Trees(*model.fit(X, y, weights).trees_)

    def cost(*sides):
        return sum(weighted_impurity(criterion, y[side], weights[side]) for side in sides)

    def check(node, inside):
        cuts = [column <= value for column in X.T for value in np.unique(column[inside])]
        sides = [(inside & left, inside & ~left) for left in cuts]
        allowed = [pair for pair in sides if min(map(np.sum, pair)) >= fewest]
        if tree.feature[node] < 0:
            assert inside.sum() >= fewest
            assert not allowed or len(set(y[inside])) == 1
            return
        left = X[:, tree.feature[node]] <= tree.threshold[node]
        best = min(cost(*pair) for pair in allowed)
        assert cost(inside & left, inside & ~left) <= best + 1e-7 * weights[inside].sum()
        check(tree.link[node], inside & left)
        check(tree.link[node] + 1, inside & ~left)

    check(0, np.ones(rows, bool))


@pytest.mark.parametrize("seed", range(24))
def test_closed_buckets_never_hide_the_best_cut(seed):
    random = np.random.default_rng(seed)
    rows, fewest = random.integers((100, 1), (1500, 30)).tolist()
    x = random.normal(size=rows)
    x = [x, x.round(1), x.clip(0), (20 * x).round()][seed % 4]
    y = random.standard_t(2, rows) + 0.2 * (seed % 3) * (x > 0.5)
    weights = 10 ** random.uniform(-3, 1, rows)
    model = recipe("regress", "tree", max_depth=1, min_samples_leaf=fewest).build(Context())
    threshold = Trees(*model.fit(x[:, np.newaxis], y, weights).trees_).threshold[0]

    def cost(left):
        return sum(weighted_impurity("squared_error", y[at], weights[at]) for at in (left, ~left))

    allowed = x <= np.unique(x)[:, np.newaxis]
    allowed = [left for left in allowed if fewest <= left.sum() <= rows - fewest]
    assert cost(x <= threshold) == pytest.approx(min(map(cost, allowed)), rel=1e-12)


@pytest.mark.parametrize(
    ("task", "name", "classes", "options"),
    [
        ("classify", "tree", 3, {"criterion": "entropy", "class_weight": "balanced"}),
        ("classify", "forest", 2, {"n_estimators": 4}),
        ("classify", "forest", 4, {"n_estimators": 4, "criterion": "entropy", "max_depth": 5}),
        ("classify", "adaboost", 3, {"n_estimators": 8}),
        ("regress", "forest", 0, {"n_estimators": 2}),
    ],
)
def test_interpreted_and_compiled_give_the_same_bits(task, name, classes, options):
    X, y = noisy_classes(200, classes) if classes else noisy_values(200)
    outcomes = []
    for compiled in (False, True):
        with forced(compiled=compiled):
            model = fitted(task, name, X, y, **options)
            outcomes.append((model.trees_, model.predict(X).parts, model.describe().record()))
    np.testing.assert_equal(*outcomes)


def test_both_walks_reach_the_same_leaves():
    X, y = noisy_classes(600, 3)
    tree = Trees(*fitted("classify", "tree", X[:300], y[:300], max_depth=6).trees_)
    totals = np.zeros((600, 3))
    tree.add(range(1), np.ones(1), X, np.arange(600), totals)
    assert np.array_equal(totals, tree.walk(X))
