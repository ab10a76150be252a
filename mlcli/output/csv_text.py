"""Write CSV quickly, and so that a spreadsheet does not run a user's text as a formula."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from msgspec import json

from mlcli.core.arrays import Floats
from mlcli.experiment.convert import NUMBER
from mlcli.experiment.rows import Column

DIGITS = 7
BLOCK_CELLS = 100_000
GUARD_NOTE = "In CSV, text that a spreadsheet would run as a formula has a ' in front."

_FORMULA = re.compile(rf"(?![+-]\Z)(?!{NUMBER}\Z)[=+\-@\t\r]")
_NEEDS_QUOTES = re.compile(r'[",\r\n]|\A | \Z')
_POWERS = np.array([float(10**power) for power in range(23)])  # all that are exact


class CsvWriter:
    def __init__(self, *, guard_formulas: bool = True) -> None:
        self._guard_formulas = guard_formulas
        self.guarded = False  # whether any cell has needed it

    def rows(self, rows: Iterable[Sequence[Any]]) -> bytes:
        """A small table of plain values."""
        return b"".join(b",".join(map(self._cell, row)) + b"\n" for row in rows)

    def columns(self, columns: Sequence[Column], *, header: bool = True) -> Iterator[bytes]:
        """A table of any length, in pieces."""
        if header:
            yield self.rows([_distinct([column.name for column in columns])])
        labels = [np.array([*map(self._cell, each.labels), b""], dtype=object) for each in columns]
        step = max(BLOCK_CELLS // len(columns), 1)
        for start in range(0, len(columns[0].values), step):
            cells = [
                texts[values].tolist() if column.labels else self._cells(values, column.rounded)
                for column, texts in zip(columns, labels, strict=True)
                for values in [column.values[start : start + step]]
            ]
            yield b"\n".join(map(b",".join, zip(*cells, strict=True))) + b"\n"

    def _cells(self, values: Any, rounded: bool) -> list[bytes]:
        if values.dtype.kind not in "fiu":
            return [self._cell(value) for value in values.tolist()]
        # The JSON encoder writes the shortest exact digits, many times faster than `repr`.
        listed = json.encode((_rounded(values) if rounded else values).tolist())
        return listed[1:-1].replace(b"null", b"").split(b",")

    def _cell(self, value: Any) -> bytes:
        if not isinstance(value, str):
            return b"" if value is None or value != value else str(value).encode()
        if self._guard_formulas and _FORMULA.match(value):
            value, self.guarded = "'" + value, True
        if _NEEDS_QUOTES.search(value):
            value = '"' + value.replace('"', '""') + '"'
        return str(value).encode(errors="backslashreplace")


def _rounded(values: Floats) -> Floats:
    with np.errstate(all="ignore"):
        places = DIGITS - 1 - np.floor(np.log10(np.abs(values)))
    usual = (places >= 0) & (places < len(_POWERS))
    scale = _POWERS[np.where(usual, places, 0).astype(np.int64)]
    rounded: Floats = np.rint(values * scale) / scale
    extreme = np.flatnonzero(~usual & (values != 0))
    rounded[extreme] = [float(f"{value:.{DIGITS}g}") for value in values[extreme].tolist()]
    return rounded


def _distinct(names: list[str]) -> list[str]:
    """A user's column may share its name with one of ours, such as `row`."""
    distinct: dict[str, None] = {}
    for name in names:
        while name in distinct:
            name += "_"
        distinct[name] = None
    return list(distinct)
