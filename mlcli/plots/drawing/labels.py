"""Many short texts inside a panel, as one artist, which is quicker than a Text for each."""

from typing import cast

from matplotlib.backend_bases import RendererBase

from mlcli.plots.drawing.canvas import Panel
from mlcli.plots.drawing.lettering import font, text_width
from mlcli.plots.drawing.pen import ALIGNMENTS, CAP_HEIGHT, Writing, Written
from mlcli.plots.drawing.style import INK

TYPE_SIZE = 8.0


class Labels(Writing):
    """A label is placed at a point in the data, level with the middle of its capitals."""

    def __init__(self, panel: Panel, size: float = TYPE_SIZE) -> None:
        super().__init__()
        self.size = size
        self.shifts: list[float] = []  # in inches, to the left
        self.set_transform(panel.ax.transData)
        panel.sheet.figure.add_artist(self)

    def write(
        self,
        x: float,
        y: float,
        text: str,
        color: str = INK,
        align: str = "center",
        bold: bool = False,
    ) -> None:
        self.lines.append(Written(text, (x, y), self.size, color, bold, 0))
        self.shifts.append(
            ALIGNMENTS[align] and ALIGNMENTS[align] * text_width(text, self.size, bold)
        )

    def draw(self, renderer: RendererBase) -> None:
        context, inch = renderer.new_gc(), cast(float, renderer.points_to_pixels(72.0))
        for line, shift in zip(self.lines, self.shifts, strict=True):
            x, y = self.get_transform().transform(line.start).tolist()
            x, y = x - shift * inch, y - CAP_HEIGHT * self.size * inch / 2
            y = renderer.get_canvas_width_height()[1] - y if renderer.flipy() else y
            context.set_foreground(line.color)
            renderer.draw_text(context, x, y, line.text, font(self.size, line.bold), 0)
        context.restore()
