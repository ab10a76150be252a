"""A linear model's weights: their sums, and how to report them in the user's units."""

from collections.abc import Sequence

import numpy as np

from mlcli.algorithms.findings import (
    Coefficients,
    Findings,
    Line,
)
from mlcli.algorithms.model import Context
from mlcli.core.arrays import Floats
from mlcli.core.parallel import map_blocks


def unscaled(weights: Floats, context: Context) -> Floats:
    """Undo the features' scaling. Each row of `weights` is a bias, then one weight per feature."""
    slopes = weights[:, 1:] / context.scale
    return np.column_stack([weights[:, 0] - (slopes * context.offset).sum(axis=1), slopes])


def describe_weights(
    weights: Floats, context: Context, pairs: Sequence[tuple[int, int]] = ()
) -> Findings:
    """One row of weights (a regression, or two classes), or one for each class or each pair."""
    labels = context.class_names(pairs[-1][1] + 1 if pairs else len(weights))
    if len(weights) == 1:
        sides: list[tuple[str | None, str | None]] = [
            (context.classes[1] if context.classes else None, None)
        ]
    else:
        sides = [(labels[b], labels[a]) for a, b in pairs] or [(label, None) for label in labels]
    rows = zip(unscaled(weights, context).tolist(), weights.tolist(), sides, strict=True)
    lines = [Line(values, scaled, *side) for values, scaled, side in rows]
    return Findings(
        coefficients=Coefficients([*context.feature_names(weights.shape[1] - 1)], lines)
    )


def weighted_sums(X: Floats, weights: Floats) -> Floats:
    """b + w·x for each row of X and each row (b, w) of `weights`."""
    slopes = np.ascontiguousarray(weights[:, 1:].T)
    return np.concatenate(map_blocks(lambda block: X[block] @ slopes + weights[:, 0], len(X)))
