"""Passes over one shard of the rows: sample them, divide a leaf, and add up its histogram.

A row's gradient and hessian are rounded to whole numbers, up or down by chance so that sums have
no bias, and packed with a count of 1 into one integer. A bin then costs one addition, and the sums
are exact, so that neither threads nor subtraction can change them.
"""

import numpy as np

from mlcli.algorithms.boosting.bins import BINS
from mlcli.algorithms.boosting.growth.state import (
    END,
    OTHERS,
    READ_AHEAD,
    SAMPLED,
    START,
    WORD_BINS,
    G,
    H,
    N,
    Round,
    Rows,
    Table,
    scramble,
)
from mlcli.algorithms.boosting.packed import partition
from mlcli.algorithms.trees.growth.state import unsigned
from mlcli.algorithms.trees.packed import View
from mlcli.core.compiled import helper, prefetch

HALF = WORD_BINS // 2
DRAWS = 1 << 16
GOLDEN = 40_503  # steps of this size, of all DRAWS, spread out the most evenly


@helper
def start_root(
    table: Table, subsample: float, this: Round, tree: int, rows: Rows, shard: int
) -> None:
    """Pack the shard's rows, and put those that are sampled first."""
    shards, size = rows.spans.shape[0], len(rows.packed)
    start, end = unsigned(size * shard // shards), size * (shard + 1) // shards
    booster = unsigned(tree * table.fitted.shape[0] // len(this.sizes))
    per_gradient, per_hessian = 1 / this.units[tree, G], 1 / this.units[tree, H]
    low, high = table.count_bits, 2 * table.count_bits + table.value_bits
    seed = unsigned(this.seeds[tree])
    for at in range(end - start):
        row = start + at
        nudge = np.int32((seed + row) * GOLDEN & DRAWS - 1) / DRAWS + 0.5 / DRAWS
        # By way of 32 bits, which the processor converts several at a time.
        gradient = np.int32(np.floor(this.gradients[tree, row] * per_gradient + nudge))
        hessian = np.int32(this.hessians[tree, row] * per_hessian + nudge)
        rows.packed[row] = (np.int64(gradient) << high) + (np.int64(hessian) << low) + 1
    sampled, chance = 0, int(subsample * 2**32)
    for at in range(end - start):
        row = start + at
        drawn = table.fitted[booster, row] & (subsample == 1 or scramble(seed + row) < chance)
        rows.order[start + sampled] = rows.order[unsigned(end - 1 - at + sampled)] = row
        sampled += drawn
    spans = rows.spans
    spans[shard, 0, SAMPLED, START], spans[shard, 0, OTHERS, END] = start, end
    spans[shard, 0, SAMPLED, END] = spans[shard, 0, OTHERS, START] = start + sampled


@helper
def divide(binned: View, this: Round, split: int, leaf: int, rows: Rows, shard: int) -> None:
    """Give a new leaf its rows."""
    spans, parent, column = rows.spans, this.parent[split], this.column[split]
    for part in range(spans.shape[2]):
        start, end = spans[shard, parent, part, START], spans[shard, parent, part, END]
        middle = partition(binned, column, this.staying, split, rows.order, rows.spare, start, end)
        spans[shard, parent, part, END] = spans[shard, leaf, part, START] = middle
        spans[shard, leaf, part, END] = end


@helper
def add_up(table: Table, rows: Rows, shard: int, leaf: int, histograms: View, slot: int) -> None:
    """A block of rows and a word of columns at a time, so that the tally stays in the cache."""
    most, length = (1 << table.count_bits) - 1, len(rows.packed)
    block, tally = rows.block[shard * most :], rows.tally[shard * WORD_BINS * BINS :]
    start, end = rows.spans[shard, leaf, SAMPLED, START], rows.spans[shard, leaf, SAMPLED, END]
    for kind in range(3):
        for place in range(histograms.shape[2]):
            histograms[slot, kind, place] = 0
    for first in range(start, end, most):
        order, size = rows.order[first:], min(most, end - first)
        for at in range(size):
            block[at] = rows.packed[order[at]]
        for word in range(len(table.words) // length):
            is_full = len(table.is_category) - word * WORD_BINS > HALF
            _count(table.words[word * length :], order, block, size, tally, is_full)
            _unpack(table, word, tally, histograms, slot)


@helper
def _count(words: View, order: View, block: View, size: int, tally: View, is_full: bool) -> None:
    for at in range(size):
        prefetch(words, order[at + READ_AHEAD])
        bins, packed = words[order[at]], block[at]
        for byte in range(HALF):  # with constant counts, the compiler unrolls these
            tally[byte * BINS + (bins >> 8 * byte & 255)] += packed
        if is_full:
            for byte in range(HALF, WORD_BINS):
                tally[byte * BINS + (bins >> 8 * byte & 255)] += packed


@helper
def _unpack(table: Table, word: int, tally: View, histograms: View, slot: int) -> None:
    """Empty the tally into the histogram, before its fields can overflow."""
    low, high = table.count_bits, 2 * table.count_bits + table.value_bits
    for byte in range(WORD_BINS):
        first = unsigned(table.starts[word * WORD_BINS + byte])
        for own in range(table.starts[word * WORD_BINS + byte + 1] - first):
            packed, tally[byte * BINS + own] = tally[byte * BINS + own], 0
            histograms[slot, G, first + own] += packed >> high
            histograms[slot, H, first + own] += (packed & (1 << high) - 1) >> low
            histograms[slot, N, first + own] += packed & (1 << low) - 1


@helper
def mark_leaves(this: Round, tree: int, first: int, rows: Rows, shard: int) -> None:
    for leaf in range(this.sizes[tree]):
        for part in range(rows.spans.shape[2]):
            start = unsigned(rows.spans[shard, leaf, part, START])
            for at in range(rows.spans[shard, leaf, part, END] - start):
                this.leaves[tree, rows.order[start + at]] = first + leaf
