"""Names beside points, each on the side where it covers least."""

from typing import NamedTuple

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.plots.drawing.canvas import Panel
from mlcli.plots.drawing.lettering import line_height, shorten, text_width
from mlcli.plots.drawing.pen import Labels

SIZE = 7.5  # points
LONGEST, GAP, DOT = 1.6, 0.065, 0.04  # inches
# Right, left, above, below and the corners.
SIDES = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])


class Tag(NamedTuple):
    place: Floats
    text: str
    color: str
    bold: bool = False


def write_tags(panel: Panel, tags: list[Tag], points: Floats) -> None:
    """The first tags choose first. They keep off `points` too, and need the limits to be set."""
    corner, far = np.array([panel.ax.get_xlim(), panel.ax.get_ylim()]).T
    inches = np.array(panel.size) / (far - corner)
    # What is taken: the middles of boxes, and half their widths and heights.
    middles, halves = (points - corner) * inches, np.full(points.shape, DOT)
    weights, labels = np.ones(len(points)), Labels(panel, SIZE)
    for tag in tags:
        text = shorten(tag.text, LONGEST, SIZE, tag.bold)
        half = np.array([text_width(text, SIZE, tag.bold), 0.85 * line_height(SIZE)]) / 2
        spots = (tag.place - corner) * inches + SIDES * (half + GAP / np.hypot(*SIDES.T)[:, None])
        overlaps = np.minimum(halves + half - np.abs(middles - spots[:, None]), 2 * halves).clip(0)
        outside = ((spots < half) | (spots > panel.size - half)).any(axis=1)
        spot = spots[np.argmin(overlaps.prod(axis=2) @ weights + outside)]
        x, y = corner + spot / inches
        labels.write(x, y, text, tag.color, bold=tag.bold)
        middles, halves = np.vstack([middles, spot]), np.vstack([halves, half])
        weights = np.append(weights, 3.0)
