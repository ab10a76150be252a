"""What every format is read into. Rows and columns are dropped in place, with no second matrix."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count

import numpy as np

from mlcli.core.arrays import Bools, Floats, Ints
from mlcli.core.notes import Note, Notes, remark
from mlcli.data.names import match_column, quoted, quoted_list
from mlcli.data.sources.cells import Cells
from mlcli.data.sources.numbers import NumberStyle

SAMPLE_ROWS = 1000
SAMPLE_CELLS = 20_000
FEWEST_SAMPLED = 30
MOVED_CELLS = 2**17


@dataclass(frozen=True)
class Column:
    name: str
    position: int  # among a row's cells, from 0
    named: bool  # by the file
    repeats: str = ""  # the name that it had, if an earlier column has that too
    inputs: frozenset[Column] = frozenset()  # those of the file from which it is derived

    @property
    def origins(self) -> frozenset[Column]:
        return self.inputs or frozenset([self])


@dataclass(frozen=True)
class Heading:
    """What is known of a table before its rows are read."""

    label: str  # what messages call it
    header_line: int | None  # None if the columns have no names of their own
    sample: dict[Column, Cells]  # the first rows
    style: NumberStyle

    @cached_property
    def columns(self) -> list[Column]:
        return list(self.sample)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def repeated(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(column.repeats for column in self.columns if column.repeats))

    def notes(self) -> list[Note]:
        """On what was guessed in reading the top of the table."""
        if not self.repeated:
            return []
        later = quoted_list(column.name for column in self.columns if column.repeats)
        text = f"More than one column is called {quoted_list(self.repeated)}"
        return [remark("repeated-names", f"{text}, so the later ones are numbered: {later}.")]

    def find(self, given: str) -> Column:
        return self.columns[match_column(given, self.names)]


@dataclass(frozen=True)
class Wanted:
    features: Sequence[Column]  # each gets a place in the matrix
    others: Sequence[Column]
    as_text: Collection[Column]  # those whose spelling matters, even if they look like numbers


@dataclass
class RawTable:
    """The columns that were asked for. Each is in `text`, or else is plain numbers."""

    heading: Heading
    slots: dict[Column, int]  # the features' places in `matrix`; those of text are not yet filled
    matrix: Floats
    aside: dict[Column, Floats]  # numbers that are not features
    text: dict[Column, Cells]
    rows: Ints  # each row's place among the rows read, counted from 1
    gaps: frozenset[str]  # spellings that mark gaps in the file's number columns
    locate: Callable[[int], str] = str  # names the row at a place, counted from 0
    lost_blank_lines: bool = False  # in a single column, whose writer may have meant them as gaps
    takes_flags: bool = True  # or else advice on a bad cell should name none
    digest: str = ""  # SHA-256 of the source
    notes: Notes = field(default_factory=Notes)

    @property
    def text_gaps(self) -> frozenset[str]:
        """The spellings that are gaps in text: the user's, and those of the number columns."""
        return self.gaps | self.heading.style.missing

    def numbers(self, column: Column) -> Floats:
        return self.aside[column] if column in self.aside else self.matrix[:, self.slots[column]]

    def fill(self, column: Column, values: Floats) -> None:
        """Write a feature into the matrix. Plain numbers are there already."""
        if column in self.text:
            self.numbers(column)[:] = values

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
        """Name the file, line and column of a cell."""
        line = self.locate(int(self.rows[row]) - 1)
        return f"{line}, column {quoted(column.name)}" if column else line

    def cite(self, column: Column, marked: Bools) -> str:
        """Name and quote the first cell of text that holds one of the marked values."""
        row = self.text[column].first_row(marked)
        return f"{self.where(row, column)}: {quoted(self.text[column].at(row))}"


def sample_size(width: int) -> int:
    """How many rows a heading's sample takes."""
    return max(FEWEST_SAMPLED, min(SAMPLE_ROWS, SAMPLE_CELLS // width))


def number_repeats(columns: Sequence[Column]) -> list[Column]:
    """Call a second `length` `length_2`, unless another column has that name."""
    taken, seen, distinct = {column.name for column in columns}, set(), []
    for column in columns:
        name = column.name
        if name in seen:
            name = next(new for at in count(2) if (new := f"{column.name}_{at}") not in taken)
            taken.add(name)
        seen.add(name)
        distinct.append(
            column if name == column.name else replace(column, name=name, repeats=column.name)
        )
    return distinct


def _compact(matrix: Floats, rows: Ints, columns: list[int] | None) -> Floats:
    """Keep some rows and columns in the matrix's own memory. Cells only ever move backwards."""
    if columns is None and (not len(rows) or rows[-1] == len(rows) - 1):
        return matrix[: len(rows)]
    width = matrix.shape[1] if columns is None else len(columns)
    kept = matrix.reshape(-1)[: len(rows) * width].reshape(len(rows), width)
    step = max(1, MOVED_CELLS // max(matrix.shape[1], 1))
    places = np.array(columns or (), dtype=np.intp)
    for start in range(0, len(rows), step):
        block = matrix[rows[start : start + step]]
        kept[start : start + step] = block if columns is None else block.take(places, axis=1)
    return kept
