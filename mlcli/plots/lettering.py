"""Measure text, and make users' text fit. Lengths are in inches, and type sizes in points."""

from functools import cache, lru_cache

from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.font_manager import FontProperties

from mlcli.core.text import printable
from mlcli.plots.style import SMALL

DPI = 150
LEADING = 1.3


@cache
def font(size: float, bold: bool = False) -> FontProperties:
    return FontProperties(size=size, weight="bold" if bold else "normal")


@cache
def _ruler() -> RendererAgg:
    return RendererAgg(1, 1, DPI)  # type: ignore[no-untyped-call]


@lru_cache(maxsize=4096)
def text_width(line: str, size: float = SMALL, bold: bool = False) -> float:
    return float(_ruler().get_text_width_height_descent(line, font(size, bold), False)[0]) / DPI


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
    """Printable text in at most `most` lines."""
    words, lines = printable(text).split(" ") if text else [], list[str]()
    while words:
        taken = len(words)
        while taken > 1 and len(lines) < most - 1:
            excess = text_width(" ".join(words[:taken]), size, bold) / width
            if excess <= 1:
                break
            taken = min(taken - 1, int(taken / excess) + 1)
        lines.append(shorten(" ".join(words[:taken]), width, size, bold))
        words = words[taken:]
    return lines
