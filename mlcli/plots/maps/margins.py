"""A support vector machine's margins, where a pair's decision value is ±1, and the rows on them."""

from itertools import combinations
from typing import Any, cast

import numpy as np
from contourpy import contour_generator

from mlcli.core.arrays import Floats
from mlcli.plots.charts.parts import series
from mlcli.plots.drawing.style import MUTED, Key
from mlcli.plots.maps.columns import sample_of
from mlcli.plots.maps.marks import Marks
from mlcli.plots.maps.plane import Plane
from mlcli.result.result import ModelResult, Result
lazy from mlcli.algorithms.svm.svm import SupportVectorMachine

GRID = 100  # points each way
MOST_CLASSES = 5
MARGIN, VECTOR = Key("margin", MUTED, line="--"), Key("support vector", "#7a1fa2", "o", hollow=True)


def draw_margins(marks: Marks, plane: Plane, result: Result, model: ModelResult) -> None:
    """For a plane that holds all the features. Other models have no margins, and get none."""
    assert model.pipeline and result.data
    if model.name != "svm" or len(result.data.classes) > MOST_CLASSES:
        return
    svm, sample = cast("SupportVectorMachine", model.pipeline.model), sample_of(result)
    if svm.classes_ != len(result.data.classes):
        return
    pairs = list(combinations(range(svm.classes_), 2))
    training = ~sample.is_test
    if training.sum() == result.data.train_rows:
        supports = np.isin(np.arange(len(training)), svm.support_)
    else:  # the rows are a sample, so find those on or inside a margin
        decisions = _decisions(svm, model.pipeline.preparation.apply(sample.X))
        sides = np.column_stack([1.0 * (sample.y == b) - (sample.y == a) for a, b in pairs])
        supports = training & ((sides != 0) & (sides * decisions <= 1 + svm.options.tol)).any(
            axis=1
        )
    marks.ring(supports, VECTOR)
    if plane.x.levels or plane.y.levels:
        return

    panel = marks.panel
    xs, ys = np.linspace(*panel.ax.get_xlim(), GRID), np.linspace(*panel.ax.get_ylim(), GRID)
    places = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    decisions = _decisions(svm, plane.lift(places))
    strokes = []
    for pair, values in zip(pairs, decisions.T, strict=True):
        contours = contour_generator(
            xs, ys, values.reshape(GRID, GRID), line_type="ChunkCombinedNan"
        )
        for ((points,),) in cast(Any, contours.multi_lines([-1.0, 1.0])):
            if points is not None:  # a margin counts only where its pair are the two contenders
                scores = np.asarray(plane.predict(plane.lift(np.nan_to_num(points))).scores)
                points[(np.sort(scores.argsort(axis=1)[:, -2:]) != pair).any(axis=1)] = np.nan
                strokes += [points, np.full((1, 2), np.nan)]
    if strokes:
        x, y = np.vstack(strokes).T
        series(panel, x, y, MARGIN, linewidth=1, zorder=1)


def _decisions(svm: SupportVectorMachine, rows: Floats) -> Floats:
    """(rows, pairs), positive towards a pair's second class."""
    decisions: Floats = svm._outputs([svm])(rows)[0] + svm.biases_
    return decisions
