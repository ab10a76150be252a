"""How sure a classifier is of the scored rows that it is least sure of."""

import numpy as np

from mlcli.plots.charts.parts import boxes
from mlcli.plots.drawing.canvas import Panel
from mlcli.plots.drawing.lettering import shorten
from mlcli.plots.drawing.pen import Labels
from mlcli.plots.drawing.style import COLORS, Key, color, tint
from mlcli.plots.words import ROWS
from mlcli.result.result import ModelResult, Result

LABEL_WIDTH = 0.32  # inches
VISIBLE = 0.005


def probabilities(panel: Panel, result: Result, model: ModelResult) -> None:
    assert result.data
    classes, examples = result.data.classes, model.least_certain or model.examples
    chances = np.array(
        [[(each.probabilities or {})[name] for name in classes] for each in examples]
    )
    ends = chances.cumsum(axis=1)
    rows, columns = np.nonzero(chances > 0)
    shades = [tint(color(place), 0.6) for place in range(len(classes))]
    left, right = (ends - chances)[rows, columns], ends[rows, columns]
    faces = [shades[column] for column in columns]
    look = {"facecolors": faces, "edgecolors": "white", "linewidths": 0.6}
    boxes(panel.ax, left, right, rows - 0.38, rows + 0.38, **look)

    labels = Labels(panel)
    for row, column in zip(*np.nonzero(chances * panel.size[0] >= LABEL_WIDTH), strict=True):
        chance = chances[row, column]
        text = f"{chance:.2f}"
        if len(classes) > len(COLORS):  # colours repeat, so a bar names its class
            text = shorten(f"{classes[column]}: {text}", chance * panel.size[0] - 0.04, labels.size)
        labels.write(ends[row, column] - chance / 2, row, text)

    wrong = [each.predicted != each.actual for each in examples]
    panel.y.names = [
        f"{'✗ ' * missed}row {each.row}: {each.actual}"
        for each, missed in zip(examples, wrong, strict=True)
    ]
    panel.ax.set(xlim=(0, 1), ylim=(len(examples) - 0.5, -0.5))
    panel.title = "Class probabilities"
    which = "The first " if model.scored_on == "test" else ""
    which += str(len(examples))
    which = f"The {len(examples)} least certain" if model.least_certain else which
    panel.subtitle = f"{which} {ROWS[model.scored_on]}"
    panel.label("predicted probability", "row and its true class")
    seen = (chances.max(axis=0) > VISIBLE) | (len(classes) <= len(COLORS))
    keys = (Key(classes[place], shades[place]) for place in np.flatnonzero(seen))
    panel.legend(keys, str(result.data.target))
    panel.footnote("✗ marks a row that was classified wrongly." * any(wrong))
