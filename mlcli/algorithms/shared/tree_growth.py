"""Grow decision trees: at each node try every cut of some columns, and keep the best.

A group of rows has weight W and, for each class k, a sum S_k of the weights of its rows. Its purity

    Gini:     Σ S_k² / W                 = W − W · Gini impurity
    entropy:  Σ S_k log S_k − W log W    = −W · entropy

grows as the group gets less mixed, and a cut gains purity(left) + purity(right) − purity(node).
For squared error, with S the sum of weight · (y − mean) on one side, the gain is

    S² · W / (W_left · W_right)

Gini's gain for two classes is twice that, with y = 0 or 1. Moving a row across the cut changes one
sum, so once the rows are sorted by a column, each cut is priced in constant time.

Values are replaced by their ranks beforehand. A row becomes one integer key, its rank's distance
below the highest · 2³² + its place in the node, which a radix sort orders in a few passes. The
sweep runs from the highest value down, so the rows at a column's minimum, which are most of a
one-hot column, stay on the left throughout: they are neither sorted nor visited.

Where one sum prices a cut, most rows need no sorting at all. They are added up in buckets of
neighbouring ranks, which prices the cuts between buckets: for a column of few values, every cut.
Inside a bucket S can stray no further than its residuals of one sign take it, so only the buckets
where that could beat the best cut are opened and sorted. The winner is the same.

Arrays arrive as memoryviews, which compile alike and are several times quicker to interpret. Loops
that write to a computed place first read their next item, so that the processor need not wait to
learn that the two do not clash. That halves their time, and is why those arrays have one spare.
"""

import math
from typing import NamedTuple

from mlcli.algorithms.shared.trees import MIXED_LEAF, PURE_LEAF, View
from mlcli.core.kernel import helper, kernel

ROW_BITS = 32
ROW_MASK = (1 << ROW_BITS) - 1
MAX_DIGIT_BITS = 11  # the radix sort's tally then stays in the fastest cache
FEW_KEYS = 32  # comparing every pair is quicker up to here
BYTE_RANKS = 256
MAX_BUCKETS = 2048
ROWS_PER_BUCKET = 4
FEW_RANKS = 8  # each gets its own bucket, however small the node
FEW_ROWS = 48  # sorting them all is quicker up to here
ONE_BUCKET = 31  # a shift that leaves nothing of any rank
ROWS, WEIGHT, SUM, SWING = range(4)  # what a bucket holds; the swing is the sum of |residual|
BITS_PER_NAT = 1 / math.log(2)
ROUNDING = 1e-13  # cuts that differ by less than this share of the node's scale are tied


class Table(NamedTuple):
    """The training rows, which all the trees of an ensemble share."""

    X: View  # (rows, columns)
    # Ranks are 0 at a column's minimum, and equal for equal values. A column fills its row in one
    # of two tables, since bytes are quicker to fetch.
    is_narrow: View
    narrow_ranks: View  # (columns, rows)
    wide_ranks: View
    root_keys: View  # (columns, rows): the root's sorted keys, if worth keeping; else empty
    targets: View  # y, as floats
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
    weights: View  # this and the next three describe the current node's rows, from place 0
    labels: View
    residuals: View  # weight · (y − the node's mean)
    ranks: View  # in the column being searched
    buckets: View  # four numbers each, from the highest ranks down
    is_open: View  # might the bucket hold the best cut?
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


class Span(NamedTuple):
    """The ranks of a node's rows in one column. Rank r is in bucket (highest − r) >> shift."""

    highest: int
    width: int  # highest − lowest
    shift: int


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
def fill_root(bags: View, tree: int, scratch: Scratch) -> tuple[int, float]:
    """Start a tree with the rows that have weight. Returns their number and total weight."""
    size, total = 0, 0.0
    for row in range(bags.shape[1]):
        weight = bags[tree, row]
        scratch.rows[size] = row
        size += weight > 0
        total += weight
    for column in range(len(scratch.columns)):
        scratch.columns[column], scratch.spent_until[column] = column, 0
    return size, total


