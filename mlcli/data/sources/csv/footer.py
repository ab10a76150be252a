"""Find the totals and remarks that spreadsheets put below a table."""

import re

from mlcli.core.notes import Note, remark
from mlcli.data.names import quoted
from mlcli.data.sources.csv.layout import Layout
from mlcli.data.sources.csv.records import split_loosely
from mlcli.data.sources.csv.text import TextFile
from mlcli.data.sources.numbers import is_number

TAIL_BYTES = 2**16
MOST_LINES = 8

_TOTAL = re.compile(
    r"((grand|sub) ?)?(totals?|sum|mean|average|avg|summe|gesamt|totale|totaal|合计|总计|合計):?",
    re.IGNORECASE,
)


def find_end(source: TextFile, layout: Layout) -> tuple[int, list[Note]]:
    """The offset at which the rows of data end, and a note on what follows them."""
    size = source.size
    tail = source.read(max(layout.offset, size - TAIL_BYTES), TAIL_BYTES)
    lines = tail.splitlines(keepends=True)[1:][-4 * MOST_LINES :]  # the first may be cut short
    rows = [_cells(line, layout.delimiter) for line in lines]
    end = len(rows)
    for place in reversed(range(1, len(rows))):
        if not rows[place]:
            continue
        if not _is_footer(rows[place], rows[:place], layout):
            break
        end = place
    skipped = [next(filter(None, row)) for row in rows[end:] if row]
    if not skipped or len(skipped) > MOST_LINES:
        return size, []
    what = "the last row" if len(skipped) == 1 else f"the last {len(skipped)} rows"
    note = remark("footer", f"Skipped {what} as totals or remarks, from {quoted(skipped[0])}.")
    return size - sum(map(len, lines[end:])), [note]


def _cells(line: bytes, delimiter: str) -> list[str]:
    records = split_loosely(line.decode(errors="replace").strip("\r\n"), delimiter, 1, 1)
    return records[0].cells if records else []


def _is_footer(row: list[str], above: list[list[str]], layout: Layout) -> bool:
    filled = [(position, cell) for position, cell in enumerate(row) if cell]
    words = [(position, cell) for position, cell in filled if not is_number(cell)]
    alike = len({cell for _, cell in words}) == 1  # a merged label fills several cells
    if alike and _TOTAL.fullmatch(words[0][1]) and (words[0] == filled[0] or "" in row):
        return not _is_a_value(words[0][1], words[0][0], above, layout)
    first = filled[0][1]
    if len(filled) > 1 or len(layout.columns) < 2 or is_number(first) or first.count('"') % 2:
        return False
    # A lone phrase is a remark if it is marked or set apart. Otherwise it may be a cut-off row.
    table_above = next((cells for cells in reversed(above) if sum(map(bool, cells)) != 1), None)
    return first.startswith("# ") or (table_above == [] and " " in first)


def _is_a_value(word: str, position: int, above: list[list[str]], layout: Layout) -> bool:
    """Whether the word is an ordinary value of its column, as in poor, average, good."""
    if any(row[position : position + 1] == [word] for row in above):
        return True
    return any(
        column.position == position and cells.counts()[cells.among({word})].sum() > 1
        for column, cells in layout.sample.items()
    )
