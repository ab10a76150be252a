"""The models in order of merit, with the noise in their scores."""

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.metrics.catalogue import METRICS
from mlcli.plots.charts.parts import floats, line, padded, series
from mlcli.plots.drawing.canvas import Panel
from mlcli.plots.drawing.pen import Labels
from mlcli.plots.drawing.style import BLUE, MUTED, ORANGE, RULE, Key, tint
from mlcli.plots.words import PARTS, SHARES, capitalised, metric_name, number
from mlcli.result.result import ModelResult, Result

MOST_MODELS = 25
ROW = 0.36  # inches
BEST, TIED = Key("best", BLUE, "o"), Key("tied with the best", tint(BLUE, 0.5), "o")
BEHIND, TEST = Key("behind", RULE, "o"), Key("test rows", ORANGE, "D", hollow=True)


def scores(panel: Panel, result: Result, models: list[ModelResult]) -> None:
    metric, part = str(result.metric), str(result.ranked_on)
    ranked = sorted(models, key=lambda model: model.rank or len(models) + 1)[:MOST_MODELS]
    values = floats(model.metrics.get(part, {}).get(metric) for model in ranked)
    tests = floats(model.metrics.get("test", {}).get(metric) for model in ranked)
    tests = tests if part != "test" else np.full(len(ranked), np.nan)
    lows, highs, spread = _spreads(ranked, part, metric, values)
    baseline = result.baseline.metrics.get(part, {}).get(metric) if result.baseline else None
    limits = _limits(metric, values, np.concatenate([lows, highs, tests]), baseline)

    panel.x.whole = metric == "errors"
    places = np.arange(len(ranked))
    whiskers = np.column_stack([lows, highs, np.full(len(ranked), np.nan)]).ravel()
    line(panel.ax, whiskers, places.repeat(3), Key(spread, MUTED, line="-"), linewidth=1)
    _mark_models(panel, ranked, values, limits)
    panel.legend([Key(spread, MUTED, line="-")] if spread else [])
    if not np.isnan(tests).all():
        series(panel, tests, places, TEST, markersize=5, zorder=4)
    if result.baseline and baseline is not None:
        _mark_baseline(panel, result.baseline.name, baseline, limits)

    panel.ax.set(xlim=limits, ylim=(len(ranked) - 0.5, -0.8))
    panel.size = 4.6, max(ROW * (len(ranked) + 0.3), 1.1)
    panel.y.names, panel.x.grid = [model.label for model in ranked], True
    panel.title = f"Models ranked by {metric_name(metric)}"
    panel.subtitle = f"{'Higher' if METRICS[metric].sign > 0 else 'Lower'} is better"
    panel.x.label = f"{PARTS[part]} {metric_name(metric)}"
    if any(model.tied for model in ranked):
        panel.footnote("A tied model differs from the best by no more than noise could explain.")
    if len(models) > len(ranked):
        panel.footnote(f"The best {len(ranked)} of {len(models)} models are drawn.")


def _spreads(
    models: list[ModelResult], part: str, metric: str, values: Floats
) -> tuple[Floats, Floats, str]:
    """The ends of each model's whisker, and what they mean."""
    sd = floats(model.metrics.get(part, {}).get(f"{metric}_sd") for model in models)
    if metric != "errors" and not np.isnan(sd).all():  # errors are a total, and their sd a fold's
        highs = np.minimum(values + sd, 1 if metric in (*SHARES, "r2") else np.inf)
        return values - sd, highs, "± 1 sd over folds"
    lows, highs = (
        floats(each.repeats and getattr(each.repeats, end)[part].get(metric) for each in models)
        for end in ("low", "high")
    )
    return lows, highs, "" if np.isnan(lows).all() else "range over seeds"


def _limits(
    metric: str, values: Floats, others: Floats, baseline: float | None
) -> tuple[float, float]:
    """Wide enough for the models, but not so wide that one wild score hides their differences."""
    shown = np.concatenate([values, others])
    if baseline is not None:
        sign = METRICS[metric].sign
        best = sign * np.nanmax(sign * values)
        if sign * best > sign * baseline and metric not in SHARES:
            worst = baseline - (best - baseline)
            shown = sign * np.maximum(sign * shown, sign * worst)
        low, high = np.nanmin(shown), np.nanmax(shown)
        if high == low or low - 2 * (high - low) <= baseline <= high + 2 * (high - low):
            shown = np.append(shown, baseline)
    return padded(shown, 0.09)


def _mark_models(
    panel: Panel, models: list[ModelResult], values: Floats, limits: tuple[float, float]
) -> None:
    labels, inset = Labels(panel), 0.07 * (limits[1] - limits[0])
    drawn = np.clip(values, limits[0] + inset, limits[1] - inset)
    level = np.isclose(values, values[0], rtol=1e-12, atol=0)
    keys = [TIED if each.tied or same else BEHIND for each, same in zip(models, level, strict=True)]
    keys[0] = BEST
    for key in dict.fromkeys(keys):
        places = np.flatnonzero([each == key for each in keys] & (drawn == values))
        if len(places):
            series(panel, drawn[places], places, key, markersize=7.5, zorder=3)
    for place, (model, value, x) in enumerate(zip(models, values, drawn, strict=True)):
        if np.isnan(value):
            reason = "undefined" if model.pipeline else model.status
            labels.write(limits[0] + inset / 3, place, reason, MUTED, "left")
        elif x == value:
            text = number(int(value) if panel.x.whole and value.is_integer() else value)
            labels.write(x, place - 0.36, text)
        else:
            left = value < x
            text = f"← {number(value)}" if left else f"{number(value)} →"
            labels.write(limits[not left], place - 0.36, text, align="left" if left else "right")


def _mark_baseline(panel: Panel, name: str, score: float, limits: tuple[float, float]) -> None:
    if limits[0] <= score <= limits[1]:
        key = Key(f"{name} baseline, {number(score)}", MUTED, line="--")
        panel.ax.axvline(score, color=key.color, linestyle="--", linewidth=1, label=key.label)
        panel.legend([key])
    else:
        panel.footnote(f"{capitalised(name)} baseline: {number(score)}, off the scale.")
