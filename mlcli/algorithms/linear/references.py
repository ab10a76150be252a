"""The level of each text column that the others are measured from.

A text column's 0/1 columns add up to the intercept's, so with no penalty one of them must go. The
textbooks drop the first. But every other level's coefficient inherits the error of that one's mean,
so a rare first level gives way to the commonest.
"""

from mlcli.algorithms.model import Context
from mlcli.core.arrays import Floats

ENOUGH_ROWS = 30  # a level with this many rows, and this share of all rows, is never rare
ENOUGH_SHARE = 0.01
OUTNUMBERED = 5  # nor is it rare unless the commonest has over this many times its rows


def reference_columns(X: Floats, context: Context, *, intercept: bool) -> list[int]:
    """With no intercept, the first text column keeps all of its levels and stands in for one."""
    return [_reference(X, levels) for levels in context.one_hot[0 if intercept else 1 :]]


def _reference(X: Floats, levels: tuple[int, ...]) -> int:
    first = X[:, levels[0]].sum()
    if first >= max(ENOUGH_ROWS, ENOUGH_SHARE * len(X)):
        return levels[0]
    sizes = X.sum(axis=0).take(levels)
    return levels[int(sizes.argmax()) if sizes.max() > OUTNUMBERED * first else 0]
