"""Trace the border of a set of grid points, without the grid's staircase."""

from typing import Any, cast

import numpy as np
from contourpy import FillType, contour_generator

from mlcli.core.arrays import Array, Bools, Floats

REACHES = (28, 5)  # vertices averaged on each side: for straight stretches, then for bends
SLACK = 0.62  # cells by which the grid may have misplaced a border


def trace(inside: Bools) -> tuple[Floats, Array | None]:
    """The vertices, as (column, row), and matplotlib's path codes."""
    rows, columns = (
        slice(max(found[0] - 2, 0), found[-1] + 3)
        for found in (np.flatnonzero(inside.any(axis=1)), np.flatnonzero(inside.any(axis=0)))
    )
    weight = np.pad(inside[rows, columns], 1, mode="edge").astype(np.int8)
    for _ in range(2):  # a 3 x 3 binomial blur, whose weights add up to 16
        weight = weight[1:] + weight[:-1]
        weight = weight[:, 1:] + weight[:, :-1]
    contours = contour_generator(z=weight, fill_type=FillType.ChunkCombinedCode)
    (points,), (codes,) = cast(tuple[Any, Any], contours.filled(7.9, np.inf))
    if points is None:
        return np.zeros((0, 2)), None
    for ring in np.split(points, np.flatnonzero(codes == codes[0])[1:]):
        for reach in REACHES:
            if len(ring) > 4 * reach:
                ring[:-1] = _straightened(ring[:-1], reach)
        ring[-1] = ring[0]
    return np.add(points, [columns.start, rows.start]), codes


def _straightened(ring: Floats, reach: int) -> Floats:
    """Move each vertex to the mean of its neighbours, but not near a corner, which is real."""
    shift = _running_mean(ring, reach) - ring
    too_far = np.hypot(*shift.T)[:, None] > SLACK
    safe = _running_mean(too_far, reach) == 0
    return ring + shift * _running_mean(safe, reach // 2)


def _running_mean(ring: Array, reach: int) -> Floats:
    sums = np.concatenate([ring[-reach - 1 :], ring, ring[:reach]]).cumsum(axis=0)
    means: Floats = (sums[2 * reach + 1 :] - sums[: -2 * reach - 1]) / (2 * reach + 1)
    return means
