"""A sheet's legend, which stands beside the panels and so never hides a row."""

import math

from mlcli.plots.drawing.canvas import Sheet
from mlcli.plots.drawing.lettering import line_height, shorten, text_width
from mlcli.plots.drawing.pen import Pen, Point
from mlcli.plots.drawing.style import INK, MUTED, SMALL, Key

ROW, COLUMN_GAP, LONGEST_LABEL = 0.2, 0.15, 2.4  # inches
MOST_KEYS = 60


class Legend:
    def __init__(self, sheet: Sheet, height: float) -> None:
        """Measure a legend in as many columns as it takes to keep within about `height`."""
        keys = [key for key in sheet.keys if key.color not in (INK, MUTED)]
        if len(keys) > MOST_KEYS:
            keys[MOST_KEYS - 1 :] = [Key(f"and {len(keys) - MOST_KEYS + 1:,} more", "none")]
        keys += [key for key in sheet.keys if key.color in (INK, MUTED)]  # guides follow the series
        keys = [key._replace(label=shorten(key.label, LONGEST_LABEL)) for key in keys]
        title = sheet.legend_title if keys else ""
        self.title = [shorten(title, LONGEST_LABEL, bold=True)] if title else []
        self.swatch = 0.36 if any(key.line for key in keys) else 0.22
        columns = math.ceil(len(keys) / max(int(height / ROW) + 1, 14))
        rows = math.ceil(len(keys) / columns) if keys else 1
        self.columns = [keys[start : start + rows] for start in range(0, len(keys), rows)]
        self.widths = [
            self.swatch + max(text_width(key.label) for key in column) + COLUMN_GAP
            for column in self.columns
        ]
        titled = [text_width(line, SMALL, True) + COLUMN_GAP for line in self.title]
        self.width = max([sum(self.widths), *titled])
        self.height = (rows + len(self.title)) * ROW * bool(keys)

    def draw(self, pen: Pen, corner: Point) -> None:
        x, top = corner[0] + COLUMN_GAP, corner[1]
        pen.write_lines(self.title, (x, top), bold=True)
        for column, width in zip(self.columns, self.widths, strict=True):
            for row, key in enumerate(column, start=len(self.title)):
                y = top - row * ROW
                self._draw_swatch(pen, key, x, y - line_height() * 0.45)
                pen.write_lines([key.label], (x + self.swatch, y))
            x += width

    def _draw_swatch(self, pen: Pen, key: Key, x: float, y: float) -> None:
        end = x + self.swatch - 0.08
        if key.line:
            pen.rule([[(x, y), (end, y)]], key.color, linestyle=key.line, linewidth=1.6)
        if key.marker or not key.line:
            pen.rule(
                [[((x + end) / 2, y)]],
                key.color,
                marker=key.marker or "s",
                markersize=6.5 if key.marker and not key.hollow else 9,
                markerfacecolor="none" if key.hollow else key.color,
                markeredgewidth=0.9 if key.hollow else 0,
            )
