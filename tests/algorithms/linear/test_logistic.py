import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn import datasets
from sklearn.linear_model import LogisticRegression as Reference
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import scale

from mlcli.algorithms.model import Context
from mlcli.core.notes import texts
from mlcli.core.parallel import jobs, set_jobs
from tests.support import fitted, recipe


def logistic(X, y, **options):
    return fitted("classify", "logistic", X, y, **options)


def problem(classes, rows=200, features=6):
    random = np.random.default_rng(classes)
    X = random.normal(size=(rows, features)) + 0.5
    scores = X @ random.normal(size=(features, classes)) + random.gumbel(size=(rows, classes)) * 2
    return X, scores.argmax(axis=1)


def exact(C=1.0, **options):
    return Reference(alpha=1 / C, solver="newton-cholesky", tol=1e-12, **options)


def weights_of(reference):
    return np.column_stack([reference.intercept_, reference.coef_])


def cost_of(reference, X, y):
    likelihoods = reference.predict_proba(X)[np.arange(len(y)), y]
    return -np.log(likelihoods).mean() + reference.alpha * (reference.coef_**2).sum() / (2 * len(y))


@pytest.mark.parametrize("classes", [2, 3, 5])
@pytest.mark.parametrize(
    "options", [{}, {"C": 0.01}, {"C": 100}, {"fit_intercept": False}, {"class_weight": "balanced"}]
)
def test_matches_scikit_learn(classes, options):
    X, y = problem(classes)
    model, reference = logistic(X, y, **options), exact(**options).fit(X, y)
    assert model.status_ == "converged"
    assert_allclose(model.weights_[:, 1:], reference.coef_, atol=1e-5)
    assert_allclose(model.predict(X).probabilities, reference.predict_proba(X), atol=1e-5)
    assert_array_equal(model.predict(X).values, reference.predict(X))
    assert np.all(np.diff(model.history_) <= 0)


def test_row_weights_count_like_repeated_rows():
    X, y = problem(3)
    counts = np.arange(len(y)) % 4
    model = recipe("classify", "logistic").build(Context()).fit(X, y, counts.astype(float))
    reference = exact().fit(X.repeat(counts, axis=0), y.repeat(counts))
    assert_allclose(model.weights_, weights_of(reference), atol=1e-5)


@pytest.mark.parametrize(("penalty", "l1_ratio"), [("l2", 0), ("l1", 1)])
def test_one_vs_rest_with_a_penalised_bias_treats_it_as_a_column_of_ones(penalty, l1_ratio):
    X, y = problem(3)
    model = logistic(X, y, C=0.1, penalty=penalty, multi_class="ovr", penalize_bias=True)
    each = Reference(alpha=10, l1_ratio=l1_ratio, fit_intercept=False, solver="newton-cd", tol=1e-9)
    padded = np.column_stack([np.ones(len(X)), X])
    reference = OneVsRestClassifier(each).fit(padded, y)
    expected = np.vstack([one.coef_ for one in reference.estimators_])
    assert_allclose(model.weights_, expected, atol=1e-5)
    assert_array_equal(model.weights_ == 0, expected == 0)
    assert_allclose(model.predict(X).probabilities, reference.predict_proba(padded), atol=1e-5)
    assert_allclose(model.predict(X).scores, reference.decision_function(padded), atol=1e-4)


@pytest.mark.parametrize(
    ("classes", "rows", "features"),
    [(2, 200, 9), (3, 200, 9), (3, 30, 60), (5, 300, 80), (2, 40, 900)],
)
@pytest.mark.parametrize("C", [0.2, 30])
def test_l1_meets_the_conditions_for_a_minimum(classes, rows, features, C):
    X, y = problem(classes, rows, features)
    X[:, 1] = X[:, 0]
    model = logistic(X, y, penalty="l1", C=C, tol=1e-12, max_iter=5000)
    errors = (np.eye(classes)[y] - model.predict(X).probabilities)[:, -len(model.weights_) :]
    pull, slopes = C * errors.T @ X, model.weights_[:, 1:]
    assert model.status_ == "converged"
    assert_allclose(errors.sum(axis=0), 0, atol=1e-3)
    assert_allclose(pull[slopes != 0], np.sign(slopes[slopes != 0]), atol=1e-3)
    assert np.all(np.abs(pull[slopes == 0]) < 1 + 1e-3)
    assert model.describe().record()["zeros"] == np.sum(slopes == 0)


@pytest.mark.parametrize("name", ["wine", "breast_cancer", "digits"])
@pytest.mark.parametrize("prepare", [scale, np.ascontiguousarray])
def test_reaches_the_minimum_scaled_or_not(name, prepare):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    X, y = prepare(X[:600]), y[:600]
    assert logistic(X, y).history_[-1] == pytest.approx(cost_of(exact().fit(X, y), X, y), rel=1e-5)


