"""Choose an axis's ticks, and write their numbers in full, with no offset in a corner."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from mlcli.plots.drawing.canvas import Axis
from mlcli.plots.drawing.lettering import line_height, shorten, text_width

LONGEST_NAME = 1.9  # inches
EARLIEST_DAY, LATEST_DAY = -700_000, 2_900_000  # since 1970, within the years of four digits
# NumPy's units of time, and the round numbers of each.
DATE_STEPS = {
    "m": (1, 5, 15, 30, 60, 180, 360, 720),
    "D": (1, 2, 7, 14),
    "M": (1, 2, 3, 6),
    "Y": (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000),
}
RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Ticks(NamedTuple):
    places: list[float]  # in inches from the start of the axis
    labels: list[str]
    slanted: bool = False

    @property
    def widest(self) -> float:
        return max(map(text_width, self.labels), default=0.0)


def choose_ticks(
    axis: Axis, limits: tuple[float, float], log: bool, length: float, across: bool
) -> Ticks:
    """Ticks whose labels do not touch, for an axis that runs `across` the page or up it."""
    low, high = sorted(limits)
    start, end = np.log10(limits) if log else limits

    def placed(values: Sequence[float], labels: Sequence[str]) -> Ticks:
        shares = ((np.log10(values) if log else np.asarray(values)) - start) / (end - start)
        inside = np.flatnonzero((shares > -1e-9) & (shares < 1 + 1e-9)).tolist()
        return Ticks((shares[inside] * length).tolist(), [labels[place] for place in inside])

    ticks, most = Ticks([], []), min(max(round(length / (0.55 if across else 0.42)), 4), 9)
    if axis.names is not None:
        names = [shorten(name, LONGEST_NAME) for name in axis.names]
        ticks = placed(range(len(names)) if axis.ticks is None else axis.ticks, names)
        ticks = ticks._replace(slanted=across and _crowded(ticks, across))
    elif axis.ticks is not None:
        ticks = placed(axis.ticks, write_numbers(axis.ticks, log))
    elif axis.date and EARLIEST_DAY < low < high < LATEST_DAY:
        for days, labels in _round_dates(low, high, most):
            if not _crowded(ticks := placed(days, labels), across):
                break
    else:
        powers = (_powers(low, high, number) for number in range(most - 1, 1, -1) if log)
        for values in chain(filter(None, powers), _round_values(low, high, most, axis.whole)):
            values = [value for value in values if value > 0 or not log]
            ticks = placed(values, write_numbers(values, log))
            if not _crowded(ticks, across):
                break
    ticks = _thinned(ticks, across)
    return ticks if axis.numbered else Ticks(ticks.places, [])


def write_numbers(values: Sequence[float], log: bool = False) -> list[str]:
    """The values with the fewest digits that are true to them all."""
    if not len(values):
        return []
    largest = max(abs(value) for value in values)
    if log and (largest > 1e5 or min(values) < 1e-4):
        powers = [math.log10(value) for value in values]
        if all(abs(power - round(power)) < 1e-9 for power in powers):
            return ["10" + str(round(power)).translate(RAISED) for power in powers]
    if log:
        return [f"{value:,.6g}" for value in values]
    step = min(np.diff(np.unique(values)), default=largest or 1.0)
    notation = "f" if largest == 0 or 1e-4 <= largest < 1e10 else "e"
    for digits in range(17):
        written = [f"{value:.{digits}{notation}}" for value in values]
        if np.abs(np.array(written, dtype=float) - values).max() <= step / 1000:
            break
    form = f"z{',' if largest >= 10_000 else ''}.{digits}{notation}"
    return [
        "0" if notation == "e" and abs(value) < step / 1000 else f"{value:{form}}".replace("-", "−")
        for value in values
    ]


def _round_values(low: float, high: float, most: int, whole: bool) -> list[list[float]]:
    """Sets of at most so many round numbers, the densest first. Each has two if it can."""
    rough = high / most - low / most
    if not 1e-300 < rough < 1e306:
        return [[low, high]]
    power = math.floor(math.log10(rough))
    steps = [times * 10.0**power for times in (1, 2, 5, 10, 20, 50)]
    sets = [
        [step * times for times in range(math.ceil(low / step), math.floor(high / step) + 1)]
        for step in ([step for step in steps if step >= 1] or [1.0] if whole else steps)
    ]
    useful = [values for values in sets if len(values) >= 2] or sets[:1]
    return [values for values in useful if len(values) <= most] or useful[-1:]


def _round_dates(low: float, high: float, most: int) -> Iterator[tuple[list[float], list[str]]]:
    """Sets of at most so many round dates, the densest first, as days and as ISO text."""
    ends = (np.array([low, high]) * 86_400).astype("datetime64[s]")
    for unit, steps in DATE_STEPS.items():
        origin = 1970 if unit == "Y" else 0
        first, last = ends.astype(f"datetime64[{unit}]").astype(np.int64) + origin
        for step in steps:
            if 2 <= last // step - first // step <= most:
                counts = np.arange(first // step + 1, last // step + 1) * step - origin
                dates = counts.astype(f"datetime64[{unit}]")
                days = dates.astype("datetime64[s]").astype(np.int64) / 86_400
                yield days.tolist(), [str(date).replace("T", " ") for date in dates]


def _powers(low: float, high: float, most: int) -> list[float]:
    """Ticks for a log scale, or none if its range is too narrow for them."""
    first, last = math.floor(math.log10(low)), min(math.ceil(math.log10(high)), 308)
    stride = max(math.ceil((last - first - 1) / most), 1)
    for multiples in ((1,), (1, 2, 5)):
        powers = range(first - first % stride, last + 1, stride)
        values = [times * 10.0**power for power in powers for times in multiples]
        values = [value for value in values if low <= value <= high]
        if len(values) >= (3 if stride == 1 else 1):
            return values
    return []


def _crowded(ticks: Ticks, across: bool) -> bool:
    gaps = np.abs(np.diff(ticks.places))
    if not across or ticks.slanted:
        return bool((gaps < line_height() * (1.15 if ticks.slanted else 0.85)).any())
    widths = np.array([text_width(label) for label in ticks.labels])
    return bool((gaps < (widths[1:] + widths[:-1]) / 2 + 0.12).any())


def _thinned(ticks: Ticks, across: bool) -> Ticks:
    stride, kept = 1, ticks
    while _crowded(kept, across):
        stride += 1
        kept = Ticks(ticks.places[::stride], ticks.labels[::stride], ticks.slanted)
    return kept
