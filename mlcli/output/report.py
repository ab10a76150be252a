"""Self-contained HTML pages: a run's report, and the index of a batch."""

import shlex
from base64 import b64encode
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from mlcli.core.text import printable
from mlcli.experiment.result import Result
from mlcli.output.account import account
from mlcli.output.headline import headline, setting
from mlcli.output.save import CONFIG_FILE, config_text
from mlcli.output.table import Table

IMAGE_TYPES = {".svg": "image/svg+xml", ".png": "image/png"}  # the later one is preferred
MOST_ROWS = 200


class Picture(NamedTuple):
    name: str
    address: str


def is_image(name: str) -> bool:
    return Path(name).suffix in IMAGE_TYPES


def run_report(
    result: Result, files: dict[str, bytes], folder: Path, versions: dict[str, str]
) -> bytes:
    pictures = {
        Path(name).stem: Picture(name, f"data:{kind};base64,{b64encode(content).decode()}")
        for suffix, kind in IMAGE_TYPES.items()
        for name, content in files.items()
        if name.endswith(suffix)
    }
    blocks = account(result, brief=False)
    # The figures go after the first table, which holds the scores.
    lead = next((at + 1 for at, block in enumerate(blocks) if isinstance(block, Table)), 0)
    return _render(
        "report.html",
        result=result,
        headline=headline(result),
        setting=setting(result),
        leading=blocks[:lead],
        pictures=list(pictures.values()),
        following=blocks[lead:],
        command=shlex.join(["mlcli", result.task, str(folder / CONFIG_FILE)]),
        config=config_text(result),
        versions=versions,
    )


def batch_index(title: str, table: Table, links: list[str | None]) -> bytes:
    """`links` has, for each row, the relative address of that run's report or folder."""
    return _render("index.html", title=title, table=table, links=links)


def _render(template: str, **values: Any) -> bytes:
    page = _templates().get_template(template).render(most_rows=MOST_ROWS, **values)
    return page.encode(errors="backslashreplace")


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    templates = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    templates.filters["printable"] = printable
    return templates
