"""How much of the variance each component holds."""

import numpy as np

from mlcli.algorithms.findings import Components
from mlcli.core.arrays import Floats
from mlcli.core.errors import count
from mlcli.plots.charts.parts import boxes, floats, line
from mlcli.plots.drawing.canvas import Panel, Sheet
from mlcli.plots.drawing.style import BLUE, INK, Key, tint
from mlcli.plots.words import number
from mlcli.result.result import ModelResult, Result

MOST_COMPONENTS, MOST_MODELS = 40, 4
KEPT, DROPPED = Key("kept", BLUE), Key("dropped", tint(BLUE, 0.35))
CUMULATIVE = Key("cumulative", INK, line="-")


def variance(sheet: Sheet, result: Result, models: list[ModelResult]) -> None:
    drawn, alone = models[:MOST_MODELS], len(models) == 1
    panels = sheet.add_panels(2 * len(drawn), columns=2)
    sheet.title = "Variance by component" + (f": {models[0].label}" if alone else "")
    for model, left, right in zip(drawn, panels[::2], panels[1::2], strict=True):
        assert model.findings.components
        _shares(left, model.findings.components)
        _eigenvalues(right, model.findings.components)
        if not alone:
            left.title, right.title = f"{model.label}: shares", f"{model.label}: eigenvalues"
    if len(models) > len(drawn):
        sheet.footnotes.append(f"The first {len(drawn)} of {len(models)} models are drawn.")


def _shares(panel: Panel, found: Components) -> None:
    kept, totals = found.kept, floats(found.cumulative)
    _bars(panel, 100 * floats(found.shares), kept)
    steps = 100 * totals[:MOST_COMPONENTS]
    edges = np.arange(len(steps) + 1) + 0.5
    line(panel.ax, edges.repeat(2)[1:-1], steps.repeat(2), CUMULATIVE, linewidth=1.3)
    panel.ax.set_ylim(0, 103)
    panel.title, panel.y.label = "Explained variance", "share of the variance (%)"
    verb = "holds" if kept == 1 else "hold"
    panel.subtitle = f"{count(kept, 'component')} {verb} {totals[:kept][-1]:.1%}"
    panel.legend([CUMULATIVE])


def _eigenvalues(panel: Panel, found: Components) -> None:
    values = floats(found.eigenvalues)
    _bars(panel, values, found.kept)
    panel.ax.set_ylim(0, 1.03 * values[0] or 1)
    panel.title, panel.y.label = "Eigenvalues", "eigenvalue"
    panel.subtitle = f"The largest is {number(values[0])}"
    if len(values) > MOST_COMPONENTS:
        panel.subtitle += f"; {MOST_COMPONENTS} of {len(values):,} are drawn"


def _bars(panel: Panel, values: Floats, kept: int) -> None:
    places = np.arange(1, min(len(values), MOST_COMPONENTS) + 1)
    keys = [KEPT if place <= kept else DROPPED for place in places]
    faces = [key.color for key in keys]
    boxes(panel.ax, places - 0.4, places + 0.4, 0, values[: len(places)], facecolors=faces)
    panel.ax.set_xlim(0.3, len(places) + 0.7)
    panel.x.label, panel.x.whole, panel.y.grid = "component", True, True
    panel.x.ticks = places.tolist() if len(places) <= 13 else [1, *places[4::5].tolist()]
    panel.legend(keys)
