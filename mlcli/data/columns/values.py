"""Turn a column into the numbers that X or y holds, or name the cell that prevents it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.documents import Documents, text_keys
from mlcli.core.errors import UserError, count
from mlcli.core.parallel import map_blocks
from mlcli.data.columns.dates import date_values
from mlcli.data.columns.labels import level_codes
from mlcli.data.dataset import UNSEEN, Feature, Notation, Schema
from mlcli.data.names import quoted, quoted_list
from mlcli.data.sources.cells import Cells
from mlcli.data.sources.numbers import (
    CURRENCIES,
    OTHER_MARK,
    NumberStyle,
    Reading,
    detect_style,
    is_accounting,
    is_failed_sum,
    is_number,
    plain_numbers,
    read_numbers,
)
from mlcli.data.sources.table import Column, RawTable

LARGEST = 1e150
FEATURE_REMEDIES = ", read the column with --categorical, or leave it out with --ignore"


def settle_numbers(
    table: RawTable, column: Column, reading: Reading | None = None, remedies: str = ""
) -> tuple[Notation, Floats]:
    """A column's numbers, and how they are written."""
    style, sign = table.heading.style, ""
    cells, mark = table.text.get(column) or table.heading.sample[column], style.mark
    if column in table.text:
        reading = reading or read_numbers(cells, style)
        if reading.ambiguous.any():  # the other columns may settle it, below their first rows
            settled = detect_style(table.text.values(), ",", None, style.missing)
            reading = reading if settled.doubtful else read_numbers(cells, settled)
        _require_numbers(table, column, reading, remedies)
        name, remark = quoted(column.name), table.notes.remark
        if reading.sign == "%":
            remark("unit", f"{name} holds percentages: 50% is read as 0.5.")
        if reading.unit:
            remark("unit", f"{name} is read as numbers of {reading.unit}.")
        if reading.mark != style.mark:
            marks = "commas" if reading.mark == "," else "points"
            remark("decimal-mark", f"{name} is read with decimal {marks} (--decimal).")
        values, sign, mark = reading.numbers[cells.codes], reading.sign, reading.mark
    else:
        values = table.numbers(column)
    for spelling in style.missing:  # --missing -999 covers -999.0 too
        if (code := plain_numbers([spelling], style.mark)) is not None:
            values[values == code[0]] = np.nan
    whole = "".join(cells.values)
    return Notation(sign, *(each * (each in whole) for each in (mark, OTHER_MARK[mark]))), values


def number_values(
    table: RawTable, column: Column, trained: Notation | None, ordinal: dict[str, float] | None
) -> Floats:
    """Further rows of a column of numbers, which must be in the training rows' unit."""
    if ordinal is not None:
        return _ordinal_values(table, column, ordinal)
    reading = None
    if trained and column in table.text:
        reading = _read_as_trained(table.text[column], table.heading.style, trained)
    found, values = settle_numbers(table, column, reading)
    if trained and _units_differ(trained.unit, found.unit) and not np.isnan(values).all():
        row = int(np.isnan(values).argmin())
        cell = table.text[column].at(row) if column in table.text else f"{values[row]:g}"
        unit = f"numbers of {trained.unit}" if trained.unit else "numbers with no unit"
        raise UserError(
            f"{table.where(row, column)}: {quoted(cell)} is in another unit than the model was "
            f"trained on, which is {unit}. Write the column that way."
        )
    return values


def refuse_huge(table: RawTable, columns: Sequence[Column], values: Floats | None = None) -> None:
    """Name a number whose square would overflow, in the matrix or else in one column's `values`."""
    every = table.matrix if values is None else values

    def has_huge(block: Floats) -> bool:
        return any(abs(end.reduce(block, None, initial=0)) > LARGEST for end in (np.fmin, np.fmax))

    with np.errstate(invalid="ignore"):  # the places of text that is left out were never filled
        if not any(map_blocks(lambda rows: has_huge(every[rows]), len(every))):
            return
    for column in columns:
        numbers = table.numbers(column) if values is None else values
        if (huge := np.abs(numbers) > LARGEST).any():
            row = int(huge.argmax())
            cell = str(numbers[row]).replace("+", "")
            raise UserError(
                f"{table.where(row, column)}: {quoted(cell)} is too large to compute with. "
                f"Correct it, or if it stands for no data, use --missing={cell}."
            )


def _read_as_trained(cells: Cells, style: NumberStyle, trained: Notation) -> Reading:
    """Where a file leaves 1,234 open, its comma means what it meant in the training rows."""
    whole = "".join(cells.values)
    marks = {mark for mark in ".," if mark in whole}
    if not (style.doubtful and marks and marks <= {trained.decimal, trained.thousands}):
        return read_numbers(cells, style)
    mark = trained.decimal or OTHER_MARK[trained.thousands]
    reading = read_numbers(cells, replace(style, mark=mark, doubtful=",."))
    return replace(reading, ambiguous=np.zeros_like(reading.ambiguous))


def _units_differ(trained: str, found: str) -> bool:
    """A bare 50 may be kilograms or dollars, but as a percentage it has two meanings."""
    if trained == found or not found:
        return trained != found and trained == "%"
    return bool(trained) or found not in CURRENCIES


def _ordinal_values(table: RawTable, column: Column, numbers: dict[str, float]) -> Floats:
    cells = table.text[column]
    codes = level_codes(cells.values, list(numbers), table.text_gaps)
    if (unknown := codes == UNSEEN).any():
        raise UserError(
            f"{table.cite(column, unknown)} has no number in data.ordinal, "
            f"which lists {quoted_list(numbers)}."
        )
    places = np.nan_to_num(codes, nan=len(numbers)).astype(np.int64)
    return np.array([*numbers.values(), np.nan])[places[cells.codes]]


def feature_values(table: RawTable, column: Column, feature: Feature) -> Floats:
    """Read a column as `feature` says."""
    if feature.levels is not None:
        cells = table.text[column]
        return level_codes(cells.values, feature.levels, table.text_gaps)[cells.codes]
    if feature.text:
        return text_keys(_texts(table, column))[table.text[column].codes]
    if feature.date:
        return date_values(table, column, feature.date_format)
    return number_values(table, column, feature.notation, feature.ordinal)


def documents_in(table: RawTable, columns: Iterable[Column], schema: Schema) -> Documents:
    pairs = zip(columns, schema.features, strict=True)
    return Documents([text for at, feature in pairs if feature.text for text in _texts(table, at)])


def _texts(table: RawTable, column: Column) -> list[str]:
    """A gap is a text with no words."""
    gaps = table.text_gaps
    return ["" if value in gaps else value for value in table.text[column].values]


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
