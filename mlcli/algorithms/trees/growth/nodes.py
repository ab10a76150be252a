"""Fetch the rows of a node, add them up, and divide them between its children."""

from mlcli.algorithms.trees.growth.state import (
    ONE_BUCKET,
    ROW_MASK,
    Node,
    Output,
    RankedRows,
    Rules,
    Scratch,
    Span,
    clear,
    unsigned,
)
from mlcli.algorithms.trees.packed import MIXED_LEAF, PURE_LEAF, View
from mlcli.core.compiled import helper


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
def summarise(
    table: RankedRows, bags: View, tree: int, scratch: Scratch, start: int, end: int
) -> Node:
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
def fetch_ranks(table: RankedRows, column: int, scratch: Scratch, node: Node) -> Span:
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
def partition(
    table: RankedRows, column: int, rank: int, scratch: Scratch, node: Node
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
def push(stack: View, top: int, at: int, start: int, end: int, depth: int) -> int:
    stack[top], stack[top + 1], stack[top + 2], stack[top + 3] = at, start, end, depth
    return top + 4


@helper
def make_leaf(
    table: RankedRows,
    rules: Rules,
    scratch: Scratch,
    node: Node,
    out: Output,
    at: int,
    values: int,
    first_value: int,
) -> int:
    """Write a node's mean, its class shares or its one class. Returns the rows of values used."""
    out.threshold[at] = 0.0
    if not rules.regression:
        count_classes(table.targets, scratch, node)
    if rules.regression or (node.mixed and not rules.majority_leaves):
        out.feature[at], out.link[at] = MIXED_LEAF, values - first_value
        for label in range(len(scratch.totals)):
            share = scratch.totals[label] / node.weight
            out.values[values, label] = node.mean if rules.regression else share
        return 1
    label = largest(scratch.totals)
    out.feature[at], out.link[at] = PURE_LEAF, label
    for place in range(node.start, node.end if rules.majority_leaves else node.start):
        out.majority[scratch.rows[place]] = label
    return 0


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
