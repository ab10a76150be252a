"""For some clusters, the other one that each could merge with most cheaply by Ward's rule.

A matrix product gives a block of costs at once, but loses digits when two means are close. So it is
made to err low, and serves only to rule partners out. The rest are measured exactly.
"""

import numpy as np

from mlcli.algorithms.numerics.distances import left_factor, right_factor
from mlcli.core.arrays import Floats, Ints
from mlcli.core.parallel import cached_rows, map_blocks


def rises(means: Floats, sizes: Floats, first: Ints, second: Ints) -> Floats:
    """What merging each pair adds to the SSE. Swapping a pair gives the same bits."""

    def of_block(pairs: slice) -> Floats:
        gaps = means[first[pairs]] - means[second[pairs]]
        squares: Floats = np.einsum("ij,ij->i", gaps, gaps)
        return squares

    squares = np.concatenate(map_blocks(of_block, len(first), cached_rows(means.shape[1])))
    return squares / (1 / sizes[first] + 1 / sizes[second])


def cheapest_partners(means: Floats, sizes: Floats, asking: Ints) -> Ints:
    """`means` should lie around the origin, or few partners can be ruled out."""
    origin, lightness = np.zeros(means.shape[1]), 1 / sizes
    left, right = left_factor(means[asking], origin), right_factor(means, origin)
    understated = 1 - 4 * (len(origin) + 4) * np.finfo(float).eps
    left[:, -2] *= understated
    right[:, -1] *= understated
    right = np.ascontiguousarray(right.T)

    def of_block(block: slice) -> Ints:
        own, each = asking[block], np.arange(block.stop - block.start)
        floors = left[block] @ right
        floors /= lightness[own, None] + lightness
        floors[each, own] = np.inf
        best: Ints = floors.argmin(axis=1)
        in_reach = floors <= rises(means, sizes, own, best)[:, None]
        in_reach[each, best] = True
        if np.count_nonzero(in_reach) == len(own):
            return best
        askers, rivals = np.divmod(np.flatnonzero(in_reach), len(means))
        # Both sides of a tie must prefer each other, and XOR ranks a pair alike from either side.
        order = np.lexsort((own[askers] ^ rivals, rises(means, sizes, own[askers], rivals), askers))
        return rivals[order[askers.searchsorted(each)]]

    return np.concatenate(map_blocks(of_block, len(asking), cached_rows(len(means), 16)))
