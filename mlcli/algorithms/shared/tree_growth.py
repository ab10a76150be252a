"""Grow decision trees: at each node try every cut of some columns, and keep the best.

A group of rows has weight W and, for each class k, a sum S_k of the weights of its rows. Its purity

    Gini:     Σ S_k² / W                 = W − W · Gini impurity
    entropy:  Σ S_k log S_k − W log W    = −W · entropy

grows as the group gets less mixed, and a cut gains purity(left) + purity(right) − purity(node).
For squared error, with S the sum of weight · (y − mean) on one side, the gain is

    S² · W / (W_left · W_right)

Gini's gain for two classes is twice that, with y = 0 or 1. Moving a row across the cut changes one
sum, so once the rows are sorted by a column, each cut is priced in constant time.

To sort quickly, values are replaced by their ranks beforehand, and a row becomes one integer key,
rank · 2³² + row, which a radix sort orders in two or three passes. The sweep runs from the highest
value down, so the rows at a column's minimum, which are most of a one-hot column, stay on the left
throughout: they are neither sorted nor visited.

Arrays arrive as memoryviews, which compile alike and are several times quicker to interpret. Loops
that write to a computed place first read their next item, so that the processor need not wait to
learn that the two do not clash. That halves their time, and is why `rows` and keys have one spare.
"""

import math
from typing import NamedTuple

from mlcli.algorithms.shared.trees import MIXED_LEAF, PURE_LEAF, View
from mlcli.core.kernel import helper, kernel

ROW_BITS = 32
ROW_MASK = 2**ROW_BITS - 1
MAX_DIGIT_BITS = 11  # the radix sort's tally then stays in the fastest cache
FEW_KEYS = 32  # comparing every pair is quicker up to here
BITS_PER_NAT = 1 / math.log(2)
ROUNDING = 1e-13  # cuts that differ by less than this share of the node's scale are tied


class Table(NamedTuple):
    """The training rows, which all the trees of an ensemble share."""

    X: View  # (rows, columns)
    ranks: View  # (columns, rows); 0 at a column's minimum, and equal for equal values
    root_keys: View  # (columns, rows): the root's sorted keys, if worth keeping; else empty
    targets: View  # y, as floats
    labels: View  # each row's class, or 0 in a regression
    logs: View  # x log₂ x for x = 0, 1, 2, ... if the criterion is entropy; else empty


class Rules(NamedTuple):
    """How to score cuts, and when to stop."""

    regression: bool
    entropy: bool
    majority_leaves: bool  # keep only the commonest class of each leaf
    max_depth: int
    min_samples_split: int
    min_samples_leaf: int
    max_features: int
    min_impurity_decrease: float


class Scratch(NamedTuple):
    """Working space. The rows of a node lie together, in `rows[start:end]`."""

    rows: View
    weights: View  # of each row in the tree being grown
    residuals: View  # weight · (y − the node's mean)
    keys: View
    spare: View
    tally: View
    totals: View  # the weight of each class in the node
    on_right: View  # and to the right of the cut
    columns: View
    spent_until: View  # a column has no cut in nodes that start before this, which go in order
    stack: View  # the nodes still to grow: node, start, end, depth


class Node(NamedTuple):
    start: int
    end: int
    mixed: bool  # are there two different targets?
    weight: float
    mean: float


class Output(NamedTuple):
    """The arrays of `Trees`, and two by-products."""

    node_counts: View
    value_counts: View
    feature: View
    threshold: View
    link: View
    values: View
    gains: View  # (trees, columns): the purity that cuts of each column added
    majority: View  # the class given to each row by the latest tree, with `majority_leaves`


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
            node = summarise(table, scratch, start, end)
            if node.mixed and depth < rules.max_depth and end - start >= rules.min_samples_split:
                column, gain, below, above, state = best_cut(table, rules, scratch, node, state)
                if column >= 0 and gain >= rules.min_impurity_decrease * tree_weight:
                    middle = partition(table.ranks, column, below, scratch, start, end)
                    out.feature[at], out.link[at] = column, nodes - root
                    out.threshold[at] = midpoint(table.X[below, column], table.X[above, column])
                    out.gains[tree, column] += gain
                    stack[top], stack[top + 1], stack[top + 3] = nodes + 1, middle, depth + 1
                    stack[top + 4], stack[top + 5] = nodes, start
                    stack[top + 6], stack[top + 7] = middle, depth + 1
                    nodes, top = nodes + 2, top + 8
                    continue

            out.threshold[at] = 0.0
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
def fill_root(bags: View, tree: int, scratch: Scratch) -> tuple[int, float]:
    """Start a tree with the rows that have weight. Returns their number and total weight."""
    rows, weights = scratch.rows, scratch.weights
    size, total = 0, 0.0
    for row in range(len(weights)):
        weights[row] = weight = bags[tree, row]
        rows[size] = row
        size += weight > 0
        total += weight
    for column in range(len(scratch.columns)):
        scratch.columns[column], scratch.spent_until[column] = column, 0
    return size, total


