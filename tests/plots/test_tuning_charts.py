import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, learning_curve, validation_curve
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from tests.plots.charted import (
    NO_FOLDS,
    ORDERED_FOLDS,
    UNSCALED,
    cells,
    extents,
    footnotes,
    rows_of,
)
from tests.plots.sheets import SPLIT, legend, points, run, sheet_of


def xor(model, *lines):
    return run(
        "classify", "data: xor", SPLIT, ORDERED_FOLDS, UNSCALED, f"models: [{model}]", *lines
    )


def test_learning_curve():
    result = xor("{name: knn}", "plots: [learning-curve]")
    sizes, train, held = learning_curve(
        KNeighborsClassifier(), *rows_of(result), train_sizes=np.arange(1, 11) * 112 // 10
    )
    (panel,) = sheet_of(result, "learning-curve").panels
    np.testing.assert_allclose(points(panel, "training").T, [sizes, train.mean(axis=1)])
    np.testing.assert_allclose(points(panel, "cross-validation")[:, 1], held.mean(axis=1))
    assert extents(panel, 1)[0, 1] == pytest.approx((held.mean(axis=1) - held.std(axis=1)).min())


@pytest.mark.parametrize("way", ["sweep", "grid"])
def test_validation_curve_is_sorted_by_the_option(way):
    result = xor(f"{{name: knn, {way}: {{n_neighbors: [9, 1, 5]}}}}", "plots: [validation-curve]")
    train, held = validation_curve(
        KNeighborsClassifier(), *rows_of(result), param_name="n_neighbors", param_range=[1, 5, 9]
    )
    sheet = sheet_of(result, "validation-curve")
    (panel,) = sheet.panels
    np.testing.assert_allclose(points(panel, "training").T, [[1, 5, 9], train.mean(axis=1)])
    np.testing.assert_allclose(points(panel, "cross-validation")[:, 1], held.mean(axis=1))
    assert points(panel, "best")[0, 1] == pytest.approx(held.mean(axis=1).max())
    assert ("test" in legend(sheet)) == (way == "sweep")


@pytest.mark.parametrize(
    ("model", "x_scale", "names"),
    [
        ("name: logistic, grid: {C: [0.01, 1, 100]}", "log", None),
        ("name: knn, grid: {n_neighbors: 1..20}", "linear", None),
        ("name: tree, grid: {max_depth: [null, 3, 1]}", "linear", ["1", "3", "null"]),
    ],
)
def test_a_grid_of_one_option_is_a_curve_on_a_suitable_axis(model, x_scale, names):
    (panel,) = sheet_of(xor(f"{{{model}}}"), "grid").panels
    assert (panel.ax.get_xscale(), panel.x.names, panel.colorbar) == (x_scale, names, None)


def test_a_list_of_grids_is_one_heat_map_with_the_winner_outlined():
    linear, rbf = {"kernel": ["linear"], "C": [1, 10]}, {"kernel": ["rbf"], "C": [1, 10]}
    grids = [linear, rbf | {"gamma": [0.01, 1]}]
    result = xor(f"{{name: svm, grid: {grids}}}")
    search = GridSearchCV(SVC(), grids).fit(*rows_of(result))
    (panel,) = sheet_of(result, "grid").panels
    assert (panel.y.names, panel.x.names) == (["1", "10"], ["0.01", "1", "linear"])
    assert (panel.y.label, panel.x.label) == ("C", "gamma (kernel=rbf)")
    places = [(0, 2), (1, 2), (0, 0), (0, 1), (1, 0), (1, 1)]
    scores = search.cv_results_["mean_test_score"]
    assert cells(panel) == {at: f"{score:.3f}" for at, score in zip(places, scores, strict=True)}
    assert tuple(extents(panel)[0, [1, 0]] + 0.5) == places[search.best_index_]


def test_a_third_option_is_reduced_to_its_best_and_it_says_so():
    grid = {"C": [0.1, 1, 10], "gamma": [0.1, 1, 10], "kernel": ["linear", "rbf"]}
    result = xor(f"{{name: svm, grid: {grid}}}", "metric: errors")
    right = GridSearchCV(SVC(), grid).fit(*rows_of(result)).cv_results_["mean_test_score"]
    fewest = np.rint(140 * (1 - right)).astype(int).reshape(3, 3, 2).min(axis=2)
    sheet = sheet_of(result, "grid")
    assert cells(sheet.panels[0]) == {at: str(errors) for at, errors in np.ndenumerate(fewest)}
    assert "best over all values of kernel" in footnotes(sheet)


def test_weight_paths_have_a_panel_for_each_class_and_a_line_for_each_feature():
    result = run("classify", "data: wine", NO_FOLDS, "models: [{sweep: {C: [1, 0.01, 0.1]}}]")
    X, y = rows_of(result)
    solvers = (
        LogisticRegression(alpha=1 / C, solver="newton-cholesky", tol=1e-10) for C in (0.01, 0.1, 1)
    )
    weights = np.array([solver.fit(scale(X), y).coef_ for solver in solvers])
    sheet = sheet_of(result, "weight-path")
    assert [panel.title for panel in sheet.panels] == ["class 1", "class 2", "class 3"]
    assert legend(sheet) == [*result.data.features, "bias"]
    assert len({(key.color, key.line) for key in sheet.keys}) == 14
    for label, panel in enumerate(sheet.panels):
        drawn = [points(panel, feature)[:, 1] for feature in result.data.features]
        np.testing.assert_allclose(np.transpose(drawn), weights[:, label], atol=1e-4)


def test_a_regressions_weight_path_leaves_out_the_intercept():
    model = "models: [{name: ridge, sweep: {alpha: [1, 50]}}]"
    result = run("regress", "data: housing", NO_FOLDS, model)
    X, y = rows_of(result)
    sheet = sheet_of(result, "weight-path")
    assert legend(sheet) == ["area", "bedrooms"]
    expected = [[alpha, Ridge(alpha).fit(scale(X), y).coef_[0]] for alpha in (1, 50)]
    np.testing.assert_allclose(points(sheet.panels[0], "area"), expected)
