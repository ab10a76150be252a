"""A column of a file that has a line for each row of the data."""

from collections.abc import Sequence
from typing import NamedTuple

from mlcli.core.arrays import Array


class Column(NamedTuple):
    name: str
    values: Array
    labels: Sequence[str] = ()  # if given, `values` are places in it, and -1 is a gap
    rounded: bool = False  # seven digits are enough, and far quicker to write
