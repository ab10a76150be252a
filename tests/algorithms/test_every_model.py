"""What every catalogued model must do, whatever its mathematics."""

import inspect
import json
import re
from dataclasses import astuple
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score, r2_score
from sklearn.utils import all_estimators

from mlcli.algorithms.catalogue import MODELS, find_model
from mlcli.config.experiment import CrossValidation, Experiment, ModelSpec
from mlcli.core import parallel
from mlcli.core.declarations import fields
from mlcli.core.errors import UserError
from mlcli.core.notes import texts
from mlcli.data.spec import DataSpec
from mlcli.evaluation.runner import run_experiment
from mlcli.output import storage
from tests.support import fitted, recipe

EVERY = [(task, name) for task in MODELS if task != "prepare" for name in MODELS[task]]
every_model = pytest.mark.parametrize(("task", "name"), EVERY)

UNITS = {"huge": (1e9, 0.0), "tiny": (1e-9, 0.0), "far": (1.0, 1e9)}  # a factor and an offset

# Values to fit together, for each option along which some model shares work.
PATHS = {
    "alpha": [0.5, None, 0.001],
    "C": [10.0, 0.1, 1.0],
    "gamma": [0.5, "scale", 0.5],
    "n_clusters": [4, 1, 3],
    "n_components": [3, None, 1],
    "n_features": [3, None, 1],
    "n_estimators": [7, 1, 12],
    "n_neighbors": [5, 1, 9],
    "weights": ["uniform", "distance", "distance"],
}

COUNTERPARTS = {
    "linear": "LinearRegression",
    "ridge": "Ridge",
    "lasso": "Lasso",
    "elastic-net": "ElasticNet",
    "pls": "PLSRegression",
    "ransac": "RANSACRegressor",
    "lda": "LinearDiscriminantAnalysis",
    "qda": "QuadraticDiscriminantAnalysis",
    "knn": "KNeighbors{}",
    "tree": "DecisionTree{}",
    "forest": "RandomForest{}",
    "mlp": "MLP{}",
    "logistic": "LogisticRegression",
    "perceptron": "Perceptron",
    "adaline-sgd": "SGD{}",
    "svm": "SVC",
    "naive-bayes": "GaussianNB",
    "bagging": "Bagging{}",
    "adaboost": "AdaBoost{}",
    "boosting": "HistGradientBoosting{}",
    "voting": "Voting{}",
    "kmeans": "KMeans",
    "ward": "AgglomerativeClustering",
    "hierarchical": "AgglomerativeClustering",
    "gmm": "GaussianMixture",
    "dbscan": "DBSCAN",
    "pca": "PCA",
    "kernel-pca": "KernelPCA",
    "tsne": "TSNE",
}


def problem(task, rows=90, columns=4, seed=0):
    """Three clear groups, and a target that follows them. Adding 1e9 to X rounds nothing."""
    random = np.random.default_rng(seed)
    groups = np.arange(rows) % 3
    centres = np.eye(3)[:, np.arange(columns) % 3] * 2 - 2 / 3
    X = ((centres[groups] + random.normal(0, 0.3, (rows, columns))) * 2**20).round() / 2**20
    values = X[:, 0] - 2 * X[:, 1] + random.normal(0, 0.2, rows)
    return X, values if task == "regress" else groups


def settled(task, name, **wanted):
    """Those of the options that the model has, with the number of clusters that a run chooses."""
    known = fields(find_model(task, name).options_type())
    return {key: value for key, value in ({"n_clusters": 3} | wanted).items() if key in known}


def fit(task, name, X, y, **options):
    with np.errstate(all="ignore"):
        return fitted(task, name, X, y, **settled(task, name, **options))


@cache
def ordinary(task, name):
    return fit(task, name, *problem(task))


def answers(model, X):
    """Every array that the model predicts, for its training rows and for new ones."""
    parts = list(model.predict_training(X).parts.values())
    if model.takes_new_rows:
        parts += model.predict(X[:1000:2] * 0.9).parts.values()
    return parts


def assert_same_bits(model, other, X):
    for ours, theirs in zip(answers(model, X), answers(other, X), strict=True):
        assert_array_equal(ours, theirs, strict=True)
    assert model.describe().record() == other.describe().record()
    assert list(model.history_) == list(other.history_)
    assert (model.status_, list(texts(model.notes_))) == (other.status_, list(texts(other.notes_)))


def assert_sound(model, X):
    assert np.isfinite(model.history_).all()
    if model.status_ != "converged":
        assert texts(model.notes_)
    if model.status_ != "diverged":
        assert all(np.isfinite(part).all() for part in answers(model, X))
        json.dumps(model.describe().record(), allow_nan=False)
        if (chances := model.predict_training(X).probabilities) is not None:
            assert_allclose(chances.sum(axis=1), 1)


