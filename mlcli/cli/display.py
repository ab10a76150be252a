"""What goes to standard output: results, as rich tables or in a format for programs."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from mlcli.cli.given import Manner
from mlcli.cli.terminal import progress_bar
from mlcli.core.errors import count
from mlcli.core.text import printable
from mlcli.output.csv_text import CsvWriter
from mlcli.output.markdown import markdown
from mlcli.output.saved_run import json_text
from mlcli.output.table import Block, Table, shown

if TYPE_CHECKING:
    from rich.console import Console

MOST_ROWS = 16
GAP = 2
NARROWEST_TEXT = 22  # a column of names wraps to this width before any column is left out


def write(text: str | bytes) -> None:
    """Print exactly, as UTF-8. A reader that has gone, such as `head`, is not an error."""
    progress_bar.finish()
    with suppress(BrokenPipeError):
        sys.stdout.flush()
        sys.stdout.buffer.write(
            text.encode(errors="backslashreplace") if isinstance(text, str) else text
        )
        sys.stdout.buffer.flush()


def emit(
    manner: Manner,
    title: str | None,
    blocks: list[Block],
    document: object,
    flat: Table,
    notes: Sequence[str] = (),
) -> None:
    """Print `blocks` for people, or `document` as JSON, or `flat` as CSV."""
    if manner.format == "json":
        write(json_text(document))
    elif manner.format == "csv":
        write(CsvWriter().rows([flat.header, *flat.rows]))
    elif manner.format == "markdown":
        write(markdown(title, blocks, notes))
    elif not manner.quiet:
        show(title, blocks, whole=True)


def show(
    title: str | None, blocks: Iterable[Block], lead: str | None = None, *, whole: bool = False
) -> None:
    """Print a title and blocks. Unless `whole`, long tables are cut, since files hold the rest."""
    from rich.console import Console

    console = Console(markup=False, emoji=False, highlight=False)
    with console.capture() as captured:
        if title:
            console.print(printable(title), style="bold", soft_wrap=True)
        if lead:
            console.print(printable(lead), style="dim", soft_wrap=True)
        for place, block in enumerate(blocks):
            if title or place:
                console.print()
            if isinstance(block, Table):
                _print_table(console, block, whole)
            else:
                console.print(printable(block))
    progress_bar.finish()
    with suppress(BrokenPipeError):
        sys.stdout.write("".join(line.rstrip() + "\n" for line in captured.get().splitlines()))
        sys.stdout.flush()


def _print_table(console: "Console", table: Table, whole: bool) -> None:
    from rich import box
    from rich.table import Table as RichTable

    kept = list(range(len(table.rows)))
    if not whole and len(kept) > MOST_ROWS:
        kept = sorted({*kept[: MOST_ROWS - 4], *([table.highlight] if table.highlight else [])})
    rows = [[shown(value) for value in table.rows[at]] for at in kept]
    header, numeric = list(map(printable, table.header)), table.numeric_columns()
    widths = _fit_widths(header, rows, numeric, console.width)

    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for name, width, is_number in zip(header, widths, numeric, strict=False):
        drawn.add_column(
            name, justify="right" if is_number else "left", width=width, overflow="fold"
        )
    for at, row in zip(kept, rows, strict=True):
        drawn.add_row(*row[: len(widths)], style="bold" if at == table.highlight else None)
    if table.title:
        console.print(printable(table.title), style="bold")
    console.print(drawn)
    missing = (len(table.rows) - len(rows), "more row"), (len(header) - len(widths), "more column")
    if left_out := " and ".join(count(*part) for part in missing if part[0]):
        place = "with --format csv" if whole else f"in {table.name}.csv"
        console.print(f"({left_out} {place})", style="dim")


def _fit_widths(
    header: list[str], rows: list[list[str]], numeric: list[bool], room: int
) -> list[int]:
    """A width for each column that fits. Headings wrap, then text, and a number is never cut."""
    from rich.cells import cell_len

    def spare(widths: list[int]) -> int:
        return room - sum(widths) - GAP * (len(widths) - 1)

    cells = [max((cell_len(row[at]) for row in rows), default=0) for at in range(len(header))]
    natural = [max(cell, cell_len(name)) for cell, name in zip(cells, header, strict=True)]
    if spare(natural) >= 0:
        return natural
    words = [min(max(map(cell_len, name.split() or [""])), NARROWEST_TEXT) for name in header]
    widths = [
        max(word, cell if is_number else min(cell, NARROWEST_TEXT), 1)
        for word, cell, is_number in zip(words, cells, numeric, strict=True)
    ]
    while len(widths) > 1 and spare(widths) < 0:
        widths.pop()
    for at in sorted(range(len(widths)), key=lambda at: cells[at]):
        widths[at] += max(min(cells[at] - widths[at], spare(widths)), 0)
    return widths
