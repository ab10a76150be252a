"""Price a column's cuts by a sum for each class: entropy, or Gini for three classes or more."""

import math

from mlcli.algorithms.trees.growth.sorting import ranks_differ
from mlcli.algorithms.trees.growth.state import ROW_BITS, ROW_MASK, Node, Scratch
from mlcli.algorithms.trees.packed import View
from mlcli.core.compiled import helper

BITS_PER_NAT = 1 / math.log(2)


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
