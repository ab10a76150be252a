"""Grow decision trees: at each node try every cut of some columns, and keep the best.

A group of rows has weight W and, for each class k, a sum S_k of the weights of its rows. Its purity

    Gini:     Σ S_k² / W                 = W − W · Gini impurity
    entropy:  Σ S_k ln S_k − W ln W      = −W · entropy

grows as the group gets less mixed, so the best cut has the greatest purity(left) + purity(right).
Squared error is Gini's formula with one sum, S = Σ weight · (y − mean). Adding a row changes one
S_k, so once the rows are sorted by a column, each cut is priced in constant time.

Sorting is the main cost. Values are replaced by their ranks beforehand, and a row becomes one
integer key, rank · 2³² + row, which a radix sort orders in two or three passes.

Arrays arrive as memoryviews. They compile alike, and are several times quicker to interpret.
"""

import math
from typing import NamedTuple

from mlcli.algorithms.shared.trees import MIXED_LEAF, PURE_LEAF, View
from mlcli.core.kernel import helper, kernel

ROW_BITS = 32
ROW_MASK = 2**ROW_BITS - 1
MAX_DIGIT_BITS = 11  # the radix sort's tally then stays in the fastest cache
FEW_KEYS = 24  # an insertion sort is quicker up to here
ROUNDING = 1e-13  # cuts that differ by less than this share of the node's scale are tied


class Table(NamedTuple):
    """The training rows, which all the trees of an ensemble share."""

    X: View  # (rows, columns)
    ranks: View  # (columns, rows); equal values have equal ranks
    root_keys: View  # (columns, rows), sorted, if the root's sorting is worth keeping; else empty
    targets: View  # y, as floats
    slots: View  # the sum that each row adds to: its class, or 0 in a regression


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
    amounts: View  # what each row adds to its sum
    keys: View
    spare: View
    tally: View
    right_purity: View  # of the rows after each cut
    sums: View
    columns: View
    stack: View  # the nodes still to grow: node, start, end, depth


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
    rows, stack = scratch.rows, scratch.stack
    nodes = values = 0
    for tree in range(len(seeds)):
        root, first_value, state = nodes, values, seeds[tree]
        size, tree_weight = fill_root(bags, tree, scratch)
        stack[0], stack[1], stack[2], stack[3] = root, 0, size, 0
        nodes, top = nodes + 1, 4
        while top:
            top -= 4
            node, start, end, depth = stack[top], stack[top + 1], stack[top + 2], stack[top + 3]
            mixed, weight, mean, purity, margin = summarise(table, rules, scratch, start, end)
            if mixed and depth < rules.max_depth and end - start >= rules.min_samples_split:
                column, score, below, above, state = best_cut(
                    table, rules, scratch, start, end, margin, state
                )
                gain = score - purity
                if column >= 0 and gain + margin >= rules.min_impurity_decrease * tree_weight:
                    middle = partition(table.ranks, column, below, rows, start, end, scratch.spare)
                    out.feature[node], out.link[node] = column, nodes - root
                    out.threshold[node] = midpoint(table.X[below, column], table.X[above, column])
                    out.gains[tree, column] += gain if gain > margin else 0.0
                    stack[top], stack[top + 1], stack[top + 3] = nodes + 1, middle, depth + 1
                    stack[top + 4], stack[top + 5] = nodes, start
                    stack[top + 6], stack[top + 7] = middle, depth + 1
                    nodes, top = nodes + 2, top + 8
                    continue
                summarise(table, rules, scratch, start, end)  # the search overwrote the sums

            out.threshold[node] = 0.0
            if rules.regression or (mixed and not rules.majority_leaves):
                out.feature[node], out.link[node] = MIXED_LEAF, values - first_value
                for slot in range(len(scratch.sums)):
                    out.values[values, slot] = mean + scratch.sums[slot] / weight
                values += 1
            else:
                label = largest(scratch.sums)
                out.feature[node], out.link[node] = PURE_LEAF, label
                if rules.majority_leaves:
                    for at in range(start, end):
                        out.majority[rows[at]] = label
        out.node_counts[tree], out.value_counts[tree] = nodes - root, values - first_value
    return nodes, values


@helper
def fill_root(bags: View, tree: int, scratch: Scratch) -> tuple[int, float]:
    """Start a tree with the rows that have weight. Returns their number and total weight."""
    rows, weights = scratch.rows, scratch.weights
    size, total = 0, 0.0
    for row in range(len(weights)):
        weights[row] = bags[tree, row]
        rows[size] = row
        size += weights[row] > 0
        total += weights[row]
    for column in range(len(scratch.columns)):
        scratch.columns[column] = column
    return size, total


@helper
def summarise(
    table: Table, rules: Rules, scratch: Scratch, start: int, end: int
) -> tuple[bool, float, float, float, float]:
    """Set a node's amounts and sums. Returns: mixed?, weight, mean, purity, margin for ties."""
    rows, weights, amounts, sums = scratch.rows, scratch.weights, scratch.amounts, scratch.sums
    targets, first = table.targets, table.targets[rows[start]]
    mixed, weight, shift = False, 0.0, 0.0
    for at in range(start, end):
        row = rows[at]
        mixed |= targets[row] != first
        weight += weights[row]
        shift += weights[row] * (targets[row] - first)
    mean = first + shift / weight if rules.regression else 0.0

    clear(sums, len(sums))
    terms = scale = 0.0
    for at in range(start, end):
        row = rows[at]
        deviation = targets[row] - mean if rules.regression else 1.0
        amounts[row] = weights[row] * deviation
        scale += amounts[row] * deviation
        sums[table.slots[row]] += amounts[row]
    for slot in range(len(sums)):
        terms += term_growth(0.0, sums[slot], rules.entropy)
    return mixed, weight, mean, purity_of(terms, weight, rules.entropy), ROUNDING * scale


