"""The cost bowl as a solid, seen from above one corner.

The view is a parallel projection of the unit cube, painted from back to front. matplotlib's 3-D
Axes would take several times as long, and set its own labels where the layout cannot see them.
"""

import numpy as np
from matplotlib.collections import PolyCollection
from numpy.typing import ArrayLike

from mlcli.core.arrays import Floats
from mlcli.plots.charts.bowl import explain, mark_descent, slice_of
from mlcli.plots.charts.parts import trace
from mlcli.plots.drawing.canvas import Axis, Panel
from mlcli.plots.drawing.lettering import shorten, text_width
from mlcli.plots.drawing.style import FAINT, LABEL, MUTED, RULE, Key
from mlcli.plots.drawing.ticks import Ticks, choose_ticks
from mlcli.result.result import ModelResult, Result

TILES = 32
# Where a step along each edge of the cube goes on the page, in inches.
EDGES = np.array([[2.5, -0.85], [2.0, 1.15], [0.0, 1.9]])
GAP = np.full(3, np.nan)


def cost_surface(panel: Panel, result: Result, model: ModelResult) -> None:
    bowl = slice_of(model)
    steps = np.linspace(-1, 1, TILES + 1)
    floor = bowl.minimum + bowl.reach * np.stack(np.meshgrid(steps, steps, indexing="ij"), axis=-1)
    lows = np.append(bowl.minimum - bowl.reach, 0)
    spans = np.append(2 * bowl.reach, bowl.cost(floor).max() or 1.0)

    def in_cube(points: Floats) -> Floats:
        raised = np.concatenate([points, bowl.cost(points)[..., None]], axis=-1)
        shares: Floats = (raised - lows) / spans
        return shares

    _draw_tiles(panel, in_cube(floor))
    # A straight step between two weights curves when it is laid on the bowl.
    between = np.linspace(0, len(bowl.path) - 1, 8 * len(bowl.path) - 7)
    path = np.column_stack([np.interp(between, np.arange(len(each)), each) for each in bowl.path.T])
    mark_descent(panel, in_cube(path) @ EDGES, in_cube(bowl.minimum) @ EDGES)
    ticks = [
        choose_ticks(Axis(), (low, low + span), False, 1.0, False)
        for low, span in zip(lows, spans, strict=True)
    ]
    _draw_walls(panel, ticks)
    _label(panel, ticks, bowl.names)
    panel.title, panel.frame = "Cost surface", "none"
    explain(panel, model, bowl)


def _draw_tiles(panel: Panel, mesh: Floats) -> None:
    corners = np.stack([mesh[:-1, :-1], mesh[1:, :-1], mesh[1:, 1:], mesh[:-1, 1:]], axis=2)
    tiles = corners.reshape(-1, 4, 3)
    middles = tiles.mean(axis=1)
    back_to_front = np.argsort(middles[:, 0] * EDGES[1, 0] - middles[:, 1] * EDGES[0, 0])
    look = {"edgecolors": "white", "linewidths": 0.25, "alpha": 0.8, "zorder": 2}
    surface = PolyCollection(tiles[back_to_front] @ EDGES, cmap="viridis", **look)  # type: ignore[arg-type]
    surface.set_array(np.sqrt(middles[back_to_front, 2]))
    surface.set_clim(-0.45, 1)  # the darkest shades would hide the path
    panel.ax.add_collection(surface, autolim=False)


def _draw_walls(panel: Panel, ticks: list[Ticks]) -> None:
    """The floor and the two far walls, ruled at the ticks."""
    xs, ys, zs = (each.places for each in ticks)
    rules: list[ArrayLike] = [point for x in xs for point in ((x, 0, 0), (x, 1, 0), (x, 1, 1), GAP)]
    rules += [point for y in ys for point in ((1, y, 0), (0, y, 0), (0, y, 1), GAP)]
    rules += [point for z in zs for point in ((0, 0, z), (0, 1, z), (1, 1, z), GAP)]
    rules += [(0, 0, 0), (0, 1, 0), (1, 1, 0), GAP, (0, 1, 0), (0, 1, 1)]
    axes = [(0, 0, 1), (0, 0, 0), (1, 0, 0), (1, 1, 0)]
    for points, shade in ((rules, FAINT), (axes, RULE)):
        trace(panel.ax, np.array(points) @ EDGES, Key("", shade, line="-"), linewidth=0.8, zorder=1)


def _label(panel: Panel, ticks: list[Ticks], names: list[str]) -> None:
    """Number and name the three near edges, and make the panel just large enough."""
    ax, starts = panel.ax, np.array([(0, 0), EDGES[0], (0, 0)])
    for edge, side in enumerate((-1, 1, -1)):
        offset = np.array([0.07 * side, -0.13 if edge < 2 else -0.04])
        align = "left" if side > 0 else "right"
        for place, text in zip(ticks[edge].places, ticks[edge].labels, strict=True):
            at = starts[edge] + place * EDGES[edge] + offset
            ax.text(at[0], at[1], text, color=MUTED, ha=align)
        direction = EDGES[edge] / np.hypot(*EDGES[edge])
        outwards = np.array([direction[1], -direction[0]]) * (1 if edge < 2 else -1)
        clear = 0.38 + ticks[edge].widest * abs(outwards[0]) - 0.16 * (edge == 2)
        at = starts[edge] + EDGES[edge] / 2 + clear * outwards
        angle = np.degrees(np.arctan2(direction[1], direction[0]))
        name = shorten([*names, "cost"][edge], 2.4, LABEL)
        ax.text(at[0], at[1], name, size=LABEL, rotation=angle, ha="center", va="center")
    left = -0.35 - max(ticks[2].widest, ticks[0].widest)
    right = EDGES[:2, 0].sum() + 0.1 + max(map(text_width, ticks[1].labels), default=0.0)
    bottom, top = EDGES[0, 1] - 0.4 - 0.3 * ticks[1].widest, EDGES[1:, 1].sum() + 0.05
    ax.set(xlim=(left, right), ylim=(bottom, top))
    panel.size = right - left, top - bottom
