"""Many classes from one two-class model for each pair, in the order (0, 1), (0, 2), ... (1, 2).

A pair's decision value is positive towards its second class.
"""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from mlcli.algorithms.model import Prediction
from mlcli.algorithms.numerics.kernels import Kernel
from mlcli.algorithms.svm.kernel_sums import FEW_VECTORS, KernelSums
from mlcli.core.arrays import Floats, Ints


def class_pairs(classes: int) -> list[tuple[int, int]]:
    return list(combinations(range(classes), 2))


def pair_sums(
    kernel: Kernel, vectors: Floats, vector_classes: Ints, coefficients: Floats
) -> Callable[[Floats], Floats]:
    """A function from rows to each pair's Σ β K, as (models, rows, pairs).

    A vector takes part only in its own class's pairs, so `coefficients` are (vectors, models,
    opponents), where the opponents are the other classes in order.
    """
    _, models, opponents = coefficients.shape
    flat = coefficients.reshape(len(vectors), models * opponents)
    rough = len(vectors) > FEW_VECTORS
    if opponents == 1:
        sums = KernelSums(kernel, vectors, flat, rough)
        return lambda X: sums(X).T[:, :, None]
    by_class = [
        KernelSums(kernel, vectors[own], flat[own], rough)
        for own in vector_classes == np.arange(opponents + 1)[:, None]
    ]
    first, second = np.triu_indices(opponents + 1, 1)

    def add_both_sides(X: Floats) -> Floats:
        shares = np.array([sums(X).reshape(len(X), models, opponents) for sums in by_class])
        both: Floats = shares[first, :, :, second - 1] + shares[second, :, :, first]
        return both.T

    return add_both_sides


def vote(decisions: Floats, classes: int) -> Prediction:
    """Count the votes of (rows, pairs) decision values. Ties go to the lowest class."""
    if classes == 2:
        return Prediction((decisions[:, 0] > 0).astype(np.int64), decisions * [-1.0, 1.0])
    votes, leads = np.zeros((2, classes, len(decisions)))
    for (first, second), decision in zip(class_pairs(classes), decisions.T, strict=True):
        votes[first] += decision <= 0
        votes[second] += decision > 0
        leads[first] -= decision
        leads[second] += decision
    # The summed lead, squeezed to under a third of a vote, ranks rows that have equal votes.
    return Prediction(votes.argmax(axis=0), (votes + leads / (3 * (np.abs(leads) + 1))).T)
