"""Rows in the components that a reduction found, with the features that make them up."""

from typing import Any

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.plots.drawing.canvas import Axis, Panel
from mlcli.plots.drawing.style import MUTED
from mlcli.plots.drawing.tags import Tag, write_tags
from mlcli.plots.maps.columns import Variable, pad, sample_of, target_column
from mlcli.plots.maps.marks import Marks
from mlcli.plots.maps.plane import component_label
from mlcli.plots.words import drawn_scores
from mlcli.result.result import ModelResult, Result

MOST_ARROWS, MOST_NAMED = 10, 60
MOST_AVOIDED = 100  # rows that a name tries not to cover
CROWDED = 6  # names, for which the panel grows
ARROW = "#8c1d18"


def embedding(panel: Panel, result: Result, model: ModelResult) -> None:
    components = _components(model)
    if len(components) == 1:
        strip(panel, result, model)
        return
    marks = Marks(panel, result, components[0], components[1])
    _draw(marks, result)
    panel.title, panel.x.grid, panel.y.grid = "Embedding", True, True
    places, names = np.column_stack([marks.x, marks.y]), sample_of(result).names
    tags = []
    if not model.findings.components:
        _mark_as_map(panel, model, places)
    if model.findings.components and (loadings := model.findings.components.loadings):
        tags, panel.title = _draw_arrows(panel, loadings, places), "Biplot"
    shafts = [np.linspace(0, tag.place, 25) for tag in tags]
    if len(names) <= MOST_NAMED:
        tags += [Tag(place, str(name), MUTED) for place, name in zip(places, names, strict=False)]
    if len(tags) > CROWDED and len(panel.sheet.panels) == 1:
        panel.size = 1.35 * panel.size[0], 1.35 * panel.size[1]
    if tags:
        reached = np.vstack([places, [tag.place for tag in tags]])
        panel.ax.set(xlim=pad(reached[:, 0], 0.14), ylim=pad(reached[:, 1], 0.08))
        write_tags(panel, tags, np.vstack([places[:MOST_AVOIDED], *shafts]))


def _mark_as_map(panel: Panel, model: ModelResult, places: Floats) -> None:
    """Scales would invite reading distances that mean nothing."""
    panel.title, panel.x, panel.y = "Map of neighbours", Axis(ticks=[]), Axis(ticks=[])
    middle = (places.min(axis=0) + places.max(axis=0)) / 2
    reach = np.array([-0.54, 0.54]) * (np.ptp(places, axis=0).max() or 1.0)  # alike both ways
    panel.ax.set(xlim=middle[0] + reach, ylim=middle[1] + reach)
    if (trust := drawn_scores(model, "train").get("trustworthiness")) is not None:
        panel.subtitle = f"trustworthiness {trust:.3f}"
    panel.footnote("On a t-SNE map, the sizes of clusters and the gaps between them mean little.")


def _draw_arrows(panel: Panel, loadings: dict[str, list[float]], places: Floats) -> list[Tag]:
    """Each feature's loadings, all stretched alike to reach as far as the rows do."""
    arrows = np.array([each[:2] for each in loadings.values()])
    longest = np.argsort(-np.hypot(*arrows.T), kind="stable")[:MOST_ARROWS]
    reach = np.quantile(np.abs(places), 0.98, axis=0)
    stretch = min(np.nan_to_num(reach / np.abs(arrows[longest]).max(axis=0), nan=np.inf))
    tips = arrows[longest] * (stretch if 0 < stretch < np.inf else 1.0)
    look: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": 1, "width": 0.003}
    panel.ax.quiver(*np.zeros_like(tips.T), *tips.T, color=ARROW, headwidth=5, zorder=4, **look)
    panel.footnote("An arrow shows a feature's loadings: the way that a row moves as it grows.")
    if len(longest) < len(arrows):
        panel.footnote(f"The longest {len(longest)} of {len(arrows):,} are drawn.")
    names = list(loadings)
    return [Tag(tip, names[at], ARROW, bold=True) for at, tip in zip(longest, tips, strict=True)]


def strip(panel: Panel, result: Result, model: ModelResult) -> None:
    """Rows along the first component, a band for each class."""
    first, target = _components(model)[0], target_column(result)
    if target is None or target.levels is None:
        bands = Variable("", np.zeros(len(first.values)), ("",))
    else:
        unknown = np.isnan(target.values)
        levels = (*target.levels, *["unknown"] * bool(unknown.any()))
        bands = Variable(target.name, np.where(unknown, len(target.levels), target.values), levels)
    assert bands.levels is not None
    panel.size = panel.size[0], min(1.0 + 0.45 * len(bands.levels), 1.4 * panel.size[1])
    _draw(Marks(panel, result, first, bands), result)
    panel.ax.invert_yaxis()  # in the legend's order
    panel.title, panel.x.grid = "Rows along the first component", True
    if not bands.name:
        panel.y = Axis(ticks=[])
    accuracy = drawn_scores(model, "train").get("threshold_accuracy")
    if accuracy is not None:
        panel.subtitle = f"the best threshold has accuracy {accuracy:.3f}"


def _draw(marks: Marks, result: Result) -> None:
    marks.by_target(target_column(result))
    marks.ring_test_rows()


def _components(model: ModelResult) -> list[Variable]:
    assert model.sample_fitted is not None
    shares = model.findings.components.shares if model.findings.components else []
    leading = enumerate(model.sample_fitted.T[:2])
    return [Variable(component_label(number, shares), values) for number, values in leading]
