"""An ensemble's error on the rows that its members never saw, as it grows."""

from collections import defaultdict

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.errors import count
from mlcli.plots.charts.parts import MOST_MARKERS, floats, line, padded, series
from mlcli.plots.drawing.canvas import Panel
from mlcli.plots.drawing.style import ORANGE, Key, color
from mlcli.plots.words import number, written_params
from mlcli.result.result import ModelResult, Result

SIZE = "n_estimators"


def out_of_bag(panel: Panel, result: Result, models: list[ModelResult]) -> None:
    """A smaller ensemble is the start of a larger one, so the largest has the whole curve."""
    families: dict[str, list[ModelResult]] = defaultdict(list)
    for model in sorted(models, key=lambda model: len(_curve(model))):
        families[_family(model)].append(model)
    regressing, alone = result.task == "regress", len(families) == 1
    for place, (label, family) in enumerate(families.items()):
        curve = _curve(family[-1]) ** (0.5 if regressing else 1)
        key = Key("out of bag" if alone else f"{label}, out of bag", color(place), line="-")
        line(panel.ax, np.arange(1, len(curve) + 1), curve, key._replace(marker="o"), markersize=3)
        panel.legend([key])
        if "test" in family[-1].metrics:
            key = Key("test" if alone else f"{label}, test", ORANGE if alone else color(place), "s")
            _draw_test_errors(panel, family, key, regressing)
        if alone:
            panel.subtitle = f"{number(curve[-1])} with {count(len(curve), _member(family))}"
    panel.title = "Out-of-bag error" + (f": {next(iter(families))}" if alone else "")
    panel.label(f"number of {_member(models)}s", "RMSE" if regressing else "share of rows wrong")
    panel.ax.set_ylim(0, padded([0, panel.ax.dataLim.y1])[1])
    panel.x.whole = panel.y.grid = True
    panel.footnote(f"Each training row is predicted by the {_member(models)}s that never saw it.")


def _curve(model: ModelResult) -> Floats:
    assert model.findings.out_of_bag is not None
    return model.findings.out_of_bag


def _family(model: ModelResult) -> str:
    if model.sweep is None:
        return model.label
    others = {option: value for option, value in model.sweep.values.items() if option != SIZE}
    return f"{model.sweep.family} {written_params(others)}".strip()


def _member(models: list[ModelResult]) -> str:
    return "tree" if all(model.findings.importances for model in models) else "member"


def _draw_test_errors(panel: Panel, family: list[ModelResult], key: Key, regressing: bool) -> None:
    sizes = [len(_curve(model)) for model in family]
    scores = floats(model.metrics["test"]["rmse" if regressing else "accuracy"] for model in family)
    key = key._replace(
        line="--" if len(family) > 1 else None,
        marker=key.marker if len(family) <= MOST_MARKERS else None,
    )
    series(panel, sizes, scores if regressing else 1 - scores, key)
    if repeats := family[-1].repeats:
        panel.footnote(
            f"Test errors are medians of {repeats.seeds} seeds; the rest is the first's."
        )