@helper
def best_cut(
    table: Table, rules: Rules, scratch: Scratch, start: int, end: int, margin: float, state: int
) -> tuple[int, float, int, int, int]:
    """Search columns in random order, so that ties favour none of them.

    Returns the column (-1 if none can be cut), the score, the rows on either side of the cut, and
    the new state of the random generator.
    """
    columns, size = scratch.columns, end - start
    best_column, best_score, below, above = -1, -math.inf, 0, 0
    for tried in range(len(columns)):
        if tried >= rules.max_features and best_column >= 0:
            break
        state = state * 48271 % 2147483647  # Lehmer's generator
        drawn = tried + (state * (len(columns) - tried) >> 31)
        column = columns[drawn]
        columns[drawn], columns[tried] = columns[tried], column

        keys = scratch.keys
        if len(table.root_keys) and size == len(keys):
            for at in range(size):
                keys[at] = table.root_keys[column, at]
        else:
            span = gather_keys(table.ranks, column, scratch.rows, start, end, keys)
            if span == 0:
                continue
            keys = sort_keys(keys, size, span, scratch.spare, scratch.tally)
        cut, best_score = sweep(
            keys,
            size,
            table.slots,
            scratch.weights,
            scratch.amounts,
            scratch.sums,
            scratch.right_purity,
            rules,
            best_score,
            margin,
        )
        if cut >= 0:
            best_column, below, above = column, keys[cut] & ROW_MASK, keys[cut + 1] & ROW_MASK
    return best_column, best_score, below, above, state


@helper
def sweep(
    keys: View,
    size: int,
    slots: View,
    weights: View,
    amounts: View,
    sums: View,
    right_purity: View,
    rules: Rules,
    best_score: float,
    margin: float,
) -> tuple[int, float]:
    """Find the position after which a cut beats `best_score` by most, or -1, and the best score.

    Each side is added up from its own end. Taking the left from the total would leave only
    rounding error where the right is very light, as it often is in boosting.
    """
    entropy, fewest = rules.entropy, rules.min_samples_leaf
    clear(sums, len(sums))
    terms = weight = 0.0
    for at in range(size - 1, fewest - 1, -1):
        row = keys[at] & ROW_MASK
        slot, amount = slots[row], amounts[row]
        terms += term_growth(sums[slot], amount, entropy)
        sums[slot] += amount
        weight += weights[row]
        right_purity[at - 1] = purity_of(terms, weight, entropy)

    clear(sums, len(sums))
    cut, terms, weight = -1, 0.0, 0.0
    for at in range(size - fewest):
        row = keys[at] & ROW_MASK
        slot, amount = slots[row], amounts[row]
        terms += term_growth(sums[slot], amount, entropy)
        sums[slot] += amount
        weight += weights[row]
        if keys[at] ^ keys[at + 1] > ROW_MASK and at + 1 >= fewest:  # no cut between equal values
            score = purity_of(terms, weight, entropy) + right_purity[at]
            if score > best_score + margin:
                cut, best_score = at, score
    return cut, best_score


@helper
def term_growth(total: float, amount: float, entropy: bool) -> float:
    """How much S² or S ln S grows when `amount` is added to S."""
    if entropy:
        return x_log_x(total + amount) - x_log_x(total)
    return amount * (total + total + amount)


@helper
def purity_of(terms: float, weight: float, entropy: bool) -> float:
    """Purity, from the sum over the classes of S² or S ln S. Entropy is in bits."""
    return terms - x_log_x(weight) if entropy else terms / weight


@helper
def x_log_x(x: float) -> float:
    return x * math.log(x) * 1.4426950408889634 if x > 0 else 0.0


@helper
def gather_keys(ranks: View, column: int, rows: View, start: int, end: int, keys: View) -> int:
    """Write a node's keys, counting ranks from its lowest. Returns the highest rank."""
    lowest, highest = ROW_MASK, 0
    for at in range(end - start):
        row = rows[start + at]
        rank = ranks[column, row]
        lowest = rank if rank < lowest else lowest
        highest = rank if rank > highest else highest
        keys[at] = rank << ROW_BITS | row
    for at in range(end - start if lowest else 0):
        keys[at] -= lowest << ROW_BITS
    return int(highest - lowest)


@helper
def sort_keys(keys: View, size: int, span: int, spare: View, tally: View) -> View:
    """Sort by rank, one digit at a time from the lowest. Returns the array that holds them."""
    if size <= FEW_KEYS:
        for at in range(1, size):
            key, hole = keys[at], at
            while hole > 0 and keys[hole - 1] > key:
                keys[hole] = keys[hole - 1]
                hole -= 1
            keys[hole] = key
        return keys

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
        for at in range(size):
            tally[keys[at] >> shift & mask] += 1
        position = 0
        for digit in range(mask + 1):
            tally[digit], position = position, position + tally[digit]
        for at in range(size):
            key = keys[at]
            digit = key >> shift & mask
            spare[tally[digit]] = key
            tally[digit] += 1
        keys, spare = spare, keys
    return keys


@helper
def partition(
    ranks: View, column: int, below: int, rows: View, start: int, end: int, spare: View
) -> int:
    """Move the rows ranked up to row `below` to the front, in order. Returns where they end."""
    limit, middle, waiting = ranks[column, below], start, 0
    for at in range(start, end):
        row = rows[at]
        goes_left = ranks[column, row] <= limit
        rows[middle] = spare[waiting] = row  # writing both spares a branch that is a coin toss
        middle += goes_left
        waiting += not goes_left
    for at in range(waiting):
        rows[middle + at] = spare[at]
    return middle


@helper
def midpoint(low: float, high: float) -> float:
    middle = low / 2 + high / 2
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
