"""Work out from the head of a file where its table starts and how it is written."""

import codecs
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from mlcli.core.errors import UserError, count
from mlcli.core.notes import Note, remark
from mlcli.data.names import fold, tidy
from mlcli.data.sources.cells import Cells
from mlcli.data.sources.csv.delimiter import (
    DESCRIBED,
    detect_delimiter,
    given_delimiter,
    usual_width,
)
from mlcli.data.sources.csv.header import Body, table_start, trimmed
from mlcli.data.sources.csv.records import (
    LONGEST_ROW,
    SPACES,
    Record,
    decode,
    long_row,
    split_loosely,
    unix_lines,
)
from mlcli.data.sources.numbers import NumberStyle, detect_style, is_number
from mlcli.data.sources.table import Column, Heading, number_repeats, sample_size
from mlcli.data.spec import DataSpec

HEAD_BYTES = 2**18
HEAD_LINES = 30


@dataclass(frozen=True)
class Layout(Heading):
    delimiter: str
    width: int  # cells in every row, with those that stray delimiters make
    first_line: int  # of the data
    offset: int  # of that line, in bytes
    guesses: list[str]  # phrases, each with the flag that overrides it

    def notes(self) -> list[Note]:
        text = f"Read with {', '.join(self.guesses)}."
        return [remark("layout", text)] * bool(self.guesses) + super().notes()


def read_head(blocks: Iterator[bytes], spec: DataSpec) -> tuple[bytes, bool]:
    """Take enough blocks to find the layout from, and say whether that was all of them."""
    head, lines = bytearray(), 0
    for block in blocks:
        head += block
        lines += block.count(b"\n") or block.count(b"\r")
        enough = lines > HEAD_LINES + (spec.skip_rows or 0) and len(head) > HEAD_BYTES
        if enough or len(head) > LONGEST_ROW:
            return bytes(head), False
    return bytes(head), True


def find_layout(
    head: bytes, complete: bool, spec: DataSpec, label: str, expected: Collection[str] = ()
) -> Layout:
    """`expected` names columns that the caller will ask for, which helps to spot the header."""
    lines = _head_lines(head, complete, spec.skip_rows or 0)
    for number, line in enumerate(lines, 1):
        if len(line) > LONGEST_ROW:
            raise long_row(label, number)
    text = decode(unix_lines(b"".join(lines)).removeprefix(codecs.BOM_UTF8), label, 1)
    skipped, comment, declared = _preamble(text.split("\n"), spec)
    text = "".join(text.split("\n", skipped)[skipped:])
    if re.match(r'\s*([\[{]\s*[{"\[].*":|<(\?xml|!doctype|html))', text[:500], re.I | re.S):
        raise UserError(f"{label} is JSON, XML or HTML, not a table. Export it as CSV.")
    stated = spec.delimiter or declared
    if not stated and fold(text.partition("\n")[0].strip(' "')) in map(fold, expected):
        # The header is one known name, so nothing in the cells below it is a separator.
        stated = next((mark for mark in ",|\t" if mark not in text), ",")
    delimiter = given_delimiter(stated) if stated else detect_delimiter(text)
    records = _sample_records(text, delimiter, skipped + 1)
    if not records:
        below = " below the lines skipped" if spec.skip_rows or comment else ""
        raise UserError(f"{label} is empty{below}.")
    top = _find_top(records, spec, label, {fold(name) for name in expected})
    if top.header is None and comment and spec.header is not False:
        top.header = _commented_header(comment, skipped, delimiter, top.width)
    rows = [cells for _, cells in top.data if len(cells) == top.width]
    sample = _sample_columns(top.header, rows, top.width)
    if not sample:
        raise UserError(
            f"{label} has no table that can be read. Check --delimiter and --skip-rows."
        )
    style = detect_style(
        sample.values(), delimiter, spec.decimal, frozenset(map(tidy, spec.missing))
    )
    first_line = top.data[0].line if top.data else len(lines) + 1
    guesses = _guesses(spec, top, "," if stated else delimiter, style, first_line, bool(declared))
    offset = sum(map(len, lines[: first_line - 1]))
    if not offset and head.startswith(codecs.BOM_UTF8):
        offset = len(codecs.BOM_UTF8)
    header_line = top.header.line if top.header else None
    return Layout(
        label, header_line, sample, style, delimiter, top.width, first_line, offset, guesses
    )


@dataclass
class _Top:
    width: int
    header: Record | None
    data: list[Record]
    units_line: int | None = None


def _head_lines(head: bytes, complete: bool, skipped: int) -> list[bytes]:
    lines = head.splitlines(keepends=True)
    if not complete and len(lines) > 1:
        lines.pop()  # it may be cut short
    size = 0
    for place, line in enumerate(lines[skipped:]):
        size += len(line)
        if size > HEAD_BYTES and place >= HEAD_LINES:
            return lines[: skipped + place]
    return lines


def _preamble(lines: list[str], spec: DataSpec) -> tuple[int, str, str | None]:
    """Count the lines above the table; find the last comment and a declared delimiter."""
    skipped, comment, declared = min(spec.skip_rows or 0, len(lines)), "", None
    for line in lines[skipped:]:
        if match := re.fullmatch(r'"?sep=([^"])"?[,;\t ]*', line, re.IGNORECASE):
            declared = match[1]
        elif re.match(r'"?#', line) and spec.skip_rows is None and not _is_row(line, lines):
            comment = line
        elif line.strip():
            break
        skipped += 1
    return skipped, comment, declared