@helper
def summarise(table: Table, scratch: Scratch, start: int, end: int) -> Node:
    """Add up a node's rows, leaving the weight of each class in `totals`."""
    rows, weights, totals, targets = scratch.rows, scratch.weights, scratch.totals, table.targets
    clear(totals, len(totals))
    row = rows[start]
    first, label = targets[row], table.labels[row]
    mixed, weight, shift = False, 0.0, 0.0
    for at in range(start, end):
        own, difference, next_row = weights[row], targets[row] - first, rows[at + 1]
        next_label = table.labels[next_row]
        totals[label] += own
        mixed |= difference != 0
        weight += own
        shift += own * difference
        row, label = next_row, next_label
    return Node(start, end, mixed, weight, first + shift / weight)


@helper
def centre(targets: View, scratch: Scratch, node: Node) -> float:
    """Set the node's residuals, and return its squared error."""
    rows, weights, residuals = scratch.rows, scratch.weights, scratch.residuals
    squared_error, next_row = 0.0, rows[node.start]
    for at in range(node.start, node.end):
        row, next_row = next_row, rows[at + 1]
        deviation = targets[row] - node.mean
        residuals[row] = residual = weights[row] * deviation
        squared_error += residual * deviation
    return squared_error


@helper
def best_cut(
    table: Table, rules: Rules, scratch: Scratch, node: Node, state: int
) -> tuple[int, float, int, int, int]:
    """Search columns in random order, so that ties favour none of them.

    Returns the column (-1 if none can be cut), the gain, the rows on either side of the cut, and
    the new state of the random generator.
    """
    columns, size = scratch.columns, node.end - node.start
    one_sum = rules.regression or (len(scratch.totals) == 2 and not rules.entropy)
    margin = ROUNDING * (centre(table.targets, scratch, node) if one_sum else node.weight)
    best_column, best, below, above = -1, -math.inf, 0, 0
    for tried in range(len(columns)):
        if tried >= rules.max_features and best_column >= 0:
            break
        state = state * 48271 % 2147483647  # Lehmer's generator
        drawn = tried + (state * (len(columns) - tried) >> 31)
        column = columns[drawn]
        columns[drawn], columns[tried] = columns[tried], column
        if node.start < scratch.spent_until[column]:
            continue

        if len(table.root_keys) and size == len(scratch.weights):
            keys, cuts = scratch.keys, copy_keys(table.root_keys, column, scratch.keys)
        else:
            keys, cuts = order_rows(table.ranks, column, scratch, node)
        cuts = cuts if cuts < size - rules.min_samples_leaf else size - rules.min_samples_leaf
        if cuts <= 0:
            scratch.spent_until[column] = node.end
            continue
        if one_sum:
            cut, best = sweep_residuals(keys, cuts, scratch, rules, node, best, margin)
        else:
            cut, best = sweep_classes(keys, cuts, table, scratch, rules, node, best, margin)
        if cut >= 0:
            best_column, above, below = column, keys[cut] & ROW_MASK, keys[cut + 1] & ROW_MASK
    gain = 2 * best if one_sum and not rules.regression else best
    return best_column, gain if best > margin else 0.0, below, above, state


@helper
def sweep_residuals(
    keys: View, cuts: int, scratch: Scratch, rules: Rules, node: Node, best: float, margin: float
) -> tuple[int, float]:
    """Price the cut after each of the first `cuts` keys. Of tied cuts, the lowest wins.

    Returns the position of the winner, or -1 if none reaches `best`, and the best gain so far.
    """
    weights, residuals, fewest = scratch.weights, scratch.residuals, rules.min_samples_leaf
    weight, lightest = node.weight, ROUNDING * node.weight
    cut, total, right = -1, 0.0, 0.0
    for at in range(cuts):
        key = keys[at]
        total += residuals[key & ROW_MASK]
        right += weights[key & ROW_MASK]
        left = weight - right
        gain = total * total * weight / (right * (left if left > lightest else lightest))
        if gain >= best - margin and can_cut(key, keys[at + 1], at, fewest):
            cut, best = at, gain
    return cut, best


@helper
def sweep_classes(
    keys: View,
    cuts: int,
    table: Table,
    scratch: Scratch,
    rules: Rules,
    node: Node,
    best: float,
    margin: float,
) -> tuple[int, float]:
    """As `sweep_residuals`, with a sum for each class."""
    weights, totals, on_right = scratch.weights, scratch.totals, scratch.on_right
    labels, logs, fewest = table.labels, table.logs, rules.min_samples_leaf
    cut, right, left_terms, right_terms = -1, 0.0, 0.0, 0.0
    for label in range(len(totals)):
        on_right[label] = 0.0
        left_terms += term_growth(0.0, totals[label], logs)
    purity = purity_of(left_terms, node.weight, logs)

    next_key = keys[0]
    next_label = labels[next_key & ROW_MASK]
    for at in range(cuts):
        key, label, next_key = next_key, next_label, keys[at + 1]
        own, before = weights[key & ROW_MASK], on_right[label]
        next_label = labels[next_key & ROW_MASK]
        right_terms += term_growth(before, own, logs)
        left_terms += term_growth(totals[label] - before, -own, logs)
        on_right[label] = before + own
        right += own
        if can_cut(key, next_key, at, fewest):
            gain = purity_of(right_terms, right, logs) - purity
            gain += purity_of(left_terms, node.weight - right, logs)
            if gain >= best - margin:
                cut, best = at, gain
    return cut, best


