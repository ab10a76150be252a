import numpy as np
import pytest
from msgspec import structs

from mlcli.algorithms.findings import Findings, Stopping
from mlcli.result.result import ModelResult, Result
from tests.plots.charted import NO_FOLDS, UNSCALED, footnotes, rows_of
from tests.plots.sheets import legend, points, run, sheet_of


def cost_of(*models):
    return sheet_of(Result("classify", "runs", {}, models=list(models)), "cost")


def fit(label, history, status="converged", name="adaline", **fields):
    return ModelResult(name, label, {}, status, history=list(history), **fields)


def profit():
    model = "{name: gradient-descent, params: {learning_rate: 0.01, max_iter: 1500}}"
    return run("regress", "data: profit", UNSCALED, NO_FOLDS, f"models: [{model}]")


def test_a_lone_curve_counts_steps_from_one_and_says_how_it_ended():
    sheet = cost_of(fit("a", [4.0, 2.0, 1.5], "stopped", step_label="epoch"))
    assert points(sheet.panels[0], "a").tolist() == [[1, 4], [2, 2], [3, 1.5]]
    assert sheet.title == "Cost by epoch: a"
    assert sheet.subtitle == "Stopped at the limit after 3 epochs, ending at 1.5000"


def test_a_diverging_curve_does_not_flatten_the_others():
    wild = fit("wild", [50, 1e40, 5.682e92], "diverged")
    sheet = cost_of(fit("slow", [50, 40, 27]), wild, fit("quick", [50, 9, 2.5]))
    calm, apart = sheet.panels
    assert (calm.ax.get_yscale(), apart.ax.get_yscale()) == ("linear", "log")
    assert calm.ax.get_ylim()[1] < 60
    assert points(calm, "quick")[-1, 1] == 2.5
    assert apart.subtitle == "Diverged: from 50 to 5.68e+92 in 3 iterations"
    assert legend(sheet) == ["slow", "wild", "quick", "converged", "diverged"]


def test_different_measures_get_panels_of_their_own():
    sheet = cost_of(fit("a", [2, 1]), fit("b", [500, 1, 0], history_label="updates"))
    assert [panel.y.label for panel in sheet.panels] == ["cost", "updates"]


def test_log_scales_are_used_for_wide_ranges():
    (panel,) = cost_of(fit("a", [1, 0.5]), fit("b", np.geomspace(1, 1e-6, 900))).panels
    assert (panel.ax.get_xscale(), panel.ax.get_yscale()) == ("log", "log")


def test_a_sweeps_shared_name_heads_the_legend():
    sheet = cost_of(fit("descent rate=0.1", [2, 1]), fit("descent rate=0.12", [2, 1]))
    assert (sheet.legend_title, legend(sheet)[:2]) == ("descent", ["rate=0.1", "rate=0.12"])


@pytest.mark.parametrize(
    "history", [[0.0], [3.0, 3.0], [1, 1e308, np.inf], [np.nan], [-5.0, -1e200], [1e-320, 1.0]]
)
def test_any_history_gets_finite_limits(history):
    low, high = cost_of(fit("a", history, "diverged")).panels[0].ax.get_ylim()
    assert -np.inf < low < high < np.inf


def test_contours_are_level_sets_of_the_mean_squared_error():
    (panel,) = sheet_of(profit(), "cost-contours").panels
    X, y = rows_of(profit())
    contours = panel.colorbar[0]
    for ring, level in zip(contours.get_segments(), contours.get_array(), strict=True):
        residuals = ring[:, :1] + ring[:, 1:] * X.T - y
        np.testing.assert_allclose((residuals**2).mean(axis=1) / 2, level, rtol=1e-9)
    np.testing.assert_allclose(points(panel, "exact minimum"), [[-3.895781, 1.193034]], atol=1e-6)
    path = points(panel, "descent")
    np.testing.assert_allclose(path[[0, -1]], [[0, 0], [-3.630291, 1.166362]], atol=1e-6)


