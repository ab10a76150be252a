"""The exact nearest neighbours of many rows, with equal distances going to the lowest row.

A quick search names candidates, sure to include the true neighbours, and only those are measured
exactly. So the answer does not depend on which search ran.
"""

from typing import NamedTuple

import numpy as np

from mlcli.algorithms.neighbours.candidates import (
    MEASURED_AT_ONCE,
    Candidates,
    OwnSieve,
    Sieve,
    TreeSearch,
    measure,
)
from mlcli.algorithms.neighbours.sketch import Sketch
from mlcli.core.arrays import Floats, Ints
from mlcli.core.limits import require_memory
from mlcli.core.parallel import map_blocks

WORTH_MERGING = 5_000_000  # pairs of rows, from which it pays to look for copies


class Neighbours(NamedTuple):
    """For each query, its neighbours from the nearest on: both arrays are (queries, k)."""

    rows: Ints
    distances: Floats


def nearest(points: Floats, queries: Floats, k: int, p: int) -> Neighbours:
    """The k nearest of `points` to each query, by Manhattan (p = 1) or Euclidean (2) distance."""
    require_memory(
        48 * k * len(queries),
        f"finding {k:,} neighbours for each of {len(queries):,} rows",
        "Lower n_neighbors.",
    )
    if len(points) * len(queries) < WORTH_MERGING:
        return _search(points, queries, k, p)
    # Copies of a query have one answer, and only a point's first k copies can be in any answer.
    kept = np.flatnonzero(copies(points)[1] < k)
    originals, earlier = copies(queries)
    asked = np.flatnonzero(earlier == 0)
    found = _search(_only(points, kept), _only(queries, asked), k, p)
    answers = asked.searchsorted(originals)
    return Neighbours(kept[found.rows[answers]], found.distances[answers])


@np.errstate(all="ignore")
def _search(points: Floats, queries: Floats, k: int, p: int) -> Neighbours:
    usual = OwnSieve if OwnSieve.wins(points, queries) else Sieve
    kind = TreeSearch if TreeSearch.wins(points, queries, k, p) else usual
    search = Sketch.if_it_wins(points, queries, k, p) or kind(points, k, p)

    def answer(block: slice) -> Neighbours:
        some = queries[block]
        found = search.of_block(block) if isinstance(search, OwnSieve) else search.candidates(some)
        return _closest(points, some, found, k, p)

    rows, distances = zip(*map_blocks(answer, len(queries), search.block_rows), strict=True)
    return Neighbours(np.concatenate(rows), np.concatenate(distances))


def _closest(points: Floats, queries: Floats, candidates: Candidates, k: int, p: int) -> Neighbours:
    asking, rows, reach = candidates
    powers = measure(points, queries, asking, rows, p)
    near = np.flatnonzero(~(powers > reach[asking]))
    asking, rows, powers = asking[near], rows[near], powers[near]

    # Lay each query's candidates along one line of a table. A stable sort keeps ties in row order.
    counts = np.bincount(asking, minlength=len(queries))
    starts = counts.cumsum() - counts
    table = np.full((len(queries), counts.max(initial=k)), np.inf)
    table[asking, np.arange(len(asking)) - starts[asking]] = powers
    best = starts[:, None] + table.argsort(axis=1, kind="stable")[:, :k]
    return Neighbours(rows[best], powers[best] ** (1 / p))


def copies(X: Floats) -> tuple[Ints, Ints]:
    """For each row, the first row equal to it and the number of copies before it.

    Sorting by a weighted sum brings copies together. One that is missed costs only time.
    """
    keys = np.einsum("ij,j->i", X, np.sin(np.arange(1, X.shape[1] + 1) ** 2.0))
    order = keys.argsort(kind="stable")
    suspects = np.flatnonzero(np.diff(keys[order]) == 0) + 1
    starts = np.arange(len(X))
    at_once = MEASURED_AT_ONCE // X.shape[1] + 1
    for part in np.split(suspects, range(at_once, len(suspects), at_once)):
        starts[part[(X[order[part]] == X[order[part - 1]]).all(axis=1)]] = 0
    np.maximum.accumulate(starts, out=starts)
    originals, earlier = np.empty((2, len(X)), np.int64)
    originals[order], earlier[order] = order[starts], np.arange(len(X)) - starts
    return originals, earlier


def _only(X: Floats, rows: Ints) -> Floats:
    return X if len(rows) == len(X) else X[rows]
