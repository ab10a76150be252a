"""Map which class a model gives to every place on a plane, asking it as little as possible.

The model is asked about a coarse grid. Then the cells are halved three times, and it is asked again
only inside cells that a border crosses, or that hold a row whose class their corners lack. The work
so follows the length of the borders and not the area: as a rule a small part of the fine grid.
Last, each border is pinned between its two grid points, so that it shows no staircase.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np
from contourpy import contour_generator
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from mlcli.core.arrays import Array, Bools, Floats, Ints
from mlcli.plots.drawing import style
from mlcli.plots.drawing.canvas import Panel
from mlcli.plots.maps.plane import Plane

COARSE = (36, 48)  # cells up and across
HALVINGS = 3
BISECTIONS = 3
MOST_QUESTIONS = 15_000  # for one halving

Classifier = Callable[[Floats, Floats], Ints]


class RegionMap(NamedTuple):
    xs: Floats
    ys: Floats
    classes: Array  # (ys, xs)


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
        up, across = (shares.clip(0, 1 - 1e-9) * doubtful.shape).astype(int).T
        strays = classes[up, across] != landmark_classes
        doubtful[up[strays], across[strays]] = True
        if 3 * doubtful.sum() > MOST_QUESTIONS:  # a speckled map gains nothing from more detail
            break
        classes, doubtful = _doubled(classes)[:-1, :-1], _doubled(doubtful)
        asked, before = np.zeros(classes.shape, bool), asked
        asked[::2, ::2] = before
    return RegionMap(xs, ys, classes)


def outlines(classify: Classifier, regions: RegionMap) -> dict[int, Path]:
    """The border of each class that has a region."""
    xs, ys, classes = regions
    origin, cell = np.array([xs[0], ys[0]]), np.array([xs[-1] - xs[0], ys[-1] - ys[0]])
    cell /= [len(xs) - 1, len(ys) - 1]
    # Where the class changes on the way to the next grid point, across and up, as a share of it.
    edges = [np.nonzero(np.diff(classes, axis=axis)) for axis in (1, 0)]
    ways = np.repeat([0, 1], [len(up) for up, _ in edges])
    up, across = np.hstack(edges)
    starts, steps, shares = np.column_stack([across, up]), np.eye(2)[ways], np.full(len(up), 0.5)
    for turn in range(BISECTIONS if 0 < len(up) <= MOST_QUESTIONS / BISECTIONS else 0):
        found = classify(*(origin + cell * (starts + steps * shares[:, None])).T)
        shares += np.where(found == classes[up, across], 1, -1) / 2 ** (turn + 2)
    shifts = np.zeros((*classes.shape, 2))
    shifts[up, across, ways] = shares - 0.5

    paths = {}
    for number in np.flatnonzero(np.bincount(classes.ravel())).tolist():
        contours = contour_generator(z=classes == number, fill_type="ChunkCombinedCode")
        (points,), (codes,) = cast(Any, contours.filled(0.5, np.inf))
        across, up = (points + 0.25).astype(int).T
        midway = np.abs(points % 1 - 0.5) < 0.25  # the others are corners, on the frame
        paths[number] = Path(origin + cell * (points + shifts[up, across] * midway), codes)
    return paths


def paint(panel: Panel, plane: Plane, rows: Bools, strength: float = 0.24) -> list[int]:
    """Fill each region with its class's tint, and outline it. Gives the classes that have one."""
    places, limits = plane.places[rows], (panel.ax.get_xlim(), panel.ax.get_ylim())
    regions = map_regions(plane.classify, *limits, places, plane.classify(*places.T))
    paths = outlines(plane.classify, regions)
    for number, outline in paths.items():
        fill, edge = style.tint(style.color(number), strength), style.tint(style.MUTED, 0.75)
        patch = PathPatch(outline, fc=fill, ec=edge, linewidth=0.7, snap=False, zorder=0)
        panel.ax.add_artist(patch)  # add_patch would walk the path to find its limits
    panel.frame = "box"
    return list(paths)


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