def _is_row(line: str, lines: list[str]) -> bool:
    """Whether # starts a cell, such as #ff0000: the file then ends in such rows as well."""
    last = next(filter(str.strip, reversed(lines)))
    return all(re.match(r'"?#[^\s#]', text) for text in (line, last))


def _sample_records(text: str, delimiter: str, first_line: int) -> list[Record]:
    first = split_loosely(text, delimiter, first_line, HEAD_LINES)
    if len(first) < HEAD_LINES:
        return first
    most = sample_size(len(first[-1].cells))
    return split_loosely(text, delimiter, first_line, most) if most > HEAD_LINES else first


def _find_top(records: list[Record], spec: DataSpec, label: str, expected: set[str]) -> _Top:
    width = usual_width(records)
    start = 0
    if spec.skip_rows is None and spec.table is None and not _has_row_names(records, width):
        start = table_start(records, width) or 0
        if start and _has_row_names(records[start - 1 :], width):
            start -= 1
    first, rest = records[start], records[start + 1 :]
    cells = ["", *first.cells] if _has_row_names(records[start:], width) else first.cells
    cells = (trimmed(cells) + [""] * width)[: max(width, len(trimmed(cells)))]
    body = Body([row for _, row in rest if len(row) == width])
    if len(cells) > width or any(
        map(any, body.columns[max(len(first.cells), len(trimmed(cells))) :])
    ):
        raise UserError(_uneven(label, first, rest, width))
    stated = True if spec.header is None and spec.table is not None else spec.header
    if not (body.is_header(cells, expected) if stated is None else stated):
        if start and not all(record.cells[0].startswith("#") for record in records[:start]):
            _refuse_title_without_header(label, records[start - 1], first, stated)
        return _Top(width, None, records[start:])
    header = Record(first.line, cells)
    if len(body.rows) > 2 and rest[0].cells is body.rows[0] and body.is_units(rest[0].cells):
        return _Top(width, header, rest[1:], rest[0].line)
    return _Top(width, header, rest)


def _has_row_names(records: list[Record], width: int) -> bool:
    """R's write.table numbers the rows, and leaves that column out of the header."""
    header, rows = records[0].cells, records[1:]
    if len(header) != width - 1 or len(rows) < 3 or width < 3 or any(map(is_number, header)):
        return False
    numbered = all(row.cells[0] == str(number) for number, row in enumerate(rows, 1))
    return numbered and any(row.cells[-1] for row in rows)


def _uneven(label: str, first: Record, rest: list[Record], width: int) -> str:
    other = next(record for record in rest if len(record.cells) == width)
    return (
        f"{label}, line {other.line}: this row has {count(width, 'cell')}, but line {first.line} "
        f"has {len(first.cells)}. Mend the row, or check --delimiter and --skip-rows."
    )


def _refuse_title_without_header(
    label: str, title: Record, first: Record, stated: bool | None
) -> None:
    """Such a line may as well be a header or a row that has lost a cell."""
    if stated is False and not any(map(is_number, title.cells)):
        return
    raise UserError(
        f"{label}, line {title.line}: this row has {count(len(trimmed(title.cells)), 'cell')}, but "
        f"line {first.line} has {len(first.cells)}. Mend it, check --delimiter, or if it is a "
        f"title, use --skip-rows {first.line - 1}."
    )


def _commented_header(comment: str, line: int, delimiter: str, width: int) -> Record | None:
    """NumPy writes a header as a comment, and some tables call their first column #."""
    named_hash = delimiter != SPACES and comment.lstrip('"')[1:2] != " "
    for text in (comment.lstrip("# "), *[comment] * named_hash):
        for _, cells in split_loosely(text, delimiter, line, 1):
            wordy = not any(is_number(cell) or ":" in cell for cell in cells)
            if len(cells) == width and wordy and cells[0]:
                return Record(line, cells)
    return None


def _sample_columns(
    header: Record | None, rows: list[list[str]], width: int
) -> dict[Column, Cells]:
    """The columns, without the nameless and empty ones that stray delimiters make at the sides."""
    texts = list(zip(*rows, strict=True)) or [()] * width
    names = [tidy(cell).replace("\n", " ") for cell in header.cells] if header else [""] * width
    used = [position for position in range(width) if names[position] or any(texts[position])]
    sample = {}
    for number, position in enumerate(range(used[0], used[-1] + 1) if used else (), 1):
        name = names[position] or (f"column {number}" if header else f"x{number}")
        sample[Column(name, position, bool(names[position]))] = Cells.of(texts[position])
    return dict(zip(number_repeats(list(sample)), sample.values(), strict=True))


def _guesses(
    spec: DataSpec, top: _Top, delimiter: str, style: NumberStyle, first_line: int, declared: bool
) -> list[str]:
    guesses = []
    if delimiter != ",":
        guesses.append(f"{DESCRIBED[delimiter]} between cells (--delimiter)")
    if style.mark == "," and not style.given:
        guesses.append("decimal commas (--decimal)")
    above = (top.header.line if top.header else first_line) - 1
    if above > declared and spec.skip_rows is None:
        guesses.append(f"{count(above, 'line')} above the table skipped (--skip-rows)")
    if spec.header is None and top.header is None:
        guesses.append("no header, so the columns are x1, x2, ... (--header)")
    elif spec.header is None and top.header and any(map(is_number, top.header.cells)):
        guesses.append(f"line {top.header.line} as the header (--no-header)")
    if top.units_line:
        guesses.append(f"the units on line {top.units_line} skipped")
    return guesses
