"""Parse the pieces of a source, on threads, straight into one matrix."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np

from mlcli.core.errors import UserError, count
from mlcli.core.limits import require_memory
from mlcli.core.parallel import parallel_map
from mlcli.data.names import quoted
from mlcli.data.sources.cells import Cells
from mlcli.data.sources.csv.layout import Layout
from mlcli.data.sources.csv.parsing import Parsed, Request, parse_with_csv, records_of
from mlcli.data.sources.csv.pieces import Piece
from mlcli.data.sources.csv.records import decode, unix_lines
from mlcli.data.sources.numbers import gap_spellings, plain_with_gaps, read_numbers
from mlcli.data.sources.table import Column, RawTable, Wanted
lazy from mlcli.data.sources.csv.with_pandas import parse_with_pandas

WORTH_PANDAS = 2 * 2**20  # bytes of source, from which it repays the time that it takes to load
KEPT_BYTES = 30 * 2**20  # never touched, so never resident
BUFFER_BYTES = 64 * 2**20  # of the pieces that are being parsed


def read_table(layout: Layout, pieces: Sequence[Piece], wanted: Wanted, size: int) -> RawTable:
    """`size` is that of the whole source, in bytes."""
    large = size > WORTH_PANDAS
    numeric = [
        column
        for column in (*wanted.features, *wanted.others)
        if column not in wanted.as_text and _is_plain(column, layout)
    ]
    while True:
        table, spoiled = _read(layout, pieces, wanted, numeric, large)
        if not spoiled:
            return table
        # These need the full rules, and their text to show if a cell is bad.
        numeric = [column for column in numeric if column.position not in spoiled]
        del table


def _is_plain(column: Column, layout: Layout) -> bool:
    cells, style = layout.sample[column], layout.style
    found = plain_with_gaps(cells, style)
    if found is None or np.isnan(found[0]).all():
        return False
    return style.mark not in style.doubtful or not read_numbers(cells, style).ambiguous.any()


def _read(
    layout: Layout, pieces: Sequence[Piece], wanted: Wanted, numeric: list[Column], large: bool
) -> tuple[RawTable, set[int]]:
    """The table, and the positions of the `numeric` columns that proved to be something else."""
    text = list({*wanted.features, *wanted.others} - set(numeric))
    margins = sorted(set(range(layout.width)) - {column.position for column in layout.columns})
    table = _empty_table(layout, sum(piece.lines for piece in pieces), wanted, numeric)
    request = Request(
        layout,
        [column.position for column in numeric],
        [column.position for column in text] + margins,
        table.gaps | layout.style.missing,
    )
    parts = _fill_numbers(table, pieces, numeric, request, large)
    # Popping frees each column's parts once they are joined.
    joins = parallel_map(lambda at: Cells.joined([p.text.pop(at) for p in parts]), request.text)
    joined = dict(zip(request.text, joins, strict=True))
    table.text = {column: joined[column.position] for column in text}
    table.gaps = table.gaps.union(
        *(part.gaps for part in parts),
        *(gap_spellings(cells, layout.style) for cells in table.text.values()),
    )
    for position in margins:
        _require_blank(table, joined[position])
    return table, set().union(*(part.spoiled for part in parts))


def _empty_table(layout: Layout, lines: int, wanted: Wanted, numeric: list[Column]) -> RawTable:
    width = len(wanted.features) + len(wanted.others)
    text = [layout.sample[column] for column in {*wanted.features, *wanted.others} - set(numeric)]
    require_memory(
        8 * lines * width + min(8 * lines * width, BUFFER_BYTES) + int(lines * _text_bytes(text)),
        f"reading {count(lines, 'row')} of {count(width, 'column')}",
        "Choose fewer columns with --features, or use a sample of the rows.",
    )
    slots = {column: place for place, column in enumerate(wanted.features)}
    aside = {column: np.empty(lines) for column in numeric if column not in slots}
    spellings = (gap_spellings(cells, layout.style) for cells in layout.sample.values())
    gaps = frozenset({""}).union(*spellings)
    return RawTable(layout, slots, np.empty((lines, len(slots))), aside, {}, np.arange(lines), gaps)


def _text_bytes(samples: list[Cells]) -> float:
    """For each row: a string, and its places in lists and a dict, wherever cells do not repeat."""
    unique = (cells.values for cells in samples if len(cells.values) > 0.9 * len(cells.codes))
    return sum(120 + sum(map(len, values)) / len(values) for values in unique)


def _fill_numbers(
    table: RawTable, pieces: Sequence[Piece], numeric: list[Column], request: Request, large: bool
) -> list[Parsed]:
    """Store each piece's numbers as soon as it is parsed, and return the rest of it."""
    starts = np.cumsum([0, *(piece.lines for piece in pieces)])
    slots = [table.slots[column] for column in numeric if column in table.slots]  # they come first
    targets = slice(None) if len(slots) == len(table.slots) else slots
    used = np.zeros(len(table.rows), dtype=bool)  # blank lines and quoted line breaks leave holes

    def store(number: int) -> tuple[int, Parsed]:
        parsed = _parse(pieces[number], request, large)
        numbers, parsed.numbers = parsed.numbers, np.empty(0)
        rows = slice(starts[number], starts[number] + len(numbers))
        used[rows] = True
        table.matrix[rows, targets] = numbers[:, : len(slots)]
        for place, values in enumerate(table.aside.values(), len(slots)):
            values[rows] = numbers[:, place]
        return len(numbers), parsed

    if large:
        # Freeing one large block makes glibc keep freed memory up to that size (see mallopt(3)).
        # Otherwise it hands each piece's buffers back, and pays for their pages again.
        np.empty(KEPT_BYTES, np.uint8)
    outcomes = parallel_map(store, range(len(pieces)))
    sizes = [(piece, rows) for piece, (rows, _) in zip(pieces, outcomes, strict=True)]
    table.locate = partial(_locate, request.layout, sizes)
    table.lost_blank_lines = request.layout.width == 1 and not used.all()
    table.keep_rows(used)
    table.rows = np.arange(1, len(table.rows) + 1)
    return [parsed for _, parsed in outcomes]


def _parse(piece: Piece, request: Request, large: bool) -> Parsed:
    data = unix_lines(piece.read())
    if not data.isascii() or b"\0" in data:
        decode(data, request.layout.label, piece.first_line)
    parsed = None
    if large:
        parsed = parse_with_pandas(data, request)
    parsed = parsed or parse_with_csv(data, piece.first_line, request)
    style = request.layout.style
    if style.mark in style.doubtful and re.search(rb"\.[0-9]{3}(?![0-9])", data):
        parsed.spoiled.update(request.numeric)  # 1.101 may be grouped, which only its text shows
    return parsed


def _locate(layout: Layout, pieces: list[tuple[Piece, int]], place: int) -> str:
    """The file and line of a row. Only a fault pays for finding it."""
    for piece, rows in pieces:
        if place < rows:
            records = records_of(unix_lines(piece.read()), piece.first_line, layout)
            break
        place -= rows
    return f"{layout.label}, line {records[place].line}"


def _require_blank(table: RawTable, margin: Cells) -> None:
    filled = ~margin.among({""})
    if filled.any():
        row = margin.first_row(filled)
        raise UserError(
            f"{table.where(row)}: {quoted(margin.at(row))} stands outside the table's columns. "
            "Remove it, or give its column a name."
        )
