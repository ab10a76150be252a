"""Grow decision trees: cut each node where it gains most, until a rule says to stop.

A stack holds the nodes still to grow. Each either is cut, which puts its two children on the stack,
or becomes a leaf with its rows' mean or class shares. `cuts.py` says what a cut gains.
"""

from mlcli.algorithms.shared.growth.cuts import best_cut
from mlcli.algorithms.shared.growth.nodes import count_classes, fill_root, partition, summarise
from mlcli.algorithms.shared.growth.state import Output, Rules, Scratch, Table
from mlcli.algorithms.shared.trees import MIXED_LEAF, PURE_LEAF, View
from mlcli.core.kernel import helper, kernel


@kernel
def grow_trees(
    table: Table, rules: Rules, bags: View, seeds: View, scratch: Scratch, out: Output
) -> tuple[int, int]:
    """Grow one tree for each row of weights in `bags`. Returns the nodes and values written."""
    stack = scratch.stack
    nodes = values = 0
    for tree in range(len(seeds)):
        root, first_value, state = nodes, values, seeds[tree]
        size, tree_weight = fill_root(bags, tree, scratch)
        stack[0], stack[1], stack[2], stack[3] = root, 0, size, 0
        nodes, top = nodes + 1, 4
        while top:
            top -= 4
            at, start, end, depth = stack[top], stack[top + 1], stack[top + 2], stack[top + 3]
            node = summarise(table, bags, tree, scratch, start, end)
            if node.mixed and depth < rules.max_depth and end - start >= rules.min_samples_split:
                column, gain, rank, state = best_cut(table, rules, scratch, node, state)
                if column >= 0 and gain >= rules.min_impurity_decrease * tree_weight:
                    middle, below, above = partition(table, column, rank, scratch, node)
                    out.feature[at], out.link[at] = column, nodes - root
                    out.threshold[at] = midpoint(table.X[below, column], table.X[above, column])
                    out.gains[tree, column] += gain
                    stack[top], stack[top + 1], stack[top + 3] = nodes + 1, middle, depth + 1
                    stack[top + 4], stack[top + 5] = nodes, start
                    stack[top + 6], stack[top + 7] = middle, depth + 1
                    nodes, top = nodes + 2, top + 8
                    continue

            out.threshold[at] = 0.0
            if not rules.regression:
                count_classes(table.targets, scratch, node)
            if rules.regression or (node.mixed and not rules.majority_leaves):
                out.feature[at], out.link[at] = MIXED_LEAF, values - first_value
                for label in range(len(scratch.totals)):
                    share = scratch.totals[label] / node.weight
                    out.values[values, label] = node.mean if rules.regression else share
                values += 1
            else:
                label = largest(scratch.totals)
                out.feature[at], out.link[at] = PURE_LEAF, label
                for place in range(start, end if rules.majority_leaves else start):
                    out.majority[scratch.rows[place]] = label
        out.node_counts[tree], out.value_counts[tree] = nodes - root, values - first_value
    return nodes, values


@helper
def midpoint(low: float, high: float) -> float:
    """A hair above the middle, so that 4.8 goes left of a cut between 4.7 and 4.9 in any units."""
    middle = low / 2 + high / 2 + (high / 2 - low / 2) * 1e-9
    return middle if low <= middle < high else low  # neighbouring floats have nothing between


@helper
def largest(sums: View) -> int:
    best = 0
    for slot in range(len(sums)):
        if sums[slot] > sums[best]:
            best = slot
    return best
