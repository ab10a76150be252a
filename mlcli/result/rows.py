"""The files of a run that have a line for each row of the data."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mlcli.core.arrays import Array
from mlcli.result.result import Result


class OutputColumn(NamedTuple):
    name: str
    values: Array
    labels: Sequence[str] = ()  # if given, `values` are places in it, and -1 is a gap
    rounded: bool = False  # seven digits are enough, and far quicker to write


RowTables = dict[tuple[str, str], list[OutputColumn]]  # by stem and model label; "" is the leader


@dataclass
class Finished:
    """A Result, and the bulky things that are written once and not kept with it."""

    result: Result
    rows: RowTables = field(default_factory=dict)
    piped: bytes | None = None
