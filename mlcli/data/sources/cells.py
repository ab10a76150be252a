"""A column of text, held as its distinct values so that each rule runs once per value."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Array, Bools, Ints
from mlcli.data.names import tidy


@dataclass(frozen=True)
class Cells:
    values: list[str]  # distinct and tidied; each occurs in some row
    codes: Array  # each row's place in `values`

    @staticmethod
    def of(texts: Sequence[str]) -> Cells:
        return Cells.coded(*_number(texts))

    @staticmethod
    def coded(spellings: list[str], codes: Array) -> Cells:
        """From distinct spellings, some of which may tidy to one value."""
        tidied = list(map(str.strip if "".join(spellings).isascii() else tidy, spellings))
        if tidied == spellings:
            return Cells(spellings, codes)
        values, merged = _number(tidied)
        return Cells(values, merged[codes])

    @staticmethod
    def joined(parts: Sequence[Cells]) -> Cells:
        if len(parts) == 1:
            return parts[0]
        values, merged = _number([*part.values for part in parts])
        merged = merged.astype(np.int32)  # a long column's codes would rival the matrix in size
        starts = np.cumsum([0, *(len(part.values) for part in parts)])
        codes = [merged[start:][part.codes] for start, part in zip(starts, parts, strict=False)]
        return Cells(values, np.concatenate([merged[:0], *codes]))

    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.values))

    def among(self, spellings: frozenset[str] | set[str]) -> Bools:
        """For each value, whether it is one of `spellings`."""
        return np.fromiter(map(spellings.__contains__, self.values), bool, len(self.values))

    def first_row(self, marked: Bools) -> int:
        """The first row that holds one of the marked values."""
        return int(marked[self.codes].argmax())

    def at(self, row: int) -> str:
        return self.values[int(self.codes[row])]

    def take(self, rows: Bools) -> Cells:
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.values)) > 0
        values = [value for value, kept in zip(self.values, used.tolist(), strict=True) if kept]
        return Cells(values, (np.cumsum(used) - 1)[codes])

    def spelled(self) -> Array:
        return np.array(self.values, dtype=object)[self.codes]


def _number(texts: Sequence[str]) -> tuple[list[str], Ints]:
    """The distinct texts in order of appearance, and each text's place among them."""
    distinct = list(dict.fromkeys(texts))
    if len(distinct) == len(texts):
        return distinct, np.arange(len(texts))
    places = dict(zip(distinct, range(len(distinct)), strict=True))
    return distinct, np.fromiter(map(places.__getitem__, texts), np.int64, len(texts))
