"""The columns that were read. Rows and columns are dropped in place, without a second matrix."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from mlcli.core.arrays import Bools, Floats, Ints
from mlcli.data.names import quoted
from mlcli.data.sources.cells import Cells
from mlcli.data.sources.csv.layout import Column, Layout
from mlcli.data.sources.csv.parsing import records_of
from mlcli.data.sources.csv.pieces import Piece
from mlcli.data.sources.csv.records import unix_lines

MOVED_CELLS = 2**17


@dataclass
class RawTable:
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

    def lost_blank_lines(self) -> bool:
        """Whether a single column had blank lines, which their writer may have meant as gaps."""
        return self.layout.width == 1 and any(piece.lines > rows for piece, rows in self.pieces)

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
