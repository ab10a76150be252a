"""Describe each column of a source as it would be read, problems included."""

from typing import NamedTuple

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.errors import UserError, count
from mlcli.core.notes import Note
from mlcli.data.columns.features import Kind, kind_of, read_feature
from mlcli.data.columns.roles import Roles, rows_in_range, stated_kinds
from mlcli.data.columns.values import refuse_huge
from mlcli.data.load import columns_read_as_text
from mlcli.data.names import quoted
from mlcli.data.sources.source import Source
from mlcli.data.sources.table import Column, RawTable, Wanted
from mlcli.data.spec import DataSpec


class ColumnProfile(NamedTuple):
    name: str
    kind: str  # a features.Kind, or "problem" for a column that a run would refuse
    missing: int
    summary: str


class Profile(NamedTuple):
    name: str
    rows: int
    columns: list[ColumnProfile]
    notes: list[Note]


def profile_source(source: Source, spec: DataSpec) -> Profile:
    heading = source.heading
    roles = stated_kinds(heading, spec)
    as_text = columns_read_as_text(heading, roles, "optional", spec)
    faults = source.unreadable
    table = source.read(Wanted([at for at in heading.columns if at not in faults], [], as_text))
    if spec.rows is not None:
        table.keep_rows(rows_in_range(spec.rows, len(table.rows)))
    columns = [
        ColumnProfile(at.name, "problem", 0, faults[at])
        if at in faults
        else _describe(table, at, roles)
        for at in heading.columns
    ]
    return Profile(source.name, len(table.rows), columns, table.notes)


def _describe(table: RawTable, column: Column, roles: Roles) -> ColumnProfile:
    kind, reading = kind_of(table, column, roles)
    if kind == "empty":
        return ColumnProfile(column.name, kind, len(table.rows), "")
    if kind == "date":
        try:
            read_feature(table, column, kind, reading, roles)
        except UserError as problem:
            table.notes.warn("unclear-dates", str(problem))
    if kind in ("number", "ordinal"):
        try:
            values = read_feature(table, column, kind, reading, roles)[1]
            refuse_huge(table, [column], values)
            return _describe_numbers(column, kind, values)
        except UserError as problem:
            summary = str(problem).removeprefix(f"{table.heading.label}, ")
            summary = summary.replace(f", column {quoted(column.name)}", "", 1)
            return ColumnProfile(column.name, "problem", _gaps(table, column), summary)
    return ColumnProfile(column.name, kind, _gaps(table, column), _commonest(table, column, kind))


def _describe_numbers(column: Column, kind: Kind, values: Floats) -> ColumnProfile:
    known = values[~np.isnan(values)]
    if not len(known):
        return ColumnProfile(column.name, "empty", len(values), "")
    low, high = known.min(), known.max()
    with np.errstate(all="ignore"):
        spread = f"{low:.7g} to {high:.7g}, mean {known.mean():.6g}"
    summary = f"always {low:.7g}" if low == high else spread
    return ColumnProfile(column.name, kind, len(values) - len(known), summary)


def _gaps(table: RawTable, column: Column) -> int:
    cells = table.text[column]
    return int(cells.counts()[cells.among(table.text_gaps)].sum())


def _commonest(table: RawTable, column: Column, kind: Kind) -> str:
    cells = table.text[column]
    counts = np.where(cells.among(table.text_gaps), 0, cells.counts())
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    if kind != "category":
        return f"{count(len(order), 'value')}, such as {quoted(cells.values[order[0]])}"
    shown = [f"{quoted(cells.values[at])[1:-1]} ({counts[at]:,})" for at in order[:4]]
    return ", ".join(shown) + (f" and {len(order) - 4:,} more" if len(order) > 4 else "")
