"""Tell a descent that has stalled from one that has arrived.

In features of extreme size the cost is a valley so narrow that steps stop gaining long before its
lowest point. A solver that watches only its gains would call that converged.
"""

import numpy as np

from mlcli.algorithms.numerics.centring import typical
from mlcli.core.arrays import Floats
from mlcli.core.notes import warning

SAMPLE_ROWS = 1000
UNSCALED_NOTE = warning(
    "unscaled",
    "The fit may have stalled far from its best, as the features are far from scaled. "
    "Use --scale standard.",
)


def far_from_scaled(X: Floats) -> bool:
    """Whether some feature is huge, or all of them barely vary."""
    sizes, spreads = _sizes_and_spreads(X)
    return bool(sizes.max() > 1e2 or 0 < spreads.max() < 1e-4)


def lost_in_its_offset(X: Floats) -> bool:
    """Whether some feature lies so far from zero that, uncentred, it passes for a constant."""
    sizes, spreads = _sizes_and_spreads(X)
    return bool(((spreads > 0) & (sizes > 1e5 * np.maximum(spreads, 1e-3))).any())


def _sizes_and_spreads(X: Floats) -> tuple[Floats, Floats]:
    sample = X[:: len(X) // SAMPLE_ROWS + 1]
    return np.abs(sample).mean(axis=0), np.abs(sample - typical(sample)).mean(axis=0)
