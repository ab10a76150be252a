"""One sheet of an .xlsx workbook as rows of equal length."""

import io
import re
import warnings
from collections import defaultdict
from datetime import datetime, time, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

lazy from openpyxl.utils import get_column_letter, range_boundaries
lazy from openpyxl.xml.functions import iterparse

from mlcli.core.errors import UserError, listing, unknown
from mlcli.core.notes import Note, remark, warning
from mlcli.data.names import find_name, quoted, quoted_list


def sheet_rows(
    workbook: bytes, sheet: str | None, label: str, notes: list[Note]
) -> list[list[object]]:
    try:
        from openpyxl import load_workbook
    except ImportError:
        raise UserError(
            f"reading {label} needs openpyxl. Install it with pip, or save the sheet as CSV."
        ) from None
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
            book = load_workbook(io.BytesIO(workbook), read_only=True, data_only=True)
            chosen = _choose(book.worksheets, sheet)
            chosen.reset_dimensions()  # some programs record the wrong size
            rows, formats = _read_cells(chosen)
            with chosen._get_source() as source:  # a streamed sheet tells nothing of these
                marks = _find_marks(source.read())
    except UserError:
        raise
    except Exception as error:  # the zip and XML layers have no common error
        raise UserError(
            f"{label} is not a readable .xlsx workbook. If it is a zip file, unpack it first."
        ) from error
    if sheet is None and len(book.worksheets) > 1:
        if not any(rows):
            raise UserError(f"{label}: the sheet {quoted(chosen.title)} is empty. Use --sheet.")
        others = quoted_list([each.title for each in book.worksheets if each is not chosen])
        notes.append(
            remark("sheet", f"Read the sheet {quoted(chosen.title)}, not {others} (--sheet).")
        )
    width = max(map(len, rows), default=0)
    rows = [row + [None] * (width - len(row)) for row in rows]
    _fill_merged(rows, marks.merged)
    _write_percentages(rows, formats)
    notes += _mark_notes(marks) + _durations_to_hours(rows)
    return rows


def _read_cells(sheet: Any) -> tuple[list[list[object]], dict[int, set[str]]]:
    """The rows, and the formats of each column's numbers."""
    rows, formats = [], defaultdict(set)
    for row in sheet.iter_rows():
        rows.append(_filled_part([cell.value for cell in row]))
        for place, cell in enumerate(row):
            if type(cell.value) in (int, float):
                formats[place].add(cell.number_format)
    return rows, formats


def _write_percentages(rows: list[list[object]], formats: dict[int, set[str]]) -> None:
    """Spell 0.15 as 15% where a column shows it so, and so has the unit that it would in CSV."""
    for place, found in formats.items():
        if all("%" in re.sub(r'"[^"]*"|\\.', "", each) for each in found):  # not as a mere letter
            for row in rows:
                if type(row[place]) in (int, float):
                    row[place] = f"{Decimal(repr(row[place])).scaleb(2):f}%"


class _Marks(NamedTuple):
    """What a sheet holds besides values, by the names that a spreadsheet shows."""

    merged: list[str]
    hidden: list[str]
    unsaved: list[str]  # formulas that no spreadsheet has worked out


def _find_marks(sheet: bytes) -> _Marks:
    marks = _Marks([], [], [])
    if not re.search(rb'mergeCell |hidden="[1t]|[<:]f[ >/]', sheet):
        return marks
    for _, element in iterparse(io.BytesIO(sheet)):
        tag, hidden = element.tag.rpartition("}")[2], element.get("hidden") in ("1", "true")
        if tag == "mergeCell":
            marks.merged.append(element.get("ref"))
        elif tag == "col" and hidden:
            first, last = (get_column_letter(int(element.get(end))) for end in ("min", "max"))
            marks.hidden.append(f"column {first}" if first == last else f"columns {first}:{last}")
        elif tag == "row":
            marks.hidden.extend([f"row {element.get('r')}"] * hidden)
            element.clear()
        elif tag == "c" and element.find("{*}f") is not None:
            saved = element.findtext("{*}v") or element.get("t") == "str"  # which may be ""
            marks.unsaved.extend([] if saved else [element.get("r", "")])
    return marks


def _fill_merged(rows: list[list[object]], ranges: list[str]) -> None:
    """Titles, headers and remarks are not spread sideways, or they would pass for rows of data."""
    numeric = (at for at, row in enumerate(rows) if any(isinstance(c, int | float) for c in row))
    first_data = next(numeric, 1)
    for name in ranges:
        left, top, right, bottom = (int(edge or 1) for edge in range_boundaries(name))
        if top > len(rows) or left > len(rows[0]):
            continue
        value = rows[top - 1][left - 1]
        in_data = top > first_data and sum(cell is not None for cell in rows[top - 1]) > 1
        for row in rows[top - 1 : bottom]:
            span = slice(left - 1, right if in_data else left)
            row[span] = [value] * len(row[span])


def _mark_notes(marks: _Marks) -> list[Note]:
    notes = []
    if marks.hidden:
        text = f"Hidden cells are read like the others: {listing(marks.hidden)}."
        notes.append(warning("hidden-cells", f"{text} Delete them if they do not belong."))
    if marks.unsaved:
        text = f"Formulas with no saved value are gaps: {listing(marks.unsaved)}."
        notes.append(warning("unsaved-formulas", f"{text} Open the workbook and save it again."))
    return notes


def _durations_to_hours(rows: list[list[object]]) -> list[Note]:
    found = False
    for row in rows:
        for place, cell in enumerate(row):
            if isinstance(cell, timedelta):
                row[place], found = cell / timedelta(hours=1), True
    return [remark("durations", "Durations are read as numbers of hours.")] * found


def _choose(sheets: list[Any], wanted: str | None) -> Any:
    if wanted is None:
        return next((sheet for sheet in sheets if sheet.sheet_state == "visible"), sheets[0])
    titles = [sheet.title for sheet in sheets]
    place = find_name(wanted, titles)
    if place is None:
        place = find_name(wanted, [str(number + 1) for number in range(len(sheets))])
    if place is None:
        raise UserError(unknown("sheet", wanted, titles))
    return sheets[place]


def _filled_part(row: list[object]) -> list[object]:
    cells = [_as_shown(cell) for cell in row]
    while cells and cells[-1] is None:
        cells.pop()
    return cells


def _as_shown(cell: object) -> object:
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    return cell.date() if isinstance(cell, datetime) and cell.time() == time() else cell
