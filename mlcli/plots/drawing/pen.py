"""Write and rule on a figure, in inches from its lower left corner."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Transform

from mlcli.plots.drawing.canvas import Panel
from mlcli.plots.drawing.lettering import font, line_height, text_width
from mlcli.plots.drawing.style import INK, RULE, SMALL

Point = tuple[float, float]
TYPE_SIZE = 8.0  # of labels within a panel
CAP_HEIGHT = 0.73 / 72  # inches for each point of type size
ALIGNMENTS = {"left": 0.0, "center": 0.5, "right": 1.0}


class Written(NamedTuple):
    text: str
    start: Point  # of the baseline
    size: float
    color: str
    bold: bool
    angle: float = 0.0
    shift: Point = (0.0, 0.0)  # from `start`, in inches


class Writing(Artist):
    """Many lines of text. They are measured already, and a Text for each would do that again."""

    zorder = 3

    def __init__(self, figure: Figure, transform: Transform) -> None:
        super().__init__()
        self.lines: list[Written] = []
        self.set_transform(transform)
        figure.add_artist(self)

    def draw(self, renderer: RendererBase) -> None:
        context, inch = renderer.new_gc(), renderer.points_to_pixels(72.0)
        for line in self.lines:
            x, y = self.get_transform().transform(line.start) + np.multiply(line.shift, inch)
            y = renderer.get_canvas_width_height()[1] - y if renderer.flipy() else y
            context.set_foreground(line.color)
            renderer.draw_text(context, x, y, line.text, font(line.size, line.bold), line.angle)
        context.restore()


class Labels(Writing):
    """Short texts at points in a panel's data, each level with the middle of its capitals."""

    def __init__(self, panel: Panel, size: float = TYPE_SIZE) -> None:
        super().__init__(panel.sheet.figure, panel.ax.transData)
        self.size = size

    def write(
        self,
        x: float,
        y: float,
        text: str,
        ink: str = INK,
        align: str = "center",
        bold: bool = False,
    ) -> None:
        shift = -_lead(text, align, self.size, bold), -CAP_HEIGHT * self.size / 2
        self.lines.append(Written(text, (x, y), self.size, ink, bold, shift=shift))


def _lead(text: str, align: str, size: float, bold: bool) -> float:
    """How much of a line comes before the point that it is aligned on."""
    return ALIGNMENTS[align] and ALIGNMENTS[align] * text_width(text, size, bold)


def all_text(figure: Figure) -> list[str]:
    """Each line on a figure, around its panels or within them."""
    writings = (artist for artist in figure.artists if isinstance(artist, Writing))
    around = [line.text for writing in writings for line in writing.lines]
    return around + [text.get_text() for ax in figure.axes for text in ax.texts]


class Pen:
    def __init__(self, figure: Figure) -> None:
        self.figure, self.writing = figure, Writing(figure, figure.dpi_scale_trans)

    def write(
        self,
        text: str,
        at: Point,
        size: float = SMALL,
        color: str = INK,
        align: str = "left",
        bold: bool = False,
        angle: float = 0,
    ) -> None:
        """One line, whose baseline passes through `at`."""
        back, turn = _lead(text, align, size, bold), math.radians(angle)
        start = at[0] - back * math.cos(turn), at[1] - back * math.sin(turn)
        if text:
            self.writing.lines.append(Written(text, start, size, color, bold, angle))

    def write_lines(
        self, lines: Sequence[str], top: Point, size: float = SMALL, **style: Any
    ) -> float:
        """Lines that hang from `top`. Gives the height at which they end."""
        x, y = top
        for line in lines:
            y -= line_height(size)
            self.write(line, (x, y + 0.28 * line_height(size)), size, **style)
        return y

    def write_upwards(self, lines: Sequence[str], left: Point, size: float) -> None:
        for number, line in enumerate(lines):
            x = left[0] + (number + 0.72) * line_height(size)
            self.write(line, (x, left[1]), size, align="center", angle=90)

    def rule(self, strokes: Sequence[Sequence[Point]], color: str = RULE, **style: Any) -> None:
        """Any number of separate lines, as one artist."""
        gap = (float("nan"), float("nan"))
        points = [point for stroke in strokes for point in (*stroke, gap)]
        if points:
            xs, ys = zip(*points, strict=True)
            style.setdefault("linewidth", 0.8)
            line = Line2D(xs, ys, color=color, **style)
            line.set_transform(self.figure.dpi_scale_trans)
            self.figure.add_artist(line)
