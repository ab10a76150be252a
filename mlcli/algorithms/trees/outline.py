"""The top of a fitted tree as nested nodes, in the user's terms."""

from collections.abc import Callable

import numpy as np

from mlcli.algorithms.findings import TreeNode
from mlcli.algorithms.model import Context
from mlcli.algorithms.trees.packed import Trees
from mlcli.core.arrays import Floats, Ints

DRAWN_DEPTH = 8


def outline(
    tree: Trees, X: Floats, rows: Ints, context: Context, summarise: Callable[[Ints], TreeNode]
) -> TreeNode:
    names = context.feature_names(X.shape[1])

    def descend(at: int, rows: Ints, levels: int) -> TreeNode:
        node, column = summarise(rows), int(tree.feature[at])
        if column < 0 or levels == 0:
            node.more = column >= 0
            return node
        left, values = int(tree.link[at]), X[rows, column]
        goes_left = values <= tree.threshold[at]
        middle = float(values[goes_left].max() / 2 + values[~goes_left].min() / 2)
        node.feature, node.scaled_threshold = names[column], middle
        node.threshold = float(context.in_user_units(np.full(len(names), middle))[column])
        sides = enumerate((rows[goes_left], rows[~goes_left]), start=left)
        node.children = [descend(child, side, levels - 1) for child, side in sides]
        return node

    return descend(0, rows, DRAWN_DEPTH)
