"""Cut text into pieces that hold whole rows, so that each can be parsed alone."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from mlcli.core.errors import UserError
from mlcli.data.sources.csv.layout import Layout
from mlcli.data.sources.csv.records import LONGEST_ROW, SPACES, long_row
from mlcli.data.sources.csv.text import TextFile

PIECE_BYTES = 2**21
WIDEST_PIECE = 8  # times that: pandas pays for each column of each piece
QUOTE, FEED, RETURN, SPACE = b'"\n\r '


@dataclass(frozen=True)
class Piece:
    first_line: int
    lines: int  # at least as many as its rows
    read: Callable[[], bytes]


def cut_source(source: TextFile, layout: Layout, end: int, *, mind_quotes: bool) -> list[Piece]:
    """Pieces that are read again when they are parsed, so that the text is never held whole.

    Without `mind_quotes`, a piece may end inside a quoted cell, and will then fail to parse.
    """
    pieces = []
    quarter = end // 4 + end // 100  # a little over, so that cutting at rows leaves no fifth piece
    usual = min(_usual_size(layout), max(PIECE_BYTES, quarter))  # some for each thread
    start, line, size = layout.offset, layout.first_line, usual
    while start < end:
        block = source.read(start, min(size, end - start))
        last = start + size >= end and len(block) <= LONGEST_ROW
        length = len(block) if last else _rows_end(block, line, layout, mind_quotes)
        if not block:
            raise UserError(f"{layout.label} changed while it was being read.")
        if length:
            pieces.append(Piece(line, _lines(block, length), partial(source.read, start, length)))
            start, line = start + length, line + pieces[-1].lines
        size = usual if length else min(2 * size, LONGEST_ROW + 1)
    return pieces


def cut_stream(blocks: Iterable[bytes], layout: Layout) -> Iterator[Piece]:
    """Pieces of a stream that starts at the first row of data."""
    line, waiting = layout.first_line, b""
    for block in blocks:
        waiting += block
        while len(waiting) >= _usual_size(layout) and (length := _rows_end(waiting, line, layout)):
            piece = Piece(line, _lines(waiting, length), partial(bytes, waiting[:length]))
            yield piece
            line, waiting = line + piece.lines, waiting[length:]
    if waiting:
        yield Piece(line, _lines(waiting, len(waiting)), partial(bytes, waiting))


def quotes_are_regular(data: bytes, delimiter: str) -> bool:
    """Whether each quote opens a cell, closes one or is doubled, so that they can be counted."""
    text = np.frombuffer(b"\n" + data + b"\n", np.uint8)
    quotes = np.flatnonzero(text == QUOTE)
    opening, closing = quotes[::2], quotes[1::2]
    edge = np.zeros(256, dtype=bool)
    edge[[ord(delimiter), FEED, RETURN, QUOTE]] = True
    padded = (text[opening - 1] == SPACE) & (text[opening - 2] == ord(delimiter))
    return bool((edge[text[opening - 1]] | padded).all() and edge[text[closing + 1]].all())


def _usual_size(layout: Layout) -> int:
    return PIECE_BYTES * min(1 + layout.width // 32, WIDEST_PIECE)


def _rows_end(block: bytes, line: int, layout: Layout, mind_quotes: bool = True) -> int:
    """The length of the whole rows that the block starts with, up to the longest row's."""
    end = len(block) - block.endswith(b"\r")  # a line feed may come next
    if end > LONGEST_ROW:
        end = LONGEST_ROW - block.startswith(b"\r\n", LONGEST_ROW - 1)
    end = _line_start(block, end)
    if mind_quotes and end and b'"' in block:
        if not quotes_are_regular(block[:end], layout.delimiter):
            end = _scan_rows(block[:end], layout.delimiter)
        else:
            quotes = block.count(b'"', 0, end)
            while quotes % 2:  # inside a quoted cell: go back to the line where it opens
                earlier = _line_start(block, block.rfind(b'"', 0, end))
                quotes, end = quotes - block.count(b'"', earlier, end), earlier
    if not end and len(block) > LONGEST_ROW:
        raise long_row(layout.label, line)
    return end


def _line_start(block: bytes, before: int) -> int:
    feed = block.rfind(b"\n", 0, before)
    return max(feed, block.rfind(b"\r", feed + 1, before)) + 1


def _scan_rows(block: bytes, delimiter: str) -> int:
    """Follow the cells one by one, since a quote inside a cell, as in 12", opens nothing."""
    mark = r" \t" if delimiter == SPACES else re.escape(delimiter)
    cell = rf'(?: *+"(?:[^"]++|"")*+"|(?! *"))[^{mark}\r\n]*+'
    rows = re.match(rf"(?:{cell}(?:[{mark}]{cell})*+(?:\r\n?|\n))*+".encode(), block)
    return rows.end() if rows else 0


def _lines(block: bytes, length: int) -> int:
    text = np.frombuffer(block, np.uint8, length)
    ends = np.count_nonzero(text[:-1] == FEED)
    if b"\r" in block:
        ends += np.count_nonzero((text[:-1] == RETURN) & (text[1:] != FEED))
    return int(ends) + 1
