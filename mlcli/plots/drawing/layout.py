"""Place a sheet's parts, and size the figure to hold them.

Text is measured once and the figure is drawn once, where matplotlib's layout engines draw twice.
"""

from itertools import accumulate

from mlcli.plots.drawing.canvas import Sheet
from mlcli.plots.drawing.frames import Frame
from mlcli.plots.drawing.legend import Legend
from mlcli.plots.drawing.lettering import line_height, wrap
from mlcli.plots.drawing.pen import Pen
from mlcli.plots.drawing.style import MUTED, TITLE

EDGE, GUTTER, SPACE = 0.16, 0.14, 0.07  # inches
NARROWEST = 5.0  # leaves a title room above a small panel


def lay_out(sheet: Sheet) -> None:
    _hoist_heading(sheet)
    width, height = (max(panel.size[side] for panel in sheet.panels) for side in (0, 1))
    frames = [Frame(panel, (width, height)) for panel in sheet.panels]
    rows = [frames[start : start + sheet.columns] for start in range(0, len(frames), sheet.columns)]
    columns = [frames[start :: sheet.columns] for start in range(len(rows[0]))]
    lefts, across = _stack([[(each.left, each.right) for each in line] for line in columns], width)
    tops, down = _stack([[(each.top, each.bottom) for each in line] for line in rows], height)

    legend = Legend(sheet, tops[-1] + height - tops[0])
    page_width = max(across + legend.width, NARROWEST) + 2 * EDGE
    indent = EDGE + (lefts[0] if lefts[0] < 1 else 0.0)
    room = page_width - indent - EDGE
    title, subtitle = wrap(sheet.title, room, TITLE, bold=True), wrap(sheet.subtitle, room)
    footnotes = wrap(" ".join(dict.fromkeys(sheet.footnotes)), room, most=8)
    head = EDGE + len(title) * line_height(TITLE) + len(subtitle) * line_height() + SPACE
    head += SPACE * (len(frames) > 1)
    foot = EDGE + len(footnotes) * line_height() + SPACE * bool(footnotes)
    page_height = head + max(down, tops[0] + legend.height) + foot
    sheet.figure.set_size_inches(page_width, page_height)

    pen, body = Pen(sheet.figure), page_height - head
    below = pen.write_lines(title, (indent, page_height - EDGE), TITLE, bold=True)
    pen.write_lines(subtitle, (indent, below), color=MUTED)
    for row, top in zip(rows, tops, strict=True):
        for frame, left in zip(row, lefts, strict=False):
            frame.draw(pen, EDGE + left, body - top - height)
    legend.draw(pen, (EDGE + across, body - tops[0]))
    pen.write_lines(footnotes, (indent, foot - SPACE), color=MUTED)


def _hoist_heading(sheet: Sheet) -> None:
    """A lone panel's heading is the sheet's, and so may run over the legend."""
    if len(sheet.panels) == 1 and not sheet.title:
        panel = sheet.panels[0]
        sheet.title, sheet.subtitle = panel.title, panel.subtitle or sheet.subtitle
        panel.title = panel.subtitle = ""


def _stack(margins: list[list[tuple[float, float]]], length: float) -> tuple[list[float], float]:
    """Where the Axes start in each row or column, given their margins; and the whole length."""
    before = [max(first for first, _ in line) for line in margins]
    after = [max(last for _, last in line) for line in margins]
    spans = (first + length + last + GUTTER for first, last in zip(before, after, strict=True))
    *edges, end = accumulate(spans, initial=0.0)
    return [edge + first for edge, first in zip(edges, before, strict=True)], end - GUTTER
