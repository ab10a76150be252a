"""Prediction intervals for any regression, from its errors on held-out rows.

If new rows are like the held-out ones, a new error is as likely to fall at any rank among n known
errors. So the k-th smallest and the k-th largest hold it with chance 1 − 2k/(n + 1) or more. That
is split conformal prediction. The share holds over all rows, not for each kind of row.

Reference: Lei, G'Sell, Rinaldo, Tibshirani and Wasserman, Distribution-free predictive inference
for regression, Journal of the American Statistical Association 113 (2018).
"""

import math

import numpy as np
from msgspec import Struct

from mlcli.core.arrays import Floats, Ints
from mlcli.core.errors import UserError, count


class Residuals(Struct):
    errors: Floats  # actual - predicted, on the scale that the model fits
    parts: Ints  # the fold, or the block of test rows, that each is from

    def reach(self, level: float) -> tuple[float, float]:
        """What to add to a prediction for its lower and its upper bound."""
        if not _rank(len(self.errors), level):
            needed = math.ceil(2 / (1 - level) - 1 - 1e-9)
            raise UserError(
                f"an interval of {level:g} takes {needed:,} held-out rows, and this run had "
                f"{count(len(self.errors), 'row')}. Lower --interval."
            )
        return _ends(self.errors, level)

    def coverage(self, level: float) -> float:
        """The share of rows that fall within the interval made from the other parts' errors."""
        inside = 0
        for part in np.unique(self.parts):
            low, high = _ends(self.errors[self.parts != part], level)
            own = self.errors[self.parts == part]
            inside += int(((low <= own) & (own <= high)).sum())
        return inside / len(self.errors)


def _rank(rows: int, level: float) -> int:
    return int((rows + 1) * (1 - level) / 2 + 1e-9)


def _ends(errors: Floats, level: float) -> tuple[float, float]:
    ordered, rank = np.sort(errors), max(_rank(len(errors), level), 1)
    return float(ordered[rank - 1]), float(ordered[-rank])
