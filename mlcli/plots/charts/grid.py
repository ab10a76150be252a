"""A search's scores as a heat map of its two main options."""

from typing import Any

import numpy as np
from matplotlib import colormaps

from mlcli.core.arrays import Floats
from mlcli.core.errors import count, listing
from mlcli.core.text import value_label
from mlcli.metrics.catalogue import METRICS
from mlcli.plots.charts.curves import along_one_option
from mlcli.plots.charts.parts import boxes, floats, padded, study_panels
from mlcli.plots.charts.studies import Attempt, Study, is_number, order, studies_of, varying
from mlcli.plots.drawing.canvas import Panel, Sheet
from mlcli.plots.drawing.lettering import text_width
from mlcli.plots.drawing.pen import Labels
from mlcli.plots.drawing.style import INK, ORANGE
from mlcli.plots.words import PARTS, metric_name, number, written_params
from mlcli.result.result import ModelResult, Result

MOST_NUMBERED = 15  # rows or columns


def grid(sheet: Sheet, result: Result, models: list[ModelResult]) -> None:
    studies = studies_of(result, models)
    # Beside a search, a sweep along one option has its own figure.
    studies = [each for each in studies if each.searched or len(each.options) > 1] or studies
    for panel, study in study_panels(sheet, studies, "Scores of the values tried"):
        (_heat_map if len(study.options) > 1 else along_one_option)(panel, study)


def _heat_map(panel: Panel, study: Study) -> None:
    down, across = _main_options(study)
    panel.y.names, rows = _positions(study.attempts, down, across)
    panel.x.names, columns = _positions(study.attempts, across, down)
    scores = floats(attempt.score(study.part, study.metric) for attempt in study.attempts)
    sign = METRICS[study.metric].sign
    table = np.full((len(panel.y.names), len(panel.x.names)), np.nan)
    np.fmax.at(table, (rows, columns), sign * scores)
    table *= sign

    darkness = _shade(panel, table, study)
    if max(table.shape) <= MOST_NUMBERED:
        _write_scores(panel, table, darkness, whole=study.metric == "errors")
    panel.frame = "box"
    panel.label(across, down)
    _explain_other_options(panel, study, down, across)
    for attempt, row, column, score in zip(study.attempts, rows, columns, scores, strict=True):
        if attempt is study.best:
            edges = column - 0.5, column + 0.5, row - 0.5, row + 0.5
            look = {"facecolors": "none", "edgecolors": ORANGE, "linewidths": 2.5}
            boxes(panel.ax, *edges, **look, clip_on=False, zorder=5, label="best")
            ties = int(np.isclose(scores, score, rtol=1e-12, atol=0).sum()) - 1
            panel.subtitle = f"Best, outlined: {written_params(attempt.params)}"
            panel.subtitle += f" (tied with {count(ties, 'other')})" if ties else ""


def _main_options(study: Study) -> list[str]:
    """The two with the most values, numbers winning a tie, in the order given."""

    def weight(option: str) -> tuple[int, bool]:
        values = [attempt.params[option] for attempt in study.along(option)]
        return len(set(map(value_label, values))), is_number(values[0])

    main = sorted(study.options, key=weight, reverse=True)[:2]
    return [option for option in study.options if option in main]


def _positions(attempts: list[Attempt], option: str, other: str) -> tuple[list[str], list[int]]:
    """The names along one side, and each attempt's place among them.

    A grid that lacks the option, as a linear kernel lacks gamma, gets lines of its own at the end.
    """

    def place(params: dict[str, Any]) -> tuple[tuple[int, float], str]:
        if option in params:
            return order(params[option]), value_label(params[option])
        rest = {name: value for name, value in params.items() if name != other}
        words = (
            value if isinstance(value, str) else written_params({name: value})
            for name, value in rest.items()
        )
        return (2, 0.0), ", ".join(words) or "default"

    places = [place(attempt.params) for attempt in attempts]
    lines = sorted(dict.fromkeys(places), key=lambda each: each[0])
    numbers = {each: at for at, each in enumerate(lines)}
    return [name for _, name in lines], [numbers[each] for each in places]


def _shade(panel: Panel, table: Floats, study: Study) -> Floats:
    """Darker is better. Gives each cell's darkness, from 0 to 1."""
    higher = METRICS[study.metric].sign > 0
    floored = np.maximum(table, 0) if study.metric == "r2" and (table > 0).any() else table
    low, high = padded(floored, 1e-3)
    xs, ys = (np.arange(length + 1) - 0.5 for length in table.shape[::-1])
    shades = colormaps["Blues" if higher else "Blues_r"]
    mesh = panel.ax.pcolormesh(xs, ys, table, cmap=shades, vmin=low, vmax=high)
    panel.ax.set(xlim=(xs[0], xs[-1]), ylim=(ys[-1], ys[0]))
    panel.colorbar = mesh, f"{PARTS[study.part]} {metric_name(study.metric)}"
    darkness: Floats = ((table - low) if higher else (high - table)) / (high - low)
    return darkness


def _write_scores(panel: Panel, table: Floats, darkness: Floats, whole: bool) -> None:
    labels, widest = Labels(panel), 0.0
    for (row, column), score in np.ndenumerate(table):
        text = "–" if np.isnan(score) else number(int(score) if whole else score)
        ink = "white" if darkness[row, column] > 0.6 else INK
        labels.write(column, row, text, ink)
        widest = max(widest, len(text) * text_width("0", labels.size))
    rows, columns = table.shape
    width = max(min(panel.size[0], 1.3 * columns), (widest + 0.12) * columns)
    panel.size = width, max(min(panel.size[1], 0.9 * rows), 0.26 * rows, 2.2)
    panel.footnote("A dash was not tried, or has no score." * bool(np.isnan(table).any()))


def _explain_other_options(panel: Panel, study: Study, down: str, across: str) -> None:
    """Name what the main block holds fixed, and what it takes the best of."""
    block = [
        each.params for each in study.attempts if down in each.params and across in each.params
    ]
    hidden = [option for option in varying(block) if option not in (down, across)]
    if hidden:
        panel.footnote(
            f"For {study.label}, a cell is the best over all values of {listing(hidden)}."
        )
    others = [option for option in study.options if option not in (down, across, *hidden)]
    fixed = {option: block[0][option] for option in others if block and option in block[0]}
    lacks_across = any(across not in each.params for each in study.attempts)
    if fixed:
        (panel.x if lacks_across else panel.y).label += f" ({written_params(fixed)})"
    for axis, option in ((panel.x, across), (panel.y, down)):
        rule = panel.ax.axvline if axis is panel.x else panel.ax.axhline
        values = len({value_label(each.params[option]) for each in study.along(option)})
        if values < len(axis.names or ()):
            rule(values - 0.5, color="white", linewidth=4)
