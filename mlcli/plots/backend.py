"""Draw in a known state of matplotlib, whatever the environment and the settings files say."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any
lazy import logging

lazy from matplotlib import artist, rc_context, rcParams, rcParamsDefault
lazy from matplotlib.font_manager import fontManager
lazy from matplotlib.rcsetup import cycler

from mlcli.core import process
from mlcli.plots.drawing.style import COLORS, INK, SMALL

# For the scripts that matplotlib's own font lacks, on Linux, macOS and Windows.
FALLBACK_FONTS = (
    "Noto Sans CJK SC", "Noto Sans CJK JP", "Source Han Sans SC", "WenQuanYi Zen Hei",
    "WenQuanYi Micro Hei", "Droid Sans Fallback", "IPAGothic", "PingFang SC", "Hiragino Sans",
    "Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Noto Sans Thai", "Noto Sans Devanagari",
    "Nirmala UI", "Leelawadee UI", "Arial Unicode MS",
)  # fmt: skip


@contextmanager
def house_style() -> Iterator[None]:
    """Afterwards, matplotlib's settings are as they were."""
    settings = _settings()
    with rc_context(settings):
        yield


@cache
def _settings() -> dict[Any, Any]:
    if process.owned:
        os.environ["MPLBACKEND"] = "agg"  # a notebook's value would crash the import
        logging.getLogger("matplotlib").setLevel(logging.ERROR)
        _skip_docstrings()
    installed = {font.name for font in fontManager.ttflist}
    defaults = {
        key: rcParamsDefault[key] for key in rcParams if key not in ("backend", "interactive")
    }
    return defaults | (
        {
            "font.family": ["DejaVu Sans", *(name for name in FALLBACK_FONTS if name in installed)],
            "font.size": SMALL,
            "text.color": INK,
            "text.parse_math": False,  # a $ in a name is a dollar sign
            "text.hinting": "no_hinting",  # faster, and widths are then the same at any dpi
            "axes.prop_cycle": cycler(color=COLORS),
            "axes.titley": 1.0,  # or each drawing searches for a place for a title
            "lines.linewidth": 1.8,
            "lines.markersize": 5,
            "svg.hashsalt": "mlcli",  # or each file gets random identifiers
            "pdf.fonttype": 42,
        }
    )


def _skip_docstrings() -> None:
    """Most of the time that matplotlib's artists take to import goes on inspecting each class to
    write its help. Nobody reads that here. Should these names change, only time is lost."""
    artist.kwdoc = lambda artist: ""
    artist.Artist._update_set_signature_and_docstring = lambda: None  # type: ignore[attr-defined]
