"""What the discriminants share: each class's mean, and a covariance that is safe to invert.

They work on standardised features, and only in the directions in which those vary at all. So units,
constant and collinear columns change nothing, and a wide table costs no more than a square one.
"""

from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta

from mlcli.algorithms.linear.solvers.moments import measure
from mlcli.algorithms.numerics.centring import cluster_means
from mlcli.core.arrays import Floats, Ints
from mlcli.core.errors import UserError
from mlcli.core.limits import require_memory
from mlcli.core.parallel import map_rows

Shrinkage = Annotated[float, Meta(ge=0, le=1)]

ROWS_PER_DIRECTION = 2  # with fewer, the narrowest directions of a covariance are mostly chance
SINGULAR = 1e-9  # beside the variance of all the rows, one this small counts as none


class Shape(NamedTuple):
    whitener: Floats  # a class's gaps from its mean, times this, are standard normal
    log_volume: float  # ½ ln |covariance|
    shrinkage: float


class Classes:
    def __init__(self, X: Floats, y: Ints) -> None:
        moments = measure(X, np.empty((len(X), 0)))
        self.origin, self.sizes = moments.x_mean, np.bincount(y)
        self.variances, self.axes = moments.varying_axes()
        work = f"comparing the classes in {len(X):,} rows"
        require_memory(16 * len(X) * len(self.variances), work, "Use -m naive-bayes.")
        # The rows along those axes, and then each one's gap from the mean of its class.
        self.gaps = np.concatenate(map_rows(lambda rows: (X[rows] - self.origin) @ self.axes, X))
        self.means = np.zeros((len(self.sizes), 0))
        if len(self.variances):
            self.means = cluster_means(self.gaps, y, len(self.sizes))
            self.gaps -= self.means[y]

    def shape(self, covariance: Floats, freedom: int, shrinkage: float | None, to: float) -> Shape:
        """Shrink a covariance towards a ball of variance `to`.

        With no `shrinkage` given it is left alone if it can be trusted, and otherwise the ball
        counts as one row for each direction.
        """
        directions, spreads = len(covariance), np.sqrt(self.variances)

        def shrunk(share: float) -> Shape | None:
            blend = (1 - share) * covariance + share * to * np.eye(directions)
            values, vectors = np.linalg.eigh(blend / np.outer(spreads, spreads))
            if values.min(initial=1.0) <= (0 if share else SINGULAR):
                return None
            whitener = vectors / np.sqrt(values) / spreads[:, None]
            return Shape(whitener, float(np.log(values * self.variances).sum() / 2), share)

        if shrinkage is None:
            trusted = shrunk(0.0) if freedom >= ROWS_PER_DIRECTION * directions else None
            shape = trusted or shrunk(directions / (directions + freedom))
        else:
            shape = shrunk(shrinkage)
        if shape is None:
            raise UserError(
                "some mixture of the features does not vary within a class, so its covariance has "
                "no inverse. Shrink it more, or leave that option unset."
            )
        return shape
