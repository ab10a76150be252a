"""Rows to predict: from a file of any size, a chunk at a time, or written in a config."""

import dataclasses
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from mlcli.core.arrays import Floats
from mlcli.core.errors import UserError, unknown
from mlcli.data.columns.values import fill_feature
from mlcli.data.dataset import UNSEEN, Dataset, Schema
from mlcli.data.matching import apply_schema, match_schema, names_in
from mlcli.data.names import find_name, quoted, quoted_list
from mlcli.data.sources.cells import Cells
from mlcli.data.sources.csv.filling import read_table
from mlcli.data.sources.csv.footer import MOST_LINES, TAIL_BYTES, find_end
from mlcli.data.sources.csv.layout import Column, Layout, find_layout, read_head
from mlcli.data.sources.csv.pieces import cut_stream
from mlcli.data.sources.csv.routes import choose_route
from mlcli.data.sources.csv.text import Source, label_of, name_of, stream_source
from mlcli.data.sources.numbers import NumberStyle
from mlcli.data.sources.table import RawTable
from mlcli.data.spec import DataSpec

PIECES_IN_A_CHUNK = 8


def read_new_rows(source: str, spec: DataSpec, schema: Schema) -> Iterator[Dataset]:
    """Every row, in order. A chunk's notes leave out those that an earlier chunk gave."""
    spec = replace(spec, table=None, missing=(*spec.missing, *schema.missing))
    blocks = stream_source(source, spec)
    head, complete = read_head(blocks, spec)
    layout = find_layout(head, complete, spec, label_of(source), names_in(schema))
    match = match_schema(layout, schema)
    footer_notes: list[str] = []
    body = _without_footer(chain([head[layout.offset :]], blocks), layout, schema, footer_notes)
    pieces = cut_stream(body, layout)
    size = Path(source).stat().st_size if Path(source).is_file() else 0
    done, seen = 0, 0
    given: set[str] = set()
    while chunk := list(islice(pieces, PIECES_IN_A_CHUNK)):
        seen += sum(len(piece.read()) for piece in chunk)
        table = read_table(layout, chunk, match.wanted, choose_route(max(size, seen)))
        if not len(table.rows):
            continue
        if table.lost_blank_lines():
            table.notes.append("Blank lines get no prediction. Write NA for a missing value.")
        dataset = apply_schema(table, match, schema, name_of(source))
        dataset.rows = dataset.rows + done
        notes = layout.notes() + footer_notes + dataset.notes
        dataset.notes = [note for note in notes if note not in given]
        given.update(dataset.notes)
        done += len(dataset.rows)
        yield dataset
    if not done:
        raise UserError(f"{layout.label} has a header but no rows.")


def _without_footer(
    blocks: Iterator[bytes], layout: Layout, schema: Schema, notes: list[str]
) -> Iterator[bytes]:
    """Hold the end back until it is known whether it is a totals row, which would spoil scores."""
    tail = b""
    for block in blocks:
        text = tail + block
        tail = b"".join(text[-TAIL_BYTES:].splitlines(keepends=True)[-4 * MOST_LINES :])
        if len(text) > len(tail):
            yield text[: len(text) - len(tail)]
    end, found = find_end(
        Source("", layout.label, tail, tail), dataclasses.replace(layout, offset=0)
    )
    words = set(re.findall(r"[^\W\d]+", tail[end:].decode(errors="replace")))
    known = chain(schema.classes, *(each.levels or each.ordinal or () for each in schema.features))
    if words.isdisjoint(known):  # else it is a row, such as one whose grade is 'average'
        notes += found
        tail = tail[:end]
    yield tail


def encode_rows(rows: Sequence[Mapping[str, str | None]], schema: Schema) -> Floats:
    """The matrix for a config's `predict` rows. A typing slip is refused, not imputed."""
    cells = [_in_order(row, number, schema) for number, row in enumerate(rows, 1)]
    table = _WrittenRows.of(cells, schema)
    for column, feature in zip(table.slots, schema.features, strict=True):
        fill_feature(table, column, feature)
        unseen = table.numbers(column) == UNSEEN
        if feature.levels is not None and unseen.any():
            row = int(unseen.argmax())
            problem = unknown("value", table.text[column].at(row), feature.levels)
            raise UserError(f"{table.where(row, column)}: {problem}")
    return table.matrix


class _WrittenRows(RawTable):
    """A table that comes from no file, so that its rows are named by number."""

    @classmethod
    def of(cls, rows: list[list[str]], schema: Schema) -> "_WrittenRows":
        slots = {Column(name, at, named=True): at for at, name in enumerate(schema.names)}
        text = {column: Cells.of([row[at] for row in rows]) for column, at in slots.items()}
        style = NumberStyle(given=True, missing=frozenset(schema.missing))
        layout = Layout("predict", ",", len(slots), list(slots), 0, 1, 0, text, style, [])
        matrix, numbers = np.empty((len(rows), len(slots))), np.arange(1, len(rows) + 1)
        return cls(layout, slots, matrix, {}, text, numbers, frozenset({""}), [])

    def where(self, row: int, column: Column | None = None) -> str:
        return f"predict row {row + 1}" + (f", {quoted(column.name)}" if column else "")


def _in_order(row: Mapping[str, str | None], number: int, schema: Schema) -> list[str]:
    cells: dict[str, str] = {}
    for key, value in row.items():
        place = find_name(key, schema.names)
        if place is None:
            raise UserError(f"predict row {number}: {unknown('feature', key, schema.names)}")
        cells[schema.names[place]] = value or ""
    if absent := [name for name in schema.names if name not in cells]:
        raise UserError(
            f"predict row {number} lacks {quoted_list(absent)}. Give a value, or null to impute it."
        )
    return [cells[name] for name in schema.names]
