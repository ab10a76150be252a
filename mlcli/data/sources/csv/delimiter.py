"""Find what separates a file's cells."""

import re
from collections import Counter
from typing import NamedTuple

from mlcli.core.errors import UserError
from mlcli.data.sources.csv.records import SPACES, Record, split_loosely
from mlcli.data.sources.numbers import is_number

NAMED = {"tab": "\t", "\\t": "\t", "space": SPACES, "comma": ",", "semicolon": ";", "pipe": "|"}
DESCRIBED = {"\t": "tabs", SPACES: "spaces", ";": "semicolons", "|": "pipes"}
LINES_TRIED = 200


class _Fit(NamedTuple):
    """How well a delimiter splits the rows. The greater tuple is the better fit."""

    even_lines: int
    share_of_numbers: float
    width: int
    decimal_commas: bool


def given_delimiter(text: str) -> str:
    delimiter = NAMED.get(text.lower(), text)
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
        raise UserError(f"--delimiter takes one ASCII character, tab or space, not '{text}'.")
    return delimiter


def detect_delimiter(text: str) -> str:
    """The delimiter that splits the most rows evenly. A single column gets a comma."""
    text = "\n".join(text.split("\n", LINES_TRIED)[:LINES_TRIED])
    fits = {mark: fit for mark in "\t;|," if mark in text and (fit := _fit(text, mark))}
    best = max(fits, key=fits.__getitem__, default=None)
    spaces = _fit(text, SPACES) if " " in text or "\t" in text else None
    if best is None:
        return SPACES if spaces else ","
    return SPACES if spaces and _spaces_win(spaces, fits[best], best) else best


def _spaces_win(spaces: _Fit, rival: _Fit, mark: str) -> bool:
    """Spaces also occur inside cells, so they must uncover numbers too."""
    if spaces.even_lines < rival.even_lines or not spaces.share_of_numbers:
        return False
    if mark == "," and spaces.decimal_commas:
        return True
    return spaces.share_of_numbers >= rival.share_of_numbers and spaces[:2] > rival[:2]


def usual_width(records: list[Record]) -> int:
    """The commonest number of cells in a row; the greater, on a tie."""
    widths = Counter(len(record.cells) for record in records)
    if 2 * widths[1] <= len(records):
        del widths[1]
    return max(widths, key=lambda width: (widths[width], width))


def _fit(text: str, delimiter: str) -> _Fit | None:
    records = split_loosely(text, delimiter, 1, LINES_TRIED)
    width = usual_width(records) if records else 1
    if width == 1:
        return None
    even = [record.cells for record in records if len(record.cells) == width]
    cells = [cell for row in even[-10:] for cell in row[:100] if cell]
    lines = len(even) + sum("".join(row).count("\n") for row in even)
    commas = sum(bool(re.fullmatch("-?[0-9]+,[0-9]+", cell)) for cell in cells)
    numbers = sum(map(is_number, cells)) / max(len(cells), 1)
    return _Fit(lines, numbers, width, 2 * commas > len(even[-10:]))
