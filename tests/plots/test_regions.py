import numpy as np
import pytest
from matplotlib.colors import to_hex
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from mlcli.algorithms.model import Context, Model
from mlcli.pipeline.pipeline import Pipeline
from mlcli.pipeline.preparation import Preparation
from mlcli.plots.drawing import style
from mlcli.plots.maps.columns import target_column
from mlcli.plots.maps.plane import plane_for
from mlcli.plots.maps.region_map import map_regions, outlines
from mlcli.plots.maps.separation import separating_view
from mlcli.plots.maps.space import Space
from mlcli.plots.render import compose, plan_figures
from tests.plots.charted import ORDERED_FOLDS, UNSCALED, footnotes, rows_of
from tests.plots.sheets import PETALS, SPLIT, legend, points, run, sheet_of, table

NO_LANDMARKS = np.zeros((0, 2)), np.zeros(0, int)


def painted(panel, places):
    """The class whose tint lies under each place."""
    tints = [style.tint(style.color(number), 0.24) for number in range(12)]
    found = np.full(len(places), -1)
    for patch in panel.ax.patches:
        found[patch.get_path().contains_points(places)] = tints.index(to_hex(patch.get_facecolor()))
    return found


def random_places(panel):
    low, high = np.array([panel.ax.get_xlim(), panel.ax.get_ylim()]).T
    return np.random.default_rng(0).uniform(low, high, (2000, 2))


def test_refining_finds_the_full_grid_with_a_tenth_of_the_questions():
    asked = []

    def rule(x, y):
        asked.append(len(x))
        return np.where(x**2 + y**2 < 0.3, 2, y > np.sin(3 * x))

    xs, ys, classes = map_regions(rule, (-1, 1), (-1.5, 1.5), *NO_LANDMARKS)
    assert len(asked) == 4 and sum(asked) < classes.size / 10
    assert np.mean(classes != rule(*np.meshgrid(xs, ys))) < 1e-4


def test_a_row_reveals_an_island_that_the_coarse_grid_misses():
    def rule(x, y):
        return (np.hypot(x - 10.5, y - 10.5) < 0.3).astype(int)

    assert not map_regions(rule, (0, 48), (0, 36), *NO_LANDMARKS).classes.any()
    xs, ys, classes = map_regions(rule, (0, 48), (0, 36), np.array([[10.5, 10.5]]), np.array([1]))
    np.testing.assert_array_equal(classes, rule(*np.meshgrid(xs, ys)))


def test_the_grid_does_not_grow_with_the_range_and_noise_is_not_chased():
    small, large = (
        map_regions(lambda x, y: (x > y).astype(int), (0, end), (0, end), *NO_LANDMARKS)
        for end in (1e-9, 1e9)
    )
    assert small.classes.shape == large.classes.shape
    random = np.random.default_rng(0)
    noise = map_regions(lambda x, y: random.integers(5, size=len(x)), (0, 1), (0, 1), *NO_LANDMARKS)
    assert noise.classes.size < small.classes.size / 10


def test_a_shallow_border_shows_no_staircase():
    def rule(x, y):
        return (y > 140.3 + x / 90).astype(int)

    regions = map_regions(rule, (0, 384), (0, 288), *NO_LANDMARKS)  # cells of 1 by 1
    x, y = outlines(rule, regions)[0].vertices.T
    border = (y > 0) & (x > 0) & (x < 384)
    assert np.abs(y - 140.3 - x / 90)[border].max() < 0.07  # a staircase is off by 0.5


def test_two_features_give_the_models_own_map_in_the_users_units():
    result = run("classify", PETALS, SPLIT)
    sheet = sheet_of(result, "regions")
    (panel,), sample = sheet.panels, result.sample
    scaler = StandardScaler().fit(sample.X[~sample.is_test])
    reference = LogisticRegression().fit(
        scaler.transform(sample.X[~sample.is_test]), sample.y[~sample.is_test]
    )
    places = random_places(panel)
    assert np.mean(painted(panel, places) == reference.predict(scaler.transform(places))) > 0.995
    np.testing.assert_array_equal(points(panel, "virginica"), sample.X[sample.y == 2])
    np.testing.assert_array_equal(points(panel, "test row"), sample.X[sample.is_test])
    assert (panel.x.label, panel.y.label) == ("petal_length", "petal_width")
    assert legend(sheet) == ["setosa", "versicolor", "virginica", "misclassified", "test row"]
    assert "agrees" not in sheet.subtitle


