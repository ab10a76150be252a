"""What each iterative fit recorded, step by step. Only a model's label and history are used."""

from collections import Counter, defaultdict

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.errors import count
from mlcli.plots.charts.parts import floats, line, padded, place_of, split_shared
from mlcli.plots.drawing.canvas import Panel, Sheet
from mlcli.plots.drawing.style import MUTED, Key, color, dash
from mlcli.plots.words import capitalised, number
from mlcli.result.result import ModelResult, Result

WIDE_RANGE = 100  # a ratio of costs or of lengths that calls for a log scale
LARGEST = 1e300  # leaves a log axis room for its margin
ENDINGS = {
    "converged": Key("converged", MUTED, "o"),
    "stopped": Key("stopped at the limit", MUTED, "s"),
    "diverged": Key("diverged", MUTED, "X"),
}


def cost(sheet: Sheet, result: Result, models: list[ModelResult]) -> None:
    # A diverging curve would flatten the others, and a negative one would deny them a log scale.
    groups: dict[tuple[str, bool, bool], list[ModelResult]] = defaultdict(list)
    for model in models:
        negative = model.history_label == "cost" and bool((floats(model.history) < 0).any())
        groups[model.history_label, model.status == "diverged", negative].append(model)
    shared, labels = split_shared([model.label for model in models])
    keys = {}
    for model, label in zip(models, labels, strict=True):
        place = place_of(result, model)
        keys[id(model)] = Key(label, color(place), line=dash(place))

    for panel, group in zip(sheet.add_panels(len(groups)), groups.values(), strict=True):
        _draw(panel, group, [keys[id(model)] for model in group])
    if len(models) > 1:
        endings = (ENDINGS[model.status] for model in models)
        sheet.panels[0].legend([*keys.values(), *endings], shared)
    if len(groups) > 1:
        sheet.title = "Progress of each fit"
    if any(len({model.name for model in group}) > 1 for group in groups.values()):
        sheet.footnotes.append("Each kind of model has its own cost: compare shapes, not heights.")


def _draw(panel: Panel, models: list[ModelResult], keys: list[Key]) -> None:
    curves = [np.clip(floats(model.history), -LARGEST, LARGEST) for model in models]
    steps = list(dict.fromkeys(model.step_label for model in models))
    measure = models[0].history_label
    panel.label(" or ".join(steps), measure)
    panel.title = f"{capitalised(measure)} by {steps[0] if len(steps) == 1 else 'step'}"
    panel.title += f": {models[0].label}" if len(models) == 1 else ""
    panel.subtitle = _outcome(models, curves)
    panel.y.grid = panel.x.whole = True
    _scale_costs(panel, np.concatenate(curves))
    _scale_steps(panel, curves)
    for model, curve, key in zip(models, curves, keys, strict=True):
        x = np.arange(1, len(curve) + 1)
        line(panel.ax, x, curve, key._replace(marker="o"), markersize=3.2)
        ending = ENDINGS[model.status]._replace(color=key.color)
        line(panel.ax, x[-1:], curve[-1:], ending, markersize=7)


def _outcome(models: list[ModelResult], curves: list[Floats]) -> str:
    model, curve = models[0], curves[0]
    if len(models) > 1:
        tally = Counter(ENDINGS[each.status].label for each in models)
        return ", ".join(f"{fits} {ending}" for ending, fits in tally.items())
    steps = count(len(curve), model.step_label)
    start, end = (
        number(int(at) if at.is_integer() and at < 1e7 else at, 4) for at in curve[[0, -1]]
    )
    if model.status == "diverged":
        return f"Diverged: from {start} to {end} in {steps}"
    verb = "Converged" if model.status == "converged" else "Stopped at the limit"
    return f"{verb} after {steps}, ending at {end}"


def _scale_costs(panel: Panel, costs: Floats) -> None:
    positive = costs[costs > 0]
    panel.y.whole = bool((costs == costs.round()).all())
    counts_to_zero = panel.y.whole and (costs == 0).any()
    wide = len(positive) > 1 and positive.max() > WIDE_RANGE * positive.min()
    if wide and not counts_to_zero and not (costs < 0).any():
        low, high = padded(np.log10(positive))
        panel.ax.set_yscale("log")
        panel.ax.set_ylim(10.0 ** max(low, -307), 10.0 ** min(high, 307))
        panel.y.label += " (log scale)"
    else:
        panel.ax.set_ylim(*padded(costs))


def _scale_steps(panel: Panel, curves: list[Floats]) -> None:
    """A log scale keeps a short fit, or a quick early fall, from hugging the axis."""
    longest = max(curves, key=len)
    heights = np.log(longest) if panel.ax.get_yscale() == "log" else longest
    early = len(longest) // WIDE_RANGE
    sudden = early > 2 and np.ptp(heights[early:]) < 0.05 * np.ptp(heights)
    if sudden or len(longest) > max(WIDE_RANGE, 20 * min(map(len, curves))):
        panel.ax.set_xscale("log")
        panel.ax.set_xlim(*10 ** np.array(padded([0, np.log10(len(longest))], 0.03)))
        panel.x.label += " (log scale)"
    else:
        panel.ax.set_xlim(*padded([1, len(longest)], 0.03))
