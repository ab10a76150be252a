"""How well a regression fits its rows."""

from mlcli.experiment.result import ModelResult, Result
from mlcli.plots.canvas import Panel
from mlcli.plots.style import BLUE, INK, Key


def residuals(panel: Panel, result: Result, model: ModelResult) -> None:
    assert result.sample and result.data and model.sample_held_out is not None
    predicted = model.sample_held_out
    panel.ax.plot(predicted, result.sample.y - predicted, "o", color=BLUE)
    panel.ax.axhline(0, color=INK, linewidth=1)
    panel.title = "Residuals"
    panel.label(f"predicted {result.data.target}", "actual − predicted")
    panel.y.grid = True
    panel.legend([Key("rows", BLUE, "o")])
