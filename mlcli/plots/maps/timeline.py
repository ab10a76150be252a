"""Actual against predicted along time, for a run whose folds go forward."""

import numpy as np

from mlcli.plots.charts.parts import padded, series
from mlcli.plots.drawing.canvas import Panel
from mlcli.plots.drawing.style import BLUE, GREEN, RED, Key
from mlcli.plots.maps.columns import Variable, sample_of
from mlcli.plots.maps.marks import note_sample
from mlcli.plots.maps.regression import PREDICTIONS
from mlcli.plots.words import ROWS, joined, score
from mlcli.result.result import ModelResult, Result

MOST_MOMENTS = 600  # beyond which the lines would be a blur
PERIODS = 120  # over which the rows are then averaged
ACTUAL, PREDICTED = Key("actual", BLUE, line="-"), Key("predicted", RED, line="-")


def timeline(panel: Panel, result: Result, model: ModelResult) -> None:
    assert result.data and result.schema
    times, name, order = sample_of(result).times, str(result.data.time), result.schema.time
    assert times is not None
    panel.title = "Actual and predicted along time"
    panel.size = 1.25 * panel.size[0], 0.85 * panel.size[1]
    (_draw_shares if result.data.classes else _draw_values)(panel, result, model)
    panel.x = Variable(name, times, date=bool(order and order.date)).axis
    panel.ax.margins(x=0.01)
    panel.x.grid = panel.y.grid = True


def _draw_values(panel: Panel, result: Result, model: ModelResult) -> None:
    sample, predicted = sample_of(result), model.sample_held_out
    assert result.data and sample.times is not None and sample.y is not None
    assert predicted is not None
    moments, moment = np.unique(sample.times, return_inverse=True)
    moment -= moment[np.isfinite(predicted)].min(initial=len(moments))  # a period starts there
    periods = moment if len(moments) <= MOST_MOMENTS else moment * PERIODS // len(moments)
    # The unscored rows are kept apart, so that both lines average the same rows.
    groups = np.unique_inverse(2 * periods + np.isfinite(predicted)).inverse_indices
    for values, key in ((sample.y, ACTUAL), (predicted, PREDICTED)):
        x, y = (np.bincount(groups, each) / np.bincount(groups) for each in (sample.times, values))
        series(panel, x[np.isfinite(y)], y[np.isfinite(y)], key, linewidth=1.2)
    panel.y.label = str(result.data.target)
    panel.subtitle = joined(score(model, "r2"), score(model, "rmse"))
    note_sample(panel, result)
    panel.footnote("Each point is the mean of rows close in time." * (len(x) < len(groups)))
    panel.footnote(PREDICTIONS["forward" if model.scored_on == "cv" else model.scored_on])


def _draw_shares(panel: Panel, result: Result, model: ModelResult) -> None:
    assert result.data
    curves, positive = model.curves["timeline"], result.data.positive
    for curve, shade in zip(curves, (BLUE, RED, GREEN), strict=False):
        series(
            panel, curve.x, curve.y, Key(curve.label, shade, "o", "-"), linewidth=1.4, markersize=3
        )
    panel.ax.set_ylim(*padded(np.concatenate([[0], *(curve.y for curve in curves)])))
    panel.y.label = "share of rows" + (f" in class {positive}" if positive else "")
    panel.subtitle = score(model, "accuracy")
    panel.footnote(f"Each point is a period, with about equal numbers of {ROWS[model.scored_on]}.")
