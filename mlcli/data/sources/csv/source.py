"""Delimited text as a source: read whole, or streamed so that it may be larger than memory."""

import dataclasses
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from msgspec.structs import replace

from mlcli.core.errors import UserError
from mlcli.core.notes import Note
from mlcli.core.parallel import parallel_map
from mlcli.data.sources.bundled import BUNDLED
from mlcli.data.sources.csv.filling import read_table
from mlcli.data.sources.csv.footer import MOST_LINES, TAIL_BYTES, find_end
from mlcli.data.sources.csv.layout import Layout, find_layout, read_head
from mlcli.data.sources.csv.pieces import cut_source, cut_stream
from mlcli.data.sources.csv.text import TextFile, is_bundled, label_of, name_of
from mlcli.data.sources.source import Source, owning_up
from mlcli.data.sources.table import RawTable, Wanted
from mlcli.data.spec import DataSpec

PIECES_IN_A_CHUNK = 8


def standard_dialect(spec: DataSpec) -> DataSpec:
    """For text that mlcli ships or has written itself, in which there is nothing to guess."""
    return replace(spec, delimiter=",", decimal=".", header=True, skip_rows=0)


class CsvSource(Source):
    heading: Layout

    def __init__(self, text: TextFile, spec: DataSpec, expected: Collection[str]) -> None:
        self._text = text
        self.name, self.notes, self.piped = name_of(spec.source or "table"), text.notes, text.piped
        if spec.table is not None:
            spec = replace(spec, delimiter=",")
        elif is_bundled(str(spec.source)):
            self.bundled = BUNDLED[self.name]
            spec = standard_dialect(spec)
        with owning_up(self):
            self.heading = find_layout(*read_head(text.blocks(), spec), spec, text.label, expected)

    def read(self, wanted: Wanted) -> RawTable:
        text, layout = self._text, self.heading
        end, footer_notes = self._end_of_rows()

        def parse(*, mind_quotes: bool) -> RawTable:
            pieces = cut_source(text, layout, end, mind_quotes=mind_quotes)
            return read_table(layout, pieces, wanted, text.size)

        def read() -> RawTable:
            with suppress(UserError):  # following quotes is slow, and seldom matters
                return parse(mind_quotes=False)
            return parse(mind_quotes=True)

        table, digest = parallel_map(lambda work: work(), (read, text.digest))
        assert isinstance(table, RawTable) and isinstance(digest, str)
        if not len(table.rows):
            raise UserError(f"{layout.label} has a header but no rows.")
        table.digest = digest
        table.notes += [*self.notes, *layout.notes(), *footer_notes]
        if table.lost_blank_lines:
            left = len(table.rows)
            table.notes.remark("blank-lines", f"Blank lines are not rows, which leaves {left:,}.")
        return table

    def _end_of_rows(self) -> tuple[int, list[Note]]:
        return find_end(self._text, self.heading)


class CsvStream(Source):
    heading: Layout

    def __init__(
        self, blocks: Iterator[bytes], notes: list[Note], spec: DataSpec, expected: Collection[str]
    ) -> None:
        given = str(spec.source)
        self.name, self.notes = name_of(given), notes
        head, complete = read_head(blocks, spec)
        self.heading = find_layout(head, complete, spec, label_of(given), expected)
        self._body = chain([head[self.heading.offset :]], blocks)
        self._size = Path(given).stat().st_size if Path(given).is_file() else 0

    def chunks(self, wanted: Wanted, labels: Collection[str]) -> Iterator[RawTable]:
        layout, seen = self.heading, 0
        footer_notes: list[Note] = []
        pieces = cut_stream(self._without_footer(labels, footer_notes), layout)
        while chunk := list(islice(pieces, PIECES_IN_A_CHUNK)):
            seen += sum(len(piece.read()) for piece in chunk)
            table = read_table(layout, chunk, wanted, max(self._size, seen))
            table.notes += [*self.notes, *layout.notes(), *footer_notes]
            if table.lost_blank_lines:
                table.notes.remark(
                    "blank-lines", "Blank lines get no prediction. Write NA for a missing value."
                )
            yield table

    def _without_footer(self, labels: Collection[str], notes: list[Note]) -> Iterator[bytes]:
        """Hold the end back until it is known whether it is a totals row."""
        tail, layout = b"", dataclasses.replace(self.heading, offset=0)
        for block in self._body:
            text = tail + block
            tail = b"".join(text[-TAIL_BYTES:].splitlines(keepends=True)[-4 * MOST_LINES :])
            if len(text) > len(tail):
                yield text[: len(text) - len(tail)]
        end, found = find_end(TextFile(layout.label, tail, tail), layout)
        words = set(re.findall(r"[^\W\d]+", tail[end:].decode(errors="replace")))
        if words.isdisjoint(labels):  # else it is a row, such as one whose grade is 'average'
            notes += found
            tail = tail[:end]
        yield tail
