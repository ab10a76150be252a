"""Read back the labels, bars and words of a chart."""

import numpy as np
from matplotlib.collections import PolyCollection

from mlcli.plots.drawing.pen import Labels

UNSCALED = "preprocess: {scale: none}"
NO_FOLDS = "cv: {folds: 0}"
ORDERED_FOLDS = "cv: {folds: 5, shuffle: false}"


def labels(panel):
    """(x, y, text) of each label inside a panel."""
    groups = (each for each in panel.sheet.figure.artists if isinstance(each, Labels))
    own = (each for each in groups if each.get_transform() is panel.ax.transData)
    return [(*line.start, line.text) for each in own for line in each.lines]


def cells(panel):
    return {(row, column): text for column, row, text in labels(panel)}


def extents(panel, which=0):
    """Left, bottom, right and top of each shape in one of a panel's collections."""
    shapes = [each for each in panel.ax.collections if isinstance(each, PolyCollection)][which]
    return np.array([path.get_extents().extents for path in shapes.get_paths()])


def footnotes(sheet):
    return " ".join(sheet.footnotes)


def rows_of(result, *, test=False):
    """Features and target, for a reference to work on."""
    chosen = result.sample.is_test == test
    return result.sample.X[chosen], result.sample.y[chosen]
