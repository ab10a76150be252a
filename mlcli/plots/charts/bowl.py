"""The cost of a linear model over two of its weights, with the path that the descent took.

Around its minimum w* the cost is exactly J(w*) + ½ (w − w*)' G (w − w*), so contours are ellipses.
"""

from typing import NamedTuple

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import LogNorm

from mlcli.core.arrays import Floats
from mlcli.plots.charts.parts import trace
from mlcli.plots.drawing.canvas import Panel
from mlcli.plots.drawing.style import INK, RED, Key
from mlcli.plots.words import number
from mlcli.result.result import ModelResult, Result

LEVELS = 16
OVERSHOOTS = 5  # points of a diverging path; later ones would shrink the bowl to a dot
PATH = Key("descent", RED, line="-")
START, END = Key("start", RED, "s"), Key("end", RED, "o")
MINIMUM = Key("exact minimum", INK, "*")


class Slice(NamedTuple):
    names: list[str]
    gram: Floats  # 2 by 2
    minimum: Floats
    least: float  # the cost there
    path: Floats  # (steps, 2)
    reach: Floats  # how far to draw on each side of the minimum
    held: int  # the number of other weights

    def cost(self, points: Floats) -> Floats:
        away = points - self.minimum
        costs: Floats = self.least + 0.5 * ((away @ self.gram) * away).sum(axis=-1)
        return costs


def slice_of(model: ModelResult) -> Slice:
    """The two weights, or of more the two features' that matter most."""
    descent = model.findings.descent
    assert descent is not None
    path = descent.weights[:OVERSHOOTS] if model.status == "diverged" else descent.weights
    gram, moment = descent.gram, descent.moment
    scale = np.sqrt(np.where(gram.diagonal() > 0, gram.diagonal(), 1.0))
    # Solved for the step that remains, which among equal minima finds one near the descent's end.
    remaining = np.linalg.lstsq(gram / np.outer(scale, scale), (moment - gram @ path[-1]) / scale)
    minimum = path[-1] + remaining[0] / scale
    least = max(descent.constant - moment @ minimum + 0.5 * minimum @ gram @ minimum, 0.0)

    effects = (np.abs(minimum) * scale)[1:]
    pair = [0, 1] if len(minimum) == 2 else sorted(1 + np.argsort(-effects, kind="stable")[:2])
    names = ["intercept", *(f"weight of {feature}" for feature in descent.features)]
    travel = np.abs(path - minimum)[:, pair].max(axis=0)
    # As far as the path goes, and far enough that the cost rises alike along both weights.
    reach = 1.25 * np.maximum(travel, 0.7 * ((travel * scale[pair]).max() or 1.0) / scale[pair])
    plane = gram[np.ix_(pair, pair)]
    return Slice(
        [names[at] for at in pair], plane, minimum[pair], least, path[:, pair], reach, len(gram) - 2
    )


def cost_contours(panel: Panel, result: Result, model: ModelResult) -> None:
    bowl = slice_of(model)
    corners = bowl.minimum + bowl.reach * np.array([[1, 1], [1, -1]])
    rises = (bowl.cost(corners).max() - bowl.least) * np.geomspace(1e-3, 0.8, LEVELS)
    # In units of the reach, where a flat direction can be given a slight curve.
    curvatures, axes = np.linalg.eigh(bowl.gram * np.outer(bowl.reach, bowl.reach))
    radii = np.sqrt(2 / np.maximum(curvatures, 1e-9 * curvatures[-1]))
    angles = np.linspace(0, 2 * np.pi, 241)
    ring = (np.column_stack([np.cos(angles), np.sin(angles)]) * radii) @ axes.T * bowl.reach
    rings = [bowl.minimum + np.sqrt(rise) * ring for rise in rises]
    contours = LineCollection(rings, cmap="viridis", norm=LogNorm(), linewidths=0.9, zorder=1)
    contours.set_array(bowl.least + rises)
    contours.autoscale()
    panel.ax.add_collection(contours, autolim=False)
    panel.colorbar = contours, "cost"

    mark_descent(panel, bowl.path, bowl.minimum)
    if model.status == "diverged":  # its steps may lie along one line, so number them
        for step, point in enumerate(bowl.path[1:], start=1):
            trace(panel.ax, [point], END, markersize=4.5, zorder=5)
            panel.ax.annotate(str(step), tuple(point), (5, -10), textcoords="offset points")
    xlim, ylim = zip(bowl.minimum - bowl.reach, bowl.minimum + bowl.reach, strict=True)
    panel.ax.set(xlim=xlim, ylim=ylim)
    panel.title, panel.frame = "Cost contours", "box"
    panel.label(*bowl.names)
    explain(panel, model, bowl)


def mark_descent(panel: Panel, path: Floats, minimum: Floats) -> None:
    trace(panel.ax, path, PATH, linewidth=1.5, zorder=4)
    for key, point, size in ((MINIMUM, minimum, 13), (START, path[0], 6), (END, path[-1], 4.5)):
        edge = {"markeredgecolor": "white", "markeredgewidth": 0.5}
        trace(panel.ax, [point], key, markersize=size, zorder=5, **edge)
    panel.legend([PATH, START, END, MINIMUM])


def explain(panel: Panel, model: ModelResult, bowl: Slice) -> None:
    panel.subtitle = f"Ended at cost {number(model.history[-1], 4)}" if model.history else "At rest"
    if model.status == "diverged":
        panel.subtitle = f"Diverged: its first {len(bowl.path) - 1} steps"
    panel.subtitle += f"; the least is {number(bowl.least, 4)}"
    if bowl.held:
        others = "the other is" if bowl.held == 1 else "the others are"
        panel.footnote(
            f"A slice through 2 of {bowl.held + 2} weights: {others} held at the minimum, "
            "and the path is projected onto it.",
        )
    if model.findings.descent and model.findings.descent.scaled:
        panel.footnote("The weights are those of the scaled features.")
