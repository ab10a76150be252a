"""A matrix that keeps only its cells that are not zero. Importing this loads SciPy."""

from collections.abc import Sequence
from typing import NoReturn

from scipy.sparse import csr_array, hstack


class SparseRows(csr_array):
    """It has a length, as an array does, so that code which only cuts and multiplies takes both."""

    def __len__(self) -> int:
        return int(self.shape[0])

    def __array__(self, *_: object, **__: object) -> NoReturn:
        """With a length, NumPy would take it for a list, and copy it a cell at a time."""
        raise TypeError("these rows are sparse")


def side_by_side(parts: Sequence[csr_array]) -> SparseRows:
    return SparseRows(hstack(list(map(csr_array, parts)), format="csr"))
