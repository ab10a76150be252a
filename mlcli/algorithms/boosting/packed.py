"""Boosted trees as flat arrays, and the division of rows by a split.

A tree is the list of its splits, in the order in which they were made. It starts as leaf 0. Split
k divides an earlier leaf by one column: the rows in a set of bins stay, and the rest become leaf k.
One kind of split so serves numbers, categories and gaps.
"""

from typing import NamedTuple

import numpy as np

from mlcli.algorithms.trees.growth.state import unsigned
from mlcli.algorithms.trees.packed import View, read_only
from mlcli.core.arrays import Array, Floats, Ints
from mlcli.core.compiled import compiled, helper, repeated
from mlcli.core.parallel import BLOCK_ROWS, map_blocks

SET_BYTES = 32  # a bit for each bin


class Splits(NamedTuple):
    sizes: Ints  # each tree's leaves. Trees add to the outputs in turn
    parent: Array  # for each leaf, tree after tree: the leaf that it was split from
    column: Array
    staying: Array  # (leaves, SET_BYTES)
    values: Floats

    def add(self, binned: Array, totals: Floats) -> None:
        """Add the values of each row's leaves to (outputs, rows) `totals`."""
        most = int(self.sizes.max())

        def add_block(block: slice) -> None:
            rows = block.stop - block.start
            order, spare = np.empty((2, rows), np.uint32)
            add_leaves.sized(rows * len(self.sizes) * most.bit_length() * 2)(
                Splits(*map(read_only, self)),
                read_only(binned),
                block.start,
                block.stop,
                order.data,
                spare.data,
                np.empty((most, 2), np.int64).data,
                totals.data,
            )

        with repeated(binned.shape[1] // BLOCK_ROWS + 1):
            map_blocks(add_block, binned.shape[1])


@compiled
def add_leaves(
    trees: Splits,
    binned: View,
    start: int,
    end: int,
    order: View,
    spare: View,
    spans: View,
    totals: View,
) -> None:
    """Replay each tree's splits. A leaf's rows lie together in `order`, within its span."""
    first = 0
    for tree in range(len(trees.sizes)):
        for at in range(end - start):
            order[at] = start + at
        spans[0, 0], spans[0, 1] = 0, end - start
        for leaf in range(1, trees.sizes[tree]):
            split = first + leaf
            parent = trees.parent[split]
            low, high = spans[parent, 0], spans[parent, 1]
            middle = partition(
                binned, trees.column[split], trees.staying, split, order, spare, low, high
            )
            spans[parent, 1], spans[leaf, 0], spans[leaf, 1] = middle, middle, high
        output = unsigned(tree % totals.shape[0])
        for leaf in range(trees.sizes[tree]):
            low, value = unsigned(spans[leaf, 0]), trees.values[first + leaf]
            for at in range(spans[leaf, 1] - low):
                totals[output, order[low + at]] += value
        first += trees.sizes[tree]


@helper
def partition(
    binned: View,
    column: int,
    staying: View,
    split: int,
    order: View,
    spare: View,
    start: int,
    end: int,
) -> int:
    """Move the rows that stay to the front of `order[start:end]`, and return where they end."""
    start, column, split, moved = unsigned(start), unsigned(column), unsigned(split), 0
    for at in range(end - start):
        row = order[start + at]
        own = binned[column, row] & 255
        # Written to both sides, to spare a coin-toss branch.
        order[unsigned(start + at - moved)] = spare[start + moved] = row
        moved += ~staying[split, own >> 3] >> (own & 7) & 1
    for at in range(moved):
        order[unsigned(end - moved) + at] = spare[start + at]
    return end - moved
