import numpy as np
import pytest
from msgspec import structs
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from mlcli.result.result import Baseline, ModelResult, Result
from tests.plots.charted import (
    ORDERED_FOLDS,
    UNSCALED,
    cells,
    extents,
    footnotes,
    labels,
    rows_of,
)
from tests.plots.sheets import SPLIT, legend, points, run, sheet_of

SMOOTH = "data: {source: cancer, features: [mean_texture, mean_radius, mean_area]}"


def neighbours():
    return run("classify", SMOOTH, SPLIT, ORDERED_FOLDS, UNSCALED, "models: [{name: knn}]")


def reference():
    return KNeighborsClassifier().fit(*rows_of(neighbours())), *rows_of(neighbours(), test=True)


def test_confusion_has_true_classes_in_rows_and_names_the_rows_it_counts():
    model, X, y = reference()
    expected = metrics.confusion_matrix(y, model.predict(X))
    assert expected[0, 1] != expected[1, 0]
    sheet = sheet_of(neighbours(), "confusion")
    assert cells(sheet.panels[0]) == {at: str(rows) for at, rows in np.ndenumerate(expected)}
    assert sheet.panels[0].y.label.startswith("true")
    assert sheet.subtitle.startswith(f"{expected.trace()} of 171 test rows right")


def test_roc_is_the_test_rows_curve():
    model, X, y = reference()
    area = metrics.roc_auc_score(y, model.predict_proba(X)[:, 1])
    sheet = sheet_of(neighbours(), "roc")
    assert legend(sheet) == [f"malignant (AUC {area:.3f})", "chance", "perfect"]
    assert metrics.auc(*points(sheet.panels[0], legend(sheet)[0]).T) == pytest.approx(area)


def test_roc_folds_shows_the_folds_even_when_there_are_test_rows():
    X, y = rows_of(neighbours())
    areas = cross_val_score(KNeighborsClassifier(), X, y, cv=5, scoring="roc_auc")
    keys = legend(sheet_of(neighbours(), "roc-folds"))
    assert keys[:5] == [f"fold {n} (AUC {area:.3f})" for n, area in enumerate(areas, start=1)]
    assert keys[5].startswith("mean curve")


def test_several_models_share_one_roc_figure():
    result = run("classify", SMOOTH, SPLIT, "models: [{name: logistic}, {name: knn}]")
    sheet = sheet_of(result, "roc")
    assert len(sheet.panels) == 1
    for model, key in zip(result.models, legend(sheet), strict=False):
        area = metrics.auc(*points(sheet.panels[0], key).T)
        assert key == f"{model.label} (AUC {area:.3f})"


def test_probability_bars_are_the_least_certain_rows_or_in_an_old_run_the_first():
    result = run("classify", "data: iris", SPLIT, UNSCALED)
    model = LogisticRegression(solver="newton-cholesky", tol=1e-10).fit(*rows_of(result))
    expected = model.predict_proba(rows_of(result, test=True)[0])
    old = structs.replace(result, models=[structs.replace(result.leader, least_certain=[])])
    for each, rows, words in (
        (result, expected.max(axis=1).argsort()[:10], "The 10 least certain test rows"),
        (old, np.arange(10), "The first 10 test rows"),
    ):
        sheet = sheet_of(each, "probabilities")
        left, _, right, _ = extents(sheet.panels[0]).T
        np.testing.assert_allclose(right - left, expected[rows].ravel(), atol=1e-4)
        assert sheet.subtitle == words
    assert sheet.panels[0].y.names[0] == "row 115: virginica"


def ranking(metric, baseline, *rows):
    models = [
        ModelResult(
            "m",
            label,
            {},
            "diverged" if score is None else "converged",
            {"cv": {metric: score, f"{metric}_sd": score and 0.02}},
            rank=rank,
            tied=label == "close",
        )
        for label, score, rank in rows
    ]
    result = Result("regress", "run", {}, models=models, metric=metric, ranked_on="cv")
    result.baseline = Baseline("mean", {"cv": {metric: baseline}})
    return sheet_of(result, "scores")


def test_scores_are_ranked_with_spread_ties_and_baseline():
    rows = ("lost", None, None), ("poor", 0.3, 3), ("top", 0.8, 1), ("close", 0.79, 2)
    (panel,) = ranking("r2", 0.0, *rows).panels
    assert panel.y.names == ["top", "close", "poor", "lost"]
    assert [text for *_, text in labels(panel)] == ["0.800", "0.790", "0.300", "diverged"]
    assert points(panel, "best").tolist() == [[0.8, 0]]
    assert points(panel, "tied with the best").tolist() == [[0.79, 1]]
    np.testing.assert_allclose(points(panel, "± 1 sd over folds")[:2, 0], [0.78, 0.82])
    assert points(panel, "mean baseline, 0.000")[0, 0] == 0


@pytest.mark.parametrize(
    ("metric", "baseline", "good", "wild", "label"),
    [("r2", 0.0, 0.8, -4e5, "← −400,000"), ("rmse", 10.0, 4.0, 9e4, "90,000 →")],
)
def test_a_wild_score_is_named_at_the_edge(metric, baseline, good, wild, label):
    (panel,) = ranking(metric, baseline, ("good", good, 1), ("wild", wild, 2)).panels
    assert np.ptp(panel.ax.get_xlim()) < 3 * abs(good - baseline)
    assert labels(panel)[1][2] == label


def test_a_distant_baseline_is_stated_instead_of_drawn():
    sheet = ranking("r2", 0.0, ("a", 0.97, 1), ("b", 0.95, 2))
    assert sheet.panels[0].ax.get_xlim()[0] > 0.9
    assert "Mean baseline: 0.000, off the scale." in footnotes(sheet)


def test_a_search_beside_test_rows_lends_its_folds_and_says_so():
    model = "models: [{name: logistic, grid: {C: [0.1, 1]}}]"
    sheet = sheet_of(run("classify", "data: cancer", SPLIT, "cv: {folds: 3}", model), "roc-folds")
    assert [key[:6] for key in legend(sheet)[:3]] == ["fold 1", "fold 2", "fold 3"]
    assert "flatter" in " ".join(sheet.footnotes)
