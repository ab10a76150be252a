"""Curves for acting on a classifier's scores: whom to call, and how far to trust a probability."""

from collections.abc import Iterator

import numpy as np

from mlcli.plots.charts.parts import CHANCE, PERFECT, place_of, series, split_shared
from mlcli.plots.drawing.canvas import Panel
from mlcli.plots.drawing.style import INK, Key, color, dash
from mlcli.plots.words import ROWS, capitalised, joined
from mlcli.result.result import Curve, ModelResult, Result

CHOSEN = Key("as it predicts", INK, "o", hollow=True)
QUOTED_SHARE = 0.1  # of the rows, for which the gain is written out


def precision_recall(panel: Panel, result: Result, models: list[ModelResult]) -> None:
    for model, curve, key in _curves(panel, result, models, "precision-recall"):
        key = key._replace(label=f"{key.label} (AP {curve.auc:.3f})")
        x, y = np.append(0, curve.x), np.append(curve.y[0], curve.y)
        series(panel, x, y, key, drawstyle="steps-pre")
        recall, precision = (model.classes[curve.label][each] for each in ("recall", "precision"))
        if recall and precision:
            series(panel, [recall], [precision], CHOSEN, markersize=8, zorder=4)
    if (share := _positive_share(result, models[0])) is not None:
        series(panel, [0, 1], [share, share], CHANCE, linewidth=1, zorder=1)
    _finish(panel, "Precision and recall", models)
    panel.label("recall: share of the class found", "precision: share of alarms that are right")
    panel.footnote("AP is the average precision.")


def gains(panel: Panel, result: Result, models: list[ModelResult]) -> None:
    drawn = list(_curves(panel, result, models, "gains"))
    for _, curve, key in drawn:
        series(panel, curve.x, curve.y, key)
    series(panel, [0, 1], [0, 1], CHANCE, linewidth=1, zorder=1)
    if (share := _positive_share(result, models[0])) is not None:
        series(panel, [0, share, 1], [0, 1, 1], PERFECT, linewidth=1, zorder=1)
    if len(drawn) == 1:
        found = np.interp(QUOTED_SHARE, curve.x, curve.y)
        panel.subtitle = joined(
            panel.subtitle, f"the top {QUOTED_SHARE:.0%} hold {found:.0%} of it"
        )
    _finish(panel, "Gains", models)
    panel.label("share of rows taken, highest score first", "share of the class found")


def calibration(panel: Panel, result: Result, models: list[ModelResult]) -> None:
    reach = 0.0
    for _, curve, key in _curves(panel, result, models, "calibration"):
        series(panel, curve.x, curve.y, key._replace(marker="o"))
        reach = max(reach, curve.x.max(), curve.y.max())
    series(panel, [0, 1], [0, 1], PERFECT, linewidth=1, zorder=1)
    _finish(panel, "Calibration", models, min(1.1 * reach, 1.0) or 1.0)
    panel.label("mean predicted probability", "share that is in the class")
    panel.footnote("Each point is a tenth of the rows, or more where probabilities tie.")


def _curves(
    panel: Panel, result: Result, models: list[ModelResult], kind: str
) -> Iterator[tuple[ModelResult, Curve, Key]]:
    """A curve for each model. Beyond two classes, one model's curve for each class; or among
    several models, each one's for the rarest class."""
    assert result.data
    classes, first = result.data.classes, models[0]
    parts = {ROWS[model.scored_on] for model in models}
    rows = capitalised(parts.pop() if len(parts) == 1 else "scored rows")
    if len(models) == 1:
        curves = first.curves[kind]
        contest = "each class against the rest" if curves[1:] else f"class {curves[0].label}"
        panel.subtitle = f"{rows}, {contest}"
        if result.data.positive is None and len(curves) < len(classes):
            panel.footnote(f"The rarest {len(curves)} of {len(classes):,} classes are drawn.")
        for curve in curves:
            place = classes.index(curve.label)
            yield first, curve, Key(curve.label, color(place), line=dash(place))
        return
    rarest = min(first.curves[kind], key=lambda each: first.classes[each.label]["rows"] or 0).label
    panel.subtitle = f"{rows}, class {rarest}" + ", the rarest" * (result.data.positive is None)
    shared, labels = split_shared([model.label for model in models])
    panel.legend([], shared)
    for model, label in zip(models, labels, strict=True):
        place = place_of(result, model)
        for curve in model.curves[kind]:
            if curve.label == rarest:
                yield model, curve, Key(label, color(place), line=dash(place))


def _positive_share(result: Result, model: ModelResult) -> float | None:
    assert result.data
    if result.data.positive is None:
        return None
    return float((model.classes[result.data.positive]["rows"] or 0) / np.sum(model.confusion))


def _finish(panel: Panel, title: str, models: list[ModelResult], reach: float = 1.0) -> None:
    limits = -0.02 * reach, 1.02 * reach
    panel.ax.set(xlim=limits, ylim=limits)
    panel.size, panel.x.grid, panel.y.grid = (4.0, 4.0), True, True
    panel.title = title + (f": {models[0].label}" if len(models) == 1 else "")
