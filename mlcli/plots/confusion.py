"""Which classes are taken for which."""

import numpy as np
from matplotlib.colors import to_rgb

from mlcli.core.arrays import Floats, Ints
from mlcli.experiment.result import ModelResult, Result
from mlcli.plots.canvas import Panel
from mlcli.plots.charts import ROWS, footnote
from mlcli.plots.lettering import text_width
from mlcli.plots.style import BLUE, FAINT, INK, RED, RULE, SMALL

MOST_NUMBERED = 30  # classes
MOST_WITH_ZEROS = 5


def confusion(panel: Panel, result: Result, model: ModelResult) -> None:
    assert result.data
    counts, classes = np.array(model.confusion), result.data.classes
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    right, rows = int(counts.trace()), int(counts.sum())
    panel.title = "Confusion matrix"
    panel.subtitle = f"{right:,} of {rows:,} {ROWS[model.scored_on]} right"
    if len(panel.sheet.panels) == 1:
        panel.subtitle += f" ({right / rows:.1%})"
    panel.label(f"predicted {result.data.target}", f"true {result.data.target}")
    panel.x.names = panel.y.names = classes
    panel.frame = "box"
    footnote(panel, "Blue is right and red wrong; darker is a larger share of the true class.")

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
    if classes <= MOST_NUMBERED:
        edges = np.arange(classes + 1) - 0.5
        panel.ax.pcolormesh(edges, edges, colors, edgecolors=FAINT, linewidth=0.5)
    else:
        panel.ax.imshow(colors, aspect="auto")
    panel.ax.set(xlim=(-0.5, classes - 0.5), ylim=(classes - 0.5, -0.5))
    return strengths


def _write_counts(panel: Panel, counts: Ints, strengths: Floats, size: float) -> None:
    for (row, column), rows in np.ndenumerate(counts):
        if rows or len(counts) <= MOST_WITH_ZEROS:
            ink = "white" if strengths[row, column] > 0.7 else INK if rows else RULE
            panel.ax.text(
                column, row, f"{rows:,}", color=ink, size=size, ha="center", va="center_baseline"
            )
