"""What a parser is asked for and gives back, and the parser that can read any piece."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.errors import UserError, count
from mlcli.data.sources.cells import Cells
from mlcli.data.sources.csv.layout import Layout
from mlcli.data.sources.csv.records import SPACES, Record, decode, split_strictly
from mlcli.data.sources.numbers import plain_numbers, plain_with_gaps


@dataclass(frozen=True)
class Request:
    layout: Layout
    numeric: list[int]  # positions that are expected to hold plain numbers and gaps
    text: list[int]
    gaps: frozenset[str]  # the spellings of a gap that the head of the file shows


@dataclass
class Parsed:
    numbers: Floats  # (rows, numeric positions)
    text: dict[int, Cells]
    gaps: set[str] = field(default_factory=set)  # spellings met among the numbers
    spoiled: set[int] = field(default_factory=set)  # numeric positions that hold something else

    def convert(self, place: int, texts: Sequence[str], request: Request) -> None:
        """Fill a column of `numbers` from its text."""
        style = request.layout.style
        if (numbers := plain_numbers(texts, style.mark)) is not None:
            self.numbers[:, place] = numbers
        elif found := plain_with_gaps(Cells.of(texts), style):
            self.numbers[:, place] = found[0]
            self.gaps |= found[1]
        else:
            self.spoiled.add(request.numeric[place])


def parse_with_csv(data: bytes, first_line: int, request: Request) -> Parsed:
    rows = [record.cells for record in records_of(data, first_line, request.layout)]
    columns = list(zip(*rows, strict=True)) or [()] * request.layout.width
    text = {position: Cells.of(columns[position]) for position in request.text}
    parsed = Parsed(np.empty((len(rows), len(request.numeric))), text)
    for place, position in enumerate(request.numeric):
        parsed.convert(place, columns[position], request)
    return parsed


def records_of(data: bytes, first_line: int, layout: Layout) -> list[Record]:
    """A piece's rows, all of the right width."""
    text = decode(data, layout.label, first_line)
    records = split_strictly(text, layout.delimiter, first_line, layout.label)
    for record in records:
        if len(record.cells) != layout.width:
            unfinished = record is records[-1] and not text.endswith("\n")
            raise UserError(_ragged(record, layout, unfinished))
    return records


def _ragged(record: Record, layout: Layout, unfinished: bool) -> str:
    if len(record.cells) > layout.width:
        mark = "a space" if layout.delimiter == SPACES else repr(layout.delimiter)
        advice = f"Remove the extra cell, or put quotes round a cell that holds {mark}."
    elif unfinished:
        advice = "The file seems to be cut off: get a whole copy, or remove this row."
    else:
        advice = "Add the missing cells, or remove the row."
    return (
        f"{layout.label}, line {record.line}: this row has {count(len(record.cells), 'cell')}, "
        f"but the table has {layout.width}. {advice}"
    )
