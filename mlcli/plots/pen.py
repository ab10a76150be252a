"""Write and rule on a figure, in inches from its lower left corner."""

from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text

from mlcli.plots.lettering import font, line_height
from mlcli.plots.style import INK, RULE, SMALL

Point = tuple[float, float]
CAP_HEIGHT = 0.73 / 72  # inches for each point of type size


class Pen:
    def __init__(self, figure: Figure) -> None:
        self.figure = figure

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
        label = Text(
            *at,
            text,
            color=color,
            fontproperties=font(size, bold),
            horizontalalignment=align,
            rotation=angle,
            rotation_mode="anchor",
        )
        label.set_transform(self.figure.dpi_scale_trans)
        self.figure.add_artist(label)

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
            line = Line2D(xs, ys, color=color, **{"linewidth": 0.8} | style)
            line.set_transform(self.figure.dpi_scale_trans)
            self.figure.add_artist(line)
