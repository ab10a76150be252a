"""Clusters, embeddings, fits and pictures of the data."""

import numpy as np
import pandas as pd
import pytest
from msgspec import structs
from sklearn.decomposition import PCA
from sklearn.feature_selection import f_classif
from sklearn.preprocessing import StandardScaler

from mlcli.algorithms.findings import Clusters, Findings
from mlcli.plots.drawing.pen import all_text
from mlcli.plots.maps.columns import Variable, association
from mlcli.plots.maps.overview import bin_edges
from tests.plots.sheets import legend, points, run, sheet_of, table


def test_centres_and_borders_are_in_the_users_units():
    result = run(
        "cluster", "data: {source: blobs}", "models: [{name: lvq, params: {n_clusters: 5}}]"
    )
    (panel,) = sheet_of(result, "clusters").panels
    centres = result.leader.fitted["centers"]
    np.testing.assert_allclose(points(panel, "centre"), centres, atol=1e-6)
    inside = [patch.get_path().contains_points(centres) for patch in panel.ax.patches]
    np.testing.assert_array_equal(inside, np.eye(5))


def test_ellipses_lie_two_deviations_out_on_the_principal_plane():
    result = run(
        "cluster", "data: {source: iris}", "models: [{name: gmm, params: {n_clusters: 2}}]"
    )
    (panel,) = sheet_of(result, "clusters").panels
    for number, ellipse in enumerate(panel.ax.patches):
        rows = points(panel, str(number))  # these two clusters do not overlap
        offsets = ellipse.get_xy() - rows.mean(axis=0)
        squared = (offsets @ np.linalg.inv(np.cov(rows.T, bias=True)) * offsets).sum(axis=1)
        np.testing.assert_allclose(squared, 4, rtol=0.01)
    assert len(panel.ax.patches) == 2


def test_label_minus_one_is_noise_and_centres_are_optional():
    result = run(
        "cluster", "data: {source: iris}", "models: [{name: gmm, params: {n_clusters: 2}}]"
    )
    labels = np.where(np.arange(150) < 7, -1, result.leader.sample_fitted)
    model = structs.replace(
        result.leader, sample_fitted=labels, findings=Findings(clusters=Clusters([]))
    )
    sheet = sheet_of(structs.replace(result, models=[model]), "clusters")
    assert legend(sheet) == ["0", "1", "noise"]
    assert len(points(sheet.panels[0], "noise")) == 7


def test_embedding_and_strip_show_the_components():
    result = run("reduce", "data: {source: wine}")
    expected = PCA(2).fit_transform(StandardScaler().fit_transform(result.sample.X))
    expected = expected[result.sample.y == 2]
    (panel,) = sheet_of(result, "embedding").panels
    np.testing.assert_allclose(points(panel, "3"), expected, atol=1e-9)
    assert panel.y.label == "component 2 (19% of variance)"
    along, band = points(sheet_of(result, "strip").panels[0], "3").T
    np.testing.assert_allclose(along, expected[:, 0], atol=1e-9)
    assert (np.rint(band) == 2).all()


def test_a_continuous_target_shades_the_embedding():
    result = run("reduce", "data: {source: housing}")
    dots, label = sheet_of(result, "embedding").panels[0].colorbar
    assert label == "price"
    np.testing.assert_array_equal(dots.get_array(), result.sample.y)


def test_one_feature_gives_the_fitted_curve_and_its_equation():
    result = run("regress", "data: {source: profit}")
    sheet = sheet_of(result, "fit")
    x, y = points(sheet.panels[0], "fit").T
    line = np.polyfit(result.sample.X[:, 0], result.sample.y, 1)
    np.testing.assert_allclose(y, np.polyval(line, x))
    assert sheet.subtitle.endswith("profit = −3.896 + 1.193 population")


def test_a_text_feature_gives_a_level_for_each_category():
    result = run("regress", "data: {source: penguins, target: body_mass_g, features: [species]}")
    means = pd.Series(result.sample.y).groupby(result.sample.X[:, 0]).mean()
    np.testing.assert_allclose(points(sheet_of(result, "fit").panels[0], "fit")[::3, 1], means)


def test_fit_and_residuals_show_the_held_out_rows():
    result = run("regress", "data: {source: housing}", "split: {test_size: 0.3}")
    sample = result.sample
    X, test = np.c_[np.ones(47), sample.X], sample.is_test
    predicted = X[test] @ np.linalg.lstsq(X[~test], sample.y[~test])[0]
    against, residuals = (sheet_of(result, kind).panels[0] for kind in ("fit", "residuals"))
    np.testing.assert_allclose(points(against, "rows"), np.c_[sample.y[test], predicted])
    np.testing.assert_allclose(
        points(residuals, "rows"), np.c_[predicted, sample.y[test] - predicted]
    )
    assert (against.x.label, against.y.label) == ("actual price", "predicted price")


def test_correlations_match_pandas_despite_gaps():
    result = run("plot", "data: {source: penguins}")
    (panel,) = sheet_of(result, "correlations").panels
    frame = pd.DataFrame(result.sample.X, columns=result.schema.names)
    expected = frame.drop(columns=["island", "sex"]).corr()
    assert panel.x.names == list(expected.columns)
    np.testing.assert_allclose(panel.colorbar[0].get_array(), expected)


def test_histogram_areas_count_the_rows_of_each_class():
    sheet = sheet_of(run("plot", "data: {source: iris}"), "histograms")
    assert len(sheet.panels) == 4
    for panel in sheet.panels:
        outlines = [patch.get_xy().T for patch in panel.ax.patches]
        areas = [abs(np.trapezoid(y, x)) / (x[1] - x[0]) for x, y in outlines]
        assert areas == pytest.approx([50, 50, 50])


def test_whole_numbers_get_bins_of_a_whole_width():
    assert bin_edges(Variable("n", np.arange(200.0) % 4)).tolist() == [-0.5, 0.5, 1.5, 2.5, 3.5]


def test_pairs_choose_and_state_the_most_telling_columns():
    result = run("plot", "data: {source: wine}")
    sheet, sample = sheet_of(result, "pairs"), result.sample
    best = np.sort(np.argsort(-f_classif(sample.X, sample.y)[0])[:5])
    assert [panel.x.label for panel in sheet.panels[-5:]] == [result.schema.names[n] for n in best]
    np.testing.assert_array_equal(
        points(sheet.panels[5], "1"), sample.X[sample.y == 0][:, best[:2]]
    )
    assert sheet.footnotes == ["Showing 5 of 13 features: the most related to class."]


def test_association_of_two_categories_runs_from_none_to_complete():
    halves = Variable("a", np.array([0.0, 0, 1, 1]), ("p", "q"))
    assert association(halves, halves) == pytest.approx(1)
    assert association(halves, halves._replace(values=np.array([0.0, 1, 0, 1]))) == pytest.approx(0)


def test_a_sample_is_stated(tmp_path):
    rows = np.random.default_rng(0).normal(size=(5000, 2))
    sheet = sheet_of(run("plot", table(tmp_path, ["a", "b"], rows)), "scatter")
    drawn = len(sheet.panels[0].ax.lines[0].get_xydata())
    assert f"Drawn from a sample of {drawn:,} of the 5,000 rows." in all_text(sheet.figure)
