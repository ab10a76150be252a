"""Grow a tree best split first, by two steps in turn.

`visit_rows` divides a leaf's rows by the latest split, and adds up the histogram of the smaller
side. `choose_split` gets the larger side's by subtraction, finds each side's best split, and makes
the best split of all the leaves. Only the first step grows with the rows, so it works on shards.
"""

from mlcli.algorithms.boosting.growth.histograms import add_up, divide, mark_leaves, start_root
from mlcli.algorithms.boosting.growth.splits import find_split
from mlcli.algorithms.boosting.growth.state import (
    COLUMN,
    DEPTH,
    SLOT,
    STAYING,
    G,
    H,
    Leaves,
    N,
    Round,
    Rows,
    Rules,
    Table,
    scramble,
)
from mlcli.algorithms.boosting.packed import SET_BYTES
from mlcli.algorithms.trees.growth.state import unsigned
from mlcli.core.compiled import helper

DONE = -1  # in place of the newest leaf


@helper
def visit_rows(
    table: Table,
    rules: Rules,
    this: Round,
    rows: Rows,
    leaves: Leaves,
    tree: int,
    leaf: int,
    shard: int,
) -> None:
    tree, shard, first = unsigned(tree), unsigned(shard), tree * rules.max_leaf_nodes
    if leaf == DONE:
        mark_leaves(this, tree, first, rows, shard)
        return
    smaller = 0
    if leaf == 0:
        start_root(table, rules.subsample, this, tree, rows, shard)
    else:
        divide(table.binned, this, first + leaf, leaf, rows, shard)
        smaller = leaf if leaves.facts[leaf, SLOT] == leaf else this.parent[first + leaf]
    if leaf + 1 < rules.max_leaf_nodes:
        slot = rules.max_leaf_nodes + shard - 1 if shard else leaf
        add_up(table, rows, shard, smaller, leaves.histograms, unsigned(slot))


@helper
def choose_split(
    table: Table, rules: Rules, this: Round, leaves: Leaves, tree: int, leaf: int
) -> int:
    """Returns the number of the next new leaf, or DONE with the leaves' values written."""
    facts, first, leaf = leaves.facts, tree * rules.max_leaf_nodes, unsigned(leaf)
    if leaf + 1 < rules.max_leaf_nodes:
        parent = this.parent[first + leaf]
        _complete_histograms(table, rules, leaves, leaf, parent)
        for side in range(2 if leaf else 1):
            own = unsigned(parent if side else leaf)
            leaves.gains[own] = 0.0
            if facts[own, N] >= 2 * rules.min_samples_leaf and facts[own, DEPTH] < rules.max_depth:
                seed = scramble(this.seeds[tree] - 1 - 2 * leaf - side)
                find_split(table, rules, leaves, own, this.units[tree, H], seed)
        best = 0
        for own in range(leaf + 1):
            best = own if leaves.gains[own] > leaves.gains[best] else best
        if leaves.gains[best] > 0:
            _make_split(this, first + leaf + 1, leaves, best, leaf + 1)
            this.gains[first + leaf + 1] = (
                leaves.gains[best] * this.units[tree, G] ** 2 / this.units[tree, H]
            )
            return leaf + 1
    this.sizes[tree] = leaf + 1
    for own in range(leaf + 1):
        curvature = facts[own, H] * this.units[tree, H] + rules.l2_regularization
        slope = facts[own, G] * this.units[tree, G]
        this.values[first + own] = -slope / curvature if curvature > 0 else 0.0
    return DONE


@helper
def _complete_histograms(
    table: Table, rules: Rules, leaves: Leaves, leaf: int, parent: int
) -> None:
    """The smaller side is in the slot with the new leaf's number, and the whole in the other's."""
    histograms, facts = leaves.histograms, leaves.facts
    for kind in range(3):
        for shard in range(histograms.shape[0] - rules.max_leaf_nodes):
            extra = unsigned(rules.max_leaf_nodes + shard)
            for place in range(histograms.shape[2]):
                histograms[leaf, kind, place] += histograms[extra, kind, place]
        if leaf:
            larger = unsigned(facts[leaf, SLOT] + facts[parent, SLOT] - leaf)
            for place in range(histograms.shape[2]):
                histograms[larger, kind, place] -= histograms[leaf, kind, place]
        else:
            facts[0, kind] = facts[0, DEPTH] = facts[0, SLOT] = 0
            for place in range(table.starts[1]):
                facts[0, kind] += histograms[0, kind, place]


@helper
def _make_split(this: Round, split: int, leaves: Leaves, parent: int, leaf: int) -> None:
    facts = leaves.facts
    this.parent[split], this.column[split] = parent, facts[parent, COLUMN]
    for byte in range(SET_BYTES):
        this.staying[split, byte] = leaves.staying[parent, byte]
    for kind in range(3):
        facts[leaf, kind] = facts[parent, kind] - facts[parent, STAYING + kind]
        facts[parent, kind] = facts[parent, STAYING + kind]
    facts[leaf, DEPTH] = facts[parent, DEPTH] = facts[parent, DEPTH] + 1
    facts[leaf, SLOT] = leaf
    if facts[leaf, N] > facts[parent, N]:
        facts[leaf, SLOT], facts[parent, SLOT] = facts[parent, SLOT], leaf
