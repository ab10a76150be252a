"""What the charts share: series, panels for studies, bars, bands and scales."""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from numpy.typing import ArrayLike

from mlcli.core.arrays import Floats
from mlcli.core.errors import listing
from mlcli.core.text import value_label
from mlcli.plots.charts.studies import Study, is_number
from mlcli.plots.drawing.canvas import Panel, Sheet
from mlcli.plots.drawing.style import MUTED, Key
from mlcli.plots.render import MOST_PANELS
from mlcli.result.result import ModelResult, Result

MOST_MARKERS = 40
CHANCE, PERFECT = Key("chance", MUTED, line="--"), Key("perfect", MUTED, line=":")


def floats(values: Iterable[Any]) -> Floats:
    """With NaN for what is undefined."""
    array = np.array(list(values), dtype=np.float64)
    return np.where(np.isfinite(array), array, np.nan)


def place_of(result: Result, model: ModelResult) -> int:
    """The number that gives a model the same colour in every figure."""
    return next(place for place, each in enumerate(result.models) if each is model)


def split_shared(labels: Sequence[str]) -> tuple[str, list[str]]:
    """The first words that several labels share, and the rest of each."""
    by_place = zip(*(label.split(" ")[:-1] for label in labels), strict=False)
    alike = takewhile(lambda words: len(words) > 1 and len(set(words)) == 1, by_place)
    shared = " ".join(words[0] for words in alike)
    return shared, [label.removeprefix(f"{shared} ") for label in labels]


def scaled_note(models: Sequence[ModelResult]) -> str:
    """Says so if models' weights are not in the user's units."""
    scaled = {
        model.sweep.family if model.sweep else model.label: any(
            step.outcome == "scaled" for step in model.pipeline.preparation.steps
        )
        for model in models
        if model.pipeline
    }
    labels = [label for label in scaled if scaled[label]]
    whose = "" if len(labels) == len(scaled) else f" of {listing(labels)}"
    return f"The weights{whose} are those of the scaled features." if labels else ""


def study_panels(sheet: Sheet, studies: list[Study], title: str) -> list[tuple[Panel, Study]]:
    """A titled panel for each sweep or search."""
    drawn = studies[:MOST_PANELS]
    pairs = list(zip(sheet.add_panels(len(drawn)), drawn, strict=True))
    sheet.title = title if len(drawn) > 1 else ""
    for panel, study in pairs:
        panel.title = study.label if sheet.title else f"{title}: {study.label}"
    if len(studies) > len(drawn):
        sheet.footnotes.append(f"The first {len(drawn)} of {len(studies)} are drawn.")
    return pairs


def line(ax: Axes, x: ArrayLike, y: ArrayLike, key: Key, **style: Any) -> None:
    """A series that looks like its key. Markers that would run together are left out."""
    marker = key.marker if np.size(x) <= MOST_MARKERS else None
    face = "none" if key.hollow else key.color
    look: dict[str, Any] = {"marker": marker, "markerfacecolor": face, "markersize": 4.5}
    ax.plot(x, y, color=key.color, linestyle=key.line or "", label=key.label, **look | style)


def series(panel: Panel, x: ArrayLike, y: ArrayLike, key: Key, **style: Any) -> None:
    """A line that is in the legend too."""
    line(panel.ax, x, y, key, **style)
    panel.legend([key])


def trace(ax: Axes, points: ArrayLike, key: Key, **style: Any) -> None:
    """A line through (x, y) points, which NaN breaks."""
    x, y = np.transpose(points)
    line(ax, x, y, key, **style)


def band(ax: Axes, x: Floats, low: Floats, high: Floats, shade: str) -> None:
    known = ~np.isnan(low + high)
    outline = np.column_stack(
        [np.r_[x[known], x[known][::-1]], np.r_[low[known], high[known][::-1]]]
    )
    if known.any():
        ax.add_collection(PolyCollection([outline], facecolors=shade, alpha=0.16, linewidths=0))


def boxes(ax: Axes, left: Any, right: Any, bottom: Any, top: Any, **style: Any) -> None:
    """Any number of rectangles as one artist, where `Axes.bar` makes one for each."""
    x0, x1, y0, y1 = np.broadcast_arrays(*map(np.atleast_1d, (left, right, bottom, top)))
    corners = np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]]).transpose(2, 0, 1)
    style.setdefault("linewidths", 0)
    ax.add_collection(PolyCollection(list(corners), **style), autolim=False)


def padded(values: ArrayLike, share: float = 0.05) -> tuple[float, float]:
    """Limits around the defined values, which are never equal."""
    known = np.asarray(values, dtype=np.float64)
    known = known[np.isfinite(known)]
    low, high = (float(known.min()), float(known.max())) if known.size else (0.0, 1.0)
    room = (high - low if high - low > 1e-9 * abs(high) else abs(high) or 1.0) * share
    return low - room, high + room


def option_axis(panel: Panel, option: str, values: Sequence[Any]) -> Floats:
    """Set up the x axis for an option's sorted values, and give their places on it."""
    panel.x.label = option
    if all(map(is_number, values)) and len(values) > 1:
        places = floats(values)
        geometric = _is_geometric(places[places > 0])
        if not geometric:
            panel.x.whole = all(isinstance(value, int) for value in values)
            panel.ax.set_xlim(*padded(places, 0.04))
            return places
        if places[0] > 0:
            panel.ax.set_xscale("log")
            panel.ax.set_xlim(*10 ** np.array(padded(np.log10(places), 0.04)))
            panel.x.label += " (log scale)"
            return places
    panel.x.names = [value_label(value) for value in values]
    panel.ax.set_xlim(-0.4, len(values) - 0.6)
    return np.arange(len(values), dtype=np.float64)


def _is_geometric(values: Floats) -> bool:
    """Whether values span a wide range, and are more evenly spread on a log scale."""
    if len(values) < 3 or values[-1] < 16 * values[0]:
        return False
    plain, logs = np.diff(values), np.diff(np.log(values))
    return bool(logs.max() / logs.sum() < plain.max() / plain.sum())
