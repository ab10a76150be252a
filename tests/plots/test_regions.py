import numpy as np
import pytest
from matplotlib.colors import to_hex
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from mlcli.plots.drawing import style
from mlcli.plots.maps.columns import target_column
from mlcli.plots.maps.outlines import trace
from mlcli.plots.maps.plane import plane_for
from mlcli.plots.maps.region_map import map_regions
from tests.plots.sheets import PETALS, SPLIT, legend, points, run, sheet_of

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


def test_a_shallow_border_is_straightened_and_a_corner_is_kept():
    rows, columns = np.mgrid[:100, :400]
    x, y = trace(rows < 40.3 + columns / 25)[0].T
    along = (x > 70) & (x < 330) & (y > 10)
    assert np.abs(y - 40.3 - x / 25)[along].max() < 0.15  # a staircase is off by 0.5
    square, _ = trace((abs(rows - 50) <= 30) & (abs(columns - 50) <= 30))
    assert np.hypot(*(square - 80.5).T).min() < 0.8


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
    assert legend(sheet) == ["setosa", "versicolor", "virginica", "test row"]
    assert "agrees" not in sheet.subtitle


def test_more_features_use_the_principal_plane_and_state_the_agreement():
    result = run("classify", "data: {source: iris}")
    sheet, y = sheet_of(result, "regions"), result.sample.y
    X = StandardScaler().fit_transform(result.sample.X)
    pca, reference = PCA(2).fit(X), LogisticRegression().fit(X, y)
    (panel,) = sheet.panels
    np.testing.assert_allclose(points(panel, "setosa"), pca.transform(X)[y == 0], atol=1e-9)
    places = random_places(panel)
    expected = reference.predict(pca.inverse_transform(places))
    assert np.mean(painted(panel, places) == expected) > 0.995
    agreed = reference.predict(pca.inverse_transform(pca.transform(X))) == reference.predict(X)
    assert f"on {100 * agreed.sum() // 150}% of rows" in sheet.subtitle
    assert panel.x.label == "component 1 (73% of variance)"


def test_a_model_of_two_components_is_pictured_exactly():
    result = run("classify", "data: {source: wine}", SPLIT, "preprocess: {reduce: 2}")
    assert "on 100% of rows" in sheet_of(result, "regions").subtitle


def test_a_named_plane_holds_the_rest_at_typical_values():
    result = run("classify", "data: {source: penguins}", "plane: [bill_length_mm, island]")
    plane = plane_for(result, result.leader, target_column(result))
    row = dict(
        zip(result.schema.names, plane.lift(np.array([40.0]), np.array([1.3]))[0], strict=True)
    )
    assert (row["bill_length_mm"], row["island"], row["sex"]) == (40, 1, 1)  # Dream, male
    assert row["body_mass_g"] == pytest.approx(4201.754, abs=1e-3)
    sheet = sheet_of(result, "regions")
    assert sheet.panels[0].y.names == ("Biscoe", "Dream", "Torgersen")
    assert "Not drawn: 2 rows with a gap." in sheet.footnotes


def test_the_principal_plane_places_rows_with_text_and_gaps():
    sheet = sheet_of(run("classify", "data: {source: penguins}"), "regions")
    assert [len(points(sheet.panels[0], name)) for name in legend(sheet)] == [152, 68, 124]


def test_two_text_features_get_a_block_for_each_pair():
    result = run("classify", "data: {source: penguins, features: [island, sex]}", "models: [tree]")
    blocks = np.array([[island, sex] for sex in (0, 1) for island in (0, 1, 2)])
    # The commonest species of Biscoe, Dream and Torgersen: Gentoo, Chinstrap and Adelie.
    assert painted(sheet_of(result, "regions").panels[0], blocks).tolist() == [2, 1, 0] * 2


def test_each_model_is_drawn_on_its_own_features():
    models = "models: [{name: tree, features: [petal_width]}, logistic]"
    one, both = sheet_of(run("classify", PETALS, models), "regions").panels
    assert (one.title, one.x.label, one.y.label) == ("tree", "petal_width", "species")
    assert painted(one, np.array([[0.7, 0], [0.7, 2], [0.9, 0], [2.4, 0]])).tolist() == [0, 0, 1, 2]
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
