"""A function's curves, with no data."""

from mlcli.plots.charts.parts import series
from mlcli.plots.drawing.canvas import Panel
from mlcli.plots.drawing.style import INK, Key, color, dash
from mlcli.result.result import ModelResult, Result


def function(panel: Panel, result: Result, models: list[ModelResult]) -> None:
    plot = result.function
    assert plot
    for place, curve in enumerate(plot.curves):
        key = Key(curve.label, color(place), line=dash(place))
        series(panel, curve.x, curve.y, key, linewidth=2)
    for guide in plot.guides:
        series(panel, guide.x, guide.y, Key(guide.label, INK, line=":"), linewidth=1.2, zorder=3)
    panel.ax.margins(0.02, 0.04)
    panel.title = plot.title
    panel.label(plot.x_label, plot.y_label)
    panel.x.grid = panel.y.grid = True
