"""A linear model's weights along a sweep. A growing penalty pulls them to zero, one by one."""

from collections import defaultdict

import numpy as np

from mlcli.algorithms.findings import Coefficients
from mlcli.plots.charts.parts import floats, line, option_axis, padded, scaled_note
from mlcli.plots.charts.studies import Study, sweeps_of
from mlcli.plots.drawing.canvas import Panel, Sheet
from mlcli.plots.drawing.style import RULE, Key, color, dash, tint
from mlcli.plots.render import MOST_PANELS
from mlcli.result.result import ModelResult, Result

MOST_NAMED = 20
BIAS = Key("bias", RULE, line=":")

Weights = dict[str | None, float]  # by feature, with None for the bias


def weight_path(sheet: Sheet, result: Result, models: list[ModelResult]) -> None:
    studies = sweeps_of(result, models)
    paths = [(study, *each) for study in studies for each in _paths(study).items()]
    if (total := len(paths)) > MOST_PANELS:
        sheet.footnotes.append(f"The first {MOST_PANELS} of {total} sets of weights are drawn.")
    paths = paths[:MOST_PANELS]
    keys = _keys([weights for *_, path in paths for weights in path.values()])
    panels = sheet.add_panels(len(paths))
    for panel, (study, unit, path) in zip(panels, paths, strict=True):
        _draw(panel, study, path, keys)
        panel.title = ", ".join(filter(None, [study.label if len(studies) > 1 else "", unit]))
    sheet.title = "Weight paths" + (f": {studies[0].label}" if len(studies) == 1 else "")
    if len(panels) == 1:
        sheet.subtitle, panels[0].title = panels[0].title, ""
    panels[0].legend(keys.values())
    panels[0].footnote(scaled_note(models))


def _units(linear: Coefficients) -> dict[str, Weights]:
    """The weights of each class or pair of classes, by what to call it."""
    units: dict[str, Weights] = {}
    for unit in linear.lines:
        weights = dict(zip([None, *linear.features], unit.scaled or unit.values, strict=True))
        name = f"{'towards ' * (len(linear.lines) == 1)}class {unit.towards}"
        if unit.towards is None:  # a regression's intercept would dwarf the rest
            name = ""
            del weights[None]
        units[f"{unit.towards} against {unit.against}" if linear.by_pair else name] = weights
    return units


def _option(study: Study) -> str:
    return next(iter(study.attempts[0].params))


def _paths(study: Study) -> dict[str, dict[int, Weights]]:
    """For each class, its weights at each step of the sweep that has a fit."""
    paths: dict[str, dict[int, Weights]] = defaultdict(dict)
    for step, attempt in enumerate(study.along(_option(study))):
        if linear := attempt.model.findings.coefficients:
            for unit, weights in _units(linear).items():
                paths[unit][step] = weights
    return paths


def _keys(every: list[Weights]) -> dict[str | None, Key]:
    """A look for the features whose weights grow largest, in the data's order."""
    sizes: dict[str | None, float] = defaultdict(float)
    for weights in every:
        for feature, weight in weights.items():
            sizes[feature] = max(sizes[feature], abs(weight))
    features = [feature for feature in sizes if feature is not None]
    largest = sorted(features, key=sizes.__getitem__, reverse=True)[:MOST_NAMED]
    keys: dict[str | None, Key] = {
        feature: Key(feature, color(place), line=dash(place))
        for place, feature in enumerate(each for each in features if each in largest)
    }
    others = Key(f"{len(features) - len(keys):,} others", tint(RULE, 0.5), line="-")
    keys |= {feature: others for feature in features if feature not in keys}
    return keys | ({None: BIAS} if None in sizes else {})


def _draw(
    panel: Panel, study: Study, path: dict[int, Weights], keys: dict[str | None, Key]
) -> None:
    option = _option(study)
    x = option_axis(panel, option, [attempt.params[option] for attempt in study.along(option)])
    steps = [path.get(step, {}) for step in range(len(x))]
    by_key = defaultdict(list)  # the unnamed features are one artist, broken by NaN
    for feature, key in keys.items():
        by_key[key].append(floats([*(weights.get(feature) for weights in steps), None]))
    for key, curves in by_key.items():
        named = len(curves) == 1
        xs, ys = np.tile(np.append(x, np.nan), len(curves))[:-1], np.concatenate(curves)[:-1]
        look = key._replace(marker="o" if named and key != BIAS else None)
        width = 1.5 if named else 0.6
        line(panel.ax, xs, ys, look, linewidth=width, markersize=3, zorder=2 + named)
    panel.ax.axhline(0, color=RULE, linewidth=0.8, zorder=1)
    panel.ax.set_ylim(*padded([0, *(weight for each in steps for weight in each.values())]))
    panel.y.label, panel.y.grid = "weight", True
