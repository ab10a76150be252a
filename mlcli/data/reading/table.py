"""Parse the pieces of a source, on threads, straight into one matrix."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from mlcli.core.arrays import Bools, Floats, Ints
from mlcli.core.errors import UserError, count
from mlcli.core.limits import require_memory
from mlcli.core.parallel import parallel_map
from mlcli.data.names import quoted
from mlcli.data.reading.cells import Cells
from mlcli.data.reading.layout import Column, Layout
from mlcli.data.reading.numbers import gap_spellings, plain_with_gaps, read_numbers
from mlcli.data.reading.parsing import Parsed, Request, records_of
from mlcli.data.reading.pieces import Piece
from mlcli.data.reading.records import unix_lines
from mlcli.data.reading.routes import parse_piece

MOVED_CELLS = 2**17


@dataclass
class Table:
    """The columns that were asked for. Each is in `text`, or else is plain numbers."""

    layout: Layout
    slots: dict[Column, int]  # the features' places in `matrix`; those of text are not yet filled
    matrix: Floats
    aside: dict[Column, Floats]  # numbers that are not features
    text: dict[Column, Cells]
    rows: Ints  # each row's place among the rows read, counted from 1
    gaps: frozenset[str]  # spellings that mark gaps in the file's number columns
    pieces: list[tuple[Piece, int]]  # each with its number of rows
    notes: list[str] = field(default_factory=list)

    def numbers(self, column: Column) -> Floats:
        return self.aside[column] if column in self.aside else self.matrix[:, self.slots[column]]

    def keep_rows(self, kept: Bools) -> None:
        if not kept.all():
            self.matrix = _compact(self.matrix, np.flatnonzero(kept), None)
            self.aside = {column: values[kept] for column, values in self.aside.items()}
            self.text = {column: cells.take(kept) for column, cells in self.text.items()}
            self.rows = self.rows[kept]

    def keep_features(self, columns: Sequence[Column]) -> None:
        if len(columns) < len(self.slots):
            places = [self.slots[column] for column in columns]
            self.matrix = _compact(self.matrix, np.arange(len(self.rows)), places)
            self.slots = {column: place for place, column in enumerate(columns)}

    def where(self, row: int, column: Column | None = None) -> str:
        """Name the file, line and column of a cell. Only a fault pays for finding the line."""
        place = int(self.rows[row]) - 1
        for piece, rows in self.pieces:
            if place < rows:
                records = records_of(unix_lines(piece.read()), piece.first_line, self.layout)
                break
            place -= rows
        line = f"{self.layout.label}, line {records[place].line}"
        return f"{line}, column {quoted(column.name)}" if column else line


def read_table(
    layout: Layout,
    pieces: Sequence[Piece],
    size: int,
    features: Sequence[Column],
    others: Collection[Column],
    as_text: Collection[Column],
) -> Table:
    """Read the columns. `size` is that of the whole source in bytes, which picks the parser."""
    wanted = [*features, *others]
    numeric = [column for column in wanted if column not in as_text and _is_plain(column, layout)]
    while True:
        table, spoiled = _read(layout, pieces, size, features, wanted, numeric)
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
    layout: Layout,
    pieces: Sequence[Piece],
    size: int,
    features: Sequence[Column],
    wanted: list[Column],
    numeric: list[Column],
) -> tuple[Table, set[int]]:
    style = layout.style
    gaps = {""}.union(*(gap_spellings(cells, style) for cells in layout.sample.values()))
    text = sorted(set(wanted) - set(numeric), key=lambda column: column.position)
    margins = sorted(set(range(layout.width)) - {column.position for column in layout.columns})
    request = Request(
        layout,
        [column.position for column in numeric],
        [column.position for column in text] + margins,
        frozenset(gaps | style.missing),
    )
    starts = np.cumsum([0, *(piece.lines for piece in pieces)])
    lines = int(starts[-1])
    require_memory(
        8 * lines * len(wanted),
        f"reading {count(lines, 'row')} of {count(len(wanted), 'column')}",
        "Choose fewer columns with --features, or use a sample of the rows.",
    )
    slots = {column: place for place, column in enumerate(features)}
    matrix = np.empty((lines, len(features)))
    aside = {column: np.empty(lines) for column in numeric if column not in slots}
    filled = [slots[column] for column in numeric if column in slots]  # these come first
    targets = slice(None) if len(filled) == len(features) else filled

    def store(number: int) -> tuple[int, Parsed]:
        parsed = parse_piece(pieces[number], request, size)
        numbers, parsed.numbers = parsed.numbers, np.empty(0)
        rows = slice(starts[number], starts[number] + len(numbers))
        matrix[rows, targets] = numbers[:, : len(filled)]
        for place, values in enumerate(aside.values(), len(filled)):
            values[rows] = numbers[:, place]
        return len(numbers), parsed

    outcomes = parallel_map(store, range(len(pieces)))
    counts, parts = [rows for rows, _ in outcomes], [parsed for _, parsed in outcomes]
    used = np.zeros(lines, dtype=bool)  # blank lines and quoted line breaks leave holes
    for start, rows in zip(starts, counts, strict=False):
        used[start : start + rows] = True
    table = Table(
        layout, slots, matrix, aside, {}, np.cumsum(used), frozenset(),
        list(zip(pieces, counts, strict=True)),
    )  # fmt: skip
    table.keep_rows(used)
    joined = {at: Cells.joined([part.text[at] for part in parts]) for at in request.text}
    table.text = {column: joined[column.position] for column in text}
    table.gaps = frozenset(gaps).union(
        *(part.gaps for part in parts),
        *(gap_spellings(cells, style) for cells in table.text.values()),
    )
    for position in margins:
        _require_blank(table, joined[position])
    return table, set().union(*(part.spoiled for part in parts))


def _require_blank(table: Table, margin: Cells) -> None:
    filled = ~margin.among({""})
    if filled.any():
        row = margin.first_row(filled)
        raise UserError(
            f"{table.where(row)}: {quoted(margin.at(row))} stands outside the table's columns. "
            "Remove it, or give its column a name."
        )


def _compact(matrix: Floats, rows: Ints, columns: list[int] | None) -> Floats:
    """Keep some rows and columns in the matrix's own memory. Cells only ever move backwards."""
    if columns is None and (not len(rows) or rows[-1] == len(rows) - 1):
        return matrix[: len(rows)]
    width = matrix.shape[1] if columns is None else len(columns)
    kept = matrix.reshape(-1)[: len(rows) * width].reshape(len(rows), width)
    step = max(1, MOVED_CELLS // max(matrix.shape[1], 1))
    for start in range(0, len(rows), step):
        block = matrix[rows[start : start + step]]
        kept[start : start + step] = block if columns is None else block[:, columns]
    return kept
