"""The arrays and records that the loops of tree growth pass to one another.

Arrays arrive as memoryviews, which compile alike and are several times quicker to interpret. Loops
that write to a computed place first read their next item, so that the processor need not wait to
learn that the two do not clash. That halves their time, and is why those arrays have one spare.
"""

from typing import NamedTuple

from mlcli.algorithms.trees.packed import View
from mlcli.core.compiled import helper

ROW_BITS = 32
ROW_MASK = (1 << ROW_BITS) - 1
ONE_BUCKET = 31  # a shift that leaves nothing of any rank
ROUNDING = 1e-13  # cuts that differ by less than this share of the node's scale are tied


class RankedRows(NamedTuple):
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
    ccp_alpha: float = 0.0


class Scratch(NamedTuple):
    """Working space. The rows of a node lie together, in `rows[start:end]`."""

    rows: View
    weights: View  # this and the next three describe the current node's rows, from place 0
    labels: View
    residuals: View  # weight · (y − the node's mean)
    ranks: View  # in the column being searched
    buckets: View  # a few numbers each, from the highest ranks down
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


@helper
def clear(array: View, size: int) -> None:
    for at in range(size):
        array[at] = 0


@helper
def unsigned(index: int) -> int:
    """Tells the compiler that an index does not count from the end, which spares a test."""
    return index & ROW_MASK
