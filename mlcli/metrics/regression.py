"""How close predicted numbers are to the actual ones."""

import math

import numpy as np

from mlcli.core.arrays import Floats


def r2(actual: Floats, predicted: Floats) -> float:
    """The share of the variance explained; undefined if there is none."""
    if actual.min() == actual.max():
        return math.nan
    return 1 - _mean_square(actual - predicted) / _mean_square(actual - actual.mean())


def rmse(actual: Floats, predicted: Floats) -> float:
    return math.sqrt(_mean_square(actual - predicted))


def mae(actual: Floats, predicted: Floats) -> float:
    return float(np.abs(actual - predicted).mean())


def _mean_square(values: Floats) -> np.float64:
    return np.float64(np.square(values).mean())
