"""What each iterative fit recorded, step by step, and how it ended."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.errors import count
from mlcli.plots.charts.parts import floats, line, padded, place_of, series, split_shared
from mlcli.plots.drawing.canvas import Panel, Sheet
from mlcli.plots.drawing.style import INK, MUTED, ORANGE, Key, color, dash
from mlcli.plots.words import capitalised, number
from mlcli.result.result import ModelResult, Result

WIDE_RANGE = 100  # a ratio of costs or of lengths that calls for a log scale
LARGEST = 1e300  # leaves a log axis room for its margin
ENDINGS = {
    "converged": Key("converged", MUTED, "o"),
    "stopped": Key("stopped at the limit", MUTED, "s"),
    "diverged": Key("diverged", MUTED, "X"),
    "held-out": Key("cut back by held-out rows", MUTED, "D"),
    # These are the codes of notes.
    "not-separable": Key("found no separating line", MUTED, "v"),
    "separable": Key("found no minimum", MUTED, "^"),
    "early-end": Key("ended early", MUTED, "P"),
}
HELD_OUT, KEPT = Key("held out", ORANGE, line="--"), Key("steps kept", INK, line=":")
BEFORE_FIRST = 0.5  # where step 0 goes on a log scale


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
        endings = map(_ending, models)
        sheet.panels[0].legend([*keys.values(), *endings], shared)
    if len(groups) > 1:
        sheet.title = "Progress of each fit"
    if any(len({model.name for model in group}) > 1 for group in groups.values()):
        sheet.footnotes.append("Each kind of model has its own cost: compare shapes, not heights.")


def _ending(model: ModelResult) -> Key:
    """A status of converged says only that nothing went wrong."""
    if model.status == "diverged" or model.pipeline is None:
        return ENDINGS[model.status]
    fitted, steps = model.pipeline.model, len(model.history)
    codes = [note.code for note in fitted.notes_ if note.code in ENDINGS]
    if model.history_label == "updates" and model.history[-1]:  # an old run's notes have no codes
        codes.append("not-separable")
    if codes:
        return ENDINGS[codes[0]]
    if (stopping := model.findings.stopping) and stopping.kept < steps:
        return ENDINGS["held-out"]
    if model.step_label == "round":  # boosting has no optimum to converge to
        limit = getattr(fitted.options, "n_estimators", steps)
        return ENDINGS["stopped" if steps >= limit else "early-end"]
    # A model that never tests for convergence has run for as long as it was told to.
    return ENDINGS[model.status if "status_" in vars(fitted) else "stopped"]


def _curve(model: ModelResult) -> tuple[Floats, Floats]:
    """Steps and costs, from step 0 if the model recorded a cost before it moved."""
    start = [model.fitted["initial_cost"]] if "initial_cost" in model.fitted else []
    costs = np.clip(floats([*start, *model.history]), -LARGEST, LARGEST)
    return np.arange(len(costs), dtype=float) + 1 - len(start), costs


def _draw(panel: Panel, models: list[ModelResult], keys: list[Key]) -> None:
    places, curves = zip(*map(_curve, models), strict=True)
    steps = list(dict.fromkeys(model.step_label for model in models))
    measure, alone = models[0].history_label, len(models) == 1
    panel.label(" or ".join(steps), measure)
    panel.title = f"{capitalised(measure)} by {steps[0] if len(steps) == 1 else 'step'}"
    panel.title += f": {models[0].label}" if alone else ""
    panel.subtitle = _outcome(models, curves[0])
    panel.y.grid = panel.x.whole = True
    held_out = [each.findings.stopping.held_out for each in models if each.findings.stopping]
    _scale_costs(panel, np.concatenate([*curves, *map(floats, held_out)]))
    start = _scale_steps(panel, curves, min(x[0] for x in places))
    for model, x, curve, key in zip(models, places, curves, keys, strict=True):
        x, end = np.maximum(x, start), -1
        if stopping := model.findings.stopping:
            if alone:
                panel.legend([key := key._replace(label="training")])
            shade = HELD_OUT.color if alone else key.color
            held = floats(stopping.held_out)
            line(panel.ax, np.arange(len(held)) + 1, held, HELD_OUT._replace(color=shade))
            panel.legend([HELD_OUT if alone else HELD_OUT._replace(color=MUTED)])
            end = stopping.kept - len(model.history) - 1
            if alone:
                series(panel, [stopping.kept] * 2, panel.ax.get_ylim(), KEPT, linewidth=1)
        line(panel.ax, x, curve, key._replace(marker="o"), markersize=3.2)
        ending = _ending(model)._replace(color=key.color)
        line(panel.ax, x[[end]], curve[[end]], ending, markersize=7)


def _outcome(models: list[ModelResult], curve: Floats) -> str:
    model = models[0]
    if len(models) > 1:
        tally = Counter(_ending(each).label for each in models)
        return ", ".join(f"{fits} {ending}" for ending, fits in tally.items())
    steps = count(len(model.history), model.step_label)
    start, end = (
        number(int(at) if at.is_integer() and at < 1e7 else at, 4) for at in curve[[0, -1]]
    )
    if model.status == "diverged":
        return f"Diverged: from {start} to {end} in {steps}"
    ending = f"{capitalised(_ending(model).label)} after {steps}"
    if stopping := model.findings.stopping:
        held_out = number(stopping.held_out[stopping.kept - 1], 4)
        return f"{ending}; it keeps {stopping.kept:,}, at a held-out cost of {held_out}"
    return f"{ending}, ending at {end}"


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


def _scale_steps(panel: Panel, curves: Sequence[Floats], first: float) -> float:
    """A log scale keeps a short fit, or a quick early fall, from hugging the axis.

    Gives the place of the first step.
    """
    longest = max(curves, key=len)
    heights = np.log(longest) if panel.ax.get_yscale() == "log" else longest
    early = len(longest) // WIDE_RANGE
    sudden = early > 2 and np.ptp(heights[early:]) < 0.05 * np.ptp(heights)
    if not sudden and len(longest) <= max(WIDE_RANGE, 20 * min(map(len, curves))):
        panel.ax.set_xlim(*padded([first, first + len(longest) - 1], 0.03))
        return first
    panel.ax.set_xscale("log")
    start = first or BEFORE_FIRST
    panel.ax.set_xlim(*10 ** np.array(padded(np.log10([start, len(longest)]), 0.03)))
    panel.x.label += " (log scale)"
    if first == 0:
        powers = [10**power for power in range(len(str(len(longest))))]
        panel.x.ticks, panel.x.names = [start, *powers], ["0", *(f"{at:,}" for at in powers)]
    return start
