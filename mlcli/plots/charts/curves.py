"""Training and held-out scores, against the number of rows or the value of an option.

A wide gap between the two is overfitting. Two low scores close together are underfitting.
"""

from typing import NamedTuple

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.text import value_label
from mlcli.plots.charts.parts import band, floats, option_axis, padded, series, study_panels
from mlcli.plots.charts.studies import Study, studies_of
from mlcli.plots.drawing.canvas import Panel, Sheet
from mlcli.plots.drawing.style import BLUE, GREEN, INK, ORANGE, Key
from mlcli.plots.words import PARTS, SHARES, metric_name, number
from mlcli.result.result import LearningCurve, ModelResult, Result

KEYS = {
    "train": Key(PARTS["train"], ORANGE, "s", "--"),
    "cv": Key(PARTS["cv"], BLUE, "o", "-"),
    "test": Key(PARTS["test"], GREEN, "^", "-"),
}
BEST = Key("best", INK, "o", hollow=True)
LOWEST_R2 = -1.0


class Scored(NamedTuple):
    mean: Floats
    sd: Floats


def learning_curve(panel: Panel, result: Result, model: ModelResult) -> None:
    curve = model.learning_curve
    assert curve
    _draw(panel, floats(curve.sizes), _by_part(curve), curve.metric)
    every = [each.learning_curve for each in result.models if each.learning_curve]
    _limit(panel, [*_by_part(each).values() for each in every], curve.metric)
    panel.ax.set_xlim(*padded(curve.sizes, 0.04))
    panel.title, panel.x.label, panel.x.whole = "Learning curve", "training rows", True
    if (last := (curve.cv or curve.test)[-1]) is not None:
        panel.subtitle = f"{number(last)} held out, with {curve.sizes[-1]:,} rows"


def validation_curve(sheet: Sheet, result: Result, models: list[ModelResult]) -> None:
    studies = [study for study in studies_of(result, models) if len(study.options) <= 1]
    for panel, study in study_panels(sheet, studies, "Validation curve"):
        along_one_option(panel, study)


def along_one_option(panel: Panel, study: Study) -> None:
    option, metric = (study.options or list(study.attempts[0].params))[0], study.metric
    attempts = study.along(option)
    x = option_axis(panel, option, [attempt.params[option] for attempt in attempts])
    parts = {
        part: Scored(
            floats(attempt.score(part, metric) for attempt in attempts),
            floats(attempt.score(part, f"{metric}_sd") for attempt in attempts),
        )
        for part in KEYS
    }
    _draw(panel, x, parts, metric)
    _limit(panel, list(parts.values()), metric)
    for place, attempt in zip(x, attempts, strict=True):
        if attempt is study.best and (score := attempt.score(study.part, metric)) is not None:
            series(panel, [place], [score], BEST, markersize=12)
            panel.subtitle = (
                f"Best at {option}={value_label(attempt.params[option])}: "
                f"{PARTS[study.part]} {metric_name(metric)} {number(score)}"
            )


def _by_part(curve: LearningCurve) -> dict[str, Scored]:
    columns, blank = curve.columns, [None] * len(curve.sizes)
    return {
        part: Scored(floats(columns[part]), floats(columns.get(f"{part}_sd", blank)))
        for part in KEYS
        if part in columns
    }


def _reach(scored: Scored, metric: str) -> tuple[Floats, Floats]:
    """One sd either way, within what the metric can be. A total of errors has no sd of its own."""
    sd = scored.sd * (np.nan if metric == "errors" else 1)
    ceiling = 1 if metric in (*SHARES, "r2") else np.inf
    return scored.mean - sd, np.minimum(scored.mean + sd, ceiling)


def _draw(panel: Panel, x: Floats, parts: dict[str, Scored], metric: str) -> None:
    panel.y.label, panel.y.grid, panel.y.whole = metric_name(metric), True, metric == "errors"
    for part, scored in parts.items():
        if not np.isnan(scored.mean).all():
            low, high = _reach(scored, metric)
            band(panel.ax, x, low, high, KEYS[part].color)
            series(panel, x, scored.mean, KEYS[part])
            panel.footnote("" if np.isnan(low).all() else "Bands are ± 1 sd over the folds.")


def _limit(panel: Panel, parts: list[Scored], metric: str) -> None:
    """R² has no floor, and one wild fold would flatten the rest."""
    means = np.concatenate([part.mean for part in parts])
    values = np.concatenate([means, *(end for part in parts for end in _reach(part, metric))])
    if metric == "r2" and (means > 0).any() and (values < LOWEST_R2).any():
        values = np.maximum(values, LOWEST_R2)
        panel.footnote("R² below −1 is off the scale.")
    panel.ax.set_ylim(*padded(values, 0.06))