def test_the_principal_plane_states_its_agreement_as_a_mean_over_classes():
    result = run("classify", "data: {source: iris}", "plane: [principal]")
    sheet, y = sheet_of(result, "regions"), result.sample.y
    X = StandardScaler().fit_transform(result.sample.X)
    pca, reference = PCA(2).fit(X), LogisticRegression().fit(X, y)
    (panel,) = sheet.panels
    np.testing.assert_allclose(points(panel, "setosa"), pca.transform(X)[y == 0], atol=1e-9)
    places = random_places(panel)
    expected = reference.predict(pca.inverse_transform(places))
    assert np.mean(painted(panel, places) == expected) > 0.995
    pictured = reference.predict(pca.inverse_transform(pca.transform(X)))
    agreed = balanced_accuracy_score(reference.predict(X), pictured)
    assert f"on {int(100 * agreed)}% of rows" in sheet.subtitle
    assert panel.x.label == "component 1 (73% of variance)"


def test_a_model_of_two_components_is_pictured_exactly():
    result = run("classify", "data: {source: wine}", SPLIT, "preprocess: {reduce: 2}")
    sheet = sheet_of(result, "regions")
    assert "on 100% of rows" in sheet.subtitle and sheet.panels[0].x.label == "component 1"


def test_a_named_plane_holds_the_rest_at_typical_values():
    result = run("classify", "data: {source: penguins}", "plane: [bill_length_mm, island]")
    plane = plane_for(result, result.leader, target_column(result))
    context = result.leader.pipeline.model.context
    (values,) = context.in_user_units(plane.lift(np.array([[40.0, 1.3]])))
    row = dict(zip(context.features, values, strict=True))
    assert [row["bill_length_mm"], row["island=Dream"], row["sex=male"]] == pytest.approx(
        [40, 1, 1]
    )
    assert row["body_mass_g"] == pytest.approx(4201.754, abs=1e-3)
    sheet = sheet_of(result, "regions")
    assert sheet.panels[0].y.names == ("Biscoe", "Dream", "Torgersen")
    assert "Not drawn: 2 rows with a gap." in sheet.footnotes


@pytest.mark.parametrize("plane", ["", "plane: [principal]"])
def test_rows_with_text_and_gaps_have_places_and_a_linear_model_straight_borders(plane):
    (panel,) = sheet_of(run("classify", "data: penguins", plane), "regions").panels
    assert [len(points(panel, name)) for name in ("Adelie", "Chinstrap", "Gentoo")] == [
        152,
        68,
        124,
    ]
    places = random_places(panel)
    classes = painted(panel, places)
    assert (
        LogisticRegression(alpha=1e-6, max_iter=5000).fit(places, classes).score(places, classes)
        > 0.997
    )


def test_the_principal_plane_breaks_no_other_figure():
    for task in ("classify", "cluster", "reduce"):
        result = run(task, "data: iris", "plane: [principal]")
        jobs, _ = plan_figures(result, ["scatter", "voronoi", "clusters", "embedding"])
        assert len(jobs) == 2 and all(compose(job).panels for job in jobs)


@pytest.mark.parametrize("name", ["iris", "wine", "cancer"])
def test_each_row_lies_in_the_region_that_a_linear_model_gives_it(name):
    result = run("classify", f"data: {name}")
    X, y = StandardScaler().fit_transform(result.sample.X), result.sample.y
    expected = LogisticRegression(tol=1e-8, max_iter=1000).fit(X, y).predict(X)
    sheet, view = sheet_of(result, "regions"), separating_view(result, result.leader)
    found = painted(sheet.panels[0], view.plane.places)
    assert (found == expected)[found >= 0].all() and (found < 0).sum() <= 2  # beyond the frame
    assert "on 100% of rows" in sheet.subtitle
    if (expected != y).any():
        crossed = points(sheet.panels[0], "misclassified")
        np.testing.assert_array_equal(crossed, view.plane.places[expected != y])


def test_the_axis_of_two_classes_is_the_models_score_and_names_its_weights():
    result = run("classify", "data: cancer")
    X, y = StandardScaler().fit_transform(result.sample.X), result.sample.y
    (weights,) = LogisticRegression(tol=1e-8, max_iter=1000).fit(X, y).coef_
    weights /= np.linalg.norm(weights)
    x = separating_view(result, result.leader).plane.x
    np.testing.assert_allclose(x.values, X @ weights, atol=5e-3)
    first = weights.argmax()
    assert x.name.split()[:2] == [f"{weights[first]:.2f}", result.schema.names[first]]


