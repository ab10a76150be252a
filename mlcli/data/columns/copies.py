"""Find the features that restate the target, in their values or in where their gaps are."""

import math

import numpy as np

from mlcli.core.arrays import Array, Bools, Floats, Ints
from mlcli.data.columns.repeats import SAMPLE_ROWS
from mlcli.data.dataset import Feature
from mlcli.data.names import quoted_list
from mlcli.data.sources.table import Column, RawTable

FEWEST_ROWS = 20  # in a truth table or a toy, one feature may well decide the class
FEWEST_GAPS = 5
ODDS = 1000  # against any of the features matching the target by chance
SLIPS = 0.01  # of the gaps, as a form that was not always filled in rightly would have
UNROUNDED = 1 - 1e-6  # the r2 of a copy whose last digits were rounded off
SHIFTED_SCALES = (1, 1.8, 1 / 1.8)  # an age from a year of birth, and temperatures
LOG_SCALES = (1, math.log(10), math.log(2))


def find_copies(
    table: RawTable, features: dict[Column, Feature], y: Array, keep: bool
) -> list[Column]:
    """The copies to leave out, which are none with `keep`. All get a warning."""
    if len(y) < FEWEST_ROWS:
        return []
    sample = np.arange(0, len(y), max(1, len(y) // SAMPLE_ROWS))  # which clears most features
    if y.dtype.kind != "f":  # a rare class may be all that the gaps or the values mark
        sample = np.append(sample, np.flatnonzero(y == np.bincount(y).argmin())[:FEWEST_ROWS])
    copies = []
    for column, feature in features.items():
        values, rivals = table.numbers(column), len(features)
        if _restates(values[sample], y[sample], feature, rivals) and _restates(
            values, y, feature, rivals
        ):
            copies.append(column)
    if copies:
        names = quoted_list([column.name for column in copies])
        outcome = (
            "That makes the scores meaningless, unless it is known before the target is."
            if keep
            else "A copy is left out; if it is known before the target is, name it in --features."
        )
        verb = "copies" if len(copies) == 1 else "copy"
        text = f"{names} {verb} the target, in values or in gaps. {outcome}"
        table.notes.warn("target-copy", text)
    return [] if keep else copies


def _restates(values: Floats, y: Array, feature: Feature, rivals: int) -> bool:
    gaps, numeric = np.isnan(values), y.dtype.kind == "f"
    if gaps.any():
        classes = (y == y[gaps.argmax()]).astype(np.int64) if numeric else y
        if _gaps_follow(gaps, classes) and _unlikely(np.bincount(gaps), rivals):
            return True
        if 2 * gaps.sum() > len(gaps):
            return False
        values, y = values[~gaps], y[~gaps]
    if not numeric:
        return _relabels(values, y, rivals)
    if rivals == 1:  # points on one line or curve are an exercise, not a leak
        return False
    if feature.levels is not None:
        return _relabels(values, np.unique(y, return_inverse=True)[1], rivals)
    return not feature.date and _converts(values, y)


def _gaps_follow(gaps: Bools, y: Ints) -> bool:
    """Whether each class has only gaps, or none."""
    with_gap = np.bincount(y, gaps)
    slips = np.minimum(with_gap, np.bincount(y) - with_gap).sum()
    fewer = min(gaps.sum(), (~gaps).sum())
    return bool(fewer >= FEWEST_GAPS and slips <= SLIPS * fewer)


def _relabels(values: Floats, y: Ints, rivals: int) -> bool:
    """Whether each class has one value, and a value of its own."""
    of_class = np.full(y.max() + 1, np.nan)
    of_class[y] = values
    if not (of_class[y] == values).all():
        return False
    taken = of_class[~np.isnan(of_class)].tolist()
    return len(set(taken)) == len(taken) <= len(y) / 2 and _unlikely(np.bincount(y), rivals)


def _unlikely(sizes: Ints, rivals: int) -> bool:
    """Whether rows can be dealt into parts of these sizes in too many ways to match by chance."""
    ways = math.lgamma(sizes.sum() + 1) - sum(math.lgamma(size + 1) for size in sizes.tolist())
    return ways > math.log(ODDS * rivals)


def _converts(values: Floats, y: Floats) -> bool:
    """Whether the values are the target in other units, or its logarithm. Not every line is."""
    with np.errstate(all="ignore"):
        if slope := _exact_slope(values, y):
            proportional = abs(y.mean() - slope * values.mean()) < 1e-3 * y.std()
            return bool(proportional or np.isclose(abs(slope), SHIFTED_SCALES, 1e-3).any())
        logs = (_exact_slope(a, np.log(b)) for a, b in ((values, y), (y, values)))
        return any(slope and np.isclose(slope, LOG_SCALES, 1e-3).any() for slope in logs)


def _exact_slope(x: Floats, y: Floats) -> float:
    """That of the line through every point, or 0 if there is none."""
    a, b = x - x.mean(), y - y.mean()
    slope = (a @ b) / (a @ a)
    return float(slope) if slope * (a @ b) > UNROUNDED * (b @ b) else 0.0
