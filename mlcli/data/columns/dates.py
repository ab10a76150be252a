"""Read a column of dates, in the one spelling that fits all of it, as days since 1970."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import product

import numpy as np
lazy import pandas as pd

from mlcli.core.arrays import Bools, Floats
from mlcli.core.errors import UserError, count
from mlcli.data.columns.screening import NEARLY_ALL, words_in
from mlcli.data.names import quoted
from mlcli.data.sources.numbers import GAPS
from mlcli.data.sources.table import Column, RawTable

CLOCK_ONLY = "clock"  # the spelling of times with no date, which become parts of a day
TRIED = 200  # values
LAST_SHORT_YEAR = 2045  # so that 46 is 1946
DAY_NUMBERS = "a spreadsheet's day numbers"  # the spelling of dates that have lost their format
DAY_NUMBER_OF_1970 = 25_569
FEW_RANGES = 24  # 1:5, 6:10 and 11:15 are no times of day
SECONDS = 86_400

# These are slow to compile, so they are left as text until needed.
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_CLOCK = r"(\d{1,2}):(\d\d)(:\d\d([.,]\d+)?)?( ?[ap]m)?( ?(?:z|utc|gmt|[+-]\d\d:?(?:\d\d)?))?"
_QUARTER = r"(?i)(\d{4})[-: ]?q([1-4])|q([1-4])[-/ ]?(\d{4})"
_DAY = "|".join(
    (
        r"\d{4}([-/.])\d{1,2}\1\d{1,2}",
        r"\d{1,2}([-/.]) ?\d{1,2}\2 ?(?:\d{4}|\d\d)",
        r"(?:1[6-9]|20)\d\d[-/m](?:0[1-9]|1[0-2])|(?:0?[1-9]|1[0-2])[-/](?:19|20)\d\d",
        r"\d{4}年\d{1,2}月(?:\d{1,2}日)?",
        rf"(?:[a-z]{{3,9}},? )?\d{{1,2}}\.?[- /]?{_MONTH}[- /,]*\d{{2,4}}",
        rf"(?:[a-z]{{3,9}},? )?{_MONTH}[- ](?:\d{{1,2}}(?:st|nd|rd|th)?,? )?\d{{2,4}}",
        rf"\d{{4}}[- ]{_MONTH}(?:[- ]\d\d?)?",
    )
)
_DATE = f"(?i)(?:{_DAY})(?:(?:T|,? ){_CLOCK})?|{_CLOCK}|{_QUARTER[4:]}"
_PACKED = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d"
_DAY_NUMBER = r"[345]\d{4}(?:[.,]\d+)?"  # 1982 to 2064
_ISO = r"\d{4}-\d\d(?:-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?)?"


class UnclearDates(UserError):
    """No one spelling reads the column."""


def check_date_format(given: str) -> None:
    with suppress(ValueError, re.error):
        if "%" in given and datetime.strptime(
            datetime(2024, 1, 31, tzinfo=UTC).strftime(given), given
        ):
            return
    raise UserError(f"--date-format takes strftime's codes, as in %d/%m/%Y, not {quoted(given)}.")


def are_dates(column: Column, values: Sequence[str], given: str | None) -> bool:
    """Whether most values look like dates. Bare numbers, as in 20240131, need a name to match."""
    sample, pattern = [value for value in values[:TRIED] if value.lower() not in GAPS], _DATE
    if not re.search(r"[^\n0-9.,]", re.sub("(?m)^-|e[-+]?(?=[0-9])", "", "\n".join(sample))):
        dotted = any(value.count(".") == 2 for value in sample[:3])
        if not dotted and not re.search("(?i)date|day|time|month|period|^dt$", column.name):
            return False
        pattern = _DATE if dotted else _PACKED
        pattern += f"|{_DAY_NUMBER}" * ("date" in words_in(column.name))
    numbered = [value for value in sample if any(map(str.isdigit, value))]
    dates = sum(bool(re.fullmatch(pattern, at)) or _is_written(at, given) for at in numbered)
    if dates < len(numbered) and all(re.fullmatch(r"\d+:\d+", value) for value in numbered):
        return dates >= NEARLY_ALL * len(numbered) and dates > FEW_RANGES
    return 2 * dates > len(sample)


def settle_dates(table: RawTable, column: Column, given: str | None) -> tuple[str | None, Floats]:
    """The column's spelling, which is None for ISO, and each row's days."""
    cells, present = table.text[column], _present(table, column)
    values = [value for value, kept in zip(cells.values, present.tolist(), strict=True) if kept]
    readings = _readings(values, given)
    readable = np.any([~np.isnan(days) for days in readings.values()], axis=0)
    fitting = {key: days for key, days in readings.items() if not np.isnan(days[readable]).any()}
    unread = present.copy()
    unread[present] = ~readable
    counts = cells.counts()
    if counts[unread].sum() > (1 - NEARLY_ALL) * counts[present].sum():
        problem = "is not a date in the spelling of the others" if readable.any() else "is no date"
        advice = "Correct it, or give the spelling with --date-format."
        raise UnclearDates(f"{table.cite(column, unread)} {problem}. {advice}")
    if not fitting:
        raise UnclearDates(
            f"{quoted(column.name)} has the day first in some rows and the month first in others. "
            "Write them all alike, as --date-format then says."
        )
    spelling, *rivals = _plausible(fitting)
    if rivals:
        raise UnclearDates(
            f"{table.cite(column, present)} and the dates below it fit both {spelling} and "
            f"{rivals[0]}. Name the right one with --date-format."
        )
    _warn_of_unread(table, column, unread)
    days = np.full(len(present), np.nan)
    days[present] = fitting[spelling]
    return spelling, days[cells.codes]


def date_values(table: RawTable, column: Column, spelling: str | None) -> Floats:
    """Further rows, in the spelling of the training rows or in ISO. Words are gaps."""
    cells = table.text[column]
    days = np.full(len(cells.values), np.nan)
    present = unread = _present(table, column)
    for attempt in dict.fromkeys([spelling, None] if spelling != CLOCK_ONLY else [spelling]):
        places = np.flatnonzero(unread).tolist()
        days[places] = _days([cells.values[place] for place in places], attempt)
        unread = present & np.isnan(days)
    misspelled = unread.copy()
    misspelled[unread] = [bool(re.search(r"\d", cells.values[at])) for at in np.flatnonzero(unread)]
    if misspelled.any():
        like = {None: "2024-01-31", CLOCK_ONLY: "14:30"}.get(spelling, f"{spelling} or 2024-01-31")
        advice = "Correct it" + ", or give predict its --date-format" * table.takes_flags
        raise UserError(f"{table.cite(column, misspelled)} is not a date like {like}. {advice}.")
    _warn_of_unread(table, column, unread)
    return days[cells.codes]


def _present(table: RawTable, column: Column) -> Bools:
    cells = table.text[column]
    return ~cells.among(set(filter(table.heading.style.is_gap, cells.values)))


def _warn_of_unread(table: RawTable, column: Column, unread: Bools) -> None:
    if unread.any():
        others = int(table.text[column].counts()[unread].sum()) - 1
        more = f", as are {count(others, 'more such cell')}" if others else ""
        text = f"{table.cite(column, unread)} is not a date, so it is a gap{more}."
        table.notes.warn("bad-dates", text)


def _is_written(value: str, spelling: str | None) -> bool:
    with suppress(ValueError):
        return bool(spelling and datetime.strptime(value, spelling))
    return False


def suits(spelling: str | None, sample: list[str]) -> bool:
    """Whether a spelling is meant for this column, of the several that a table may have."""
    parts = (part for value in sample for part in (value, _split_clock(value)[0]))
    return any(_is_written(part, spelling) for part in parts)


def _readings(values: list[str], given: str | None) -> dict[str | None, Floats]:
    """The values under each spelling that their shape allows. The user's, if it suits, is alone."""
    sample = values[:: max(1, len(values) // TRIED)]
    if suits(given, sample):
        return {given: _days(values, given)}
    shapes = [tuple(_spellings(value)) for value in sample]
    return {key: _days(values, key) for key in max(dict.fromkeys(shapes), key=shapes.count)}


def _spellings(value: str) -> list[str | None]:
    """How the day in a value may be spelled, with the year last before the year first."""
    day, clock = _split_clock(value)
    if (re.fullmatch(_ISO, day) and "%p" not in clock) or re.fullmatch(_QUARTER, day):
        return [None]
    if re.fullmatch(_DAY_NUMBER, value):
        return [DAY_NUMBERS]
    if not day or day.isdigit():
        return ["%Y%m%d" if day else CLOCK_ONLY]
    text = re.sub(r"(?<!\d)\d{4}(?!\d)", "%Y", day.replace("%", "%%"))
    text = re.sub(r"(?i)(?<![a-z%])(mon|tue|wed|thu|fri|sat|sun)[a-z]*", "%a", text)
    text = re.sub(rf"(?i)(?<![a-z%]){_MONTH[:-3]}", "%b", text)
    between = re.split(r"\d+", text)
    orders = ["md", "m"] if text.startswith("%Y") else ["dm", "md", "m"]
    if "%b" in text:
        orders = ["d", ""] if "%Y" in text else ["dy", "y"]
    elif "%Y" not in text:
        orders = ["dmy", "mdy", "ymd"]
    found: list[str | None] = [
        between[0]
        + "".join(f"%{code}{rest}" for code, rest in zip(order, between[1:], strict=True))
        for order in orders
        if len(order) == len(between) - 1
    ]
    return found or [None]


def _plausible(fitting: dict[str | None, Floats]) -> list[str | None]:
    """A short year is seldom first, so that is a rival only if it packs the dates far closer."""
    spans = {key: np.nanmax(days) - np.nanmin(days) for key, days in fitting.items()}
    usual = [key for key in fitting if not str(key).startswith("%y")]
    return [key for key in spans if key in usual or all(4 * spans[key] < spans[k] for k in usual)]


def _split_clock(value: str) -> tuple[str, str]:
    """The day, and the spelling of the time of day that follows it."""
    match = re.search(f"(?i)(T|,? |^){_CLOCK}$", value)
    if not match:
        return value, ""
    joint, _, _, seconds, fraction, half, zone = (part or "" for part in match.groups())
    clock = joint + ("%I:%M" if half else "%H:%M") + (seconds and ":%S")
    clock += (fraction and fraction[0] + "%f") + (half and half[:-2] + "%p")
    return value[: match.start()], clock + re.sub(r"[Z+-].*", "%z", zone)


def _days(values: list[str], spelling: str | None) -> Floats:
    """NaN where a value is not spelled so. Times with a zone are taken to UTC."""
    if spelling == CLOCK_ONLY:
        return _parts_of_a_day(values)
    if spelling == DAY_NUMBERS:
        numbers = [
            at.replace(",", ".") if re.fullmatch(r"\d{1,5}([.,]\d+)?", at) else "nan"
            for at in values
        ]
        return np.array([float(number) - DAY_NUMBER_OF_1970 for number in numbers])
    if spelling is None:
        return _iso_days(values)
    # Rows may differ where nothing is in doubt: in their time of day, or as Jan and January.
    ends = (_split_clock(value)[1] for value in values[:: max(1, len(values) // TRIED)])
    clocks = [""] if re.search("%[HIXc]", spelling) else dict.fromkeys([*ends, ""])
    months = (spelling, spelling.replace("%b", "%B"))
    names = dict.fromkeys([*months, *(each.replace("%a", "%A") for each in months)])
    days = np.full(len(values), np.nan)
    for day, clock in product(names, clocks):
        if places := np.flatnonzero(np.isnan(days)).tolist():
            days[places] = _with_pandas([values[place] for place in places], day + clock)
    return days


def _iso_days(values: list[str]) -> Floats:
    if values and re.fullmatch(_QUARTER, values[len(values) // 2]):
        values = [re.sub(_QUARTER, _first_month, value) for value in values]
    if all(map(re.compile(_ISO).fullmatch, values)):
        with suppress(ValueError):  # such as 30 February
            return np.array(values, "datetime64[us]").astype(np.int64) / 1e6 / SECONDS
    dashed = [re.sub(" (UTC|GMT)$", "Z", v) if re.match(r"\d{4}-|\d{8}", v) else "" for v in values]
    return _with_pandas(dashed, "ISO8601")


def _first_month(quarter: re.Match[str]) -> str:
    return f"{quarter[1] or quarter[4]}-{3 * int(quarter[2] or quarter[3]) - 2:02}"


def _with_pandas(values: list[str], spelling: str) -> Floats:
    dated = [value if re.search(r"\d", value) else "" for value in values]  # it would read 'now'
    moments = pd.to_datetime(dated, format=spelling, errors="coerce", utc=True).as_unit("us")
    if "%y" in spelling:
        earlier = moments - pd.DateOffset(years=100)
        moments = moments.where(moments.year <= LAST_SHORT_YEAR, earlier)
    return np.where(moments.isna(), np.nan, moments.astype(np.int64) / 1e6 / SECONDS)


def _parts_of_a_day(values: list[str]) -> Floats:
    """Hours may pass 24, as in a duration."""
    hours, short = np.full(len(values), np.nan), np.zeros(len(values), dtype=bool)
    for place, value in enumerate(values):
        if match := re.fullmatch(f"(?i){_CLOCK}", value):
            hour, half = int(match[1]), (match[5] or "").lower()
            hour = hour % 12 + 12 * ("p" in half) if half else hour
            seconds = float((match[3] or ":0")[1:].replace(",", "."))
            hours[place], short[place] = hour + int(match[2]) / 60 + seconds / 3600, not match[3]
    if (hours[short] > 24).any() and not np.isnan(hours[~short]).all():
        hours[short] /= 60  # beside 1:02:10, 59:30 is minutes and seconds
    hours /= 24
    return hours
