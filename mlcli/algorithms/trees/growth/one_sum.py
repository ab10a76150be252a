"""Price a column's cuts by the sum S of the residuals on one side: squared error, two-class Gini.

Most rows need no sorting at all. They are added up in buckets of neighbouring ranks, which prices
the cuts between buckets: for a column of few values, every cut. Inside a bucket S can stray no
further than its residuals of one sign take it, so only the buckets where that could beat the best
cut are opened and sorted. The winner is the same.
"""

from mlcli.algorithms.trees.growth.sorting import order_rows, ranks_differ
from mlcli.algorithms.trees.growth.state import (
    ROUNDING,
    ROW_BITS,
    ROW_MASK,
    Node,
    Scratch,
    Span,
    clear,
    unsigned,
)
from mlcli.algorithms.trees.packed import View
from mlcli.core.compiled import helper

MAX_BUCKETS = 2048
ROWS_PER_BUCKET = 4
FEW_RANKS = 8  # each gets its own bucket, however small the node
FEW_ROWS = 48  # sorting them all is quicker up to here
ROWS, WEIGHT, SUM, SWING = range(4)  # what a bucket holds; the swing is the sum of |residual|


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
        span = into_buckets(span, size // ROWS_PER_BUCKET + FEW_RANKS)
        fill_buckets(span, scratch, size)
        cut, to_beat = sweep_buckets(span, scratch.buckets, node, fewest, best, margin)
        if span.shift == 0:
            return cut, to_beat
        open_buckets(span, scratch, node, to_beat - 2 * margin)
    keys, cuts = order_rows(span, scratch, size)
    return sweep_residuals(keys, cuts, span, scratch, node, fewest, best, margin)


@helper
def into_buckets(span: Span, most: int) -> Span:
    shift = 0
    while span.width >> shift >= (most if most < MAX_BUCKETS else MAX_BUCKETS):
        shift += 1
    return Span(span.highest, span.width, shift)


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