def test_ten_digits_give_way_to_the_most_confused_pair():
    result = run("classify", "data: digits", SPLIT)
    swaps = np.array(result.leader.confusion)
    swaps = np.triu(swaps + swaps.T, 1)
    first, second = divmod(swaps.argmax(), 10)
    sheet = sheet_of(result, "regions")
    assert sheet.subtitle.startswith(f"{first} and {second} only, the most confused pair")
    assert legend(sheet)[:2] == [str(first), str(second)]
    assert "No plane is faithful to all 10 classes" in footnotes(sheet)


def test_a_model_that_no_plane_holds_is_placed_by_held_out_scores(tmp_path):
    X = np.random.default_rng(0).normal(size=(400, 4))
    y = (X[:, 0] * X[:, 1] > X[:, 2] * X[:, 3]).astype(int)
    data = table(tmp_path, [*"abcd", "y"], np.column_stack([X, y]).tolist(), "target: y")
    sheet = sheet_of(run("classify", data, ORDERED_FOLDS, "models: [knn]"), "regions")
    reference = make_pipeline(StandardScaler(), KNeighborsClassifier())
    chances = cross_val_predict(reference, X, y, cv=StratifiedKFold(5), method="predict_proba")[
        :, 1
    ]
    (panel,) = sheet.panels
    places = points(panel, legend(sheet)[1])
    np.testing.assert_allclose(places[:, 0], chances[y == 1])
    np.testing.assert_array_equal(painted(panel, places), chances[y == 1] > 0.5)
    assert len(points(panel, "misclassified")) == ((chances > 0.5) != y).sum()
    assert "a fit that left it out" in footnotes(sheet)


def test_a_class_that_a_fold_never_met_still_leaves_finite_places(tmp_path):
    X = np.random.default_rng(0).normal(size=(60, 4)).tolist()
    rows = [[*row, "bc"[place % 2] if place else "a"] for place, row in enumerate(X)]
    result = run("classify", table(tmp_path, [*"abcd", "y"], rows, "target: y"), "models: [tree]")
    (panel,) = sheet_of(result, "regions").panels
    assert [len(points(panel, name)) for name in "abc"] == [1, 29, 30]
    assert panel.x.label.startswith("probability") and np.abs(panel.ax.get_xlim()).max() < 2


def test_distant_rows_leave_the_frame_but_a_distant_rare_class_does_not(tmp_path):
    X = np.random.default_rng(0).normal(size=(1000, 3))
    X[:5] += 30
    X[-1] -= 500
    rows = [[*row, "no" if place >= 5 else "yes"] for place, row in enumerate(X.tolist())]
    sheet = sheet_of(run("classify", table(tmp_path, [*"abc", "y"], rows, "target: y")), "regions")
    assert [len(points(sheet.panels[0], name)) for name in ("no", "yes")] == [994, 5]
    assert "Beyond the frame: 1 distant row." in sheet.footnotes


@pytest.mark.parametrize(("positive", "border"), [(1, 0.2), (0, 0.8)])
def test_a_threshold_moves_the_border_among_scores(tmp_path, positive, border):
    X = np.random.default_rng(0).normal(size=(300, 4))
    rows = np.column_stack([X, X[:, 0] * X[:, 1] > X[:, 2] * X[:, 3]]).tolist()
    data = table(tmp_path, [*"abcd", "y"], [[*row[:4], int(row[4])] for row in rows], "target: y")
    result = run("classify", data, "models: [forest]", "threshold: 0.2", f"positive: {positive}")
    (panel,) = sheet_of(result, "regions").panels
    assert panel.x.label == "probability of 1"
    assert painted(panel, np.array([[border - 0.005, 0], [border + 0.005, 0]])).tolist() == [0, 1]


def test_a_rare_class_is_drawn_large_and_a_model_that_ignores_it_is_named(tmp_path):
    X = np.random.default_rng(0).normal(size=(1500, 3)).tolist()
    rows = [[*row, "no" if place % 50 else "yes"] for place, row in enumerate(X)]
    result = run("classify", table(tmp_path, [*"abc", "y"], rows, "target: y"))
    sheet = sheet_of(result, "regions")
    sizes = {line.get_label(): line.get_markersize() for line in sheet.panels[0].ax.lines}
    assert sizes["yes"] > 1.1 * sizes["no"]
    assert "The model gives none of these rows to yes." in sheet.footnotes
    kinds = [job.kind for job in plan_figures(result, None)[0]]
    assert kinds == ["regions", "confusion", "cost", "precision-recall"]