def test_more_columns_than_any_hessian_could_hold():
    X, y = problem(3, rows=40, features=4000)
    reference = Reference(alpha=1.0, tol=1e-10, max_iter=5000).fit(X, y)
    assert logistic(X, y).history_[-1] == pytest.approx(cost_of(reference, X, y), rel=1e-4)


def test_many_sorted_rows_with_a_rare_class_and_category_on_any_number_of_threads():
    X, y = problem(2, rows=60_000)
    X, y = X[np.argsort(y)], np.sort(y)
    y[1:4] = 2
    X[:, 0] = np.isin(np.arange(len(y)), [1, 2, 40_000])
    before, models = jobs(), []
    for threads in (1, 2):
        set_jobs(threads)
        models.append(logistic(X, y))
    set_jobs(before)
    assert_array_equal(models[0].weights_, models[1].weights_)
    assert models[0].history_[-1] == pytest.approx(cost_of(exact().fit(X, y), X, y), rel=1e-6)


@pytest.mark.parametrize(("factor", "offset"), [(1e9, 0), (1e-9, 0), (1, 1e9)])
def test_without_a_penalty_the_units_do_not_matter(factor, offset):
    X, y = problem(3)
    moved = X * factor + offset
    expected = exact(C=np.inf).fit(X, y).predict_proba(X)
    model = logistic(moved, y, penalty="none")
    assert_allclose(model.predict(moved).probabilities, expected, atol=1e-5)


@pytest.mark.parametrize("name", ["wine", "digits"])
def test_separable_classes_with_no_penalty_are_fitted_and_noted(name):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    model = logistic(scale(X), y, penalty="none")
    assert_array_equal(model.predict(scale(X)).values, y)
    assert "separates" in texts(model.notes_)[0]
    assert not texts(logistic(scale(X), y).notes_)


@pytest.mark.parametrize("classes", [2, 3])
def test_scores_still_rank_rows_whose_probabilities_round_to_one(classes):
    X = np.linspace(0, 1, 30)[:, None]
    model = logistic(X, np.arange(30) * classes // 30)
    prediction = model.predict(np.array([[1e4], [2e4], [3e4]]))
    assert_array_equal(prediction.probabilities[:, -1], 1)
    assert np.all(np.diff(prediction.scores[:, -1]) > 0)


@pytest.mark.parametrize("options", [{}, {"penalty": "l1", "multi_class": "ovr"}])
def test_a_path_gives_the_same_fits_in_fewer_steps(options):
    X, y = problem(3)
    X += 1000
    strengths = [10, 0.001, 1, 0.1, 100]
    path = [recipe("classify", "logistic", C=C, **options).build(Context()) for C in strengths]
    type(path[0]).fit_path(path, X, y)
    alone = [logistic(X, y, C=C, **options) for C in strengths]
    for warm, cold in zip(path, alone, strict=True):
        assert_allclose(warm.predict(X).probabilities, cold.predict(X).probabilities, atol=1e-5)
    assert sum(len(each.history_) for each in path) < sum(len(each.history_) for each in alone)


def test_coefficients_are_in_the_users_units():
    raw, y = datasets.load_iris(return_X_y=True)
    context = Context(0, tuple("abcd"), tuple("xyz"), raw.mean(axis=0), raw.std(axis=0))
    model = recipe("classify", "logistic").build(context).fit(scale(raw), y)
    described = model.describe().record()
    slopes = [list(by_class.values()) for by_class in described["coefficients"].values()]
    scores = raw @ slopes + list(described["intercept"].values())
    assert_allclose(softmax(scores, axis=1), model.predict(scale(raw)).probabilities)


def test_says_when_it_stopped_at_its_limit():
    model = logistic(*problem(3), max_iter=2)
    assert (model.status_, model.describe().record()["iterations"]) == ("stopped", 2)


@pytest.mark.parametrize("C", [0.01, 1.0, 1000.0])
@pytest.mark.parametrize(("classes", "features"), [(2, 260), (4, 130), (60, 6)])
def test_steps_in_single_precision_end_at_the_same_minimum(classes, features, C, monkeypatch):
    monkeypatch.setattr("mlcli.algorithms.linear.solvers.log_loss.WORTH_SINGLE", 0)
    X, y = problem(classes, 900, features)
    y = np.unique(y, return_inverse=True)[1]
    model, reference = logistic(X, y, C=C, tol=1e-10), exact(C).fit(X, y)
    assert model.status_ == "converged"
    assert model.history_[-1] == pytest.approx(cost_of(reference, X, y), rel=1e-8)
