"""Expand a grid or a sweep into its combinations of values."""

import itertools
import math
import re
from collections.abc import Callable
from typing import Any

from mlcli.config.experiment import ModelSpec, Written
from mlcli.config.settings import Text, fault
from mlcli.core.text import value_label

MOST_CELLS = 10_000  # of all grids and sweeps together
MOST_MODELS = 500  # lines of the results table


def check_size(specs: list[ModelSpec]) -> None:
    """Refuse too many combinations, before any is made."""
    models = cells = 0
    for spec in specs:
        swept = _size(spec.sweep)
        models += swept
        cells += swept * (sum(map(_size, spec.grid)) or 1)
        culprit = next(itertools.chain(*spec.grid, spec.sweep), spec.name)
        for size, most, noun in (
            (cells, MOST_CELLS, "combinations"),
            (models, MOST_MODELS, "models"),
        ):
            if size > most:
                amount = f"{size:,}" if size < 10**18 else f"about 10^{math.log10(size):.0f}"
                raise fault(
                    culprit,
                    f"that makes {amount} {noun}, and the limit is {most:,}. "
                    "Try a few widely spaced values first, then refine around the best.",
                )


def values_to_try(grid: Written) -> dict[str, list[Any]]:
    return {key: list(itertools.chain(*_runs(key, values))) for key, values in grid.items()}


def combinations(grid: Written) -> list[Written]:
    """Every combination, the first option varying slowest."""
    cells = itertools.product(*values_to_try(grid).values())
    return [dict(zip(grid, cell, strict=True)) for cell in cells]


def cell_labels(cells: list[dict[str, Any]]) -> list[str]:
    """Such as `C=1 gamma=0.1`, with more digits if the count 1 would look like the share 1.0."""

    def labels(spell: Callable[[Any], str]) -> list[str]:
        return [" ".join(f"{key}={spell(at)}" for key, at in cell.items()) for cell in cells]

    short = labels(value_label)
    if len(set(short)) == len(short):
        return short
    return labels(lambda value: repr(value) if isinstance(value, float) else value_label(value))


def _size(grid: Written) -> int:
    return math.prod(sum(map(len, _runs(key, values))) for key, values in grid.items())


def _runs(key: str, values: Any) -> list[range | list[Any]]:
    """An option's values, with `1..49` kept as a range so that it can be counted unmade."""
    listed = values.listed() if isinstance(values, Text) else values
    listed = listed if isinstance(listed, list) else [listed]
    if not listed or listed == [""]:
        raise fault(key, f"{key} has no values to try.")
    runs: list[range | list[Any]] = []
    for value in listed:
        span = isinstance(value, str) and re.fullmatch(r"([0-9]{1,15})\.\.([0-9]{1,15})", value)
        runs.append(range(int(span[1]), int(span[2]) + 1) if span else [value])
        if not runs[-1]:
            raise fault(value, f"the range {value} is empty. Put the smaller number first.")
    return runs
