"""Pictures of the data itself, which need no model."""

import numpy as np
from matplotlib.patches import Polygon

from mlcli.core.arrays import Floats
from mlcli.plots.drawing import style
from mlcli.plots.drawing.canvas import Axis, Panel, Sheet
from mlcli.plots.maps.columns import Variable, feature_columns, most_telling, pad, target_column
from mlcli.plots.maps.marks import Marks, group_numbers, note_sample
from mlcli.plots.maps.plane import named_features
from mlcli.result.result import ModelResult, Result

MOST_PAIRED, MOST_HISTOGRAMS, MOST_CORRELATED = 5, 16, 20
MOST_BINS = 30
MOST_WRITTEN = 14  # columns whose correlations fit in their cells as numbers


def scatter(panel: Panel, result: Result, models: list[ModelResult]) -> None:
    """The two features named, or else the two columns that say most."""
    target = target_column(result)
    named = {column.name: column for column in feature_columns(result)}
    columns = [named[name] for name in named_features(result)] or _choose(panel.sheet, result, 2)
    if len(columns) == 1:
        assert target is not None
        columns.append(target)
    x, y = columns
    marks = Marks(panel, result, x, y)
    marks.by_target(_classes(result) if target and y.name == target.name else target)
    marks.ring_test_rows()
    marks.note_gaps()
    panel.title = f"{y.name} against {x.name}"
    panel.x.grid = panel.y.grid = True


def pairs(sheet: Sheet, result: Result, models: list[ModelResult]) -> None:
    """Each pair of columns below the diagonal, and each column's histogram on it."""
    columns, classes = _choose(sheet, result, MOST_PAIRED), _classes(result)
    side = min(6.4 / len(columns), 2.4)
    panels = iter(sheet.add_panels(len(columns) ** 2, len(columns), (side, side)))
    for row, y in enumerate(columns):
        for place, x in enumerate(columns):
            panel = next(panels)
            if place > row:
                panel.frame = "none"
                continue
            if place == row:
                _draw_histogram(panel, x, classes)
                panel.y = Axis("rows", ticks=() if row else None, whole=True)
            else:
                Marks(panel, result, x, y).by_target(classes)
                panel.x.grid = panel.y.grid = True
            if row < len(columns) - 1:
                panel.x.label, panel.x.numbered = "", False
            if place > 0:
                panel.y.label, panel.y.numbered = "", False
    note_sample(sheet.panels[0], result)
    sheet.title = _titled("Pairs of columns", result)
    sheet.subtitle = "each column's histogram is on the diagonal"


def histograms(sheet: Sheet, result: Result, models: list[ModelResult]) -> None:
    columns, classes = _choose(sheet, result, MOST_HISTOGRAMS), _classes(result)
    size = None if len(columns) <= 2 else (2.9, 1.9) if len(columns) <= 4 else (2.1, 1.4)
    for place, panel in enumerate(sheet.add_panels(len(columns), size=size)):
        _draw_histogram(panel, columns[place], classes)
        if gaps := np.isnan(columns[place].values).sum():
            panel.x.label += f" ({gaps:,}\N{NO-BREAK SPACE}missing)"
        panel.y = Axis("" if place % sheet.columns else "rows", whole=True, grid=True)
    if classes:
        sheet.subtitle = "the classes are stacked"
        numbers = np.unique(group_numbers(classes.values)).tolist()
        names = [*(classes.levels or ()), "unknown"]
        panel.legend((style.Key(names[n], style.color(n)) for n in numbers), classes.name)
    note_sample(panel, result)
    sheet.title = _titled("Histograms", result)


