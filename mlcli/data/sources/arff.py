"""Weka's ARFF as a source: liac-arff splits the rows, which are then read as CSV is."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

import arff

from mlcli.core.errors import UserError, count
from mlcli.core.limits import require_memory
from mlcli.core.notes import Note
from mlcli.data.columns.dates import LAST_SHORT_YEAR
from mlcli.data.names import quoted
from mlcli.data.sources.csv.records import decode, unix_lines
from mlcli.data.sources.csv.source import CsvSource, standard_dialect
from mlcli.data.sources.csv.text import TextFile, csv_bytes
from mlcli.data.spec import DataSpec

_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_ATTRIBUTE = re.compile(
    rf"@attribute\s+(?P<name>{_QUOTED}|[^\s{{]++)\s*(?:(?:numeric|real|integer)\b.*|(?P<text>string)"
    rf"|date\s*(?P<date>.*)|\{{\s*(?P<first>{_QUOTED}|[^,}}]*).*\}})",
    re.IGNORECASE,
)
_JAVA_CODES = {
    "yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d",
    "d": "%d", "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "a": "%p", "mm": "%M", "ss": "%S",
    "SSS": "%f", "Z": "%z", "X": "%z", "XXX": "%z",
}  # fmt: skip


class ArffSource(CsvSource):
    def __init__(self, text: TextFile, spec: DataSpec, expected: Collection[str]) -> None:
        require_memory(4 * text.size, f"reading {text.label}", "Convert it to CSV first.")
        whole = decode(unix_lines(text.read(0, text.size)), text.label, 1).removeprefix("\ufeff")
        rows = _rows(list(map(_without_comment, whole.split("\n"))), text.label)
        super().__init__(replace(text, text=csv_bytes(rows)), standard_dialect(spec), expected)

    def _end_of_rows(self) -> tuple[int, list[Note]]:
        return self._text.size, []


class _Attribute(NamedTuple):
    name: str
    unstated: str  # its value where a sparse row gives none
    date_format: str | None


def _rows(lines: list[str], label: str) -> Iterator[list[str | None]]:
    """The names, then each row on the line that it has in the file, so that errors can cite it."""
    start = next((at for at, line in enumerate(lines, 1) if line.lower() == "@data"), 0)
    attributes = [
        _attribute(line, f"{label}, line {number}")
        for number, line in enumerate(lines[: max(start - 1, 0)], 1)
        if line and not line.lower().startswith("@relation")
    ]
    if not attributes:
        raise UserError(f"{label} lacks ARFF's @attribute lines, or the @data line below them.")
    cells = len(attributes) * (len(lines) - start)  # of a sparse file, far more than it has bytes
    require_memory(12 * cells, f"reading {label}", "Use fewer rows or attributes.")
    yield [attribute.name for attribute in attributes]
    yield from [[]] * (start - 1)
    # The library refuses dates and cuts fractions off integers, so it is told that all is text.
    declared = [f"@attribute a{at} string" for at in range(len(attributes))]
    sparse = any(line.startswith("{") for line in lines[start:])
    body = lines[start:] if sparse else map(_with_commas, lines[start:])
    told = ["@relation r", *declared, "@data", *body]
    rows = arff.load(told, return_type=arff.LOD_GEN if sparse else arff.DENSE_GEN)["data"]
    dates = [(at, each.date_format) for at, each in enumerate(attributes) if each.date_format]
    for number, line in enumerate(lines[start:], start + 1):
        try:
            row = next(rows) if line else []
        except arff.ArffException, ValueError, TypeError:
            raise UserError(
                f"{label}, line {number}: this is not a {'sparse ' * sparse}row of "
                f"{count(len(attributes), 'value')}. Put quotes round "
                "a value that holds a space or comma. Rows cannot have weights."
            ) from None
        if isinstance(row, dict):
            row = [row.get(at, each.unstated) for at, each in enumerate(attributes)]
        for at, date_format in dates if line else ():
            row[at] = row[at] and _in_iso(row[at], date_format)
        yield row


def _without_comment(line: str) -> str:
    if "%" in line:
        line = re.sub(rf"({_QUOTED})|(?:^|\s)%.*", r"\1", line)
    return line.strip()


def _with_commas(line: str) -> str:
    """Weka also takes spaces and tabs between values."""
    return line if "," in line else ",".join(re.findall(rf"{_QUOTED}|\S+", line))


def _attribute(line: str, where: str) -> _Attribute:
    if not (match := _ATTRIBUTE.fullmatch(line)):
        raise UserError(
            f"{where}: {quoted(line, 60)} is not a numeric, nominal, string or date @attribute."
        )
    textual = match["text"] or match["date"] is not None
    unstated = _unquoted(match["first"] or ("" if textual else "0"))
    return _Attribute(_unquoted(match["name"]), unstated, _date_format(match["date"] or ""))


def _unquoted(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if re.fullmatch(_QUOTED, text) else text


def _date_format(pattern: str) -> str | None:
    """Java's spelling of a whole date as strftime's. Others are left to the rules for CSV."""
    codes = re.sub(
        r"'([^']*)'|([A-Za-z])\2*",
        lambda part: part[1] or _JAVA_CODES.get(part[0], part[0]),
        _unquoted(pattern),
    )
    return codes if "%y" in codes.lower() and "%d" in codes else None


@lru_cache(maxsize=4096)
def _in_iso(value: str, date_format: str) -> str:
    with suppress(ValueError, re.error):
        moment = datetime.strptime(value, date_format)
        if "%y" in date_format and moment.year > LAST_SHORT_YEAR:
            moment = moment.replace(year=moment.year - 100)
        return moment.isoformat(" ").removesuffix(" 00:00:00")
    return value
