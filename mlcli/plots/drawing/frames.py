"""What surrounds one panel's Axes: heading, frame, ticks, labels and colour bar."""

import numpy as np
from matplotlib.colors import LogNorm
from matplotlib.image import BboxImage
from matplotlib.transforms import Bbox, TransformedBbox

from mlcli.plots.drawing.canvas import Axis, Panel, Size
from mlcli.plots.drawing.lettering import line_height, text_width, wrap
from mlcli.plots.drawing.pen import CAP_HEIGHT, Pen
from mlcli.plots.drawing.style import FAINT, HEADING, LABEL, MUTED, SMALL
from mlcli.plots.drawing.ticks import Ticks, choose_ticks

TICK, GAP = 0.045, 0.05
BAR_GAP, BAR = 0.16, 0.15
SLANT = 0.5**0.5  # the sine and cosine of 45 degrees
MIDDLE = CAP_HEIGHT * SMALL / 2  # from a tick label's baseline


class Frame:
    """Measures on creation how much room it needs on each side, and then draws in that room."""

    def __init__(self, panel: Panel, size: Size) -> None:
        self.panel = panel
        self.width, self.height = width, height = size
        self.x = self.y = self.bar = Ticks([], [])
        if panel.frame != "none":
            ax = panel.ax
            self.x = choose_ticks(panel.x, ax.get_xlim(), ax.get_xscale() == "log", width, True)
            self.y = choose_ticks(panel.y, ax.get_ylim(), ax.get_yscale() == "log", height, False)
        self.title = wrap(panel.title, width, HEADING, bold=True, most=2)
        self.subtitle = wrap(panel.subtitle, width)
        self.x_label = wrap(panel.x.label, width, LABEL)
        self.y_label = wrap(panel.y.label, height, LABEL)
        self.bar_label: list[str] = []
        if panel.colorbar:
            drawn, label = panel.colorbar
            log = isinstance(drawn.norm, LogNorm)
            low, high = drawn.get_clim()
            limits = low, high if high > low else low + 1
            self.bar = choose_ticks(Axis(), limits, log, height, False)
            self.bar_label = wrap(label, height, LABEL)
        self._measure()

    def _measure(self) -> None:
        x, before, after = self.x, 0.0, 0.0
        for place, label in zip(x.places, x.labels, strict=False):
            reach = text_width(label) * (SLANT if x.slanted else 0.5)
            before = max(before, reach - place)
            after = max(after, place + (0.0 if x.slanted else reach) - self.width)
        depth = x.widest * SLANT * x.slanted + line_height()
        self.under_ticks = TICK + GAP + depth * bool(x.labels)
        self.beside_ticks = TICK + GAP + (self.y.widest + GAP) * bool(self.y.labels)
        self.beside_bar = BAR_GAP + BAR + TICK + 2 * GAP + self.bar.widest
        bar = self.beside_bar + len(self.bar_label) * line_height(LABEL)

        self.left = max(before, self.beside_ticks + len(self.y_label) * line_height(LABEL))
        self.right = max(after, bar if self.panel.colorbar else 0.0)
        self.bottom = self.under_ticks + len(self.x_label) * line_height(LABEL)
        self.top = len(self.title) * line_height(HEADING) + len(self.subtitle) * line_height() + GAP

    def draw(self, pen: Pen, left: float, bottom: float) -> None:
        box = Bbox.from_bounds(left, bottom, self.width, self.height)
        page = pen.figure.get_size_inches()
        if not self.panel.blank:
            self.panel.ax.set_position(Bbox(box.get_points() / page))
        below = pen.write_lines(self.title, (left, box.y1 + self.top), HEADING, bold=True)
        pen.write_lines(self.subtitle, (left, below), color=MUTED)
        under = (left + self.width / 2, bottom - self.under_ticks)
        pen.write_lines(self.x_label, under, LABEL, align="center")
        beside = left - self.beside_ticks - len(self.y_label) * line_height(LABEL)
        pen.write_upwards(self.y_label, (beside, bottom + self.height / 2), LABEL)
        if self.panel.frame != "none":
            self._draw_rules(pen, box)
            self._draw_numbers(pen, left, bottom)
        if self.panel.colorbar:
            self._draw_bar(pen, box)

    def _draw_rules(self, pen: Pen, box: Bbox) -> None:
        left, bottom, right, top = box.extents
        xs = [left + place for place in self.x.places]
        ys = [bottom + place for place in self.y.places]
        grid = [[(x, bottom), (x, top)] for x in xs if self.panel.x.grid]
        grid += [[(left, y), (right, y)] for y in ys if self.panel.y.grid]
        pen.rule(grid, FAINT, zorder=-1)
        outline = [(left, top), (left, bottom), (right, bottom), (right, top), (left, top)]
        strokes = [outline if self.panel.frame == "box" else outline[:3]]
        strokes += [[(x, bottom), (x, bottom - TICK)] for x in xs]
        pen.rule(strokes + [[(left, y), (left - TICK, y)] for y in ys])

    def _draw_numbers(self, pen: Pen, left: float, bottom: float) -> None:
        for place, label in zip(self.x.places, self.x.labels, strict=False):
            x, y = left + place, bottom - TICK - GAP
            if self.x.slanted:
                pen.write(label, (x + MIDDLE, y - MIDDLE), color=MUTED, align="right", angle=45)
            else:
                pen.write(label, (x, y - 2 * MIDDLE), color=MUTED, align="center")
        for place, label in zip(self.y.places, self.y.labels, strict=False):
            at = (left - TICK - GAP, bottom + place - MIDDLE)
            pen.write(label, at, color=MUTED, align="right")

    def _draw_bar(self, pen: Pen, box: Bbox) -> None:
        assert self.panel.colorbar
        bar = Bbox.from_bounds(box.x1 + BAR_GAP, box.y0, BAR, self.height)
        image = BboxImage(TransformedBbox(bar, pen.figure.dpi_scale_trans), origin="lower")
        image.set_data(self.panel.colorbar[0].cmap(np.linspace(0, 1, 256)[:, None], bytes=True))
        pen.figure.add_artist(image)
        ys = [bar.y0 + place for place in self.bar.places]
        pen.rule([[(bar.x1, y), (bar.x1 + TICK, y)] for y in ys])
        for y, label in zip(ys, self.bar.labels, strict=True):
            pen.write(label, (bar.x1 + TICK + GAP, y - MIDDLE), color=MUTED)
        middle = (box.x1 + self.beside_bar, box.y0 + self.height / 2)
        pen.write_upwards(self.bar_label, middle, LABEL)
