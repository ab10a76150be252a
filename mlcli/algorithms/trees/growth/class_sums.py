"""Price a column's cuts by a sum for each class: entropy, or Gini for three classes or more.

Gini's gain is the sum over the classes of what `one_sum.py` prices, with y = 1 for that class. So
its buckets and their bound serve here too, and most rows of a large node need no sorting.
"""

import math

from mlcli.algorithms.trees.growth.one_sum import balance, into_buckets
from mlcli.algorithms.trees.growth.sorting import ranks_differ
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

BITS_PER_NAT = 1 / math.log(2)
# A bucket holds these, and then the weight of each class. An empty one stands before the first.
ROWS, WEIGHT, BOUND, CLASSES = range(4)
FEWEST_BUCKETS = 12  # the bound on wider ones would close too few


@helper
def close_buckets(
    span: Span, scratch: Scratch, node: Node, fewest: int, best: float, margin: float
) -> Span:
    """Rule out the buckets that cannot hold the best cut by Gini, if the node is large enough."""
    buckets, totals, size = scratch.buckets, scratch.totals, node.end - node.start
    stride = CLASSES + len(totals)
    most = size if size < len(buckets) - stride else len(buckets) - stride
    if most < FEWEST_BUCKETS * stride or span.width == 1:
        return span
    span = into_buckets(span, most // stride)
    count = (span.width >> span.shift) + 1
    clear(buckets, stride * (count + 1))
    next_rank = scratch.ranks[0]
    for at in range(size):
        own = unsigned(stride + stride * (span.highest - next_rank >> (span.shift & 31)))
        next_rank, weight = scratch.ranks[at + 1], scratch.weights[at]
        buckets[own + ROWS] += 1.0
        buckets[own + WEIGHT] += weight
        buckets[own + CLASSES + scratch.labels[at]] += weight

    per_weight, upper = 1 / node.weight, 0.0
    for bucket in range(count):
        above, own = unsigned(stride * bucket), unsigned(stride * bucket + stride)
        weight = buckets[own + WEIGHT]
        rows, right = buckets[above + ROWS] + buckets[own + ROWS], buckets[above + WEIGHT] + weight
        squares = reaches = 0.0
        for label in range(len(totals)):
            share, inside = totals[label] * per_weight, buckets[own + CLASSES + label]
            buckets[own + CLASSES + label] = on_right = buckets[above + CLASSES + label] + inside
            total, change = on_right - share * right, inside - share * weight
            swing = change + 2 * share * (weight - inside)
            reach = (abs(2 * total - change) + swing) / 2 + ROUNDING * right
            squares, reaches = squares + total * total, reaches + reach * reach
        lower = balance(right, node)
        if squares * node.weight > best * lower and fewest <= rows <= size - fewest:
            best = squares * node.weight / lower
        least = lower if lower < upper else upper
        buckets[own + BOUND] = reaches * node.weight / least if least > 0 else math.inf
        buckets[own + ROWS], buckets[own + WEIGHT], upper = rows, right, lower
    for bucket in range(count):
        scratch.is_open[bucket] = not buckets[stride * bucket + stride + BOUND] < best - 4 * margin
    return span


@helper
def sweep_classes(
    keys: View,
    cuts: int,
    span: Span,
    logs: View,
    scratch: Scratch,
    node: Node,
    fewest: int,
    best: float,
    margin: float,
) -> tuple[int, float]:
    """As `sweep_residuals`, with a sum for each class."""
    weights, totals, on_right = scratch.weights, scratch.totals, scratch.on_right
    labels, buckets, most = scratch.labels, scratch.buckets, node.end - node.start - fewest
    cut, bucket, rows, right, left_terms, right_terms = -1, 0, 0, 0.0, 0.0, 0.0
    for label in range(len(totals)):
        on_right[label] = 0.0
        left_terms += term_growth(0.0, totals[label], logs)
    purity = purity_of(left_terms, node.weight, logs)

    next_key = keys[0]
    next_label = labels[next_key & ROW_MASK]
    for at in range(cuts):
        key, label, next_key = next_key, next_label, keys[at + 1]
        if key >> ROW_BITS + span.shift != bucket:
            bucket = key >> ROW_BITS + span.shift
            above = unsigned((CLASSES + len(totals)) * bucket)
            rows, right = int(buckets[above + ROWS]), buckets[above + WEIGHT]
            left_terms = right_terms = 0.0
            for other in range(len(totals)):
                on_right[other] = passed = buckets[above + CLASSES + other]
                right_terms += passed * passed
                left_terms += (totals[other] - passed) * (totals[other] - passed)
        own, before = weights[key & ROW_MASK], on_right[label]
        next_label = labels[next_key & ROW_MASK]
        right_terms += term_growth(before, own, logs)
        left_terms += term_growth(totals[label] - before, -own, logs)
        on_right[label] = before + own
        rows, right = rows + 1, right + own
        if ranks_differ(key, next_key) and fewest <= rows <= most:
            gain = purity_of(right_terms, right, logs) - purity
            gain += purity_of(left_terms, node.weight - right, logs)
            if gain >= best - margin:
                cut, best = key >> ROW_BITS, gain
    return cut, best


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
