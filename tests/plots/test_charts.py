"""Every chart, on awkward runs: it is drawn, and alike after saving and loading."""

import numpy as np
import pytest

from mlcli.output.storage import ARRAYS_FILE, RESULT_FILE, load_result, pack_result
from mlcli.plots.drawing.pen import all_text
from mlcli.plots.render import compose, plan_figures
from tests.plots.charted import NO_FOLDS
from tests.plots.sheets import run, table

pytestmark = pytest.mark.filterwarnings("ignore:Glyph")

NAMES = ["$a_$", "_x", "北京 " + "long_" * 30]
RANDOM = np.random.default_rng(0)
AWKWARD = [*NAMES, "y"], [[*RANDOM.normal(row % 3, 1, 3), NAMES[row % 3]] for row in range(30)]
TWINS = ["x", "twin", "y"], [[x, x, x * x] for x in (1.5, 2.5, 0.5, 4.5, 9.5, 7.5)]
LINE = ["x", "y"], [[1e9 + x, 2e-9 * x] for x in (1.5, 2.5, 0.5, 4.5, 9.5, 7.5)]
PAIR = ["a", "b"], [[0.5, 1], [0.5, 1], [2.5, 3], [2.5, 3]]

# The task, a table, the config's other lines, and the charts that the run must be able to have.
RUNS = {
    "text": (
        "classify",
        AWKWARD,
        ["models: [{name: tree, label: $m_$}, {label: _l, sweep: {C: [1, 9]}}]"],
        "cost confusion roc roc-folds scores probabilities learning-curve validation-curve "
        "weight-path grid tree importances",
    ),
    "pairs of classes": (
        "classify",
        AWKWARD,
        [NO_FOLDS, "models: [{name: svm, params: {kernel: linear}, sweep: {C: [1, 9]}}]"],
        "weight-path validation-curve",
    ),
    "diverged cells": (
        "classify",
        AWKWARD,
        [
            "models:",
            "- {name: adaline, params: {max_iter: 40}, sweep: {learning_rate: [0.001, 9]}}",
            "- {name: adaline, grid: {learning_rate: [0.001, 9], max_iter: [20, 40]}}",
        ],
        "cost scores grid validation-curve weight-path",
    ),
    "tuples": (
        "classify",
        AWKWARD,
        [
            NO_FOLDS,
            "models:",
            "- name: mlp",
            "  sweep: {hidden_layer_sizes: [[2], [2, 2]], max_iter: [3, 4]}",
        ],
        "grid",
    ),
    "a root alone": (
        "regress",
        LINE,
        ["models: [{name: tree, params: {min_samples_leaf: 9}}, {name: gradient-descent}]"],
        "tree importances scores learning-curve cost cost-surface cost-contours",
    ),
    "twin columns": (
        "regress",
        TWINS,
        ["models: [{name: gradient-descent}, {name: forest, params: {n_estimators: 1}}]"],
        "cost-surface cost-contours oob",
    ),
    "two points": (
        "cluster",
        PAIR,
        ["models: [{name: ward, sweep: {n_clusters: [1, 2]}}, {name: kmeans}]"],
        "dendrogram elbow silhouette scores cost",
    ),
    "one direction": ("reduce", PAIR, ["models: [{name: all}]"], "variance"),
}


def shown(sheet):
    lines = [line.get_xydata() for ax in sheet.figure.axes for line in ax.lines]
    return all_text(sheet.figure), lines, sheet.attachments


@pytest.mark.parametrize("name", RUNS)
def test_awkward_runs_are_charted_alike_after_saving(name, tmp_path):
    task, (header, rows), lines, kinds = RUNS[name]
    result = run(task, table(tmp_path, header, rows), *lines, f"plots: {kinds.split()}")
    document, arrays = pack_result(result)
    (tmp_path / RESULT_FILE).write_bytes(document)
    np.savez(tmp_path / ARRAYS_FILE, **arrays)
    jobs, notes = plan_figures(result, kinds.split())
    again, _ = plan_figures(load_result(tmp_path), kinds.split())
    assert notes == []
    for job, twin in zip(jobs, again, strict=True):
        sheet = compose(job)
        np.testing.assert_equal(shown(sheet), shown(compose(twin)))
        assert sheet.title and not {"nan", "None"} & set(" ".join(shown(sheet)[0]).split())
        assert np.isfinite([ax.viewLim.extents for ax in sheet.figure.axes]).all()


@pytest.mark.parametrize(
    ("kind", "advice"),
    [
        ("roc-folds", "--cv 5"),
        ("learning-curve", "--plot learning-curve"),
        ("validation-curve", "sweep"),
        ("weight-path", "swept"),
        ("grid", "--grid"),
        ("tree", "-m tree"),
        ("importances", "--explain"),
        ("impurity-importances", "-m forest"),
        ("dependence", "--explain"),
        ("oob", "-m forest"),
    ],
)
def test_a_chart_that_cannot_be_drawn_says_what_it_needs(kind, advice):
    jobs, (note,) = plan_figures(run("classify", "data: iris", NO_FOLDS), [kind])
    assert not jobs and advice in note.text
