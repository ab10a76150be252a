"""Prepare rows for growing trees on, and hold the memory that growing needs."""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from mlcli.algorithms.trees.growth.cuts import needs_one_sum
from mlcli.algorithms.trees.growth.one_sum import MAX_BUCKETS
from mlcli.algorithms.trees.growth.sorting import MAX_DIGIT_BITS
from mlcli.algorithms.trees.growth.state import ROW_BITS, Output, RankedRows, Rules, Scratch
from mlcli.algorithms.trees.packed import Trees, read_only
from mlcli.algorithms.trees.pruning import prune
from mlcli.core.arrays import Array, Floats, Ints
from mlcli.core.compiled import CompiledLoop
from mlcli.core.parallel import BLOCK_ROWS, map_blocks

BYTE_RANKS = 256
STEPS_PER_ROW = 3  # to try one row in one column, at each level of a balanced tree


class GrowthPlan(NamedTuple):
    """What stays the same for all the trees of one fit."""

    table: RankedRows
    rules: Rules
    outputs: int  # classes, or 1

    @classmethod
    def make(cls, X: Floats, y: Array, rules: Rules, *, presort: bool = False) -> Self:
        """`presort` suits many shallow trees on all the rows, whose work is mostly at the root."""
        outputs = 1 if rules.regression else int(y.max()) + 1
        presort = presort and not needs_one_sum(rules, outputs)  # buckets are as quick
        is_narrow, narrow, wide = ranks = rank_columns(X)
        root_keys = np.empty((X.shape[1] if presort else 0, len(y)), np.int64)
        for column, keys in enumerate(root_keys):
            keys[:] = (narrow if is_narrow[column] else wide)[column]
            keys[:] = np.sort((keys.max() - keys) << ROW_BITS | np.arange(len(y)))
        whole = np.arange(len(y) + 1.0 if rules.entropy else 0.0)
        logs = whole * np.log2(np.maximum(whole, 1))
        arrays = (np.ascontiguousarray(X), *ranks, root_keys, y.astype(np.float64), logs)
        return cls(RankedRows(*map(read_only, arrays)), rules, outputs)

    def steps(self, rows: int) -> float:
        """About how much work a tree on this many rows is."""
        depth = 2 if self.rules.regression else 1  # numbers are never pure: a leaf for each row
        levels = min(self.rules.max_depth * 1.5, math.log2(rows + 1) * depth)
        return STEPS_PER_ROW * rows * (self.rules.max_features + 1) * levels


def rank_columns(X: Floats) -> tuple[Array, Array, Array]:
    """Whole numbers from 0 in the order of each column's values, laid out as in `RankedRows`."""
    rows, columns = X.shape
    is_narrow = np.empty(columns, np.uint8)
    narrow = np.empty((columns, rows), np.uint8)  # pages cost nothing until written
    wide = np.empty((columns, rows), np.int32)

    def rank(block: slice) -> None:
        for column, values in enumerate(np.ascontiguousarray(X[:, block].T), block.start):
            ranks = rank_values(values)
            is_narrow[column] = ranks.max() < BYTE_RANKS
            (narrow if is_narrow[column] else wide)[column] = ranks

    map_blocks(rank, columns, block_rows=max(1, 32 * BLOCK_ROWS // rows))
    return is_narrow, narrow, wide


def rank_values(values: Floats) -> Array:
    lowest = values.min()
    if values.max() < lowest + len(values) and (values == values.round()).all():
        counts: Floats = values - lowest  # these need no sorting
        return counts
    order, ranks = values.argsort(), np.zeros(len(values), np.int32)
    ordered = values.take(order)
    ranks[order[1:]] = (ordered[1:] != ordered[:-1]).cumsum(dtype=np.int32)
    return ranks


def tree_seeds(seed: int, trees: int) -> Ints:
    """A state for each tree's random generator. Asking for more trees keeps the earlier ones."""
    return np.random.default_rng(seed).integers(1, 2**31 - 1, trees)


class Grower:
    """Runs the `loop` of `tree.py` on one thread, to grow `trees` trees at each call."""

    def __init__(self, loop: CompiledLoop[..., Any], plan: GrowthPlan, trees: int = 1) -> None:
        rows, columns = plan.table.X.shape
        leaves = min(rows // plan.rules.min_samples_leaf + 1, 2 ** min(plan.rules.max_depth, 32))
        nodes = 2 * leaves * trees
        self.plan = plan
        self._grow = loop.sized(trees * plan.steps(rows))
        self._scratch = Scratch(
            rows=np.zeros(rows + 1, np.uint32).data,
            weights=np.empty(rows).data,
            labels=np.zeros(rows + 1, np.uint32).data,
            residuals=np.empty(rows).data,
            ranks=np.zeros(rows + 1, np.int32).data,
            buckets=np.empty(4 * MAX_BUCKETS).data,
            is_open=np.empty(MAX_BUCKETS, np.uint8).data,
            keys=np.empty(rows + 1, np.int64).data,
            spare=np.empty(rows + 1, np.int64).data,
            tally=np.empty(2**MAX_DIGIT_BITS, np.uint32).data,
            totals=np.empty(plan.outputs).data,
            on_right=np.empty(plan.outputs).data,
            columns=np.empty(columns, np.int64).data,
            spent_until=np.empty(columns, np.uint32).data,
            stack=np.empty(4 * (leaves + 1), np.int64).data,
        )
        self._arrays = Output(
            node_counts=np.empty(trees, np.int64),
            value_counts=np.empty(trees, np.int64),
            feature=np.empty(nodes, np.int32),
            threshold=np.empty(nodes),
            link=np.empty(nodes, np.uint32),
            values=np.empty((leaves * trees, plan.outputs)),  # pages cost nothing until written
            gains=np.empty((trees, columns)),
            majority=np.zeros(rows, np.int64),
        )
        self._out = Output(*(array.data for array in self._arrays))
        self.majority: Ints = self._arrays.majority

    def grow(self, bags: Floats, seeds: Ints) -> tuple[Trees, Floats]:
        """Grow a tree on each row of weights. Returns them, and their gains in each column."""
        node_counts, value_counts, feature, threshold, link, values, gains, _ = self._arrays
        gains.fill(0)
        table, rules, _ = self.plan
        nodes, mixed = self._grow(
            table, rules, read_only(bags), read_only(seeds), self._scratch, self._out
        )
        used = node_counts, value_counts, feature[:nodes], threshold[:nodes], link[:nodes]
        trees = Trees._make(map(np.copy, (*used, values[:mixed])))
        if not rules.ccp_alpha:
            return trees, gains.copy()
        pruned = [
            prune(tree, np.asarray(table.X), weights, rules.ccp_alpha, entropy=rules.entropy)
            for tree, weights in zip(trees.apart(), bags, strict=True)
        ]
        return Trees.join([tree for tree, _ in pruned]), np.array([gain for _, gain in pruned])


def importances(gains: Floats, say: Floats | None = None) -> Floats:
    """Each column's share of a tree's fall in impurity, averaged over the trees."""
    mean: Floats = np.average(shares(gains), axis=0, weights=say)
    return shares(mean)


def shares(amounts: Floats) -> Floats:
    totals = amounts.sum(axis=-1, keepdims=True)
    return amounts / np.where(totals > 0, totals, 1)
