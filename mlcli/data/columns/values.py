"""Turn a column into the numbers that X or y holds, or name the cell that prevents it."""

import re
from collections.abc import Sequence

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.errors import UserError, count
from mlcli.data.columns.dates import date_values
from mlcli.data.dataset import UNSEEN, Feature
from mlcli.data.names import quoted, quoted_list
from mlcli.data.sources.cells import Cells
from mlcli.data.sources.numbers import (
    Reading,
    is_accounting,
    is_failed_sum,
    is_number,
    plain_numbers,
    read_numbers,
)
from mlcli.data.sources.table import Column, RawTable

FEATURE_REMEDIES = ", read the column with --categorical, or leave it out with --ignore"


def number_values(
    table: RawTable,
    column: Column,
    reading: Reading | None = None,
    ordinal: dict[str, float] | None = None,
    remedies: str = "",
) -> Floats:
    if ordinal is not None:
        return _ordinal_values(table, column, ordinal)
    style = table.heading.style
    if column in table.text:
        cells = table.text[column]
        reading = reading or read_numbers(cells, style)
        _require_numbers(table, column, reading, remedies)
        name, remark = quoted(column.name), table.notes.remark
        if reading.sign == "%":
            remark("unit", f"{name} holds percentages: 50% is read as 0.5.")
        if reading.unit:
            remark("unit", f"{name} is read as numbers of {reading.unit}.")
        if reading.mark != style.mark:
            mark = "commas" if reading.mark == "," else "points"
            remark("decimal-mark", f"{name} is read with decimal {mark} (--decimal).")
        values = reading.numbers[cells.codes]
    else:
        values = table.numbers(column)
    for spelling in style.missing:  # --missing -999 covers -999.0 too
        if (code := plain_numbers([spelling], style.mark)) is not None:
            values[values == code[0]] = np.nan
    return values


def sorted_levels(cells: Cells, gaps: frozenset[str]) -> tuple[str, ...]:
    """The values that are not gaps: in numeric order if all are numbers, else alphabetical."""
    levels = sorted(value for value in cells.values if value not in gaps)
    numbers = plain_numbers([level.replace(",", ".") for level in levels])
    if numbers is None:
        return tuple(levels)
    return tuple(levels[place] for place in np.argsort(numbers, kind="stable"))


def level_codes(values: Sequence[str], levels: Sequence[str], gaps: frozenset[str]) -> Floats:
    """Each value's place among the levels: NaN for a gap, UNSEEN for any other."""
    places = dict.fromkeys(gaps, np.nan) | {level: float(at) for at, level in enumerate(levels)}
    codes = np.array([places.get(value, UNSEEN) for value in values], dtype=np.float64)
    unseen = np.flatnonzero(codes == UNSEEN)
    if len(unseen):  # programs that export a column with gaps write its 1 as 1.0
        by_number = {_whole(level): at for at, level in enumerate(levels)}
        codes[unseen] = [by_number.get(_whole(values[place]), UNSEEN) for place in unseen.tolist()]
    return codes


def _ordinal_values(table: RawTable, column: Column, numbers: dict[str, float]) -> Floats:
    cells = table.text[column]
    known = dict.fromkeys(table.text_gaps, np.nan) | numbers
    unknown = ~cells.among(set(known))
    if unknown.any():
        raise UserError(
            f"{table.cite(column, unknown)} has no number in data.ordinal, "
            f"which lists {quoted_list(numbers)}."
        )
    return np.array([known[value] for value in cells.values], dtype=np.float64)[cells.codes]


def feature_values(table: RawTable, column: Column, feature: Feature) -> Floats:
    """Read a column as `feature` says."""
    if feature.levels is not None:
        cells = table.text[column]
        return level_codes(cells.values, feature.levels, table.text_gaps)[cells.codes]
    if feature.date:
        return date_values(table, column, feature.date_format)
    return number_values(table, column, ordinal=feature.ordinal)


def _whole(text: str) -> str:
    return re.sub(r"^(-?[0-9]+)[.,]0+$", r"\1", text)


def _require_numbers(table: RawTable, column: Column, reading: Reading, remedies: str) -> None:
    cells = table.text[column]
    if reading.bad.any():
        row = cells.first_row(reading.bad)
        others = int(cells.counts()[reading.bad].sum()) - 1
        more = f" ({count(others, 'more such cell')} below)" if others else ""
        raise UserError(
            f"{table.where(row, column)}: {quoted(cells.at(row))} "
            f"{_fault(cells.at(row), reading)}{more}. {_advice(table, column, row, remedies)}"
        )
    if reading.ambiguous.any():
        raise UserError(
            f"{table.cite(column, reading.ambiguous)} may have a decimal mark or "
            "grouped thousands. Name the decimal mark with --decimal . or --decimal ,"
        )


def _fault(cell: str, reading: Reading) -> str:
    if is_failed_sum(cell):
        return "is a spreadsheet error" if cell[0] in "#Ee" else "is not a finite number"
    if is_accounting(cell):
        return "may be negative, but is not written with a leading minus"
    if reading.unit or (reading.sign == "%" and is_number(cell)):
        return f"is not a number of {reading.sign}, like the rest of its column"
    if not is_number(cell):
        return "is not a number"
    if re.search("[eE][+]?[0-9]{3}|[0-9]{300}", cell):
        return "is not a finite number"
    mark = "point" if reading.mark == "." else "comma"
    return f"is not written like the column's other numbers, whose --decimal mark is a {mark}"


def _advice(table: RawTable, column: Column, row: int, remedies: str) -> str:
    if not table.takes_flags:
        return "Correct it."
    if table.text[column].at(row) == column.name:
        return "The header is repeated here: remove this row."
    advice = f"Correct it, or make it a gap with --missing{remedies}."
    if table.rows[row] > 1:
        return advice
    if table.heading.header_line is None:
        return f"{advice} If this row names the columns, use --header."
    return f"{advice} If this row holds units, remove it."
