"""Summaries of scores, in which an undefined one is None."""

import math
import statistics
from collections.abc import Iterable
from typing import Any


def defined(value: Any) -> Any:
    """A plain number, or None for NaN and infinity."""
    if value is None or not math.isfinite(value):
        return None
    return value if isinstance(value, int) else float(value)


def known(values: Iterable[float | None]) -> list[float]:
    return [value for value in values if value is not None and math.isfinite(value)]


def mean_and_sd(values: Iterable[float | None]) -> tuple[float | None, float | None]:
    """The mean and the population sd of those that are defined."""
    numbers = known(values)
    if not numbers:
        return None, None
    mean = statistics.fmean(numbers) if min(numbers) < max(numbers) else float(numbers[0])
    return mean, defined(math.dist(numbers, [mean] * len(numbers)) / math.sqrt(len(numbers)))


def median(values: Iterable[float | None]) -> float | None:
    numbers = known(values)
    if not numbers:
        return None
    low, high = statistics.median_low(numbers), statistics.median_high(numbers)
    return low if low == high else (low + high) / 2  # a count stays a count
