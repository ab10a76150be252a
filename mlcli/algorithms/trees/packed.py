"""Fitted trees as flat arrays, and the walk from root to leaf.

A node takes 16 bytes. At a branch, rows with X[feature] <= threshold go to node `link` of the same
tree and the rest to the node after it. A pure leaf's `link` is its class. Any other leaf's is a row
of its tree's `values`, so a forest that tells many classes apart stores no table of zeros.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mlcli.core.arrays import Array, Floats, Ints
from mlcli.core.compiled import compiled

View = Any  # a memoryview of an array, of any type and shape

PURE_LEAF, MIXED_LEAF = -1, -2  # in place of a feature


def read_only(array: Array) -> View:
    """Arrays that differ in being writable would each be compiled for."""
    return array.data.toreadonly()


class Trees(NamedTuple):
    node_counts: Ints  # for each tree
    value_counts: Ints
    feature: Array  # for each node, tree after tree
    threshold: Floats
    link: Array
    values: Floats  # (mixed leaves, outputs): shares of the classes, or the mean

    @classmethod
    def join(cls, parts: Sequence[Trees]) -> Trees:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def apart(self) -> list[Trees]:
        counts = self.node_counts[:, None], self.value_counts[:, None]
        nodes = (
            np.split(array, self.node_counts.cumsum()[:-1])
            for array in (self.feature, self.threshold, self.link)
        )
        values = np.split(self.values, self.value_counts.cumsum()[:-1])
        return list(map(Trees, *counts, *nodes, values, strict=True))

    def first(self, trees: int) -> Trees:
        node_counts, value_counts = self.node_counts[:trees], self.value_counts[:trees]
        nodes = (array[: node_counts.sum()] for array in (self.feature, self.threshold, self.link))
        return Trees._make((node_counts, value_counts, *nodes, self.values[: value_counts.sum()]))

    def depth(self) -> int:
        """Of the first tree."""
        return len(self.branches_by_level())

    def branches_by_level(self) -> list[Ints]:
        levels, level = [], np.zeros(1, np.int64)
        while len(branches := level[self.feature[level] >= 0]):
            levels.append(branches)
            level = np.concatenate([self.link[branches], self.link[branches] + 1])
        return levels

    def walk(self, X: Floats) -> Floats:
        """The first tree's answer for each row. For one tree NumPy is quick, and needs no Numba."""
        return self.answers(self.leaves(X))

    def leaves(self, X: Floats) -> Ints:
        node = np.zeros(len(X), np.int64)
        moving = np.arange(len(X))
        while len(moving := moving[self.feature[node[moving]] >= 0]):
            at = node[moving]
            node[moving] = self.link[at] + (X[moving, self.feature[at]] > self.threshold[at])
        return node

    def answers(self, leaves: Ints) -> Floats:
        answers = np.zeros((len(leaves), self.values.shape[1]))
        pure, link = self.feature[leaves] == PURE_LEAF, self.link[leaves]
        answers[pure, link[pure]] = 1
        answers[~pure] = self.values[link[~pure]]
        return answers

    def add(self, span: range, say: Floats, X: Floats, rows: Ints, totals: Floats) -> None:
        """For each tree in `span`, add its `say` times its answers to these rows of `totals`."""
        depth = float(np.log2(len(self.link) / len(self.node_counts)))
        add_answers.sized(len(rows) * len(span) * (2 + depth))(
            Trees(*map(read_only, self)),
            span.start,
            span.stop,
            read_only(say),
            read_only(np.ascontiguousarray(X)),
            read_only(rows),
            np.empty((2, len(rows)), np.uint32).data,
            totals.data,
        )


@compiled
def add_answers(
    trees: Trees, first: int, last: int, say: View, X: View, rows: View, work: View, totals: View
) -> None:
    """Move all the rows down a level at a time, so that the processor overlaps their fetches.

    `work` holds each moving row and its node. Rows that have arrived are swapped to the back.
    """
    node_counts, value_counts, feature, threshold, link, values = trees
    root = first_value = 0
    for tree in range(last):
        if tree >= first:
            for at in range(len(rows)):
                work[0, at], work[1, at] = rows[at], root
            moving = len(rows) if feature[root] >= 0 else 0
            while moving:
                for at in range(moving):
                    row, node = work[0, at], work[1, at]
                    work[1, at] = root + link[node] + (X[row, feature[node]] > threshold[node])
                kept = 0
                for at in range(moving):
                    row, node = work[0, at], work[1, at]
                    work[0, at], work[1, at] = work[0, kept], work[1, kept]
                    work[0, kept], work[1, kept] = row, node
                    kept += feature[node] >= 0
                moving = kept
            for at in range(len(rows)):
                row, node = work[0, at], work[1, at]
                if feature[node] == PURE_LEAF:
                    totals[row, link[node]] += say[tree]
                else:
                    for output in range(values.shape[1]):
                        totals[row, output] += say[tree] * values[first_value + link[node], output]
        root += node_counts[tree]
        first_value += value_counts[tree]
