"""Blocks as Markdown, such as a CI job's summary shows."""

import re
from collections.abc import Sequence

from mlcli.core.notes import Note
from mlcli.core.text import printable
from mlcli.output.table import Block, Table

MOST_ROWS = 100


def markdown(title: str | None, blocks: Sequence[Block], notes: Sequence[Note]) -> str:
    parts = [f"## {escaped(title)}"] if title else []
    parts += [f"> **Warning:** {escaped(note.text)}" for note in notes if note.level == "warning"]
    parts += [_table(block) if isinstance(block, Table) else escaped(block) for block in blocks]
    if remarks := [note for note in notes if note.level == "remark"]:
        parts.append("\n".join(f"- {escaped(note.text)}" for note in remarks))
    return "\n\n".join(parts) + "\n"


def escaped(text: str) -> str:
    """Text that Markdown shows as it is."""
    text = re.sub(r"[\\`*\[\]|$~#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))
    text = re.sub(r"\A([0-9]*)([-+.)])(?=[- ])", r"\1\\\2", text)  # would start a list or a rule
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _table(table: Table) -> str:
    rule = ["---:" if numeric else "---" for numeric in table.numeric_columns()]
    rows = [list(map(escaped, row)) for row in [table.header, *table.shown_rows()[:MOST_ROWS]]]
    lines = [f"| {' | '.join(row)} |" for row in [rows[0], rule, *rows[1:]]]
    more = len(table.rows) - MOST_ROWS
    heading = [f"**{escaped(table.title)}**", ""] if table.title else []
    return "\n".join([*heading, *lines]) + (f"\n\n{more:,} more rows." if more > 0 else "")
