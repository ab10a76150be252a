"""Whole runs against the same procedure in scikit-learn."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn import model_selection as selection
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_classification, make_regression
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from tests.running import run, run_on, write_table

FOLDS = selection.StratifiedKFold(5, shuffle=True, random_state=0)
PLAIN_FOLDS = selection.KFold(5, shuffle=True, random_state=0)
NEIGHBOURS = "kneighborsclassifier__n_neighbors"


def knn(*steps):
    return make_pipeline(StandardScaler(), *steps, KNeighborsClassifier())


def classes(count=2):
    X, y = make_classification(
        123,
        6,
        n_informative=4,
        n_classes=count,
        weights=[0.55] + [0.45 / (count - 1)] * (count - 1),
        random_state=1,
    )
    write_table("d.csv", X * np.arange(1, 7) ** 2, y)
    return X, y


def test_regression_pools_the_folds_of_a_whole_pipeline():
    X, y = make_regression(83, 3, noise=30, random_state=0)
    X[::7, 0], kind = np.nan, np.arange(83) % 3
    write_table("d.csv", X, y + 40 * kind, kind=np.array(list("abc"))[kind])
    X, y = np.column_stack([X, kind]), y + 40 * kind
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    steps = make_column_transformer(
        (numbers, [0, 1, 2]), (MissingIndicator(), [0]), (OneHotEncoder(), [3])
    )
    result = run_on("regress", "d.csv", "-m ridge -p alpha=9")
    for ours, model in (
        (result.models[0].metrics, make_pipeline(steps, Ridge(9))),
        (result.baseline.metrics, DummyRegressor()),
    ):
        predicted = selection.cross_val_predict(model, X, y, cv=PLAIN_FOLDS)
        assert ours["cv"]["r2"] == pytest.approx(metrics.r2_score(y, predicted))
        assert ours["cv"]["mae"] == pytest.approx(metrics.mean_absolute_error(y, predicted))
        assert ours["cv"]["r2_sd"] == pytest.approx(
            selection.cross_val_score(model, X, y, cv=PLAIN_FOLDS).std()
        )
        assert ours["train"]["r2"] == pytest.approx(model.fit(X, y).score(X, y))


@pytest.mark.parametrize("count", [2, 3])
def test_classification_averages_accuracy_and_auc_and_pools_the_rest(count):
    X, y = classes(count)
    result = run_on("classify", "d.csv", "-m knn --set preprocess.reduce=3")
    scoring = {"accuracy": "accuracy", "auc": "roc_auc_ovr"}
    for ours, model in ((result.baseline, DummyClassifier()), (result.models[0], knn(PCA(3)))):
        scores = selection.cross_validate(model, X, y, cv=FOLDS, scoring=scoring)
        for name in scoring:
            assert ours.metrics["cv"][name] == pytest.approx(scores[f"test_{name}"].mean())
            assert ours.metrics["cv"][f"{name}_sd"] == pytest.approx(scores[f"test_{name}"].std())
    predicted = selection.cross_val_predict(model, X, y, cv=FOLDS)
    assert ours.confusion == metrics.confusion_matrix(y, predicted).tolist()
    f1 = metrics.f1_score(y, predicted, average="binary" if count == 2 else "macro")
    assert ours.metrics["cv"]["f1"] == pytest.approx(f1)


def test_a_grid_without_test_rows_is_scored_by_nested_cross_validation():
    X, y = classes()

    def first_best(cells):  # by default, rounding in the means would break ties
        return cells["mean_test_score"].round(12).argmax()

    grid = {NEIGHBOURS: [1, 3, 7, 15]}
    search = selection.GridSearchCV(knn(), grid, cv=FOLDS, refit=first_best).fit(X, y)
    (model,) = run_on("classify", "d.csv", "-m knn --grid k=1,3,7,15").models
    cells = [cell.scores["accuracy"] for cell in model.search.cells]
    assert cells == pytest.approx(search.cv_results_["mean_test_score"])
    assert model.params["n_neighbors"] == search.best_params_[NEIGHBOURS]
    assert model.folds["accuracy"] == pytest.approx(
        selection.cross_val_score(search, X, y, cv=FOLDS)
    )


def test_a_grid_with_test_rows_never_sees_them_and_is_ranked_on_them():
    X, y = classes()
    X, X_test, y, y_test = selection.train_test_split(X, y, test_size=0.3, random_state=0)
    grid = {NEIGHBOURS: [1, 3, 7, 15]}
    search = selection.GridSearchCV(knn(), grid, cv=FOLDS, scoring="roc_auc").fit(X, y)
    flags = "-m knn --grid k=1,3,7,15 --test-size 0.3 --set split.stratify=no --metric auc"
    result = run_on("classify", "d.csv", flags)
    assert result.ranked_on == "test"
    assert "cv" not in result.models[0].metrics
    assert result.models[0].search.winner["auc"] == pytest.approx(search.best_score_)
    assert result.models[0].metrics["test"]["auc"] == pytest.approx(search.score(X_test, y_test))


def test_learning_curve():
    X, y = classes()
    result = run_on("classify", "d.csv", "-m knn --plot learning-curve --set cv.shuffle=false")
    sizes, train, held = selection.learning_curve(knn(), X, y, train_sizes=np.linspace(0.1, 1, 10))
    curve = result.models[0].learning_curve
    assert curve.sizes == sizes.tolist()
    np.testing.assert_allclose(
        [curve.train, curve.cv, curve.cv_sd], [train.mean(1), held.mean(1), held.std(1)]
    )


def test_a_learning_curve_leaves_blank_the_sizes_that_cannot_be_prepared():
    result = run_on(
        "classify", "wine", "--set preprocess.reduce=12 --test-size 0.7 --plot learning-curve"
    )
    curve = result.models[0].learning_curve
    assert curve.test[0] is None and curve.test[-1] > 0.8


@pytest.mark.parametrize("flag", ["--sweep", "--grid"])
def test_validation_curve(flag):
    X, y = classes()
    models = run_on("classify", "d.csv", f"-m knn {flag} k=1,5,9 --plot validation-curve").models
    search = models[0].search
    points = (
        [cell.scores for cell in search.cells]
        if search
        else [each.metrics["cv"] for each in models]
    )
    expected = selection.validation_curve(
        knn(), X, y, param_name=NEIGHBOURS, param_range=[1, 5, 9], cv=FOLDS
    )
    ours = [[point[key] for point in points] for key in ("train_accuracy", "accuracy")]
    np.testing.assert_allclose(ours, np.mean(expected, axis=2))


def test_repeats_report_the_median_and_range_over_seeds():
    X, y = classes()
    folds = [selection.StratifiedKFold(5, shuffle=True, random_state=seed) for seed in (4, 5, 6)]
    low, middle, high = sorted(selection.cross_val_score(knn(), X, y, cv=cv).mean() for cv in folds)
    result = run_on(
        "classify", "d.csv", f"-m knn --repeats 3 --seed 4 --require 'cv.accuracy = {middle}'"
    )
    (model,) = result.models
    found = [
        part["cv"]["accuracy"] for part in (model.repeats.low, model.metrics, model.repeats.high)
    ]
    assert found == pytest.approx([low, middle, high]) and low < high
    assert result.requirements[0].met


@pytest.mark.parametrize(
    ("flags", "parts", "ranked_on"),
    [
        ("", "train cv", "cv"),
        ("--cv 0", "train", "train"),
        ("--test-size 0.3", "train test", "test"),
        ("--test-size 0.3 --cv 3", "train cv test", "cv"),
        ("--test-size 0.3 -m all", "train cv test", "cv"),
        ("--cv 0 -m all", "train cv", "cv"),
    ],
)
def test_which_parts_are_scored_and_ranked(flags, parts, ranked_on):
    result = run_on("regress", "housing", flags)
    assert list(result.models[0].metrics) == list(result.baseline.metrics) == parts.split()
    assert result.ranked_on == ranked_on


def test_a_model_with_no_folds_cannot_win_by_memorising():
    models = [{"name": "tree", "cv": {"folds": 0}}, "linear"]
    result = run({"task": "regress", "data": "housing", "models": models})
    assert (result.ranked_on, result.best) == ("cv", "linear")


def test_a_diverged_model_keeps_its_curve_and_is_not_ranked():
    flags = "-m gradient-descent -m knn -p learning_rate=50 --repeats 2"
    result = run_on("regress", "housing", flags)
    failed = result.models[0]
    assert (failed.status, failed.rank, failed.pipeline, result.best) == (
        "diverged",
        None,
        None,
        "knn",
    )
    assert failed.history and failed.metrics["cv"]["r2"] is None


def test_the_positive_class_is_the_rarer_unless_named():
    assert run_on("classify", "cancer", "--cv 0").data.positive == "malignant"
    (model,) = run_on("classify", "cancer", "--cv 0 --positive Benign").models
    assert model.metrics["train"]["recall"] == model.classes["benign"]["recall"]
