import numpy as np
import pytest

from mlcli.algorithms.model import Context
from mlcli.core.notes import texts
from tests.algorithms.ensemble_data import noisy_classes, noisy_values
from tests.support import fitted, recipe


def outcome(model, prediction):
    return (
        prediction.parts,
        model.describe().record(),
        model.describe().out_of_bag,
        model.history_,
        texts(model.notes_),
    )


@pytest.mark.parametrize(
    ("task", "name", "base"),
    [
        ("classify", "forest", None),
        ("regress", "forest", None),
        ("classify", "bagging", "knn"),
        ("classify", "adaboost", None),
        ("classify", "adaboost", "knn"),
    ],
)
def test_a_path_gives_what_separate_fits_give(task, name, base):
    X, y = noisy_classes(150, 3) if task == "classify" else noisy_values(150)
    context = Context(7, tuple("abcdef"), tuple("xyz") if task == "classify" else ())
    members = [recipe(task, base)] if base else ()
    sizes = (3, 1, 6) if base else (3, 230, 1, 220)
    recipes = [recipe(task, name, members, n_estimators=size) for size in sizes]
    models = [each.build(context) for each in recipes]
    type(models[0]).fit_path(models, X, y)
    predictions = type(models[0]).predict_path(models, X)
    for each, model, prediction in zip(recipes, models, predictions, strict=True):
        alone = each.build(context).train(X, y)
        np.testing.assert_equal(outcome(model, prediction), outcome(alone, alone.predict(X)))


def test_out_of_bag_error_uses_only_members_that_never_saw_the_row():
    X = np.random.default_rng(0).normal(size=(9000, 2))
    y = np.random.default_rng(1).integers(2, size=9000)
    forest = fitted("classify", "forest", X, y, n_estimators=15)
    assert (forest.predict(X).values != y).mean() < 0.05
    assert forest.describe().out_of_bag == pytest.approx(0.5, abs=0.03)
