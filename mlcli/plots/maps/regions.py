"""Decision regions: the class that the fitted model gives to every place on a plane."""

import numpy as np

from mlcli.core.errors import listing
from mlcli.plots.drawing import style
from mlcli.plots.drawing.canvas import Axis, Panel
from mlcli.plots.maps.columns import Variable, target_column
from mlcli.plots.maps.margins import draw_margins
from mlcli.plots.maps.marks import Marks, group_numbers
from mlcli.plots.maps.plane import Plane, plane_for
from mlcli.plots.maps.region_map import paint
from mlcli.plots.maps.separation import View, separating_view
from mlcli.plots.words import SHARES, drawn_scores, joined, percent, score
from mlcli.result.result import ModelResult, Result

POOR_AGREEMENT = 0.8
FLATTERING = 0.05  # by which the training accuracy may exceed the held-out one without remark
MOST_CURVES = 6  # classes
CURVE_POINTS = 600
STRIP = 0.07  # the height of a class's strip of rows, under the probabilities


def regions(panel: Panel, result: Result, model: ModelResult) -> None:
    target = target_column(result)
    assert target and target.levels and model.sample_fitted is not None
    view = _view(result, model, target)
    plane, actual, y = view.plane, group_numbers(target.values), view.plane.y
    curved = y is target and len(target.levels) <= MOST_CURVES and _has_chances(plane)
    marks = Marks(panel, result, plane.x, _strips(target) if curved else y, among=view.rows)
    if curved:
        _draw_chances(panel, plane, target.levels)
    elif plane.caption and not result.plane:
        marks.leave_out_strays(actual)
    painted = paint(panel, plane, marks.shown, strength=0.14 if curved else 0.24)
    marks.by_group(actual, target.levels, target.name)
    rowless = set(painted) - set(actual[marks.shown].tolist())
    panel.legend(
        style.Key(target.levels[each], style.tint(style.color(each), 0.24))
        for each in sorted(rowless)
    )
    marks.cross_out(view.predicted != actual)
    if not view.held_out:
        marks.ring_test_rows()
    marks.note_gaps()
    if not plane.caption and y is not target:
        draw_margins(marks, plane, result, model)

    panel.title = "Class probabilities" if curved else "Decision regions"
    panel.subtitle = joined(
        view.pair and f"{view.pair} only, the most confused pair",
        score(model, result.metric if result.metric in SHARES else "accuracy"),
        plane.caption and agreement_phrase(view.agreement),
    )
    if view.pair:
        panel.footnote(
            f"No plane is faithful to all {len(target.levels):,} classes. Drawn are the rows that "
            "belong to the pair and are given to it."
        )
    panel.footnote(plane.caption)
    if view.held_out and not view.pair and not view.rows.all():
        panel.footnote("Only held-out rows are drawn.")
    if plane.caption:
        panel.footnote("Agreement is averaged over the predicted classes.")
    if view.agreement < POOR_AGREEMENT:
        panel.footnote("A row may lie far from this plane, in another region.")
    _note_limits(panel, model, target.levels, view)


def agreement_phrase(share: float) -> str:
    return f"the picture agrees with the model on {percent(share)} of rows"


def _view(result: Result, model: ModelResult, target: Variable) -> View:
    assert model.pipeline and model.sample_fitted is not None
    if min(len(model.features), len(model.pipeline.preparation.names[-1])) > 2 and not result.plane:
        return separating_view(result, model)
    plane, predicted = plane_for(result, model, spare=target), model.sample_fitted
    placed = np.isfinite(plane.x.values + plane.y.values)
    agreement = plane.agreement(predicted, placed) if plane.caption else 1.0
    return View(plane, np.ones(len(placed), bool), predicted, agreement)


def _has_chances(plane: Plane) -> bool:
    return plane.predict(plane.lift(np.zeros((1, 2)))).probabilities is not None


def _strips(target: Variable) -> Variable:
    """Rows of two classes lie at 0 and 1. Those of more lie in strips under the curves."""
    jitter = target.spread(1) - target.values
    if len(target.levels or ()) == 2:
        return Variable("", target.values + (target.values - 0.5 + jitter) * 1.4 * STRIP)
    return Variable("", -STRIP * (target.values + 0.8 + jitter))


def _draw_chances(panel: Panel, plane: Plane, classes: tuple[str, ...]) -> None:
    xs = np.linspace(*panel.ax.get_xlim(), CURVE_POINTS)
    chances = plane.predict(plane.lift(np.column_stack([xs, 0 * xs]))).probabilities
    assert chances is not None
    two = len(classes) == 2
    for number in range(two, len(classes)):
        label = f"probability of {classes[number]}"
        panel.ax.plot(xs, chances[:, number], color=style.color(number), label=label, zorder=1.5)
    panel.y = Axis(label if two else "probability", ticks=[0, 0.25, 0.5, 0.75, 1])
    panel.ax.set_ylim(-STRIP * (2 if two else len(classes) + 0.6), 1 + STRIP * (2 if two else 0.5))


def _note_limits(panel: Panel, model: ModelResult, classes: tuple[str, ...], view: View) -> None:
    """Say what the picture alone would hide."""
    never = [name for at, name in enumerate(classes) if at not in view.predicted]
    if never and not view.pair and len(panel.sheet.panels) == 1:
        panel.footnote(f"The model gives none of these rows to {listing(never, most=4)}.")
    fitted, held = (drawn_scores(model, at).get("accuracy") for at in ("train", model.scored_on))
    if fitted and held and fitted - held > FLATTERING and not view.held_out:
        panel.footnote("Training rows look better placed than new ones would: go by the score.")
