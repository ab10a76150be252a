"""Write CSV quickly, and so that a spreadsheet does not run a user's text as a formula."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
from msgspec import json

from mlcli.config.convert import NUMBER
from mlcli.core.arrays import Floats
from mlcli.core.notes import remark
from mlcli.result.rows import OutputColumn, distinct_names

DIGITS = 7
MOST_PLACES = 308  # the greatest power of ten that is finite
BLOCK_CELLS = 100_000
GUARD_NOTE = remark(
    "formula-guard", "In CSV, text that a spreadsheet would run as a formula has a ' in front."
)

_FORMULA = re.compile(rf"(?![+-]\Z)(?!{NUMBER}\Z)[=+\-@\t\r]")
_NEEDS_QUOTES = re.compile(r'[",\r\n]|\A | \Z')
_POWERS = np.array([float(10**power) for power in range(23)])  # all that are exact


class CsvWriter:
    def __init__(self, *, guard_formulas: bool = True) -> None:
        self._guard_formulas = guard_formulas
        self.guarded = False  # whether any cell has needed it

    def rows(self, header: list[str], rows: Iterable[Sequence[Any]] = ()) -> bytes:
        """A small table of plain values."""
        lines = [distinct_names(header), *rows]
        return b"".join(b",".join(map(self._cell, line)) + b"\n" for line in lines)

    def columns(self, columns: Sequence[OutputColumn], *, header: bool = True) -> Iterator[bytes]:
        """A table of any length, in pieces."""
        if header:
            yield self.rows([column.name for column in columns])
        # Neighbouring columns of numbers go together, which spares a string for each cell.
        writers: list[Callable[[slice], list[bytes]]] = []
        for (numeric, _), run in groupby(columns, lambda at: (_holds_numbers(at), at.rounded)):
            if numeric:
                writers.append(partial(_numbers, list(run)))
            else:
                writers += map(self._text_writer, run)
        step = max(BLOCK_CELLS // len(columns), 1)
        for start in range(0, len(columns[0].values), step):
            parts = [write(slice(start, start + step)) for write in writers]
            yield b"\n".join(map(b",".join, zip(*parts, strict=True))) + b"\n"

    def _text_writer(self, column: OutputColumn) -> Callable[[slice], list[bytes]]:
        if not column.labels:
            return lambda rows: [*map(self._cell, column.values[rows].tolist())]
        texts = np.array([*map(self._cell, column.labels), b""], dtype=object)
        return lambda rows: texts[column.values[rows]].tolist()

    def _cell(self, value: Any) -> bytes:
        if not isinstance(value, str):
            return b"" if value is None or value != value else str(value).encode()
        if self._guard_formulas and _FORMULA.match(value):
            value, self.guarded = "'" + value, True
        if _NEEDS_QUOTES.search(value):
            value = '"' + value.replace('"', '""') + '"'
        return str(value).encode(errors="backslashreplace")


def _holds_numbers(column: OutputColumn) -> bool:
    return not column.labels and column.values.dtype.kind in "fiu"


def _numbers(columns: Sequence[OutputColumn], rows: slice) -> list[bytes]:
    """The JSON encoder writes the shortest exact digits, many times faster than `repr`."""
    parts = [column.values[rows] for column in columns]
    if columns[0].rounded:  # all at once, as there may be a column for each of many classes
        block = np.array(parts).T
        listed = json.encode(_rounded(block.ravel()).reshape(block.shape).tolist())
    else:
        listed = json.encode([*zip(*(part.tolist() for part in parts), strict=True)])
    return listed[2:-2].replace(b"null", b"").split(b"],[")


def _rounded(values: Floats) -> Floats:
    with np.errstate(all="ignore"):
        places = DIGITS - 1 - np.floor(np.log10(np.abs(values)))
    usual = (places >= 0) & (places < len(_POWERS))
    scale = _POWERS[np.where(usual, places, 0).astype(np.int64)]
    rounded: Floats = np.rint(values * scale) / scale
    tiny = (places >= len(_POWERS)) & (places <= MOST_PLACES)
    rounded[tiny] = _rounded_far_down(values[tiny], places[tiny])
    extreme = np.flatnonzero(~usual & ~tiny & (values != 0))
    rounded[extreme] = [float(f"{value:.{DIGITS}g}") for value in values[extreme].tolist()]
    return rounded


def _rounded_far_down(values: Floats, places: Floats) -> Floats:
    """Many probabilities are this small. Their powers of ten are not exact, so go through text."""
    pairs = np.column_stack([np.rint(np.abs(values) * 10**places), -places]).astype(np.int64)
    text = json.encode(pairs.ravel().tolist()).replace(b",-", b"e-")
    rounded: Floats = np.copysign(json.decode(text), values)
    return rounded
