"""What a figure's function draws on.

It puts the data in `panel.ax`, a matplotlib Axes of a known size, and names the rest: titles, axis
labels, ticks, legend keys. The layout then adds those around the Axes and grows the figure to hold
them, so nothing is clipped. It makes that text printable and makes it fit; text put inside the Axes
should pass through `lettering.shorten`. No text is read as mathematics, so `$` needs no escape.
"""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure

from mlcli.core.errors import UserError
from mlcli.plots.drawing.axes import BareAxes
from mlcli.plots.drawing.lettering import DPI
from mlcli.plots.drawing.style import Key

Size = tuple[float, float]  # width and height in inches
FULL_SIZE: Size = (5.4, 4.0)
MOST_PIXELS = 250_000_000
FORMATS: dict[str, dict[str, Any]] = {
    "png": {"metadata": {"Software": None}, "pil_kwargs": {"compress_level": 1}},
    "svg": {"metadata": {"Date": None, "Creator": None}},
    "pdf": {"metadata": {"CreationDate": None, "Creator": None, "Producer": None}},
}


@dataclass
class Axis:
    """Limits and log scales are set on the Axes as usual, and round ticks are chosen from them."""

    label: str = ""
    ticks: Sequence[float] | None = None  # these instead; empty for none
    names: Sequence[str] | None = None  # for `ticks`, or for 0, 1, 2...; slanted or thinned to fit
    whole: bool = False  # ticks at whole numbers only
    date: bool = False  # places are days since 1970, and ticks are dates
    grid: bool = False
    numbered: bool = True  # False keeps the ticks and drops their text


@dataclass
class Panel:
    sheet: Sheet
    size: Size  # of the Axes; a function may change it, and on a sheet the largest wins
    title: str = ""  # among several models, it heads the sheet, and the model's label the panel
    subtitle: str = ""
    x: Axis = field(default_factory=Axis)
    y: Axis = field(default_factory=Axis)
    frame: Literal["open", "box", "none"] = "open"  # "none" drops the ticks too
    colorbar: tuple[ScalarMappable, str] | None = None  # what was drawn, and its label

    @cached_property
    def ax(self) -> Axes:
        """Made on first use, so that a blank panel costs nothing."""
        return BareAxes(self.sheet.figure)

    @property
    def blank(self) -> bool:
        return "ax" not in vars(self)

    def label(self, x: str, y: str) -> None:
        self.x.label, self.y.label = x, y

    def footnote(self, sentence: str) -> None:
        self.sheet.footnotes += [sentence] if sentence else []

    def legend(self, keys: Iterable[Key], title: str = "") -> None:
        """Add to the sheet's one legend. A key that is already there is not repeated."""
        self.sheet.keys.update(dict.fromkeys(keys))
        self.sheet.legend_title = title or self.sheet.legend_title


@dataclass
class Sheet:
    figure: Figure = field(default_factory=lambda: Figure(dpi=DPI))
    title: str = ""
    subtitle: str = ""
    panels: list[Panel] = field(default_factory=list)
    columns: int = 1
    keys: dict[Key, None] = field(default_factory=dict)
    legend_title: str = ""
    footnotes: list[str] = field(default_factory=list)  # sentences under the figure, each once
    attachments: dict[str, bytes] = field(default_factory=dict)  # more files, by suffix: ".dot"

    def add_panels(self, count: int, columns: int = 0, size: Size | None = None) -> list[Panel]:
        """Fill the sheet with panels, row by row."""
        self.columns = columns or (count if count <= 3 else 2 if count == 4 else 3 + (count > 9))
        size = size or (FULL_SIZE if count == 1 else (3.6, 2.9) if count <= 4 else (2.8, 2.2))
        self.panels += [Panel(self, size) for _ in range(count)]
        return self.panels

    def export(self, image_format: str, dpi: int | None) -> bytes:
        """The bytes of a file, the same every time."""
        dpi = dpi or DPI
        width, height = (round(side * dpi) for side in self.figure.get_size_inches())
        if width * height > MOST_PIXELS:
            raise UserError(f"a figure of {width:,} x {height:,} pixels is too large. Lower --dpi.")
        file = io.BytesIO()
        self.figure.savefig(file, format=image_format, dpi=dpi, **FORMATS[image_format])
        return file.getvalue()
