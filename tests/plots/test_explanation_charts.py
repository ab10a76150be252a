import numpy as np
from msgspec import structs
from sklearn.inspection import partial_dependence
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import TimeSeriesSplit

from mlcli.plots.catalogue import FIGURES
from mlcli.plots.render import compose, plan_figures
from tests.plots.charted import extents, footnotes, rows_of
from tests.plots.sheets import points, run, sheet_of, table


def kinds(result):
    return [job.kind for job in plan_figures(result, None)[0]]


def test_importances_are_by_permutation_with_their_spread_or_else_by_impurity():
    result = run("classify", "data: penguins", "models: [tree]")
    found, sheet = result.leader.explanation, sheet_of(result, "importances")
    (panel,) = sheet.panels
    assert sheet.title == "Permutation importance: tree"
    assert panel.y.names == list(found.importance) and "island" in panel.y.names
    means, sd = (np.array(list(at.values())) for at in (found.importance, found.importance_sd))
    np.testing.assert_allclose(extents(panel)[:, [0, 2]].sum(axis=1), means)
    whiskers = points(panel, "± 1 sd")[:, 0].reshape(-1, 3)[:, :2]
    np.testing.assert_allclose(whiskers.T, [means - sd, means + sd])

    old = structs.replace(result, models=[structs.replace(result.leader, explanation=None)])
    for sheet in sheet_of(old, "importances"), sheet_of(result, "impurity-importances"):
        assert sheet.title == "Impurity importance: tree"
        assert "island=Dream" in sheet.panels[0].y.names


def test_an_explained_run_shows_dependence_in_the_users_units():
    result = run("regress", "data: housing", "explain: true")
    assert kinds(result) == ["fit", "residuals", "importances", "dependence"]
    (X, y), panel = rows_of(result), sheet_of(result, "dependence").panels[0]
    x, drawn = points(panel, "price").T
    reference = LinearRegression().fit(X, y)
    expected = partial_dependence(reference, X, [0], custom_values={0: x})["average"][0]
    assert panel.x.label == "area"
    np.testing.assert_allclose(drawn, expected)


def days(folder, target):
    random = np.random.default_rng(0)
    dates, X = np.datetime64("2020-01-01") + np.arange(360), random.normal(size=(360, 3))
    y = target(X[:, 0] + random.normal(size=360))
    rows = [[date, *row, value] for date, row, value in zip(dates, X.tolist(), y, strict=True)]
    data = table(folder, ["day", *"abc", "y"], rows, "target: y, features: [a, b, c]")
    return (data, "split: {time: day}"), dates.astype(float), X, y


def test_the_timeline_has_forward_predictions_and_every_figure_bears_their_gap(tmp_path):
    lines, times, X, y = days(tmp_path, np.positive)
    result = run("regress", *lines)
    sheet = sheet_of(result, "timeline")
    (panel,) = sheet.panels
    expected = [
        LinearRegression().fit(X[fit], y[fit]).predict(X[held])
        for fit, held in TimeSeriesSplit(5).split(X)
    ]
    np.testing.assert_allclose(points(panel, "actual").T, [times, y])
    np.testing.assert_allclose(points(panel, "predicted").T, [times[60:], np.hstack(expected)])
    assert "timeline" in kinds(result) and panel.x.date and "earlier rows" in footnotes(sheet)
    assert len(points(sheet_of(result, "residuals").panels[0], "rows")) == 300
    assert all(compose(job).panels for job in plan_figures(result, FIGURES)[0])


def test_a_classifiers_timeline_has_the_share_of_each_period(tmp_path):
    lines, times, _, y = days(tmp_path, lambda values: (values > 0).astype(int))
    result = run("classify", *lines, "models: [tree]")
    drawn = points(sheet_of(result, "timeline").panels[0], "actual")
    np.testing.assert_allclose(drawn.T, [at[60:].reshape(10, 30).mean(axis=1) for at in (times, y)])
    assert all(compose(job).panels for job in plan_figures(result, FIGURES)[0])


def test_there_is_no_timeline_of_test_rows_without_times(tmp_path):
    rows = [[at, at % 7, "ab"[at % 3 == 0]] for at in range(60)]
    test = tmp_path / "test.csv"
    test.write_text("x,y\n0.5,a\n3.5,b\n9,a\n")
    data = table(tmp_path, ["day", "x", "y"], rows, "features: [x]")
    result = run("classify", data, f"split: {{time: day, test: '{test}'}}")
    jobs, notes = plan_figures(result, ["timeline"])
    assert not jobs and "no time" in str(notes)