def correlations(panel: Panel, result: Result, models: list[ModelResult]) -> None:
    columns = _choose(panel.sheet, result, MOST_CORRELATED, numbers_only=True)
    matrix = correlation_matrix(np.column_stack([column.values for column in columns]))
    edges = np.arange(len(columns) + 1) - 0.5
    cells = panel.ax.pcolormesh(
        edges, edges, matrix, cmap="RdBu_r", vmin=-1, vmax=1, edgecolors="white", linewidth=0.5
    )
    panel.ax.set_ylim(edges[-1], edges[0])
    written = len(columns) <= MOST_WRITTEN
    for (row, place), r in np.ndenumerate(matrix):
        if np.isnan(r) or (written and row != place):
            text = "–" if np.isnan(r) else f"{r:z.2f}".replace("-", "−")
            shade = "white" if abs(r) > 0.6 else style.INK
            size = style.SMALL if len(columns) <= 8 else 7.5
            panel.ax.text(place, row, text, color=shade, size=size, ha="center", va="center")
    panel.size = (side := max(3.4, len(columns) * (0.43 if written else 0.28))), side
    names = [column.name for column in columns]
    panel.x, panel.y = Axis(names=names), Axis(names=names)
    panel.frame, panel.colorbar = "box", (cells, "Pearson's r")
    panel.title = _titled("Correlations", result)
    note_sample(panel, result)
    if np.isnan(matrix).any():
        panel.footnote("A dash means that a column does not vary.")


def correlation_matrix(table: Floats) -> Floats:
    """Pearson's r for each pair of columns, over the rows that have both."""
    known = np.isfinite(table)
    matrix = np.full((table.shape[1], table.shape[1]), np.nan)
    for first, second in zip(*np.tril_indices_from(matrix), strict=True):
        pair = table[:, [first, second]][known[:, first] & known[:, second]]
        if len(pair) and (spans := np.ptp(pair, axis=0)).all():
            r = np.asarray(np.corrcoef((pair / spans).T))[0, 1]
            matrix[first, second] = matrix[second, first] = r
    return matrix


def bin_edges(column: Variable) -> Floats:
    """A bar for each category. Whole numbers get bars of a whole width, or some would hold more."""
    if column.levels is not None:
        return np.linspace(*column.limits, len(column.levels) + 1)
    if not column.varies:
        return np.linspace(*column.limits, 6)
    low, high = column.known.min(), column.known.max()
    bins = int(np.clip(2 * len(column.known) ** (1 / 3) + 3, 5, MOST_BINS))
    if not column.axis.whole or high - low > 1000:
        return np.linspace(low, high, bins + 1)
    width = max(round((high - low + 1) / bins), 1)
    return np.arange(low - 0.5, high + width, width)


def _draw_histogram(panel: Panel, column: Variable, classes: Variable | None) -> None:
    edges = bin_edges(column)
    groups = group_numbers(classes.values) if classes else np.zeros(len(column.values), int)
    xs, floor = edges.repeat(2)[1:-1], np.zeros(2 * len(edges) - 2)
    for group in np.unique(groups):
        values = column.values[(groups == group) & np.isfinite(column.values)]
        top = floor + np.histogram(values, edges)[0].repeat(2)
        outline = np.column_stack([np.r_[xs, xs[::-1]], np.r_[top, floor[::-1]]])
        panel.ax.add_artist(Polygon(outline, facecolor=style.color(group), linewidth=0))
        floor = top
    # One white line parts the bars.
    height = max(floor.max(initial=0), 1)
    partings = np.column_stack([0 * edges[1:], floor[::2], np.nan * edges[1:]])
    panel.ax.plot(edges[1:].repeat(3), partings.ravel(), color="white", linewidth=0.6)
    panel.ax.set(xlim=pad(np.r_[column.limits, edges], 1e-9), ylim=(0, 1.05 * height))
    panel.x = column.axis


def _choose(sheet: Sheet, result: Result, most: int, numbers_only: bool = False) -> list[Variable]:
    """The columns to draw, with a numeric target last, and a footnote if they are not all."""
    target, columns = target_column(result), feature_columns(result)
    if numbers_only:
        columns = [column for column in columns if column.levels is None]
    last = [target] if target and target.levels is None else []
    chosen = most_telling(columns, target, most - len(last))
    if len(chosen) < len(columns):
        why = f"most related to {target.name}" if target else "first in the file"
        kind = "numeric features" if numbers_only else "features"
        sheet.footnotes.append(f"Showing {len(chosen)} of {len(columns):,} {kind}: the {why}.")
    return chosen + last


def _classes(result: Result) -> Variable | None:
    target = target_column(result)
    return target if target and target.levels else None


def _titled(title: str, result: Result) -> str:
    return f"{title}: {result.data.name}" if result.data and result.data.name else title