@helper
def summarise(table: Table, bags: View, tree: int, scratch: Scratch, start: int, end: int) -> Node:
    """Fetch a node's rows and add them up."""
    rows, weights = scratch.rows, scratch.weights
    first = table.targets[rows[start]]
    mixed, weight, shift = False, 0.0, 0.0
    for at in range(end - start):
        row = rows[unsigned(start) + at]
        own, target = bags[tree, row], table.targets[row]
        weights[at], scratch.residuals[at] = own, target
        mixed |= target != first
        weight += own
        shift += own * (target - first)
    return Node(start, end, mixed, weight, first + shift / weight)


@helper
def count_classes(targets: View, scratch: Scratch, node: Node) -> None:
    """Fetch the node's labels, and leave the weight of each class in `totals`."""
    labels, totals = scratch.labels, scratch.totals
    for at in range(node.end - node.start):
        labels[at] = int(targets[scratch.rows[unsigned(node.start) + at]])
    clear(totals, len(totals))
    for at in range(node.end - node.start):
        totals[labels[at]] += scratch.weights[at]


@helper
def centre(scratch: Scratch, node: Node) -> float:
    """Turn the targets that `summarise` fetched into residuals, and return the squared error."""
    squared_error = 0.0
    for at in range(node.end - node.start):
        deviation = scratch.residuals[at] - node.mean
        scratch.residuals[at] = residual = scratch.weights[at] * deviation
        squared_error += residual * deviation
    return squared_error


@helper
def needs_one_sum(rules: Rules, classes: int) -> bool:
    return rules.regression or (classes == 2 and not rules.entropy)