def test_a_model_that_takes_categories_and_gaps_is_asked_only_about_valid_rows():
    result = run("classify", "data: penguins")
    features, X = result.schema.features, result.sample.X
    levels = tuple(len(feature.levels or ()) for feature in features)
    as_read = Preparation(tuple(range(len(levels))), [], [tuple(result.schema.names)])
    space = Space(result, Pipeline(as_read, Model(context=Context(levels=levels))))
    np.testing.assert_allclose(space.rows_at(space.points), X)
    anywhere = space.rows_at(np.random.default_rng(0).normal(size=(500, len(space.names))))
    for column, count in zip(anywhere.T, levels, strict=True):
        assert not count or set(column[~np.isnan(column)]) == set(range(count))
    assert "island=Dream" in space.names


def test_one_feature_draws_the_probability_curve():
    result = run("classify", "data: {source: cancer, features: [mean_radius]}", UNSCALED)
    reference = LogisticRegression(tol=1e-10).fit(*rows_of(result))
    (panel,) = sheet_of(result, "regions").panels
    x, chances = points(panel, "probability of malignant").T
    np.testing.assert_allclose(chances, reference.predict_proba(x[:, None])[:, 1], atol=1e-3)
    assert (points(panel, "benign")[:, 1] < 0).all() and (
        points(panel, "malignant")[:, 1] > 1
    ).all()


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_an_svm_has_its_margins_and_support_vectors(kernel):
    data = "data: {source: cancer, features: [mean_radius, mean_texture]}"
    model = f"models: [{{name: svm, params: {{kernel: {kernel}, tol: 1e-6}}}}]"
    result = run("classify", data, SPLIT, model)
    X, y = rows_of(result)
    reference = make_pipeline(StandardScaler(), SVC(kernel=kernel, tol=1e-6)).fit(X, y)
    (panel,) = sheet_of(result, "regions").panels
    margins = points(panel, "margin")
    decisions = reference.decision_function(margins[~np.isnan(margins[:, 0])])
    np.testing.assert_allclose(np.abs(decisions), 1, atol=0.01)
    assert decisions.min() < 0 < decisions.max()
    vectors = X[np.sort(reference[-1].support_)]
    np.testing.assert_array_equal(points(panel, "support vector"), vectors)


def test_repeats_show_the_score_of_the_seed_that_is_drawn():
    lines = "data: cancer", SPLIT, "models: [{name: forest, params: {n_estimators: 1}%s}]"
    alone, repeated = (
        run("classify", *lines[:2], lines[2] % more) for more in ("", ", repeats: 6")
    )
    first, median = (each.leader.metrics["test"]["accuracy"] for each in (alone, repeated))
    sheet = sheet_of(repeated, "regions")
    assert first != median and sheet.subtitle.startswith(f"test accuracy {first:.3f}")
    assert "first of 6 seeds" in footnotes(sheet)


def test_two_text_features_get_a_block_for_each_pair():
    result = run("classify", "data: {source: penguins, features: [island, sex]}", "models: [tree]")
    blocks = np.array([[island, sex] for sex in (0, 1) for island in (0, 1, 2)])
    # The commonest species of Biscoe, Dream and Torgersen: Gentoo, Chinstrap and Adelie.
    assert painted(sheet_of(result, "regions").panels[0], blocks).tolist() == [2, 1, 0] * 2


def test_each_model_is_drawn_on_its_own_features():
    models = "models: [{name: svm, features: [petal_width]}, logistic]"
    one, both = sheet_of(run("classify", PETALS, models), "regions").panels
    assert (one.title, one.x.label, one.y.label) == ("svm", "petal_width", "species")
    assert painted(one, np.array([[0.3, 0], [0.3, 2], [1.2, 0], [2.4, 0]])).tolist() == [0, 0, 1, 2]
    assert both.y.label == "petal_width"


def test_voronoi_cells_are_the_nearest_neighbour_regions():
    result = run("classify", PETALS, SPLIT)
    sheet, X = sheet_of(result, "voronoi"), result.sample.X[~result.sample.is_test]
    assert sheet.subtitle == "77 distinct sites, 1 with more than one class"
    sites, places = np.unique(X, axis=0), random_places(sheet.panels[0])
    search = KNeighborsClassifier(1).fit(sites / X.std(axis=0), np.zeros(77))
    nearest = search.kneighbors(places / X.std(axis=0))[1].ravel()
    for site, cell in enumerate(sheet.panels[0].ax.collections[0].get_paths()):
        np.testing.assert_array_equal(cell.contains_points(places), nearest == site)
