"""The last merges of a hierarchical clustering, each at its height, and the cut through them."""

from collections import defaultdict

import numpy as np

from mlcli.algorithms.findings import Dendrogram
from mlcli.core.errors import count
from mlcli.plots.charts.parts import trace
from mlcli.plots.drawing.canvas import Panel
from mlcli.plots.drawing.lettering import text_width
from mlcli.plots.drawing.style import INK, MUTED, Key, color
from mlcli.plots.words import number
from mlcli.result.result import ModelResult, Result

MIXED = -1  # a node that spans clusters
WIDEST, NAME = 9.0, 0.145  # inches
CUT = Key("cut", INK, line="--")
ABOVE = Key("above the cut", MUTED, line="-")


def dendrogram(panel: Panel, result: Result, model: ModelResult) -> None:
    tree = model.findings.dendrogram
    assert tree is not None
    merges, sizes = tree.merges, tree.leaf_sizes
    pairs = merges[:, :2].astype(int).tolist()
    leaves = _leaf_order(pairs)
    xs, heights = np.argsort(leaves).tolist(), [0.0] * len(leaves)
    clusters = tree.leaf_clusters.tolist()
    strokes: dict[int, list[tuple[float, float]]] = defaultdict(list)
    for pair, height in zip(pairs, merges[:, 2], strict=True):
        middle, (first, second) = (xs[pair[0]] + xs[pair[1]]) / 2, (clusters[at] for at in pair)
        cluster = first if first == second else MIXED
        for node in pair:
            # A cluster keeps its colour up to the cut, which shows a cluster of one leaf too.
            x, bend = xs[node], height if cluster != MIXED else max(tree.cut, heights[node])
            strokes[clusters[node]] += [(x, heights[node]), (x, bend), (np.nan, np.nan)]
            strokes[cluster] += [(x, bend), (x, height), (middle, height), (np.nan, np.nan)]
        xs.append(middle)
        heights.append(height)
        clusters.append(cluster)

    names = _leaf_names(result, tree)
    ax, turn = panel.ax, slice(None, None, -1 if names else 1)  # names are read lying down
    for cluster, points in sorted(strokes.items()):
        key = Key(f"cluster {cluster}", color(cluster), line="-")
        trace(ax, np.array(points)[:, turn], key if cluster != MIXED else ABOVE, linewidth=1.4)
        panel.legend([key] if cluster != MIXED else [])
    across, up = (-0.8, len(leaves) - 0.2), (0, 1.05 * max(*heights, tree.cut) or 1)
    trace(ax, np.array([(x, tree.cut) for x in across])[:, turn], CUT, linewidth=1)
    panel.legend([CUT])

    linkage = model.params.get("linkage", "ward")
    measure = "height, √(2 × rise in SSE)" if linkage == "ward" else f"height, {linkage} linkage"
    if names:
        ax.set(xlim=up, ylim=across[::-1])
        panel.size = panel.size[0], max(NAME * (len(leaves) + 0.6), 2.5)
        panel.x.label, panel.y.names = measure, [names[leaf] for leaf in leaves]
    else:
        ax.set(xlim=across, ylim=up)
        leaf = text_width("0" * len(f"{sizes.max():,}")) + 0.1
        panel.size = max(panel.size[0], min(leaf * (len(leaves) + 0.6), WIDEST)), panel.size[1]
        panel.x.names = [f"{sizes[leaf]:,}" for leaf in leaves]
        panel.label("rows in each leaf", measure)
    panel.title = "Dendrogram"
    panel.subtitle = f"Cut at {number(tree.cut)} into {count(max(clusters) + 1, 'cluster')}"
    if sizes.max() > 1:
        panel.subtitle += f"; the last {len(merges):,} of {sizes.sum() - 1:,} merges"


def _leaf_names(result: Result, tree: Dendrogram) -> list[str]:
    """If each leaf is one row. The sample of so small a table starts with its training rows."""
    assert result.sample
    names = result.sample.names or [f"row {row}" for row in result.sample.rows]
    return [str(names[place]) for place in tree.leaf_rows]


def _leaf_order(pairs: list[list[int]]) -> list[int]:
    """Left to right, so that no lines cross. Merge i makes node i + the number of leaves."""
    leaves, order, waiting = len(pairs) + 1, [], [2 * len(pairs)]
    while waiting:
        node = waiting.pop()
        if node < leaves:
            order.append(node)
        else:
            waiting += reversed(pairs[node - leaves])
    return order
