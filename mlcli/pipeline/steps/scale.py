"""Put the features on one scale, so that none wins a distance or a penalty by its unit alone.

    standard   (x - mean) / sd, with the sd over n
    log        the same, after `logarithm.py`
    sample     the same, with the sd over n - 1
    minmax     (x - min) / (max - min); new rows may fall outside 0..1

One-hot columns stay 0/1, and a constant column is only shifted.
"""

import numpy as np

from mlcli.algorithms.numerics.centring import column_means
from mlcli.algorithms.numerics.strays import find_strays
from mlcli.core.arrays import Floats
from mlcli.core.parallel import map_rows
from mlcli.pipeline.steps.step import Column, Learned, Step, Training, places_of


class Scale(Step, tag="scale"):
    offset: Floats
    scale: Floats

    outcome = "scaled"

    @classmethod
    def learn(cls, X: Floats, columns: list[Column], training: Training) -> Learned | None:
        if training.options.scale == "none":
            return None
        if training.skip_strays and len(strays := find_strays(X)):
            X = np.delete(X, strays, axis=0)  # or they would squash their columns
        if training.options.scale == "minmax":
            origin = X.min(axis=0)
            spread = X.max(axis=0) - origin
        else:
            origin, spread = _mean_and_sd(X, lost_freedom=int(training.options.scale == "sample"))
        offset, scale = np.zeros(X.shape[1]), np.ones(X.shape[1])
        measured = places_of(columns, "number", "date")
        offset[measured] = origin[measured]
        scale[measured] = np.where(spread > 0, spread, 1.0)[measured]
        units = zip(columns, offset.tolist(), scale.tolist(), strict=True)
        return cls(offset, scale), [
            each._replace(offset=a, scale=b, factors=()) for each, a, b in units
        ]

    def apply(self, X: Floats, *, overwrite: bool) -> Floats:
        scaled = X if overwrite else np.empty_like(X)

        def rescale(block: slice) -> None:
            np.subtract(X[block], self.offset, out=scaled[block])
            scaled[block] /= self.scale

        map_rows(rescale, X)
        return scaled


def _mean_and_sd(X: Floats, lost_freedom: int) -> tuple[Floats, Floats]:
    mean = column_means(X)

    def moments(block: slice) -> Floats:
        centred = X[block] - mean
        return np.array([np.ones(len(centred)) @ centred, np.einsum("ij,ij->j", centred, centred)])

    drift, squares = np.sum(map_rows(moments, X), axis=0)
    # In a constant column, all of the spread is the rounding error of the mean.
    variation = squares - drift**2 / len(X)
    variation[variation <= 1e-9 * squares] = 0.0
    return mean + drift / len(X), np.sqrt(variation / max(len(X) - lost_freedom, 1))
