"""One sheet of an .xlsx workbook as rows of equal length."""

import io
import warnings
from datetime import datetime, time
from typing import Any

from mlcli.core.errors import UserError, unknown
from mlcli.core.notes import Note, remark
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
            rows = [_filled_part(row) for row in chosen.iter_rows(values_only=True)]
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
    return [row + [None] * (width - len(row)) for row in rows]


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


def _filled_part(row: tuple[object, ...]) -> list[object]:
    cells = [_as_shown(cell) for cell in row]
    while cells and cells[-1] is None:
        cells.pop()
    return cells


def _as_shown(cell: object) -> object:
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    return cell.date() if isinstance(cell, datetime) and cell.time() == time() else cell
