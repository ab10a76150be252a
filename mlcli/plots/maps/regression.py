"""How well a regression fits its rows."""

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.plots.drawing.canvas import Panel
from mlcli.plots.drawing.style import BLUE, INK, RED, Key, tint
from mlcli.plots.maps.columns import Variable, feature_columns, pad, sample_of, target_column
from mlcli.plots.maps.marks import Marks
from mlcli.plots.words import drawn_scores, joined, rounded, score
from mlcli.result.result import ModelResult, Result

CURVE_POINTS = 600
MOST_TERMS = 4
PREDICTIONS = {
    "train": "Predictions are for the training rows.",
    "cv": "Each row is predicted by a fit that left it out.",
    "forward": "Each prediction comes from a fit to earlier rows, so the first have none.",
    "test": "Predictions are for the test rows.",
}


def fit(panel: Panel, result: Result, model: ModelResult) -> None:
    """With one feature, the rows and the fitted curve; with more, predicted against actual."""
    panel.subtitle = joined(score(model, "r2"), score(model, "rmse"))
    if len(model.features) == 1 and not (model.pipeline and model.pipeline.preparation.words):
        _draw_curve(panel, result, model)
    else:
        _draw_against_actual(panel, result, model)
    panel.x.grid = panel.y.grid = True


def residuals(panel: Panel, result: Result, model: ModelResult) -> None:
    actual, predicted = _actual_and_predicted(panel, result, model)
    errors = Variable("actual − predicted", actual.values - predicted.values)
    marks = Marks(panel, result, predicted, errors, among=np.isfinite(predicted.values))
    marks.dots(marks.shown, BLUE, label="rows")
    rmse = drawn_scores(model, model.scored_on).get("rmse") or 0.0
    # Rounding errors of an exact fit would otherwise fill the figure.
    reach = np.abs(errors.known).max(initial=max(rmse, 1e-9 * np.ptp(actual.known)))
    panel.ax.set_ylim(pad(np.array([-reach, reach])))
    band = tint(BLUE, 0.12)
    panel.ax.axhspan(-rmse, rmse, color=band, linewidth=0, zorder=0)
    panel.ax.axhline(0, color=INK, linewidth=1, zorder=1)
    panel.legend([Key("± RMSE", band)])
    panel.title, panel.subtitle = "Residuals", score(model, "rmse")


def _draw_curve(panel: Panel, result: Result, model: ModelResult) -> None:
    actual = target_column(result)
    assert actual is not None and model.pipeline is not None
    feature = next(each for each in feature_columns(result) if each.name == model.features[0])
    marks = Marks(panel, result, feature, actual)
    marks.dots(marks.shown, BLUE, label="rows")
    panel.legend([Key("rows", BLUE, "o")])
    marks.ring_test_rows()
    marks.note_gaps()

    if feature.levels is None:
        xs = np.linspace(*pad(feature.known, 0.02), CURVE_POINTS)
    else:  # a level line for each category, with a break after it
        xs = (np.arange(len(feature.levels))[:, None] + [-0.4, 0.4, np.nan]).ravel()
    rows = np.repeat(sample_of(result).X[:1], len(xs), axis=0)
    rows[:, model.pipeline.preparation.sources[0]] = xs if feature.levels is None else np.rint(xs)
    curve = model.pipeline.predict(rows).values
    panel.ax.plot(xs, curve, color=RED, label="fit", zorder=3)
    panel.ax.set_ylim(_limits_with_curve(actual.known, curve))
    panel.legend([Key("fit", RED, line="-")])
    panel.title = "Fitted curve"
    if not feature.date and (equation := _equation(model, actual.name)):
        panel.subtitle = joined(score(model, "r2"), equation)


def _equation(model: ModelResult, target: str) -> str:
    """A linear model written out, if that is short."""
    if (linear := model.findings.coefficients) is None:
        return ""
    terms = list(zip(linear.lines[0].values, ["", *linear.features], strict=True))
    if len(terms) > MOST_TERMS:
        return ""
    parts = [f"{'−' if b < 0 else '+'} {rounded(abs(b))} {x}".strip() for b, x in terms if b]
    written = " ".join(parts or ["0"]).removeprefix("+ ")
    target = model.pipeline.target_name(target) if model.pipeline else target
    return f"{target} = {'−' + written[2:] if written.startswith('−') else written}"


def _limits_with_curve(values: Floats, curve: Floats) -> tuple[float, float]:
    """Room for the curve too, unless it swings so far that the rows would be flattened."""
    return pad(np.concatenate([values, curve.clip(*pad(values, 0.3))]))


def _draw_against_actual(panel: Panel, result: Result, model: ModelResult) -> None:
    actual, predicted = _actual_and_predicted(panel, result, model)
    panel.size = (side := sum(panel.size) / 2 - 0.2), side
    marks = Marks(panel, result, actual, predicted, among=np.isfinite(predicted.values))
    marks.dots(marks.shown, BLUE, label="rows")
    limits = pad(np.concatenate([actual.values[marks.shown], predicted.known]))
    panel.ax.plot(limits, limits, color=INK, linewidth=1, linestyle="--", zorder=1)
    panel.ax.set(xlim=limits, ylim=limits)
    panel.legend([Key("exact", INK, line="--")])
    panel.title = "Predicted against actual"


def _actual_and_predicted(
    panel: Panel, result: Result, model: ModelResult
) -> tuple[Variable, Variable]:
    target = target_column(result)
    assert target is not None and model.sample_held_out is not None
    forward = model.scored_on == "cv" and sample_of(result).times is not None
    panel.footnote(PREDICTIONS["forward" if forward else model.scored_on])
    predicted = Variable(f"predicted {target.name}", model.sample_held_out)
    return target._replace(name=f"actual {target.name}"), predicted