@helper
def can_cut(key: int, next_key: int, at: int, fewest: int) -> bool:
    """Do the ranks differ, with enough rows on the right?"""
    return key >> ROW_BITS != next_key >> ROW_BITS and at + 1 >= fewest


@helper
def term_growth(total: float, amount: float, logs: View) -> float:
    """How much S log S, or S², grows when `amount` is added to S."""
    if len(logs):
        return x_log_x(total + amount, logs) - x_log_x(total, logs)
    return amount * (total + total + amount)


@helper
def purity_of(terms: float, weight: float, logs: View) -> float:
    """Purity, from the sum over the classes of S log S, or of S²."""
    if len(logs):
        return terms - x_log_x(weight, logs)
    # Boosting makes some rows so light that their side's terms are mere rounding error.
    return terms / weight if weight > 0 and terms < weight * weight else weight


@helper
def x_log_x(x: float, logs: View) -> float:
    if not x > 0:
        return 0.0
    if x < len(logs) and x == int(x):
        return float(logs[int(x)])
    return x * math.log(x) * BITS_PER_NAT


@helper
def order_rows(ranks: View, column: int, scratch: Scratch, node: Node) -> tuple[View, int]:
    """A node's keys from the highest value down, and the number of gaps between them.

    One last key stands for all the rows at the column's minimum.
    """
    rows, keys, size = scratch.rows, scratch.keys, node.end - node.start
    lowest, highest = ROW_MASK, 0
    for at in range(size):
        row = rows[node.start + at]
        rank = ranks[column, row]
        lowest = rank if rank < lowest else lowest
        highest = rank if rank > highest else highest
        keys[at] = row - (rank << ROW_BITS)
    if lowest == highest:
        return keys, 0

    kept, at_minimum, next_key = 0, -1, keys[0]
    for at in range(size):
        key, next_key = next_key, keys[at + 1]
        keys[kept] = key + (highest << ROW_BITS)
        kept += key < 0
        at_minimum = key if key > at_minimum else at_minimum
    lowest = lowest if lowest else 1
    if lowest < highest:
        keys = sort_keys(keys, kept, highest - lowest, scratch.spare, scratch.tally)
    if kept == size:
        return keys, size - 1
    keys[kept] = highest << ROW_BITS | at_minimum
    return keys, kept


@helper
def copy_keys(root_keys: View, column: int, keys: View) -> int:
    """As `order_rows`, for a root whose keys were sorted beforehand."""
    for at in range(root_keys.shape[1]):
        keys[at] = key = root_keys[column, at]
        if key >= 0:  # these keys count down to rank 0, which is the minimum
            return at
    return 0


@helper
def sort_keys(keys: View, size: int, span: int, spare: View, tally: View) -> View:
    """Sort by rank, one digit at a time from the lowest. Returns the array that holds them."""
    if size <= FEW_KEYS:
        for at in range(size):
            key, smaller = keys[at], 0
            for other in range(size):
                smaller += keys[other] < key
            spare[smaller] = key
        return spare

    bits = widest = 1
    while span >> bits:
        bits += 1
    while size >> widest and widest < MAX_DIGIT_BITS:  # about as many digit values as keys
        widest += 1
    passes = (bits + widest - 1) // widest
    width = (bits + passes - 1) // passes
    mask = (1 << width) - 1 & 2**MAX_DIGIT_BITS - 1
    for done in range(passes):
        shift = ROW_BITS + done * width
        clear(tally, mask + 1)
        next_digit = keys[0] >> shift & mask
        for at in range(size):
            digit, next_digit = next_digit, keys[at + 1] >> shift & mask
            tally[digit] += 1
        place = 0
        for digit in range(mask + 1):
            tally[digit], place = place, place + tally[digit]
        next_key = keys[0]
        for at in range(size):
            key, next_key = next_key, keys[at + 1]
            digit = key >> shift & mask
            place = tally[digit]
            tally[digit], spare[place] = place + 1, key
        keys, spare = spare, keys
    return keys


@helper
def partition(ranks: View, column: int, below: int, scratch: Scratch, start: int, end: int) -> int:
    """Move the rows ranked up to row `below` to the front, in order. Returns where they end."""
    rows, keys, spare, limit = scratch.rows, scratch.keys, scratch.spare, ranks[column, below]
    for at in range(end - start):
        row = rows[start + at]
        keys[at] = (ranks[column, row] > limit) << ROW_BITS | row
    middle, waiting, next_key = start, 0, keys[0]
    for at in range(end - start):
        key, next_key = next_key, keys[at + 1]
        rows[middle] = spare[waiting] = key & ROW_MASK  # writing both spares a coin-toss branch
        middle += 1 - (key >> ROW_BITS)
        waiting += key >> ROW_BITS
    for at in range(waiting):
        rows[middle + at] = spare[at]
    return middle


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


@helper
def clear(array: View, size: int) -> None:
    for at in range(size):
        array[at] = 0
