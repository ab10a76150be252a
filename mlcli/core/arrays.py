"""Names for the array types that pass between the layers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Array = NDArray[Any]


def dense(X: Any) -> Floats:
    """An array of rows that may be sparse."""
    return X if isinstance(X, np.ndarray) else np.asarray(X.toarray())
