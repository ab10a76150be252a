"""Turn spans of a piece's bytes into cells, decoding each distinct text once."""

import numpy as np

from mlcli.core.arrays import Array, Ints
from mlcli.core.compiled import compiled, helper
from mlcli.data.sources.cells import Cells

PIECES = 100  # as if there were this many, since the route was chosen for the whole file
STEP = 7  # bytes compared at once; eight would reach the sign bit
MIXER, POSITIVE = 0x2545F4914F6CDD1D, 2**63 - 1


def cells_at(data: bytes, words: Ints, spans: Ints) -> Cells:
    """`spans` has each cell's start and end, and words[at] holds the eight bytes from `at` on."""
    slots = np.full(2 << len(spans).bit_length(), -1)
    codes, distinct = np.empty(len(spans), np.int32), np.empty_like(spans)
    found = _number_spans.sized(len(data) * PIECES)(words, spans, slots, codes, distinct)
    texts = [
        data[start:end].decode() for start, end in zip(*distinct[:found].T.tolist(), strict=True)
    ]
    cells = Cells.of([text[1:-1].replace('""', '"') if '"' in text else text for text in texts])
    return Cells(cells.values, codes if len(cells.values) == found else cells.codes[codes])


@compiled
def _number_spans(words: Ints, spans: Ints, slots: Ints, codes: Array, distinct: Ints) -> int:
    """Number the texts in order of appearance, with `slots` as an open hash table."""
    found, mask = 0, len(slots) - 1
    for cell in range(len(spans)):
        start, end = int(spans[cell, 0]), int(spans[cell, 1])
        key = 0
        for at in range(start, end, STEP):
            key = (key ^ key >> 29 ^ _part(words, at, end)) * MIXER & POSITIVE
        slot = (key ^ key >> 29) * MIXER >> 32 & mask
        while slots[slot] >= 0:
            other, other_end = int(distinct[slots[slot], 0]), int(distinct[slots[slot], 1])
            if other_end - other == end - start and _same(words, start, other, end - start):
                break
            slot = (slot + 1) & mask
        if slots[slot] < 0:
            slots[slot], distinct[found, 0], distinct[found, 1] = found, start, end
            found += 1
        codes[cell] = slots[slot]
    return found


@helper
def _same(words: Ints, first: int, second: int, length: int) -> bool:
    difference = 0
    for at in range(0, length, STEP):
        ours = _part(words, first + at, first + length)
        difference |= ours ^ _part(words, second + at, second + length)
    return difference == 0


@helper
def _part(words: Ints, at: int, end: int) -> int:
    return int(words[at]) & (1 << 8 * min(end - at, STEP)) - 1
