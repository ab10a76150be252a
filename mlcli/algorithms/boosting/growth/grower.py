"""Hold the memory in which a round's trees grow, and share the work between threads.

Several trees are grown side by side. A lone tree on many rows is shared out by shards of the rows.
"""

from functools import partial

import numpy as np

from mlcli.algorithms.boosting.bins import BINS, Bins
from mlcli.algorithms.boosting.growth.state import (
    FIELDS,
    READ_AHEAD,
    WORD_BINS,
    Leaves,
    Round,
    Rows,
    Rules,
    Table,
)
from mlcli.algorithms.boosting.growth.steps import DONE, choose_split, visit_rows
from mlcli.algorithms.boosting.packed import SET_BYTES
from mlcli.algorithms.trees.packed import read_only
from mlcli.core.arrays import Array, Floats
from mlcli.core.compiled import compiled
from mlcli.core.crew import Crew
from mlcli.core.limits import require_memory
from mlcli.core.parallel import BLOCK_ROWS, jobs, map_blocks, parallel_map

MOST_COUNT_BITS = 12  # which leaves 13 bits for a gradient, and more on fewer rows
WORTH_A_THREAD = 400_000  # steps in a round
SHARD_ROWS = 30_000  # the fewest that repay meeting at every split

_visit_rows, _choose_split = compiled(visit_rows), compiled(choose_split)


@compiled
def grow_trees(
    table: Table, rules: Rules, this: Round, rows: Rows, leaves: Leaves, first: int, step: int
) -> None:
    """Grow every `step`th tree of the round, each on one thread."""
    shard = rows.spans.shape[0] - 1  # a plain 0 would have Numba compile the steps twice
    for tree in range(first, len(this.sizes), step):
        leaf = shard
        while True:
            visit_rows(table, rules, this, rows, leaves, tree, leaf, shard)
            if leaf == DONE:
                break
            leaf = choose_split(table, rules, this, leaves, tree, leaf)


class Grower:
    """Fill `round.gradients` and `round.hessians`, call `grow`, and read the rest of `round`."""

    def __init__(self, bins: Bins, X: Floats, fitted: Array, outputs: int, rules: Rules) -> None:
        (rows, columns), trees = X.shape, len(fitted) * outputs
        sizes, leaves = bins.sizes(), rules.max_leaf_nodes
        self._steps = trees * (2 * rows * (columns + 4) + leaves * 6 * int(sizes.sum()))
        shards = min(jobs(), rows // SHARD_ROWS or 1) if trees == 1 else 1
        threads = min(jobs(), trees, self._steps // WORTH_A_THREAD or 1)
        require_memory(
            24 * (trees * rows + threads * (leaves + shards) * int(sizes.sum())),
            f"Growing {trees:,} trees of {leaves:,} leaves at a time",
            "Lower max_leaf_nodes, or use -p early_stopping=true.",
        )
        self.rules, self.table = rules, _lay_out(bins, X, fitted)
        self.round = Round(
            gradients=np.empty((trees, rows), np.float32),
            hessians=np.empty((trees, rows), np.float32),
            units=np.empty((trees, 2)),
            seeds=np.empty(trees, np.int64),
            sizes=np.empty(trees, np.int64),
            parent=np.zeros(trees * leaves, np.int32),
            column=np.zeros(trees * leaves, np.int32),
            staying=np.zeros((trees * leaves, SET_BYTES), np.uint8),
            values=np.zeros(trees * leaves),
            gains=np.zeros(trees * leaves),
            leaves=np.zeros((trees, rows), np.int32),
        )
        this = Round(*(array.data for array in self.round))
        self._spaces = [(self.table, rules, this, *self._space(shards)) for _ in range(threads)]
        self._crew = Crew(shards)

    def grow(self, largest: Array, random: np.random.Generator) -> None:
        """`largest` is (trees, 2): the greatest size of a gradient, and of a hessian."""
        self.round.units[:] = np.maximum(largest, 1e-30) / 2**self.table.value_bits
        self.round.seeds[:] = random.integers(2**32, size=len(largest))
        if self._crew.size > 1:
            self._crew.assist(self._grow_in_shards)
            return
        loop, threads = grow_trees.sized(self._steps), len(self._spaces)
        parallel_map(lambda first: loop(*self._spaces[first], first, threads), range(threads))

    def _grow_in_shards(self) -> None:
        table, rules, this, _, leaves = space = self._spaces[0]
        visit, choose, leaf = _visit_rows.sized(self._steps), _choose_split.sized(self._steps), 0
        while True:
            self._crew.share([partial(visit, *space, 0, leaf, at) for at in range(self._crew.size)])
            if leaf == DONE:
                return
            leaf = choose(table, rules, this, leaves, 0, leaf)

    def _space(self, shards: int) -> tuple[Rows, Leaves]:
        rows, leaves = self.table.binned.shape[1], self.rules.max_leaf_nodes
        for_rows = Rows(
            order=np.zeros(rows + READ_AHEAD, np.uint32).data,
            spare=np.empty(rows, np.uint32).data,
            packed=np.empty(rows, np.int64).data,
            spans=np.empty((shards, leaves, 2, 2), np.int64).data,
            block=np.empty(shards << self.table.count_bits, np.int64).data,
            tally=np.zeros(shards * WORD_BINS * BINS, np.int64).data,
        )
        return for_rows, Leaves(
            histograms=np.empty((leaves + shards - 1, 3, self.table.starts[-1]), np.int64).data,
            facts=np.zeros((leaves, FIELDS), np.int64).data,
            gains=np.empty(leaves).data,
            staying=np.empty((leaves, SET_BYTES), np.uint8).data,
            ranked=np.tile(np.arange(BINS, dtype=np.uint8), (2, 1)).data,
            ratios=np.empty(BINS).data,
        )


def _lay_out(bins: Bins, X: Floats, fitted: Array) -> Table:
    (rows, columns), binned = X.shape, bins.apply(X)
    padding = -columns % WORD_BINS
    by_word = np.zeros(((columns + padding) // WORD_BINS, rows, WORD_BINS), np.uint8)

    def interleave(block: slice) -> None:
        for column in range(columns):
            by_word[column // WORD_BINS, block, column % WORD_BINS] = binned[column, block]

    map_blocks(interleave, rows, 8 * BLOCK_ROWS)
    words = by_word.view("<i8").ravel().astype(np.int64, copy=False)
    # The padding gets a bin of its own, so that its tally is emptied like any other.
    starts = np.cumsum([0, *bins.sizes(), *[1] * padding], dtype=np.int64)
    count_bits = min(rows.bit_length(), MOST_COUNT_BITS)
    arrays = binned, words, starts, bins.is_category, fitted.view(np.uint8)
    return Table._make((*map(read_only, arrays), count_bits, (63 - 3 * count_bits) // 2))
