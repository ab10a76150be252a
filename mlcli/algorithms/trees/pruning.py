"""Cost-complexity pruning: of all the ways to cut a tree back, the one that minimises

    the leaves' impurity, averaged over the rows  +  alpha · leaves

A branch is worth its own cut's gain, less alpha, plus the worth of the branches below it. One pass
from the deepest level up finds those that are worth nothing, and they become leaves.
"""

import numpy as np

from mlcli.algorithms.trees.packed import MIXED_LEAF, Trees
from mlcli.core.arrays import Floats


def prune(
    tree: Trees, X: Floats, weights: Floats, alpha: float, *, entropy: bool
) -> tuple[Trees, Floats]:
    """The pruned tree, and its gains in each column."""
    nodes, leaves = len(tree.link), np.flatnonzero(tree.feature < 0)
    share = np.bincount(tree.leaves(X), weights / weights.sum(), nodes)
    values = np.zeros((nodes, tree.values.shape[1]))
    values[leaves] = tree.answers(leaves)
    gain, worth, levels = np.zeros(nodes), np.zeros(nodes), tree.branches_by_level()
    for at in reversed(levels):
        sides = np.stack([tree.link[at], tree.link[at] + 1])
        share[at] = share[sides].sum(axis=0)
        values[at] = (values[sides] * (share[sides] / share[at])[..., None]).sum(axis=0)
        gain[at] = (share[sides] * _divergence(values[sides], values[at], entropy)).sum(axis=0)
        worth[at] = np.maximum(gain[at] - alpha + worth[sides].sum(axis=0), 0)

    kept = np.arange(nodes) == 0
    for at in levels:
        kept[tree.link[at]] = kept[tree.link[at] + 1] = kept[at] & (worth[at] > 0)
    cuts, ends = kept & (worth > 0), kept & (worth == 0)
    link = np.cumsum(ends) - 1
    link[cuts] = (np.cumsum(kept) - 1)[tree.link[cuts]]
    pruned = Trees(
        np.array([kept.sum()]),
        np.array([ends.sum()]),
        np.where(cuts, tree.feature, MIXED_LEAF)[kept],
        np.where(cuts, tree.threshold, 0.0)[kept],
        link[kept].astype(tree.link.dtype),
        values[ends],
    )
    gains = np.bincount(tree.feature[cuts], gain[cuts] * weights.sum(), X.shape[1])
    return pruned, gains.astype(np.float64)


def _divergence(child: Floats, parent: Floats, entropy: bool) -> Floats:
    """A cut's fall in impurity is the mean of this over its two sides."""
    if not entropy:  # Gini impurity is the summed variance of the classes' indicators
        return np.asarray(np.square(child - parent).sum(axis=-1))
    ratios = np.divide(child, parent, out=np.ones_like(child), where=child > 0)
    return np.asarray((child * np.log2(ratios)).sum(axis=-1))
