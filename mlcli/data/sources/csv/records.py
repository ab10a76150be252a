"""Split text into rows with Python's csv module: the reference for the faster parsers."""

import csv
import io
import re
from typing import NamedTuple

from mlcli.core.errors import UserError
from mlcli.data.sources.csv.text import ENCODING_ADVICE

SPACES = " "  # as a delimiter, any run of spaces and tabs
LONGEST_ROW = 2**26  # bytes, with the line end

csv.field_size_limit(LONGEST_ROW)


class Record(NamedTuple):
    line: int  # where the row starts, counted from 1
    cells: list[str]


def long_row(label: str, line: int) -> UserError:
    return UserError(
        f"{label}, line {line}: this row runs on for over {LONGEST_ROW >> 20} MB. "
        "Look for a quote that is never closed, or for lost line ends."
    )


def unix_lines(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def decode(data: bytes, label: str, first_line: int) -> str:
    """Decode bytes whose lines end in a line feed."""
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        fault, cause = error.start, "this is not UTF-8 text"
    else:
        fault, cause = data.find(b"\0"), "a zero byte shows that this is damaged or not UTF-8 text"
        if fault < 0:
            return text
    line = first_line + data.count(b"\n", 0, fault)
    raise UserError(f"{label}, line {line}: {cause}. {ENCODING_ADVICE}")


def split_loosely(text: str, delimiter: str, first_line: int, most: int) -> list[Record]:
    """Up to `most` rows that are not blank, forgiving bad quotes: enough to guess a layout."""
    records: list[Record] = []
    _split(text, delimiter, first_line, records, strict=False, most=most)
    return [Record(line, list(map(str.strip, cells))) for line, cells in records]


def split_strictly(text: str, delimiter: str, first_line: int, label: str) -> list[Record]:
    """Every row that is not blank."""
    records: list[Record] = []
    if _split(text, delimiter, first_line, records, strict=True) is None:
        return records
    records.clear()  # the csv module allows no space after a closing quote
    unpadded = re.sub(f'" +(?=[{re.escape(delimiter)}\n]|$)', '"', text)
    line = _split(unpadded, delimiter, first_line, records, strict=True)
    if line is not None:
        raise UserError(
            f"{label}, line {line}: a quoted cell is not closed properly. "
            'Add the closing quote, and write a quote inside a cell as "".'
        )
    return records


def _split(
    text: str, delimiter: str, first_line: int, into: list[Record], *, strict: bool, most: int = -1
) -> int | None:
    """Add the rows to `into`. Return the line of a row that cannot be split, if there is one."""
    lines = io.StringIO(text)
    trimmed = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(
        trimmed if delimiter == SPACES else lines,
        delimiter=delimiter,
        skipinitialspace=True,
        strict=strict,
    )
    line = first_line
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                into.append(Record(line, cells))
                if len(into) == most:
                    break
            line = first_line + reader.line_num
    except csv.Error:
        return line
    return None
