"""Each row's silhouette, (b − a) / max(a, b), sorted within its cluster.

a is a row's mean distance to its own cluster and b to the next nearest. Near 1 it is well placed;
below 0 it is nearer to another cluster.
"""

import numpy as np
from matplotlib.collections import PolyCollection

from mlcli.core.errors import count
from mlcli.metrics.clustering import SILHOUETTE_ROWS
from mlcli.plots.drawing.canvas import Panel
from mlcli.plots.drawing.style import INK, RULE, Key, color
from mlcli.plots.words import drawn_scores, number
from mlcli.result.result import ModelResult, Result

MEAN = Key("mean", INK, line="--")


def silhouette(panel: Panel, result: Result, model: ModelResult) -> None:
    assert result.data and model.silhouettes
    labels, values = model.silhouettes.labels, model.silhouettes.values
    clusters = np.unique(labels).tolist()
    gap = len(values) * min(0.025, 0.2 / len(clusters))
    outlines, middles, top = [], [], gap
    for cluster in clusters:
        bars = np.sort(values[labels == cluster])[::-1]
        edges = top + np.arange(len(bars) + 1)
        outlines.append(np.column_stack([np.r_[0, bars.repeat(2), 0], edges.repeat(2)]))
        middles.append(top + len(bars) / 2)
        top += len(bars) + gap
    shades = [color(cluster) for cluster in clusters]
    panel.ax.add_collection(
        PolyCollection(outlines, facecolors=shades, linewidths=0), autolim=False
    )
    panel.ax.axvline(0, color=RULE, linewidth=0.8)
    mean = drawn_scores(model, "train")["silhouette"] or 0.0  # the headline's, in which noise is 0
    panel.ax.axvline(mean, color=INK, linestyle="--", linewidth=1.2, label=MEAN.label)

    every = (each.silhouettes.values for each in result.usable if each.silhouettes)
    lowest = min(np.min(each, initial=0.0) for each in every)
    panel.ax.set(xlim=(lowest - 0.05, 1), ylim=(top, 0))
    panel.y.ticks, panel.y.names = middles, [str(cluster) for cluster in clusters]
    panel.title, panel.subtitle = "Silhouettes", f"Mean {number(mean)}"
    measured = min(result.data.train_rows, SILHOUETTE_ROWS)
    if measured < result.data.train_rows:
        panel.subtitle += f", over {measured:,} of {result.data.train_rows:,} rows"
    if noise := measured - len(values):
        panel.subtitle += f", counting {count(noise, 'row')} of noise as 0"
    panel.label("silhouette", "rows, by cluster")
    panel.legend([MEAN])
