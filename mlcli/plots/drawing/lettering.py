"""Measure text, and make users' text fit. Lengths are in inches, and type sizes in points."""

from functools import cache, lru_cache

from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.font_manager import FontProperties, findfont, get_font

from mlcli.core.text import printable
from mlcli.plots.drawing.style import SMALL

DPI = 150
LEADING = 1.3
SPACES = " \N{NO-BREAK SPACE}"  # even the second is a better place to break than inside a word


@cache
def font(size: float, bold: bool = False) -> FontProperties:
    return FontProperties(size=size, weight="bold" if bold else "normal")


@cache
def _ruler() -> RendererBase:
    return RendererAgg(1, 1, DPI)  # type: ignore[no-untyped-call]


@lru_cache(maxsize=4096)
def text_width(line: str, size: float = SMALL, bold: bool = False) -> float:
    return _ruler().get_text_width_height_descent(line, font(size, bold), False)[0] / DPI


def can_write(text: str) -> bool:
    """Whether each letter is in one of the fonts."""
    wanted = {ord(letter) for letter in text if not letter.isascii()}
    for family in font(SMALL).get_family():
        if wanted:
            face = get_font(findfont(FontProperties(family=[family])))
            wanted = {code for code in wanted if not face.get_char_index(code)}
    return not wanted


def line_height(size: float = SMALL) -> float:
    return size * LEADING / 72


def shorten(text: str, width: float, size: float = SMALL, bold: bool = False) -> str:
    """Printable text on one line. The middle gives way, since names often differ at the end."""
    text = line = printable(text)
    kept = len(text)
    while kept > 2 and (excess := text_width(line, size, bold) / width) > 1:
        kept = max(min(kept - 1, int(kept / excess)), 2)
        line = f"{text[: kept - kept // 2]}…{text[len(text) - kept // 2 :]}"
    return line


def wrap(
    text: str, width: float, size: float = SMALL, bold: bool = False, most: int = 3
) -> list[str]:
    """Printable text in at most `most` lines, broken at spaces, or failing that within a name."""
    rest, lines = printable(text), list[str]()
    while len(lines) < most - 1 and len(rest) > 1 and text_width(rest, size, bold) > width:
        end = len(rest)
        while end > 1 and (excess := text_width(rest[:end], size, bold) / width) > 1:
            end = max(min(end - 1, int(end / excess) + 1), 1)
        spaces = (rest.rfind(space, 0, end + 1) for space in SPACES)
        breaks = *spaces, rest.rfind("_", 0, end) + 1, end
        end = next(place for place in breaks if place > end / 3)
        lines.append(rest[:end])
        rest = rest[end:].lstrip(SPACES)
    return [*lines, shorten(rest, width, size, bold)] if rest else lines
