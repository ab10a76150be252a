"""A linear model's weights: their sums, and how to report them in the user's units."""

from typing import Any

import numpy as np

from mlcli.algorithms.model import Context
from mlcli.core.arrays import Floats
from mlcli.core.parallel import map_blocks


def unscaled(weights: Floats, context: Context) -> Floats:
    """Undo the features' scaling. Each row of `weights` is a bias, then one weight per feature."""
    slopes = weights[:, 1:] / context.scale
    return np.column_stack([weights[:, 0] - (slopes * context.offset).sum(axis=1), slopes])


def describe_weights(weights: Floats, context: Context) -> dict[str, Any]:
    """Describe one row of weights (a regression, or two classes) or one row for each class.

    `intercept` and `coefficients` are in the user's units, and `weights` in the model's.
    """
    plain = unscaled(weights, context)
    if len(weights) == 1:
        return {
            "intercept": float(plain[0, 0]),
            "coefficients": context.by_feature(plain[0, 1:]),
            "weights": weights[0].tolist(),
        } | ({"towards": context.classes[1]} if context.classes else {})

    def by_class(values: Floats) -> dict[str, Any]:
        return dict(zip(context.classes, values.tolist(), strict=True))

    return {
        "intercept": by_class(plain[:, 0]),
        "coefficients": dict(zip(context.features, map(by_class, plain.T[1:]), strict=True)),
        "weights": by_class(weights),
    }


def weighted_sums(X: Floats, weights: Floats) -> Floats:
    """b + w·x for each row of X and each row (b, w) of `weights`."""
    slopes = np.ascontiguousarray(weights[:, 1:].T)
    return np.concatenate(map_blocks(lambda block: X[block] @ slopes + weights[:, 0], len(X)))
