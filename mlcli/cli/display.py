"""What goes to standard output: results, as rich tables or in a format for programs."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress

lazy from rich.console import Console

from mlcli.cli.arguments import CommandOptions
from mlcli.cli.terminal import progress_bar, reader_has_gone, tell
from mlcli.core.notes import Note
from mlcli.core.text import printable
from mlcli.output.csv_text import GUARD_NOTE, CsvWriter
from mlcli.output.saved_run import json_text
from mlcli.output.table import Block, Table
lazy from mlcli.cli.rich_table import print_table
lazy from mlcli.output.markdown import markdown


def write(text: str | bytes) -> None:
    """Print exactly, as UTF-8. A reader that has gone, such as `head`, is not an error."""
    progress_bar.finish()
    with suppress(BrokenPipeError):
        send(text.encode(errors="backslashreplace") if isinstance(text, str) else text)


def send(content: bytes) -> None:
    """Raises `BrokenPipeError` if the reader has gone."""
    try:
        sys.stdout.flush()
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
    except OSError as error:
        if reader_has_gone(error):
            raise BrokenPipeError from None
        raise


def write_csv(table: Table, options: CommandOptions) -> None:
    writer = CsvWriter()
    write(writer.rows(table.header, table.rows))
    tell([GUARD_NOTE] if writer.guarded and not options.quiet else [])


def emit(
    options: CommandOptions,
    title: str | None,
    blocks: list[Block],
    document: object,
    flat: Table,
    notes: Sequence[Note] = (),
) -> None:
    """Print `blocks` for people, or `document` as JSON, or `flat` as CSV."""
    if options.format == "json":
        write(json_text(document))
    elif options.format == "csv":
        write_csv(flat, options)
    elif options.format == "markdown":
        write(markdown(title, blocks, notes))
    elif not options.quiet:
        show(title, blocks, whole=True)


def show(
    title: str | None, blocks: Iterable[Block], lead: str | None = None, *, whole: bool = False
) -> None:
    """Print a title and blocks. Unless `whole`, long tables are cut, since files hold the rest."""
    console = Console(legacy_windows=False, markup=False, emoji=False, highlight=False)
    with console.capture() as captured:
        if title:
            console.print(printable(title), style="bold", soft_wrap=True)
        if lead:
            console.print(printable(lead), style="dim", soft_wrap=True)
        for place, block in enumerate(blocks):
            if title or place:
                console.print()
            if isinstance(block, Table):
                print_table(console, block, whole)
            else:
                console.print(printable(block))
    text = "".join(line.rstrip() + "\n" for line in captured.get().splitlines())
    write(text.encode(sys.stdout.encoding, "backslashreplace"))
