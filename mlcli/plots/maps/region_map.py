"""Map which class a model gives to every place on a plane, asking it as little as possible.

The model is asked about a coarse grid. Then the cells are halved three times, and it is asked again
only inside cells that a border crosses, or that hold a row whose class their corners lack. The work
so follows the length of the borders and not the area: as a rule a small part of the fine grid.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from mlcli.core.arrays import Array, Bools, Floats, Ints
from mlcli.plots.drawing import style
from mlcli.plots.drawing.canvas import Panel
from mlcli.plots.maps.outlines import trace
from mlcli.plots.maps.plane import Plane
from mlcli.result.result import ModelResult

COARSE = (36, 48)  # cells up and across
HALVINGS = 3
MOST_QUESTIONS = 15_000  # for one halving
BLOCK = 2_000_000  # numbers handed to the model at once

Classifier = Callable[[Floats, Floats], Ints]


class RegionMap(NamedTuple):
    xs: Floats
    ys: Floats
    classes: Array  # (ys, xs)


def classifier_on(plane: Plane, model: ModelResult) -> Classifier:
    pipeline = model.pipeline
    assert pipeline is not None
    step = max(BLOCK // plane.lift(np.zeros(1), np.zeros(1)).size, 1)

    def classify(x: Floats, y: Floats) -> Ints:
        blocks = (slice(start, start + step) for start in range(0, len(x), step))
        found = [pipeline.predict(plane.lift(x[rows], y[rows])).values for rows in blocks]
        return np.concatenate(found) if found else np.zeros(0, np.int64)

    return classify


def map_regions(
    classify: Classifier,
    x_limits: tuple[float, float],
    y_limits: tuple[float, float],
    landmarks: Floats,
    landmark_classes: Ints,
) -> RegionMap:
    """`landmarks` are places of known class, which reveal islands too small for the coarse grid."""
    limits = np.array([y_limits, x_limits])
    shares = (landmarks[:, ::-1] - limits[:, 0]) / np.ptp(limits, axis=1)
    classes = np.zeros((COARSE[0] + 1, COARSE[1] + 1), np.int32)
    asked, doubtful = np.zeros(classes.shape, bool), np.ones(COARSE, bool)
    for halvings in range(HALVINGS + 1):
        ys, xs = np.linspace(*y_limits, len(classes)), np.linspace(*x_limits, len(classes[0]))
        up, across = np.nonzero(_corners(doubtful) & ~asked)
        classes[up, across], asked[up, across] = classify(xs[across], ys[up]), True
        if halvings == HALVINGS:
            break
        doubtful = _crossed(classes)
        up, across = (shares * doubtful.shape).astype(int).T
        strays = classes[up, across] != landmark_classes
        doubtful[up[strays], across[strays]] = True
        if 3 * doubtful.sum() > MOST_QUESTIONS:  # a speckled map gains nothing from more detail
            break
        classes, doubtful = _doubled(classes)[:-1, :-1], _doubled(doubtful)
        asked, before = np.zeros(classes.shape, bool), asked
        asked[::2, ::2] = before
    return RegionMap(xs, ys, classes)


def paint(panel: Panel, regions: RegionMap, strength: float = 0.24) -> None:
    """Fill each region with its class's tint, and outline it."""
    xs, ys, classes = regions
    cell = [np.ptp(xs) / (len(xs) - 1), np.ptp(ys) / (len(ys) - 1)]
    for number in np.flatnonzero(np.bincount(classes.ravel())).tolist():
        points, codes = trace(classes == number)
        outline = Path(points * cell + [xs[0], ys[0]], codes)
        fill, edge = style.tint(style.color(number), strength), style.tint(style.MUTED, 0.75)
        patch = PathPatch(outline, fc=fill, ec=edge, linewidth=0.7, snap=False, zorder=0)
        panel.ax.add_artist(patch)  # add_patch would walk the path to find its limits
    panel.frame = "box"


def _crossed(classes: Array) -> Bools:
    """The cells whose four corners are not of one class."""
    corner = classes[:-1, :-1]
    crossed: Bools = (
        (corner != classes[1:, :-1]) | (corner != classes[:-1, 1:]) | (corner != classes[1:, 1:])
    )
    return crossed


def _corners(cells: Bools) -> Bools:
    around = np.pad(cells, 1)
    corners: Bools = around[:-1, :-1] | around[1:, :-1] | around[:-1, 1:] | around[1:, 1:]
    return corners


def _doubled(grid: Array) -> Array:
    return grid.repeat(2, axis=0).repeat(2, axis=1)
