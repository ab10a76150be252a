"""Find a node's best cut, by trying every cut of some columns.

A group of rows has weight W and, for each class k, a sum S_k of the weights of its rows. Its purity

    Gini:     Σ S_k² / W                 = W − W · Gini impurity
    entropy:  Σ S_k log S_k − W log W    = −W · entropy

grows as the group gets less mixed, and a cut gains purity(left) + purity(right) − purity(node).
For squared error, with S the sum of weight · (y − mean) on one side, the gain is

    S² · W / (W_left · W_right)

Gini's gain for two classes is twice that, with y = 0 or 1. Moving a row across the cut changes one
sum, so once the rows are sorted by a column, each cut is priced in constant time.
"""

import math

from mlcli.algorithms.trees.growth.class_sums import close_buckets, sweep_classes
from mlcli.algorithms.trees.growth.nodes import centre, count_classes, fetch_ranks
from mlcli.algorithms.trees.growth.one_sum import search_residuals
from mlcli.algorithms.trees.growth.sorting import copy_keys, order_rows
from mlcli.algorithms.trees.growth.state import ROUNDING, Node, RankedRows, Rules, Scratch
from mlcli.core.compiled import helper


@helper
def best_cut(
    table: RankedRows, rules: Rules, scratch: Scratch, node: Node, state: int
) -> tuple[int, float, int, int]:
    """Search columns in random order, so that ties favour none of them.

    Returns the column (-1 if none can be cut), the gain, the lowest rank that goes right, and the
    new state of the random generator.
    """
    columns, size, fewest = scratch.columns, node.end - node.start, rules.min_samples_leaf
    one_sum = needs_one_sum(rules, len(scratch.totals))
    if not one_sum:
        count_classes(table.targets, scratch, node)
    margin = ROUNDING * (centre(scratch, node) if one_sum else node.weight)
    best_column, best, best_rank = -1, -math.inf, 0
    for tried in range(len(columns)):
        if tried >= rules.max_features and best_column >= 0:
            break
        state = state * 48271 % 2147483647  # Lehmer's generator
        drawn = tried + (state * (len(columns) - tried) >> 31)
        column = columns[drawn]
        columns[drawn], columns[tried] = columns[tried], column
        if node.start < scratch.spent_until[column]:
            continue

        span = fetch_ranks(table, column, scratch, node)
        if span.width == 0:
            scratch.spent_until[column] = node.end
            continue
        if one_sum:
            cut, best = search_residuals(span, scratch, node, fewest, best, margin)
        else:
            if len(table.root_keys) and size == len(table.targets):
                keys, cuts = scratch.keys, copy_keys(table.root_keys, column, span, scratch.keys)
            else:
                if not rules.entropy:
                    span = close_buckets(span, scratch, node, fewest, best, margin)
                keys, cuts = order_rows(span, scratch, size)
            cut, best = sweep_classes(
                keys, cuts, span, table.logs, scratch, node, fewest, best, margin
            )
        if cut >= 0:
            best_column, best_rank = column, span.highest - cut
    gain = 2 * best if one_sum and not rules.regression else best
    return best_column, gain if best > margin else 0.0, best_rank, state


@helper
def needs_one_sum(rules: Rules, classes: int) -> bool:
    return rules.regression or (classes == 2 and not rules.entropy)
