"""Rows in the components that a reduction found."""

import numpy as np

from mlcli.plots.drawing.canvas import Axis, Panel
from mlcli.plots.maps.columns import Variable, target_column
from mlcli.plots.maps.marks import Marks
from mlcli.plots.maps.plane import component_label
from mlcli.result.result import ModelResult, Result


def embedding(panel: Panel, result: Result, model: ModelResult) -> None:
    components = _components(model)
    if len(components) == 1:
        strip(panel, result, model)
        return
    _draw(Marks(panel, result, components[0], components[1]), result)
    panel.title = "Embedding"
    panel.x.grid = panel.y.grid = True


def strip(panel: Panel, result: Result, model: ModelResult) -> None:
    """Rows along the first component, a band for each class."""
    first, target = _components(model)[0], target_column(result)
    if target is None or target.levels is None:
        bands = Variable("", np.zeros(len(first.values)), ("",))
    else:
        unknown = np.isnan(target.values)
        levels = (*target.levels, *["unknown"] * bool(unknown.any()))
        bands = Variable(target.name, np.where(unknown, len(target.levels), target.values), levels)
    assert bands.levels is not None
    panel.size = panel.size[0], min(1.0 + 0.45 * len(bands.levels), 1.4 * panel.size[1])
    _draw(Marks(panel, result, first, bands), result)
    panel.ax.invert_yaxis()  # in the legend's order
    panel.title, panel.x.grid = "Rows along the first component", True
    if not bands.name:
        panel.y = Axis(ticks=[])
    accuracy = model.metrics.get("train", {}).get("threshold_accuracy")
    if accuracy is not None:
        panel.subtitle = f"the best threshold has accuracy {accuracy:.3f}"


def _draw(marks: Marks, result: Result) -> None:
    marks.by_target(target_column(result))
    marks.ring_test_rows()


def _components(model: ModelResult) -> list[Variable]:
    assert model.sample_fitted is not None
    shares = model.findings.components.shares if model.findings.components else []
    leading = enumerate(model.sample_fitted.T[:2])
    return [Variable(component_label(number, shares), values) for number, values in leading]
