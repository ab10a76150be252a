"""Columns that are already in memory as a source: a DataFrame, or rows written in a config."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
lazy from pandas import DataFrame, Series
lazy from pandas.util import hash_pandas_object

from mlcli.core.arrays import Array
from mlcli.core.errors import UserError
from mlcli.core.parallel import map_blocks
from mlcli.data.names import tidy
from mlcli.data.sources.cells import Cells
from mlcli.data.sources.numbers import detect_style, gap_spellings
from mlcli.data.sources.source import Source
from mlcli.data.sources.table import SAMPLE_ROWS, Column, Heading, RawTable, Wanted, number_repeats
from mlcli.data.spec import DataSpec


def written_table(columns: Mapping[str, Sequence[str]], spec: DataSpec, label: str) -> RawTable:
    """From text, a list for each column. Its rows are named by number, after `label`."""
    text = {Column(name, at, True): Cells.of(columns[name]) for at, name in enumerate(columns)}
    rows = len(next(iter(columns.values())))
    table = typed_table(
        typed_heading(label, text, spec), Wanted(list(text), (), ()), rows, {}, text
    )
    table.takes_flags = False
    return table


class FrameSource(Source):
    """Read as the CSV that `to_csv(index=False)` writes would be, without the trip through text."""

    def __init__(
        self, frame: DataFrame, spec: DataSpec, name: str = "data", label: str = "the DataFrame"
    ) -> None:
        if frame.empty:
            raise UserError("the DataFrame has no rows, or no columns.")
        self.name, self._frame = name, frame
        sample = {
            Column(tidy(str(title)), at, True): _cells(frame.iloc[:SAMPLE_ROWS, at])
            for at, title in enumerate(frame.columns)
        }
        sample = dict(zip(number_repeats(list(sample)), sample.values(), strict=True))
        self.heading = typed_heading(label, sample, spec)

    def read(self, wanted: Wanted) -> RawTable:
        numbers, text = {}, {}
        for column in (*wanted.features, *wanted.others):
            series = self._frame.iloc[:, column.position]
            if series.dtype.kind in "fiu" and column not in wanted.as_text:
                numbers[column] = series.to_numpy(np.float64, na_value=np.nan)
            if column not in numbers or np.isinf(numbers[column]).any():  # text shows the cell
                numbers.pop(column, None)
                text[column] = _cells(series)
        table = typed_table(self.heading, wanted, len(self._frame), numbers, text)
        table.notes += self.heading.notes()
        rows = hash_pandas_object(self._frame, index=False).to_numpy().tobytes()
        table.digest = hashlib.sha256(repr(self.heading.names).encode() + rows).hexdigest()
        return table


def as_frame(columns: Mapping[str, Array], like: DataFrame) -> DataFrame:
    """With the index of `like`, so that the two line up."""
    return DataFrame(dict(columns), index=like.index)


def plain_columns(frame: DataFrame) -> Iterator[tuple[str, Array, list[str]]]:
    """Each column's name and finite numbers, or else its places among some spellings."""
    for name, series in frame.items():
        numeric = isinstance(series.dtype, np.dtype) and series.dtype.kind in "fiu"
        if numeric and not np.isinf(series).any():
            yield str(name), series.to_numpy(), []
        else:
            yield str(name), *_spellings(series)


def typed_heading(label: str, sample: dict[Column, Cells], spec: DataSpec) -> Heading:
    missing = frozenset(map(tidy, spec.missing))
    return Heading(label, 1, sample, detect_style(sample.values(), ",", spec.decimal, missing))


def typed_table(
    heading: Heading,
    wanted: Wanted,
    rows: int,
    numbers: dict[Column, Array],
    text: dict[Column, Cells],
    above: int = 0,
) -> RawTable:
    """From whole columns. `above` counts the source's rows before these."""
    slots = {column: place for place, column in enumerate(wanted.features)}
    aside = {column: np.empty(rows) for column in numbers if column not in slots}
    seen = (*heading.sample.values(), *text.values())
    gaps = frozenset({""}).union(*(gap_spellings(cells, heading.style) for cells in seen))
    matrix = np.empty((rows, len(slots)))
    table = RawTable(heading, slots, matrix, aside, text, np.arange(1, rows + 1), gaps)
    table.locate = lambda place: f"{heading.label} row {above + place + 1}"
    pairs = [(table.numbers(column), values) for column, values in numbers.items()]

    def fill(block: slice) -> None:  # a block of rows stays in the cache from column to column
        for place, values in pairs:
            place[block] = values[block]

    map_blocks(fill, rows)
    return table


def _spellings(series: Series[Any]) -> tuple[Array, list[str]]:
    """Each distinct value is spelled once. A gap, whose code is -1, is blank."""
    codes, distinct = series.factorize()
    return codes, [*distinct.astype(str).tolist(), ""]


def _cells(series: Series[Any]) -> Cells:
    codes, spellings = _spellings(series)
    spelled = Cells.of(spellings)
    return Cells(spelled.values, spelled.codes[codes]).take(np.ones(len(codes), dtype=bool))
