"""What tests of several models share."""

import numpy as np

from mlcli.algorithms.catalogue import find_model
from mlcli.algorithms.model import Context, Recipe


def recipe(task, name, members=(), **options):
    model = find_model(task, name)
    members = members or model.default_members
    return Recipe(model, model.options_type()(**options), tuple(members), name)


def fitted(task, name, X, y=None, *, seed=0, members=(), **options):
    """Fit a catalogued model on bare arrays. Features are x1, x2, ... and classes 0, 1, ..."""
    classes = tuple(map(str, range(int(y.max()) + 1))) if task == "classify" else ()
    features = tuple(f"x{column + 1}" for column in range(X.shape[1]))
    model = recipe(task, name, members, **options).build(Context(seed, features, classes))
    return model.train(X, y)


def numeric_gradient(cost, point, step=1e-6):
    """Central finite differences of `cost` at `point`."""
    gradient = np.zeros_like(point)
    for index in np.ndindex(point.shape):
        nudge = np.zeros_like(point)
        nudge[index] = step
        gradient[index] = (cost(point + nudge) - cost(point - nudge)) / (2 * step)
    return gradient
