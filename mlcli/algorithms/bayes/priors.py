"""How likely each class is before its features are seen."""

from typing import Annotated

import numpy as np

from mlcli.core.arrays import Array, Floats
from mlcli.core.errors import UserError, count
from mlcli.core.options import Positive, about

Priors = Annotated[
    tuple[Positive, ...] | None,
    about("Each class's chance beforehand, in order (unset: its share of the rows)"),
]


def prior_chances(given: Priors, masses: Array) -> Floats:
    priors = np.array(given or masses, np.float64)
    if len(priors) != len(masses):
        raise UserError(
            f"priors has {count(len(priors), 'number')}, but the rows fitted have "
            f"{len(masses):,} classes. Give one for each class."
        )
    shares: Floats = np.maximum(priors / priors.sum(), np.finfo(float).tiny)  # for its log
    return shares