def test_a_diverging_descent_overshoots_further_at_each_step():
    model = "{name: gradient-descent, params: {learning_rate: 2.5, max_iter: 40}}"
    sheet = sheet_of(run("regress", "data: profit", f"models: [{model}]"), "cost-contours")
    (panel,) = sheet.panels
    misses = points(panel, "descent") - points(panel, "exact minimum")
    # A standardised feature's bowl has curvature 1, so each step multiplies the miss by 1 - rate.
    np.testing.assert_allclose(misses[1:], -1.5 * misses[:-1])
    assert sheet.subtitle.startswith("Diverged") and "scaled features" in footnotes(sheet)


def test_the_surface_shows_the_descent_on_a_labelled_bowl():
    sheet = sheet_of(profit(), "cost-surface")
    (panel,) = sheet.panels
    assert sheet.subtitle == "Ended at cost 4.4834; the least is 4.4770"
    assert {"intercept", "weight of population", "cost"} < {t.get_text() for t in panel.ax.texts}
    start, end, minimum = (points(panel, key)[0] for key in ("start", "end", "exact minimum"))
    assert 0 < np.hypot(*(end - minimum)) < 0.1 * np.hypot(*(start - minimum))


def test_more_weights_are_sliced_and_it_says_so():
    result = run("regress", "data: housing", NO_FOLDS, "models: [{name: gradient-descent}]")
    sheet = sheet_of(result, "cost-contours")
    (panel,), (X, _) = sheet.panels, rows_of(result)
    assert (panel.x.label, panel.y.label) == ("weight of area", "weight of bedrooms")
    slopes = points(panel, "exact minimum")[0] / X.std(axis=0)
    np.testing.assert_allclose(slopes, [139.2107, -8738.0191], atol=1e-4)
    assert "2 of 3 weights" in footnotes(sheet) and "scaled features" in footnotes(sheet)


def test_a_descent_starts_at_the_cost_of_no_weights():
    (panel,) = sheet_of(profit(), "cost").panels
    curve = points(panel, "gradient-descent")
    assert curve[0, 1] == pytest.approx((rows_of(profit())[1] ** 2).mean() / 2)
    assert (panel.x.ticks[0], panel.x.names[0]) == (curve[0, 0], "0")
    assert curve[1:, 1].tolist() == profit().leader.history


@pytest.mark.parametrize(
    ("task", "data", "model", "words"),
    [
        ("classify", "iris", "perceptron", "Found no separating line"),
        ("classify", "wine", "perceptron", "Converged"),
        ("classify", "wine", "{name: adaboost, params: {n_estimators: 5}}", "Stopped at the limit"),
        ("classify", "wine", "{name: logistic, params: {penalty: none}}", "Found no minimum"),
        ("classify", "wine", "logistic", "Converged"),
        ("cluster", "wine", "{name: kmeans, params: {n_clusters: 3}}", "Converged"),
        ("cluster", "wine", "{name: lvq, params: {n_clusters: 3}}", "Stopped at the limit"),
    ],
)
def test_the_caption_says_how_the_fit_ended(task, data, model, words):
    result = run(task, f"data: {data}", f"models: [{model}]")
    assert sheet_of(result, "cost").subtitle.startswith(f"{words} after")


def test_early_stopping_shows_the_held_out_cost_and_the_steps_kept():
    stopping = Findings(stopping=Stopping([5.0, 3.5, 3.6, 3.9], kept=2))
    sheet = cost_of(structs.replace(profit().leader, history=[4.0, 3, 2, 1], findings=stopping))
    (panel,) = sheet.panels
    assert points(panel, "training")[:, 1].tolist() == [4, 3, 2, 1]
    assert points(panel, "held out").tolist() == [[1, 5], [2, 3.5], [3, 3.6], [4, 3.9]]
    assert points(panel, "steps kept")[:, 0].tolist() == [2, 2]
    assert sheet.subtitle.endswith("after 4 steps; it keeps 2, at a held-out cost of 3.5000")
