"""Checks on a linear fit: its residuals' shape, its influential rows, and its size."""

from statistics import NormalDist

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.errors import count
from mlcli.plots.charts.parts import floats, line, padded, series
from mlcli.plots.drawing.canvas import Panel
from mlcli.plots.drawing.style import BLUE, INK, MUTED, ORANGE, RED, Key
from mlcli.plots.words import number
from mlcli.result.result import ModelResult, Result

MOST_ROWS, EXTREMES = 2000, 200  # a sample keeps this many from each end
MARKERS = "osD"  # hollow, since equal rows lie on one another


def qq(panel: Panel, result: Result, model: ModelResult) -> None:
    assert model.findings.influence
    residuals = model.findings.influence.studentised
    order, ranks = _ranked(panel, residuals)
    expected = floats(map(NormalDist().inv_cdf, (ranks + 0.5) / len(order)))
    _dots(panel, expected, residuals[order[ranks]])
    ends = expected[[0, -1]]
    series(panel, ends, ends, Key("normal errors", INK, line="--"), linewidth=1)
    panel.label("normal quantile", "studentised residual")
    panel.title, panel.subtitle = "Normal Q-Q", count(len(order), "training row")


def leverage(panel: Panel, result: Result, model: ModelResult) -> None:
    found = model.findings.influence
    assert found
    order, ranks = _ranked(panel, found.cooks_distance)
    x, y = found.leverage, found.studentised
    _dots(panel, x[order[ranks]], y[order[ranks]])
    panel.ax.axhline(0, color=INK, linewidth=1, zorder=1)
    twice = Key("twice the mean leverage", MUTED, line=":")
    if (high := 2 * found.terms / len(x)) < panel.ax.get_xlim()[1]:
        series(panel, [high, high], panel.ax.get_ylim(), twice)
    for row, marker in zip(order[::-1], MARKERS, strict=False):
        series(
            panel,
            x[[row]],
            y[[row]],
            Key(f"training row {row + 1:,}", RED, marker, hollow=True),
            markersize=8,
        )
    panel.label("leverage", "studentised residual")
    panel.title = "Residuals against leverage"
    largest = number(found.cooks_distance[order[-1]])
    panel.subtitle = f"The largest Cook's distances are marked, up to {largest}"


def criteria(panel: Panel, result: Result, model: ModelResult) -> None:
    found = model.findings.criteria
    assert found
    keys = Key("Cp", BLUE, "o", line="-"), Key("BIC", ORANGE, "s", line="--")
    above = [floats(scores) - min(scores) for scores in (found.cp, found.bic)]
    best = [found.sizes[scores.argmin()] for scores in above]
    for key, scores, size in zip(keys, above, best, strict=True):
        series(panel, found.sizes, scores, key)
        line(panel.ax, [size], [0], key._replace(label="", hollow=True), markersize=11)
    panel.ax.set(xlim=padded(found.sizes), ylim=padded(above))
    panel.label("features", "above its lowest value")
    panel.x.whole = panel.y.grid = True
    panel.title = "Cp and BIC by size"
    panel.subtitle = f"Cp is lowest with {count(best[0], 'feature')}, and BIC with {best[1]:,}"


def _ranked(panel: Panel, values: Floats) -> tuple[Ints, Ints]:
    """The rows that have a value, lowest first, and which of those ranks to draw."""
    order = values.argsort()[: np.isfinite(values).sum()]
    if len(order) < len(values):
        panel.footnote(f"Not drawn: {count(len(values) - len(order), 'row')} with no such value.")
    ranks = np.arange(len(order))
    if len(order) > MOST_ROWS:
        spaced = ranks[:: len(order) // (MOST_ROWS - 2 * EXTREMES)]
        ranks = np.unique(np.r_[ranks[:EXTREMES], spaced, ranks[-EXTREMES:]])
        panel.footnote(f"{len(ranks):,} of {len(order):,} rows are drawn, with the extremes.")
    return order, ranks


def _dots(panel: Panel, x: Floats, y: Floats) -> None:
    panel.ax.plot(x, y, "o", color=BLUE, markersize=3.5, alpha=0.6, mew=0, label="rows")
    panel.ax.set(xlim=padded(x), ylim=padded(y))
    panel.x.grid = panel.y.grid = True
