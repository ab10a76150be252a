"""Which columns drive a model, and how."""

import numpy as np

from mlcli.core.errors import count
from mlcli.metrics.catalogue import METRICS
from mlcli.plots.charts.parts import boxes, floats, line, padded
from mlcli.plots.drawing.canvas import Axis, Panel, Sheet
from mlcli.plots.drawing.pen import Labels
from mlcli.plots.drawing.style import BLUE, INK, RULE, Key, color, dash, marker
from mlcli.plots.maps.columns import feature_columns
from mlcli.plots.words import ROWS, metric_name
from mlcli.result.result import Dependence, ModelResult, Result

MOST_FEATURES = 20
ROW = 0.24  # inches
SPREAD = Key("± 1 sd", INK, line="-")


def importances(panel: Panel, result: Result, model: ModelResult) -> None:
    """By permutation, or else by impurity."""
    if (found := model.explanation) is None:
        impurity_importances(panel, result, model)
        return
    _bars(panel, found.importance, found.importance_sd)
    change = "fall" if METRICS[found.metric].sign > 0 else "rise"
    panel.title = "Permutation importance"
    panel.x.label = f"{change} in {metric_name(found.metric)} when the column is shuffled"
    panel.subtitle = f"On {found.rows:,} {ROWS[found.part]}"
    if len(found.importance) > MOST_FEATURES:
        panel.subtitle += f"; the top {MOST_FEATURES} of {count(len(found.importance), 'column')}"
    panel.footnote("Whiskers are ± 1 sd over shuffles. Correlated columns mask each other.")


def impurity_importances(panel: Panel, result: Result, model: ModelResult) -> None:
    shares = model.findings.importances or {}
    _bars(panel, shares, {})
    panel.title, panel.x.label = "Impurity importance", "share of the fall in impurity"
    if len(shares) > MOST_FEATURES:
        held = sum(sorted(shares.values())[-MOST_FEATURES:])
        panel.subtitle = f"The top {MOST_FEATURES} of {len(shares):,} features hold {held:.0%}"
    elif not any(shares.values()):
        panel.subtitle = "No cut was made"
    panel.footnote("Impurity favours columns with many values, even if they are noise.")


def _bars(panel: Panel, sizes: dict[str, float], spreads: dict[str, float]) -> None:
    names = sorted(sizes, key=lambda name: -sizes[name])[:MOST_FEATURES]
    ends, sd = floats(map(sizes.get, names)), floats(spreads.get(name, 0.0) for name in names)
    places, low, high = np.arange(len(names)), min((ends - sd).min(), 0), max((ends + sd).max(), 0)
    boxes(panel.ax, 0, ends, places - 0.36, places + 0.36, facecolors=BLUE)
    if spreads:
        whiskers = np.column_stack([ends - sd, ends + sd, np.nan * ends]).ravel()
        line(panel.ax, whiskers, places.repeat(3), SPREAD, linewidth=1)
        panel.ax.axvline(0, color=RULE, linewidth=0.8)
    labels, width = Labels(panel), (high - low) or 1.0
    decimals = int(np.clip(2 - np.floor(np.log10(width)), 3 * (width < 10), 8))
    for place, (end, reach) in enumerate(zip(ends, ends + sd, strict=True)):
        text = f"{end:z,.{decimals}f}".replace("-", "−")
        labels.write(max(reach, 0) + 0.015 * width, place, text, align="left")
    panel.size = min(panel.size[0], 4.6), max(ROW * len(names), 1.6)
    panel.ax.set(xlim=(1.2 * low, low + width * (1 + 0.7 / panel.size[0])))
    panel.ax.set_ylim(len(names) - 0.4, -0.6)
    panel.y.names = names


def dependence(sheet: Sheet, result: Result, models: list[ModelResult]) -> None:
    """The leading columns of the best model that has them, on one scale."""
    model = min(models, key=lambda model: model.rank or 0)
    assert model.explanation
    found = model.explanation.dependence
    panels = sheet.add_panels(len(found), size=(3.2, 2.3) if len(found) > 1 else None)
    limits = padded([at for each in found for curve in each.curves.values() for at in curve], 0.08)
    for place, (panel, each) in enumerate(zip(panels, found, strict=True)):
        _draw_dependence(panel, result, each)
        panel.ax.set_ylim(limits)
        panel.y.label = "" if place % sheet.columns else panel.y.label
    sheet.title = f"Partial dependence: {model.label}"
    sheet.subtitle = "The mean prediction, with one column set to each value in every row"


def _draw_dependence(panel: Panel, result: Result, found: Dependence) -> None:
    assert result.data
    classes = result.data.classes
    if found.labels:
        x, panel.x = floats(range(len(found.labels))), Axis(found.column, names=found.labels)
        panel.ax.set_xlim(-0.5, len(x) - 0.5)
    else:
        (column,) = (each for each in feature_columns(result) if each.name == found.column)
        x, panel.x = floats(found.values), column.axis
        panel.ax.set_xlim(padded(x))
    for name, curve in found.curves.items():
        place = classes.index(name) if name in classes else 0
        key = Key(name, color(place), marker(place), None if found.labels else dash(place))
        line(panel.ax, x, curve, key, markersize=7 if found.labels else 3)
        if len(found.curves) > 1:
            panel.legend([key._replace(line=None)], str(result.data.target))
    of_one_class = classes and len(found.curves) == 1
    panel.y = Axis(f"{found.of} of {name}" if of_one_class else found.of, grid=True)
