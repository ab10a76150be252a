"""The files of a run that have a line for each row of the data."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mlcli.core.arrays import Array
from mlcli.result.result import Result


class OutputColumn(NamedTuple):
    name: str
    values: Array
    labels: Sequence[str] = ()  # if given, `values` are places in it, and -1 is a gap
    rounded: bool = False  # seven digits are enough, and far quicker to write

    @property
    def spelled(self) -> Array:
        return np.array([*self.labels, None], object)[self.values] if self.labels else self.values


RowTables = dict[tuple[str, str], list[OutputColumn]]  # by stem and model label; "" is the leader


@dataclass
class Finished:
    """A Result, and the bulky things that are written once and not kept with it."""

    result: Result
    rows: RowTables = field(default_factory=dict)
    piped: bytes | Iterable[bytes] | None = None


def distinct_names(names: list[str]) -> list[str]:
    """A user's column may share its name with one of ours, such as `row`."""
    distinct: dict[str, None] = {}
    for name in names:
        while name in distinct:
            name += "_"
        distinct[name] = None
    return list(distinct)
