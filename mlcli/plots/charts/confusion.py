"""Which classes are taken for which."""

import numpy as np
from matplotlib.colors import to_rgb

from mlcli.core.arrays import Floats, Ints
from mlcli.plots.charts.parts import boxes, line
from mlcli.plots.drawing.canvas import Panel
from mlcli.plots.drawing.lettering import text_width
from mlcli.plots.drawing.pen import Labels
from mlcli.plots.drawing.style import BLUE, FAINT, INK, RED, RULE, SMALL, Key
from mlcli.plots.words import ROWS
from mlcli.result.result import ModelResult, Result

MOST_NUMBERED = 30  # classes
MOST_WITH_ZEROS = 5


def confusion(panel: Panel, result: Result, model: ModelResult) -> None:
    assert result.data
    counts, classes = np.array(model.confusion), result.data.classes
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    right, rows = int(counts.trace()), int(counts.sum())
    panel.title = "Confusion matrix"
    which = f"{ROWS[model.scored_on]} "
    if len(panel.sheet.panels) > 1 and len({each.scored_on for each in result.usable}) == 1:
        panel.sheet.subtitle, which = f"Counts of {ROWS[model.scored_on]}", ""
    panel.subtitle = f"{right:,} of {rows:,} {which}right ({right / rows:.1%})"
    panel.label(f"predicted {result.data.target}", f"true {result.data.target}")
    panel.x.names = panel.y.names = classes
    panel.frame = "box"
    panel.footnote("Blue is right, orange wrong. Darker is more of the true class.")

    size = 12.0 if len(classes) <= MOST_WITH_ZEROS and len(panel.sheet.panels) == 1 else SMALL
    numbered = len(classes) <= MOST_NUMBERED
    cell = max(text_width(f"{counts.max():,}", size) + 0.1, 0.26) if numbered else 0.0
    side = max(0.85 * min(panel.size), len(classes) * cell) if numbered else 1.6 * min(panel.size)
    panel.size = side, side
    strengths = _shade(panel, shares)
    if numbered:
        _write_counts(panel, counts, strengths, size)


def _shade(panel: Panel, shares: Floats) -> Floats:
    """Errors are shaded by the root of their share, or a few would not show."""
    classes = len(shares)
    is_right = np.eye(classes, dtype=bool)
    strengths: Floats = np.where(is_right, shares, np.sqrt(shares))
    hues = np.where(is_right[..., None], to_rgb(BLUE), to_rgb(RED))
    colors = 1 - strengths[..., None] * (1 - hues)
    rows, columns = np.nonzero(shares)
    edges = columns - 0.5, columns + 0.5, rows - 0.5, rows + 0.5
    boxes(panel.ax, *edges, facecolors=colors[rows, columns])
    if classes <= MOST_NUMBERED:
        between = (np.arange(1, classes) - 0.5).repeat(3)
        ends = np.tile([-0.5, classes - 0.5, np.nan], classes - 1)
        rules = Key("", FAINT, line="-")
        line(panel.ax, np.r_[between, ends], np.r_[ends, between], rules, linewidth=0.8)
    panel.ax.set(xlim=(-0.5, classes - 0.5), ylim=(classes - 0.5, -0.5))
    return strengths


def _write_counts(panel: Panel, counts: Ints, strengths: Floats, size: float) -> None:
    labels = Labels(panel, size)
    for (row, column), rows in np.ndenumerate(counts):
        if rows or len(counts) <= MOST_WITH_ZEROS:
            ink = "white" if strengths[row, column] > 0.7 else INK if rows else RULE
            labels.write(column, row, f"{rows:,}", ink)
