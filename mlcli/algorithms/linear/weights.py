"""A linear model's weights: their sums, and how to report them in the user's units."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from mlcli.algorithms.findings import Coefficients, Findings, Line
from mlcli.algorithms.model import Context, Prediction, Weighted
from mlcli.algorithms.numerics.probability import one_hot
from mlcli.core.arrays import Floats, Ints
from mlcli.core.errors import UserError, count
from mlcli.core.options import about
from mlcli.core.parallel import map_blocks

InitialWeights = Annotated[
    tuple[float, ...] | None,
    about("Intercept and coefficients to start from, in the data's units (unset: zeros)"),
]


class LinearUnits(Weighted):
    """A classifier with one unit for two classes, or else one for each against the rest."""

    step_label = "epoch"

    weights_: Floats  # (units, 1 + features), bias first

    def predict(self, X: Floats) -> Prediction:
        sums = weighted_sums(X, self.weights_)
        if len(self.weights_) > 1:
            return Prediction.from_scores(sums)
        return Prediction((sums[:, 0] >= 0).astype(np.int64), np.hstack([-sums, sums]))

    def findings(self) -> Findings:
        return describe_weights(self.weights_, self.context).plus({"epochs": len(self.history_)})


def unit_targets(y: Ints) -> Floats:
    """(rows, units): +1 where a row is of the unit's class, and -1 elsewhere."""
    return np.where(np.ascontiguousarray(one_hot(y).T), 1.0, -1.0)


def unscaled(weights: Floats, context: Context) -> Floats:
    """Undo the features' scaling. Each row of `weights` is a bias, then one weight per feature."""
    slopes = weights[:, 1:] / context.scale
    return np.column_stack([weights[:, 0] - (slopes * context.offset).sum(axis=1), slopes])


def starting_weights(given: Sequence[float], lines: int, columns: int, context: Context) -> Floats:
    """Weights that are written as `describe_weights` reports them, as the model sees them."""
    if len(given) != lines * (1 + columns):
        raise UserError(
            f"initial_weights has {count(len(given), 'number')}, but needs "
            f"{lines * (1 + columns):,}: the intercept and {count(columns, 'coefficient')}"
            + (f", for each of {lines} classes in turn." if lines > 1 else ".")
        )
    weights = np.array(given, np.float64).reshape(lines, -1)
    if lines == 1 and context.classes and context.positive == 0:
        weights = -weights
    weights[:, 0] += (weights[:, 1:] * context.offset).sum(axis=1)
    weights[:, 1:] *= context.scale
    return weights


def describe_weights(
    weights: Floats, context: Context, pairs: Sequence[tuple[int, int]] = ()
) -> Findings:
    """One row of weights (a regression, or two classes), or one for each class or each pair.

    With two classes, they are reported as pointing towards the positive one.
    """
    labels = context.class_names(pairs[-1][1] + 1 if pairs else len(weights))
    sides: list[tuple[str | None, str | None]]
    sides = [(labels[b], labels[a]) for a, b in pairs] or [(label, None) for label in labels]
    if len(weights) == 1:
        sides = [(context.classes[context.positive] if context.classes else None, None)]
        if context.classes and context.positive == 0:
            weights = 0.0 - weights  # a model scores the second class; a plain minus would give -0
    rows = zip(unscaled(weights, context).tolist(), weights.tolist(), sides, strict=True)
    lines = [Line(values, scaled, *side) for values, scaled, side in rows]
    features = list(context.feature_names(weights.shape[1] - 1))
    return Findings(coefficients=Coefficients(features, lines))


def weighted_sums(X: Floats, weights: Floats) -> Floats:
    """b + w·x for each row of X and each row (b, w) of `weights`."""
    slopes = np.ascontiguousarray(weights[:, 1:].T)
    return np.concatenate(map_blocks(lambda block: X[block] @ slopes + weights[:, 0], len(X)))