@helper
def best_cut(
    table: Table, rules: Rules, scratch: Scratch, node: Node, state: int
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
                keys, cuts = order_rows(span, scratch, size)
            cut, best = sweep_classes(keys, cuts, table.logs, scratch, node, fewest, best, margin)
        if cut >= 0:
            best_column, best_rank = column, span.highest - cut
    gain = 2 * best if one_sum and not rules.regression else best
    return best_column, gain if best > margin else 0.0, best_rank, state


@helper
def fetch_ranks(table: Table, column: int, scratch: Scratch, node: Node) -> Span:
    rows, ranks, start = scratch.rows, scratch.ranks, unsigned(node.start)
    if table.is_narrow[column]:
        for at in range(node.end - node.start):
            ranks[at] = table.narrow_ranks[column, rows[start + at]]
    else:
        for at in range(node.end - node.start):
            ranks[at] = table.wide_ranks[column, rows[start + at]]
    lowest = highest = ranks[0]
    for at in range(node.end - node.start):
        lowest = ranks[at] if ranks[at] < lowest else lowest
        highest = ranks[at] if ranks[at] > highest else highest
    return Span(highest, highest - lowest, ONE_BUCKET)


@helper
def search_residuals(
    span: Span, scratch: Scratch, node: Node, fewest: int, best: float, margin: float
) -> tuple[int, float]:
    """Find a column's best cut. Of tied cuts, the lowest wins.

    Returns how far below the highest rank the right side reaches, or -1 if no cut is as good as
    `best`, and the best gain so far.
    """
    size = node.end - node.start
    if size > FEW_ROWS or span.width < FEW_RANKS:
        shift, most = 0, size // ROWS_PER_BUCKET + FEW_RANKS
        while span.width >> shift >= (most if most < MAX_BUCKETS else MAX_BUCKETS):
            shift += 1
        span = Span(span.highest, span.width, shift)
        fill_buckets(span, scratch, size)
        cut, to_beat = sweep_buckets(span, scratch.buckets, node, fewest, best, margin)
        if shift == 0:
            return cut, to_beat
        open_buckets(span, scratch, node, to_beat - 2 * margin)
    keys, cuts = order_rows(span, scratch, size)
    return sweep_residuals(keys, cuts, span, scratch, node, fewest, best, margin)


@helper
def fill_buckets(span: Span, scratch: Scratch, size: int) -> None:
    """Add up the rows in each bucket, and then those in and above it."""
    ranks, weights, residuals = scratch.ranks, scratch.weights, scratch.residuals
    buckets, last = scratch.buckets, span.width >> span.shift
    if span.width == 1:  # one cut, whose sums can stay in the processor's registers
        rows, weight, total = 0, 0.0, 0.0
        for at in range(size):
            on_right = ranks[at] - span.highest + 1
            rows += on_right
            weight += on_right * weights[at]
            total += on_right * residuals[at]
        buckets[ROWS], buckets[WEIGHT], buckets[SUM] = rows, weight, total
        return

    clear(buckets, 4 * (last + 1))
    next_rank = ranks[0]
    for at in range(size):
        bucket = 4 * unsigned(span.highest - next_rank >> (span.shift & 31))
        next_rank, weight, residual = ranks[at + 1], weights[at], residuals[at]
        buckets[bucket + ROWS] += 1.0
        buckets[bucket + WEIGHT] += weight
        buckets[bucket + SUM] += residual
        buckets[bucket + SWING] += abs(residual)
    for at in range(4 * last):
        buckets[at + 4] += buckets[at]


@helper
def sweep_buckets(
    span: Span, buckets: View, node: Node, fewest: int, best: float, margin: float
) -> tuple[int, float]:
    """Price the cut below each bucket but the last."""
    cut, most = -1, node.end - node.start - fewest
    for bucket in range(span.width >> span.shift):
        rows, total = buckets[4 * bucket + ROWS], buckets[4 * bucket + SUM]
        gain = total * total * node.weight / balance(buckets[4 * bucket + WEIGHT], node)
        if gain >= best - margin and fewest <= rows <= most:
            cut, best = bucket, gain
    return cut, best


@helper
def open_buckets(span: Span, scratch: Scratch, node: Node, to_beat: float) -> None:
    """Bound the gain inside each bucket, by the largest |S| and the smallest balance there."""
    buckets, total, swing, upper = scratch.buckets, 0.0, 0.0, 0.0
    for bucket in range((span.width >> span.shift) + 1):
        next_total, next_swing = buckets[4 * bucket + SUM], buckets[4 * bucket + SWING]
        reach = (abs(total + next_total) + next_swing - swing) / 2 + ROUNDING * next_swing
        lower = balance(buckets[4 * bucket + WEIGHT], node)
        least = lower if lower < upper else upper
        scratch.is_open[bucket] = not reach * reach * node.weight < to_beat * least
        total, swing, upper = next_total, next_swing, lower


@helper
def sweep_residuals(
    keys: View,
    cuts: int,
    span: Span,
    scratch: Scratch,
    node: Node,
    fewest: int,
    best: float,
    margin: float,
) -> tuple[int, float]:
    """Price the cut after each of the first `cuts` keys, stepping over the closed buckets."""
    buckets, most = scratch.buckets, node.end - node.start - fewest
    cut, bucket, rows, total, right = -1, 0, 0.0, 0.0, 0.0
    for at in range(cuts):
        key = keys[at]
        if key >> ROW_BITS + span.shift != bucket:
            bucket = key >> ROW_BITS + span.shift
            above = 4 * (bucket - 1)
            rows, right = buckets[above + ROWS], buckets[above + WEIGHT]
            total = buckets[above + SUM]
        rows += 1.0
        total += scratch.residuals[key & ROW_MASK]
        right += scratch.weights[key & ROW_MASK]
        gain = total * total * node.weight / balance(right, node)
        if gain >= best - margin and ranks_differ(key, keys[at + 1]) and fewest <= rows <= most:
            cut, best = key >> ROW_BITS, gain
    return cut, best


@helper
def balance(right: float, node: Node) -> float:
    """W_left · W_right. The left is found by subtraction, so rounding could leave it nothing."""
    left, lightest = node.weight - right, ROUNDING * node.weight
    return right * (left if left > lightest else lightest)


@helper
def sweep_classes(
    keys: View,
    cuts: int,
    logs: View,
    scratch: Scratch,
    node: Node,
    fewest: int,
    best: float,
    margin: float,
) -> tuple[int, float]:
    """As `sweep_residuals`, with a sum for each class."""
    weights, totals, on_right = scratch.weights, scratch.totals, scratch.on_right
    labels, most = scratch.labels, node.end - node.start - fewest
    cut, right, left_terms, right_terms = -1, 0.0, 0.0, 0.0
    for label in range(len(totals)):
        on_right[label] = 0.0
        left_terms += term_growth(0.0, totals[label], logs)
    purity = purity_of(left_terms, node.weight, logs)

    next_key = keys[0]
    next_label = labels[next_key & ROW_MASK]
    for at in range(cuts if cuts < most else most):
        key, label, next_key = next_key, next_label, keys[at + 1]
        own, before = weights[key & ROW_MASK], on_right[label]
        next_label = labels[next_key & ROW_MASK]
        right_terms += term_growth(before, own, logs)
        left_terms += term_growth(totals[label] - before, -own, logs)
        on_right[label] = before + own
        right += own
        if ranks_differ(key, next_key) and at + 1 >= fewest:
            gain = purity_of(right_terms, right, logs) - purity
            gain += purity_of(left_terms, node.weight - right, logs)
            if gain >= best - margin:
                cut, best = key >> ROW_BITS, gain
    return cut, best


@helper
def ranks_differ(key: int, next_key: int) -> bool:
    return key >> ROW_BITS != next_key >> ROW_BITS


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
def order_rows(span: Span, scratch: Scratch, size: int) -> tuple[View, int]:
    """The sorted keys of the rows in open buckets, and their number.

    One more key, after them, stands for all the rows at the lowest rank.
    """
    ranks, keys, kept = scratch.ranks, scratch.keys, 0
    if span.shift == ONE_BUCKET:
        next_rank = ranks[0]
        for at in range(size):
            drop, next_rank = span.highest - next_rank, ranks[at + 1]
            keys[unsigned(kept)] = drop << ROW_BITS | at
            kept += drop < span.width
    else:
        for at in range(size):
            drop = span.highest - ranks[at]
            if scratch.is_open[unsigned(drop >> (span.shift & 31))] and drop < span.width:
                keys[kept] = drop << ROW_BITS | at
                kept += 1
    if span.width > 1:
        keys = sort_keys(keys, kept, span.width - 1, scratch.spare, scratch.tally)
    keys[kept] = span.width << ROW_BITS
    return keys, kept


@helper
def copy_keys(root_keys: View, column: int, span: Span, keys: View) -> int:
    """As `order_rows`, for a root whose keys were sorted beforehand."""
    for at in range(root_keys.shape[1]):
        keys[at] = key = root_keys[column, at]
        if key >> ROW_BITS == span.width:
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
def partition(
    table: Table, column: int, rank: int, scratch: Scratch, node: Node
) -> tuple[int, int, int]:
    """Move the rows ranked below `rank` to the front, in order.

    Returns where they end, and the rows that are nearest to the cut on its left and right.
    """
    rows, ranks, spare, start = scratch.rows, scratch.ranks, scratch.spare, unsigned(node.start)
    fetch_ranks(table, column, scratch, node)
    below = above = ROW_MASK << 31
    middle, waiting, next_rank, next_row = start, 0, ranks[0], rows[start]
    for at in range(node.end - node.start):
        past, row = next_rank - rank, next_row
        next_rank, next_row = ranks[at + 1], rows[start + at + 1]
        rows[unsigned(middle)] = spare[unsigned(waiting)] = row  # both, to spare a coin-toss branch
        middle += past < 0
        waiting += past >= 0
        # On the wrong side a distance is negative, which `unsigned` turns into a very large one.
        down, up = unsigned(-1 - past) << 31 | row, unsigned(past) << 31 | row
        below, above = down if down < below else below, up if up < above else above
    for at in range(waiting):
        rows[middle + at] = spare[at]
    return middle, below & ROW_MASK >> 1, above & ROW_MASK >> 1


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


@helper
def unsigned(index: int) -> int:
    """Tells the compiler that an index does not count from the end, which spares a test."""
    return index & ROW_MASK
