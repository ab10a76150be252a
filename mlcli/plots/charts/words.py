"""The words that weigh most in a linear model."""

import numpy as np

from mlcli.plots.charts.parts import boxes, padded
from mlcli.plots.drawing.canvas import Axis, Panel
from mlcli.plots.drawing.style import RULE, Key, color
from mlcli.plots.maps.columns import sample_of
from mlcli.result.result import ModelResult, Result

MOST_WORDS, MOST_CLASSES = 24, 12
FEWEST_TEXTS = 3  # of the sample; a word of one text can get any weight, and tells nothing
ROW = 0.2  # inches


def words(panel: Panel, result: Result, model: ModelResult) -> None:
    """Those that speak most for each class, or that raise and lower a number most."""
    linear, data = model.findings.coefficients, result.data
    assert linear and data and model.pipeline
    known = model.pipeline.model.context.words
    names, weights = linear.features[-known:], np.array([at.values[-known:] for at in linear.lines])
    if len({name.rpartition(": ")[0] for name in names}) == 1:
        names = [name.rpartition(": ")[2] for name in names]
    has = model.pipeline.preparation.apply(sample_of(result).X)[:, -known:] > 0
    texts_with = has.sum(axis=0)
    weights *= texts_with >= min(FEWEST_TEXTS, int(texts_with.max()))
    labels = [at.towards or "higher" for at in linear.lines]
    sides = [(label, row, 1) for label, row in zip(labels, weights, strict=True)][:MOST_CLASSES]
    if len(sides) == 1:
        other = next((label for label in data.classes if label != labels[0]), "lower")
        sides.append((other, weights[0], -1))

    shown: list[str] = []
    reach = [0.0]
    for number, (label, row, sign) in enumerate(sides):
        top = np.argsort(-sign * row, kind="stable")[: MOST_WORDS // len(sides)]
        top = top[sign * row[top] > 0][::sign]
        places = len(shown) + np.arange(len(top))
        paint = color(data.classes.index(label) if data.classes else number)
        boxes(panel.ax, 0, row[top], places - 0.36, places + 0.36, facecolors=paint)
        panel.legend([Key(label, paint)], str(data.target))
        shown += [names[at] for at in top]
        reach += row[top].tolist()
    panel.ax.axvline(0, color=RULE, linewidth=0.8)
    panel.size = min(panel.size[0], 4.6), max(ROW * len(shown), 1.6)
    panel.ax.set(xlim=padded(reach), ylim=(len(shown) - 0.4, -0.6))
    panel.x, panel.y.names = Axis("coefficient", grid=True), shown
    panel.title, panel.subtitle = "The most telling words", f"Of {known:,}, leaving out rare ones"
    if len(labels) > MOST_CLASSES:
        panel.footnote(f"Only the first {MOST_CLASSES} of {len(labels):,} classes are shown.")