def quality(task, model, X, y):
    """Near 1 for a model that has found the groups."""
    values = model.predict_training(X).values
    if task == "reduce":
        means = np.array([values[y == group].mean(axis=0) for group in range(3)])
        return r2_score(values, means[y], multioutput="variance_weighted")
    if task == "cluster":
        return adjusted_rand_score(y, values)
    return r2_score(y, values) if task == "regress" else (values == y).mean()


def run(task, name, X, y, path):
    """The default pipeline, from a file."""
    header = ",".join([*(f"x{column}" for column in range(X.shape[1])), "y"])
    np.savetxt(path, np.column_stack([X, y]), "%.17g", ",", header=header, comments="")
    spec = ModelSpec(name, params=settled(task, name, n_estimators=10))
    cv = CrossValidation(2 if task in ("regress", "classify") else None)
    data = DataSpec(str(path), target="y")
    return run_experiment(Experiment(task, "units", data=data, models=(spec,), cv=cv)).result


@every_model
def test_the_defaults_converge_to_a_good_fit(task, name):
    X, y = problem(task)
    assert_sound(model := ordinary(task, name), X)
    assert model.status_ == "converged"
    assert quality(task, model, X, y) > 0.75


@every_model
def test_a_model_built_with_no_arguments_fits_predicts_and_describes_itself(task, name):
    X, y = problem(task)
    model = find_model(task, name)().train(X, y)
    assert_sound(model, X)
    assert model.describe().record() or name == "knn"
    assert quality(task, model, X, y) > (0.3 if task == "cluster" else 0.75)  # 8 clusters, not 3


@every_model
def test_the_same_seed_gives_the_same_bits_and_inputs_are_untouched(task, name):
    X, y = problem(task)
    assert_same_bits(fit(task, name, X, y), ordinary(task, name), X)
    for used, fresh in zip((X, y), problem(task), strict=True):
        assert_array_equal(used, fresh)


@every_model
def test_threads_change_no_bit(task, name):
    """The rows are enough to be cut into blocks, unless the model would take long over them."""
    X, y = problem(
        task,
        rows=1200 if name in ("ward", "hierarchical", "kernel-pca", "auto") else 9000,
        columns=12,
    )
    before, models = parallel.jobs(), []
    try:
        for jobs in (1, 2):
            parallel.set_jobs(jobs)
            options = {"n_estimators": 4, "max_iter": 20, "max_depth": 6, "n_init": 3}
            model = fit(task, name, X, y, **options)
            models.append([*answers(model, X), model.history_, model.describe().record()])
    finally:
        parallel.set_jobs(before)
    np.testing.assert_equal(*models)


@every_model
def test_refitting_starts_afresh(task, name):
    X, y = problem(task)
    other, other_y = problem(task, rows=30, seed=1)
    model = fit(task, name, other[:, [0, 0, 1, 2]] * 1e3, other_y[::-1].copy())
    model.describe().record()
    assert_same_bits(model.train(X, y), ordinary(task, name), X)


@every_model
def test_saving_and_loading_changes_no_prediction(task, name, tmp_path):
    X, y = problem(task)
    result = run(task, name, X, y, tmp_path / "data.csv")
    document, arrays = storage.pack_result(result)
    (tmp_path / storage.RESULT_FILE).write_bytes(document)
    np.savez(tmp_path / storage.ARRAYS_FILE, **arrays)
    before, after = result.models[0], storage.load_result(tmp_path).models[0]
    assert after.fitted == before.fitted == after.pipeline.model.describe().record()
    if before.pipeline.model.takes_new_rows:
        np.testing.assert_equal(after.pipeline.predict(X).parts, before.pipeline.predict(X).parts)
        assert len(after.pipeline.predict(X[:0]).values) == 0


@every_model
def test_constant_and_duplicate_columns(task, name):
    X, y = problem(task)
    padded = np.column_stack([np.full(len(X), 0.1), X, X[:, 1], np.zeros(len(X))])
    assert_sound(model := fit(task, name, padded, y), padded)
    assert model.status_ == "converged"
    assert quality(task, model, padded, y) > quality(task, ordinary(task, name), X, y) - 0.1


@every_model
def test_nothing_but_constant_columns(task, name):
    X, y = np.full((12, 3), 0.1), problem(task, rows=12)[1]
    assert_sound(model := fit(task, name, X, y), X)
    values = model.predict_training(X).values
    assert_allclose(values, np.broadcast_to(values[0], values.shape), atol=1e-12)


@every_model
def test_more_columns_than_rows(task, name):
    X, y = problem(task, rows=18, columns=45)
    assert_sound(model := fit(task, name, X, y), X)
    assert quality(task, model, X, y) > 0.75


