"""The arrays and records that the loops of a round pass to one another, as memoryviews."""

from typing import NamedTuple

from mlcli.algorithms.trees.packed import View
from mlcli.core.compiled import helper

READ_AHEAD = 32  # rows, whose bins are fetched while others are added up
WORD_BINS = 8  # a row's bins are read as words of this many bytes
G, H, N = range(3)  # sums of gradients, of hessians and of rows, as whole numbers
# What else is known of a leaf: its best split's column and its three sums on the side that stays.
COLUMN, STAYING, DEPTH, SLOT, FIELDS = 3, 4, 7, 8, 9
START, END = range(2)
SAMPLED, OTHERS = range(2)  # the rows that a tree learns from, and those that it only predicts


class Rules(NamedTuple):
    max_leaf_nodes: int
    max_depth: int
    min_samples_leaf: int
    l2_regularization: float
    subsample: float
    columns_tried: int
    random_cuts: float
    level_discount: float


class Table(NamedTuple):
    """The training rows."""

    binned: View  # (columns, rows)
    words: View  # (words · rows,): the same bins, for several columns at a time
    starts: View  # of each column's bins in a histogram
    is_category: View
    fitted: View  # (boosters, rows): 1 unless the booster holds the row out
    count_bits: int  # a row is packed as gradient, hessian and 1, with room to add 2^this − 1 rows
    value_bits: int


class Round(NamedTuple):
    """A tree for each booster and output: what it is grown from, and what it comes to."""

    gradients: View  # (trees, rows)
    hessians: View
    units: View  # (trees, 2): what 1 stands for in G and H
    seeds: View
    sizes: View  # (trees,)
    parent: View  # (trees · max_leaf_nodes,), as in `Splits`
    column: View
    staying: View
    values: View
    gains: View
    leaves: View  # (trees, rows): the place in `values` of each row's leaf


class Rows(NamedTuple):
    """Working space for passes over the rows, which are cut into shards for threads to share."""

    order: View  # within a shard, the rows of each leaf lie together
    spare: View
    packed: View  # by row
    spans: View  # (shards, leaves, SAMPLED or OTHERS, START or END)
    block: View  # for each shard: `packed`, for the rows being added up
    tally: View  # for each shard: a word's histograms, packed


class Leaves(NamedTuple):
    """Working space for the choice of splits."""

    histograms: View  # (slots, 3, bins): a slot for each leaf, and then one for each further shard
    facts: View  # (leaves, FIELDS)
    gains: View  # of each leaf's best split
    staying: View  # and its set of bins
    ranked: View  # (2, BINS): bins in their own order, and a category's in order of their values
    ratios: View


@helper
def scramble(number: int) -> int:
    """32 random-looking bits. A draw depends on what it is for, and not on the draws before it."""
    number &= 0xFFFFFFFF
    number = (number ^ number >> 16) * 0x21F0AAAD & 0xFFFFFFFF
    number = (number ^ number >> 15) * 0x735A2D97 & 0xFFFFFFFF
    return number ^ number >> 15
