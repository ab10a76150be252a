"""Read further rows as the training rows were read: the same columns, levels and classes."""

from dataclasses import dataclass
lazy from difflib import get_close_matches

from msgspec.structs import replace

from mlcli.core.arrays import Array
from mlcli.core.errors import UserError, count
from mlcli.core.notes import Note, remark
from mlcli.data.columns.labels import level_codes, settle_labels
from mlcli.data.columns.target import class_numbers, drop_rows_without_target
from mlcli.data.columns.values import documents_in, feature_values, number_values, refuse_huge
from mlcli.data.dataset import UNSEEN, Dataset, Schema
from mlcli.data.names import find_name, quoted, quoted_list
from mlcli.data.sources.csv.text import TrainedEncoding
from mlcli.data.sources.table import Column, Heading, RawTable, Wanted
from mlcli.data.spec import DataSpec


@dataclass(frozen=True)
class Match:
    """Where a file keeps a schema's columns."""

    features: list[Column]
    target: Column | None
    identifiers: dict[str, Column]
    as_text: set[Column]
    notes: list[Note]
    time: Column | None

    @property
    def wanted(self) -> Wanted:
        others = dict.fromkeys([self.target, self.time, *self.identifiers.values()])
        aside = [column for column in others if column and column not in self.features]
        return Wanted(self.features, aside, self.as_text)


def names_in(schema: Schema) -> list[str]:
    return [*schema.names, *filter(None, [schema.target])]


def reading_spec(spec: DataSpec, schema: Schema) -> DataSpec:
    """For further rows: with the training file's gaps and, unless one is given, its encoding."""
    encoding = spec.encoding or (schema.encoding and TrainedEncoding(schema.encoding))
    missing = (*spec.missing, *schema.missing)
    return replace(spec, table=None, missing=missing, encoding=encoding, derive=schema.derived)


def match_schema(heading: Heading, schema: Schema) -> Match:
    names = heading.names
    spoken_for = {*names_in(schema), *schema.identifiers}

    def find(name: str) -> Column | None:
        place = find_name(name, names)
        if place is None or (names[place] != name and names[place] in spoken_for):
            return None
        return heading.columns[place]

    found = {name: find(name) for name in schema.names}
    features = [column for column in found.values() if column]
    target = find(schema.target) if schema.target else None
    identifiers = {name: column for name in schema.identifiers if (column := find(name))}
    notes = []
    if len(features) < len(found):
        if heading.header_line is not None or len(names) != len(found):
            raise UserError(_missing(heading, [name for name in found if not found[name]], schema))
        features, target, identifiers = heading.columns, None, {}
        notes = [remark("column-order", f"The columns are taken as {quoted_list(schema.names)}.")]
    as_text = {
        column
        for column, feature in zip(features, schema.features, strict=True)
        if feature.levels is not None
        or feature.ordinal is not None
        or feature.date
        or feature.text
        or (feature.notation and feature.notation.thousands)
    }
    grouped = schema.target_notation and schema.target_notation.thousands
    if target and (schema.classes or schema.target_ordinal or grouped):
        as_text.add(target)
    time = find(schema.time.name) if schema.time else None
    as_text.update(filter(None, [time, *identifiers.values()]))
    for name in heading.repeated:
        if name in names_in(schema) and name not in schema.repeated:
            raise UserError(
                f"{heading.label} has several columns called {quoted(name)}, and the model was "
                "trained on one. Rename the others."
            )
    return Match(features, target, identifiers, as_text, notes, time)


def apply_schema(
    table: RawTable, match: Match, schema: Schema, name: str, *, need_target: bool = False
) -> Dataset:
    y = None
    table.notes += match.notes
    if match.target:
        y, schema = _target(table, match.target, schema)
        if need_target:
            y = drop_rows_without_target(table, match.target, y)
    for column, feature in zip(match.features, schema.features, strict=True):
        table.fill(column, feature_values(table, column, feature))
        if feature.levels is not None:
            _note_unseen_levels(table, column)
    refuse_huge(table, match.features)
    identifiers = {key: table.text[column].spelled() for key, column in match.identifiers.items()}
    data = Dataset(name, schema, table.matrix, y, table.rows, table.digest, identifiers)
    data.notes, data.documents = table.notes, documents_in(table, match.features, schema)
    return data


def _missing(heading: Heading, absent: list[str], schema: Schema) -> str:
    noun = "column" if len(absent) == 1 else "columns"
    message = f"{heading.label} lacks the {noun} {quoted_list(absent)}, which the model needs."
    if formulas := [at for at in schema.derived if at.partition("=")[0].strip() in absent]:
        return f"{message} Give the inputs of {quoted_list(formulas)}."
    if heading.header_line is None:
        return f"{message} Add a header that names the columns."
    spare = [name for name in heading.names if name not in names_in(schema)]
    nearest = get_close_matches(absent[0], spare, n=1)
    return f"{message} Is it called {quoted(nearest[0])} there?" if nearest else message


def _target(table: RawTable, column: Column, schema: Schema) -> tuple[Array, Schema]:
    if not schema.classes:
        y = number_values(table, column, schema.target_notation, schema.target_ordinal)
        refuse_huge(table, [column], y)
        return y, schema
    cells, gaps = table.text[column], table.text_gaps
    labels = settle_labels(table, column)
    codes = level_codes(labels, schema.classes, gaps)
    new = tuple(label for label, code in zip(labels, codes, strict=True) if code == UNSEEN)
    if new:
        table.notes.warn("unseen-class", f"No training row has the class {quoted_list(new)}.")
        schema = replace(schema, classes=schema.classes + new)
    return class_numbers(cells, schema.classes, gaps), schema


def _note_unseen_levels(table: RawTable, column: Column) -> None:
    unseen = table.numbers(column) == UNSEEN
    if unseen.any():
        values = quoted_list(sorted(table.text[column].take(unseen).values))
        table.notes.remark(
            "unseen-values",
            f"{quoted(column.name)} has values unseen in training, in "
            f"{count(int(unseen.sum()), 'row')}: {values}. They count as the average one.",
        )