@every_model
def test_two_rows(task, name):
    X, y = problem(task, rows=2)
    options = {"n_clusters": 2, "n_neighbors": 1, "min_samples": 1}
    try:
        model = fit(task, name, X, y, **options)
    except UserError as refusal:  # a member may need more
        assert find_model(task, name).nests and "only 2 training rows" in str(refusal)
    else:
        assert_sound(model, X)


@every_model
def test_units_do_not_change_the_scores_of_a_run(task, name, tmp_path):
    X, y = problem(task)
    expected = run(task, name, X, y, tmp_path / "data.csv").models[0].metrics
    for factor, offset in [*UNITS.values(), ([1e9, 1e-9, 1, 1], [0, 0, 1e9, 0])]:
        (model,) = run(task, name, X * factor + offset, y, tmp_path / "data.csv").models
        assert model.status == "converged"
        for part, scores in expected.items():
            # A network's descent magnifies the last bits in which the scaled features differ.
            margin = 1e-3 if name == "mlp" else 1e-12
            assert model.metrics[part] == pytest.approx(scores, rel=1e-5, abs=margin)


@pytest.mark.parametrize(
    ("task", "name", "options"),
    [
        *((*each, {}) for each in EVERY),
        ("classify", "logistic", {"penalize_bias": True}),
        ("classify", "logistic", {"fit_intercept": False}),
        ("classify", "mlp", {"solver": "adam"}),
    ],
)
@pytest.mark.parametrize("units", UNITS)
def test_unscaled_extremes_are_fitted_well_or_owned_up_to(task, name, options, units):
    (X, y), (factor, offset) = problem(task), UNITS[units]
    model = fit(task, name, X * factor + offset, y, max_iter=1000, **options)
    assert_sound(model, X * factor + offset)
    # The weights that tiny features need are dearer than any error, so the minimum is a poor fit.
    if model.status_ == "converged" and (name, units) != ("logistic", "tiny"):
        expected = quality(task, ordinary(task, name), X, y)
        assert quality(task, model, X * factor + offset, y) > expected - 0.1


@pytest.mark.parametrize(
    ("task", "name"), [each for each in EVERY if find_model(*each).path_options]
)
def test_a_path_gives_what_separate_fits_give(task, name):
    (X, y), kind = problem(task), find_model(task, name)
    points = [{key: PATHS[key][at] for key in kind.path_options} for at in range(3)]
    # A solver that starts from the last solution ends elsewhere within its tolerance.
    settings = [settled(task, name, tol=1e-12, **point) for point in points]
    alone = [fit(task, name, X, y, **options) for options in settings]
    context = alone[0].context
    together = [recipe(task, name, **options).build(context) for options in settings]
    kind.fit_path(together, X, y)
    found = kind.predict_training_path(together, X) + kind.predict_path(together, X * 0.9)
    expected = [model.predict_training(X) for model in alone]
    expected += [model.predict(X * 0.9) for model in alone]
    for prediction, reference in zip(found, expected, strict=True):
        for ours, theirs in zip(astuple(prediction), astuple(reference), strict=True):
            assert ours is theirs is None or np.allclose(ours, theirs, rtol=0, atol=1e-6)


@every_model
def test_every_option_has_help(task, name):
    for option, declared in fields(find_model(task, name).options_type()).items():
        assert re.fullmatch(r"[^\[\]]{10,}[^.]", declared.help), option
        assert declared.default is not None or "(unset: " in declared.help, option


def lesson(task, name):
    return inspect.getmodule(find_model(task, name)).__doc__


@every_model
def test_the_docstring_is_a_lesson(task, name):
    text = lesson(task, name)
    assert re.search(r"\n\n    \S", text), "the mathematics, set apart"
    assert re.search(r"O\(|\b[Tt]ime\b|as long as", text), "the cost in time"
    assert re.search(r"\n\nReference: .*\d{4}", text, re.DOTALL)
    assert text.count("\n\n") >= 4, "the idea, the mathematics, the cost, the failings, a source"
    assert find_model(task, name).__doc__


@cache
def scikit_learn():
    return dict(all_estimators())


@pytest.mark.parametrize(("task", "name"), [each for each in EVERY if each[1] in COUNTERPARTS])
def test_a_default_that_is_not_scikit_learns_is_named_in_the_lesson(task, name):
    counterpart = COUNTERPARTS[name].format("Regressor" if task == "regress" else "Classifier")
    theirs = inspect.signature(scikit_learn()[counterpart]).parameters
    departures = lesson(task, name).partition("\n\nUnlike scikit-learn,")[2].partition("\n\n")[0]
    for option, declared in fields(find_model(task, name).options_type()).items():
        default = theirs[option].default if option in theirs else declared.default
        all_features = (option, default, declared.default) == ("max_features", 1.0, None)
        if default not in (declared.default, "deprecated") and not all_features:
            assert option in departures
