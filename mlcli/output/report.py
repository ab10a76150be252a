"""Self-contained HTML pages: a run's report, and the index of a batch."""

import re
import shlex
import sys
from base64 import b64encode
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from mlcli.core.text import printable
from mlcli.output.account import account
from mlcli.output.batch import Line, tally
from mlcli.output.headline import headline, setting
from mlcli.output.saved_run import CONFIG_FILE, config_text
from mlcli.output.table import Table, shown
from mlcli.result.result import Result

FIGURE_TYPES = {".png": "image/png", ".svg": "image/svg+xml", ".pdf": None}  # None: only linked
DRIVERS = ("importance", "profile", "coefficients", "loadings")  # the first of these that there is
LEADING_ROWS = 12
WIDE = 8.5  # inches; a figure wider than this would be illegible in half a page


class Picture(NamedTuple):
    name: str
    address: str
    inches: float

    @property
    def wide(self) -> bool:
        return self.inches > WIDE


def run_report(
    result: Result, files: dict[str, bytes], folder: Path, versions: dict[str, str]
) -> bytes:
    """Of two `files` that show the same figure, the later is used."""
    pictures = {
        Path(name).stem: Picture(name, f"data:{kind};base64,{b64encode(at).decode()}", _inches(at))
        for name, at in files.items()
        if (kind := FIGURE_TYPES.get(Path(name).suffix))
    }
    blocks = account(result, brief=False)
    tables = [block for block in blocks if isinstance(block, Table)]
    equations = list(takewhile(lambda block: isinstance(block, str), blocks))
    # The figures go after the scores, the requirements and the table of what drives the answer.
    drivers = next((each for name in DRIVERS for each in tables if each.name == name), None)
    leading = [
        each
        for each in tables
        if each is tables[0] or each is drivers or each.name == "requirements"
    ]
    leading = [
        each.excerpt(LEADING_ROWS) if each is drivers and each.rows[LEADING_ROWS:] else each
        for each in leading
    ]
    return _render(
        "report.html",
        result=result,
        headline=headline(result),
        setting=setting(result),
        equations=equations,
        sentences=[block for block in blocks[len(equations) :] if isinstance(block, str)],
        leading=leading,
        pictures=sorted(pictures.values(), key=lambda picture: picture.wide),
        linked=[name for name in files if not FIGURE_TYPES.get(Path(name).suffix)],
        following=[table for table in tables if table not in leading],
        command=f"mlcli {result.task} {_as_typed(folder / CONFIG_FILE)}",
        config=config_text(result.config),
        versions=versions,
    )


def batch_index(lines: list[Line], links: list[str | None]) -> bytes:
    """`links` has, for each line, the relative address of that run's report or scores."""
    return _render("index.html", tally=tally(lines), runs=list(zip(lines, links, strict=True)))


def _inches(image: bytes) -> float:
    """The width of a PNG or SVG figure."""
    if image.startswith(b"\x89PNG") and (density := re.search(rb"(?s)pHYs(.{4})", image)):
        return int.from_bytes(image[16:20]) / (int.from_bytes(density[1]) * 0.0254)
    points = re.search(rb'<svg [^>]*?width="([0-9.]+)pt"', image)
    return float(points[1]) / 72 if points else WIDE


def _render(template: str, **values: Any) -> bytes:
    page = _templates().get_template(template).render(**values)
    return page.lstrip().encode(errors="backslashreplace")


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    templates = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    templates.filters.update(printable=printable, shown=shown)
    return templates


def _as_typed(path: Path) -> str:
    """Every shell on Windows takes forward slashes, but cmd knows only double quotes."""
    text = path.as_posix()
    quoted = shlex.quote(text)
    return f'"{text}"' if sys.platform == "win32" and quoted != text else quoted
