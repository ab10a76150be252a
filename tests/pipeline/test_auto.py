import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize_scalar
from sklearn.datasets import make_friedman1
from sklearn.gaussian_process.kernels import Matern
from sklearn.kernel_ridge import KernelRidge as Reference
from sklearn.metrics import log_loss, mean_squared_error

from mlcli.algorithms.model import Context
from mlcli.algorithms.splitter import Splitter
from mlcli.core.errors import UserError
from mlcli.pipeline.auto.auto import blend_weights
from mlcli.pipeline.auto.kernel_ridge import ALPHAS, KernelRidge
from mlcli.pipeline.auto.portfolio import Portfolio
from tests.support import recipe


def fit(task, name, X, y, context=None):
    return recipe(task, name).build(context or Context()).fit(X, y)


def test_weights_are_those_of_least_held_out_cost():
    random = np.random.default_rng(0)
    y = random.normal(size=20_000)
    answers = y + random.normal(size=(3, len(y))) * [[1], [2], [30]]
    assert_allclose(blend_weights(answers, y), [0.8, 0.2, 0], atol=0.026)  # by inverse variance

    chances = 1 / (1 + np.exp(-answers[:2, :, None] * [-1, 1]))
    labels = (y + random.logistic(size=len(y)) > 0).astype(int)
    best = minimize_scalar(
        lambda w: log_loss(labels, w * chances[0] + (1 - w) * chances[1]), bounds=(0, 1)
    ).x
    assert blend_weights(chances, labels)[0] == pytest.approx(best, abs=0.026)


def test_kernel_ridge_on_every_row_is_scikit_learns():
    X, y = make_friedman1(120, 5, noise=1, random_state=0)
    folds = Context().inner_folds(len(y))
    model, kernel = KernelRidge().fit_on_folds(X, y, folds, 120), Matern(3**0.5, nu=1.5)
    fits = [Reference(alpha, kernel=kernel).fit(X, y - y.mean()) for alpha in ALPHAS]
    misses = [np.abs(each.predict(X / 2) + y.mean() - model.predict(X / 2).values) for each in fits]
    chosen = np.max(misses, axis=1).argmin()
    assert misses[chosen].max() < 0.01
    first = Reference(ALPHAS[chosen], kernel=kernel).fit(
        X[folds[0].fit], y[folds[0].fit] - y.mean()
    )
    expected = first.predict(X[folds[0].held]) + y.mean()
    assert_allclose(model.predict_held_out().values[: len(expected)], expected, atol=0.01)


def test_the_blend_follows_the_shape_of_the_truth():
    X = np.random.default_rng(0).normal(size=(1400, 4))
    noise = np.random.default_rng(1).normal(0, 0.1, len(X))
    steps = (X[:, 0] > 0) * 2.0 * (X[:, 1] > 0.5) + (X[:, 2] > 0) + noise
    blend = fit("regress", "auto", X[:400], steps[:400]).describe().blend
    assert blend["boosting"] + blend["greedy boosting"] > 0.8
    assert sum(blend.values()) == pytest.approx(1)

    plane = X @ [1, -2, 1, 3] + noise
    model = fit("regress", "auto", X[:400], plane[:400])
    assert model.describe().blend["ridge"] > 0.5
    assert mean_squared_error(plane[400:], model.predict(X[400:]).values) < 0.012


@pytest.mark.parametrize("order", ["groups", "times"])
def test_no_member_is_judged_on_copies_of_rows_that_it_fitted(order):
    random = np.random.default_rng(0)
    subjects = np.arange(400) // 4
    X, y = random.normal(size=(100, 5))[subjects], random.normal(size=100)[subjects]

    def least_error(context):
        portfolio = Portfolio(X, y, context)
        truth = y[np.concatenate([fold.held for fold in portfolio.folds])]
        return min(np.var(each.held_out.values - truth) for each in portfolio.fit()) / truth.var()

    assert least_error(Context()) < 0.1
    kept = subjects if order == "groups" else subjects.astype(float)
    assert least_error(Context(splitter=Splitter(**{order: kept}))) > 0.7


def test_a_member_that_refuses_the_table_is_left_out(monkeypatch):
    def refuse(*_):
        raise UserError("too wide")

    monkeypatch.setattr("mlcli.algorithms.neural.mlp.require_memory", refuse)
    blend = fit("regress", "auto", *make_friedman1(80, 5, random_state=0)).describe().blend
    assert set(blend) == {"boosting", "greedy boosting", "kernel ridge", "ridge"}


def test_gaps_unseen_levels_and_a_class_of_one_row():
    random = np.random.default_rng(0)
    X = np.column_stack([random.integers(3, size=150), random.normal(size=150)])
    y = (X[:, 0] == 1).astype(np.int64)
    X[::10, 1], X[X[:, 0] == 2, 0], y[0] = np.nan, np.nan, 2
    model = fit("classify", "auto", X, y, Context(levels=(4, 0)))
    found = model.predict(np.array([[1, np.nan], [0, 0], [np.nan, 0], [-1, 0], [3, 0]]))
    assert found.values[:3].tolist() == [1, 0, 0]
    assert_allclose(found.probabilities.sum(axis=1), 1)
