"""Find the column along which rows follow one another, so that no model learns from the future."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from mlcli.core.arrays import Array, Bools, Floats
from mlcli.core.errors import UserError, count
from mlcli.data.columns.dates import CLOCK_ONLY, are_dates
from mlcli.data.columns.features import kind_of, read_feature
from mlcli.data.columns.roles import Roles
from mlcli.data.columns.screening import NEARLY_ALL, words_in
from mlcli.data.dataset import Feature
from mlcli.data.names import quoted
from mlcli.data.sources.numbers import read_numbers
from mlcli.data.sources.table import Column, Heading, RawTable

FEWEST_MOMENTS = 6  # one to start from, and one for each of five folds
FEWEST_ROWS = 12
CHANCE = 4.0  # standard deviations, which noise passes about once in 15,000 tries
LAGS = (1, 7, 12, 24)  # the next moment, and the usual cycles
MOST_CLASSES = 8
PANEL_STEPS = 0.75  # the share that go one way: 5 in 6 with six years, and half in no order

_CALENDAR = {"year", "yr", "date", "datetime", "timestamp", "quarter", "qtr", "period", "season"}
_TIMELY = _CALENDAR | {"time", "month", "week", "day", "hour", "minute", "timestep", "epoch"}
_NEVER_RECUR = {"year", "yr", "date"}
_BIRTH = r"birth|born|\bdob\b|\byob\b|bday|geburt|naissance|nacimiento|出生"
_DURATION = (
    r"\b(age|duration|length|per|to|since|until|spent|total|mean|avg|built|lap|run|travel|service)\b"
    "|follow|surv|wait|react|response|tenure|recover|fail|event"
)
_OUTCOME = r"\b(status|event|cens\w*|death|died|dead|delta|relapse|arrest)\b"


class TimeOrder(NamedTuple):
    column: Column
    feature: Feature  # how it is read, whether or not the models see it
    times: Floats  # NaN for a row that has none


def possible_times(heading: Heading, roles: Roles) -> list[Column]:
    """By their names and first rows. A column need not be a feature to order the rows."""
    names = {column: " ".join(words_in(column.name)) for column in heading.columns}
    survival = any(re.search(_OUTCOME, name) for name in names.values())

    def may_be_time(column: Column) -> bool:
        name, cells = names[column], heading.sample[column]
        if column in (roles.target, *roles.ordinal) or re.search(_BIRTH, name):
            return False
        if are_dates(column, cells.values, roles.date_format):
            return True
        words = set(name.split())
        if (column.name != "t" and not words & _TIMELY) or re.search(_DURATION, name):
            return False
        if survival and not words & _CALENDAR:  # the time that each subject was followed for
            return False
        return _runs_like_time(column, read_numbers(cells, heading.style).numbers[cells.codes])

    return list(filter(may_be_time, heading.columns))


def stated_time(
    table: RawTable, column: Column, roles: Roles, features: dict[Column, Feature]
) -> TimeOrder:
    order = _read(table, column, roles, features)
    if not np.nanmin(order.times) < np.nanmax(order.times):
        raise UserError(f"{quoted(column.name)} holds a single moment, so it cannot be the --time.")
    return order


def guess_time(
    table: RawTable,
    suspects: list[Column],
    roles: Roles,
    features: dict[Column, Feature],
    y: Array,
) -> TimeOrder | None:
    """Of the suspects that order the target, one that the file follows, and then the finest."""
    found = {}
    for column in suspects:
        with suppress(UserError):  # an unused column is not held against the file
            order = _read(table, column, roles, features)
            known, in_order = ~np.isnan(order.times), _never_falls(order.times)
            dated = order.feature.date and order.feature.date_format != CLOCK_ONLY
            timely = dated or (not order.feature.date and _runs_like_time(column, order.times))
            if timely and known.mean() >= NEARLY_ALL and orders(order.times[known], y[known]):
                found[in_order, len(np.unique(order.times)), -column.position] = order
    if not found:
        return None
    order = found[max(found)]
    table.notes.remark(
        "time-order",
        f"The target follows {quoted(order.column.name)}, so models are scored on later rows than "
        "they learn from. If the rows are independent, use --time none.",
    )
    return order


def place_untimed(table: RawTable, order: TimeOrder) -> Bools:
    """In a file that is in order, give a row with no time the one above. Mark the rows to keep."""
    times, name = order.times, quoted(order.column.name)
    if untimed := int(np.isnan(times).sum()):
        rows = f"{count(untimed, 'row')} with no {name}"
        if _never_falls(times):
            times[:] = np.nan_to_num(np.fmax.accumulate(times), nan=np.nanmin(times))
            table.notes.remark("no-time", f"The order of the file places {rows} in time.")
        else:
            table.notes.remark("no-time", f"Dropped {rows}, for want of a place in time.")
    return ~np.isnan(times)


def orders(times: Floats, y: Array) -> bool:
    """Whether the target has a trend, or resembles its past, more than chance would make it.

    The rows of one moment are pooled, so that their order in the file cannot count.
    """
    _, moment, sizes = np.unique(times, return_inverse=True, return_counts=True)
    if len(sizes) < FEWEST_MOMENTS or len(y) < FEWEST_ROWS or _sorted_by_class(moment, y):
        return False
    position = _centred_ranks(times)
    for score in _scores(y):
        if _beyond_chance(abs(_correlation(position, score)), len(y)):
            return True
        pooled = np.bincount(moment, score) / np.sqrt(sizes)
        pooled = (pooled - pooled.mean()) / (pooled.std() or 1)
        skew = np.mean(pooled**3) ** 2 / np.sqrt(len(pooled))  # two rare rows may meet by luck
        for lag in LAGS:
            pairs = len(pooled) - lag
            if pairs > 3 * lag and _beyond_chance(
                float(pooled[lag:] @ pooled[:-lag]) / len(pooled), pairs, skew
            ):
                return True
    return False


def _read(
    table: RawTable, column: Column, roles: Roles, features: dict[Column, Feature]
) -> TimeOrder:
    if column in features and features[column].levels is None:
        return TimeOrder(column, features[column], table.numbers(column).copy())
    kind, reading = kind_of(table, column, Roles([], set(), roles.ordinal, roles.date_format))
    feature, times = read_feature(table, column, kind, reading, roles)
    if feature.levels is not None or np.isnan(times).all():
        raise UserError(
            f"--time takes dates or numbers, which {quoted(column.name)} does not hold."
        )
    return TimeOrder(column, feature, times)


def _never_falls(values: Floats) -> bool:
    known = values[~np.isnan(values)]
    return len(known) > 0 and bool((known[1:] >= known[:-1]).all())


def _runs_like_time(column: Column, values: Floats) -> bool:
    """In order, or else years that are counted off again for each country or firm: a panel.

    Months and hours also start again, but within one series, so they order nothing.
    """
    if _never_falls(values):
        return True
    units, steps = _TIMELY.intersection(words_in(column.name)), np.diff(values[~np.isnan(values)])
    one_way = max(np.count_nonzero(steps > 0), np.count_nonzero(steps < 0))
    return bool(units and units <= _NEVER_RECUR and one_way > PANEL_STEPS * len(steps))


def _sorted_by_class(moment: Array, y: Array) -> bool:
    """Classes collected one after another leave no past in which to learn them."""
    if y.dtype.kind == "f":
        return False
    return bool(np.count_nonzero(np.diff(y[np.argsort(moment, kind="stable")])) <= y.max())


def _scores(y: Array) -> Iterator[Floats]:
    """A number's ranks, or membership of each of the commonest classes, about their mean."""
    if y.dtype.kind == "f":
        yield _centred_ranks(y)
        return
    sizes = np.bincount(y)
    for label in np.argsort(-sizes)[: 1 if len(sizes) == 2 else MOST_CLASSES]:
        yield (y == label) - sizes[label] / len(y)


def _centred_ranks(values: Floats) -> Floats:
    _, place, ties = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Floats = (np.cumsum(ties) - ties / 2 - len(values) / 2)[place]
    return ranks


def _correlation(a: Floats, b: Floats) -> float:
    return float(a @ b / (np.sqrt((a @ a) * (b @ b)) or 1))


def _beyond_chance(correlation: float, pairs: int, skew: float = 0) -> bool:
    """By Fisher's z, with Cornish and Fisher's correction for skew."""
    limit = CHANCE + skew * (CHANCE**2 - 1) / 6
    return bool(correlation > np.tanh(limit / np.sqrt(pairs - 3)))
