"""Expand a grid or a sweep into its combinations of values."""

import itertools
import math
import re
from typing import Any

from mlcli.core.text import value_label
from mlcli.experiment.config import Written
from mlcli.experiment.settings import Text, fault

MOST_CELLS = 10_000
MOST_SWEPT = 500


def combinations(grid: Written, most: int) -> list[Written]:
    """Every combination, the first option varying slowest."""
    choices = {key: _choices(key, values) for key, values in grid.items()}
    size = math.prod(sum(map(len, parts)) for parts in choices.values())
    if size > most:
        raise fault(
            next(iter(grid)),
            f"that is {size:,} combinations, and the limit is {most:,}. "
            "Try a few widely spaced values first, then refine around the best.",
        )
    values = [list(itertools.chain(*parts)) for parts in choices.values()]
    return [dict(zip(grid, chosen, strict=True)) for chosen in itertools.product(*values)]


def cell_label(values: dict[str, Any]) -> str:
    return " ".join(f"{key}={value_label(value)}" for key, value in values.items())


def _choices(key: str, values: Any) -> list[range | list[Any]]:
    """An option's values, with `1..49` kept as a range until its size has been checked."""
    listed = values.listed() if isinstance(values, Text) else values
    listed = listed if isinstance(listed, list) else [listed]
    parts: list[range | list[Any]] = []
    for value in listed:
        span = isinstance(value, str) and re.fullmatch(r"([0-9]{1,15})\.\.([0-9]{1,15})", value)
        parts.append(range(int(span[1]), int(span[2]) + 1) if span else [value])
    if not any(parts):
        raise fault(key, f"{key} has no values to try.")
    return parts
