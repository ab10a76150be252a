"""Rows to predict: from a source of any size, a chunk at a time, or written in a config."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace
lazy from pandas import DataFrame

from mlcli.core.arrays import Floats
from mlcli.core.documents import Documents
from mlcli.core.errors import UserError, unknown
from mlcli.core.notes import Note, Notes
from mlcli.data.columns.dates import check_date_format, suits
from mlcli.data.columns.values import documents_in, feature_values, refuse_huge
from mlcli.data.dataset import UNSEEN, Dataset, Schema
from mlcli.data.matching import apply_schema, match_schema, names_in, reading_spec
from mlcli.data.names import find_name, quoted_list
from mlcli.data.sources.frame import written_table
from mlcli.data.sources.opening import open_source
from mlcli.data.spec import DataSpec


def read_new_rows(
    spec: DataSpec, schema: Schema, frame: DataFrame | None = None
) -> Iterator[Dataset]:
    """Every row, in order. A chunk's notes leave out those that an earlier chunk gave."""
    spec = reading_spec(spec, schema)
    source = open_source(spec, frame, expected=names_in(schema), streamed=True)
    match = match_schema(source.heading, schema)
    if spec.date_format is not None:
        samples = [source.heading.sample[column].values for column in match.features]
        schema = _with_spelling(schema, spec.date_format, samples)
    texts = (feature.levels or feature.ordinal or () for feature in schema.features)
    done = 0
    given: set[Note] = set()
    for table in source.chunks(match.wanted, set(schema.classes).union(*texts)):
        if len(table.rows):
            dataset = apply_schema(table, match, schema, source.name)
            dataset.rows = dataset.rows + done
            dataset.notes = Notes(note for note in dataset.notes if note not in given)
            given.update(dataset.notes)
            done += len(dataset.rows)
            yield dataset
    if not done:
        raise UserError(f"{source.heading.label} has a header but no rows.")


def _with_spelling(schema: Schema, spelling: str, samples: list[list[str]]) -> Schema:
    """The spelling that is given for new rows' dates replaces that of the training rows."""
    check_date_format(spelling)
    features = (
        replace(feature, date_format=spelling)
        if feature.date and suits(spelling, sample)
        else feature
        for feature, sample in zip(schema.features, samples, strict=True)
    )
    return replace(schema, features=tuple(features))


def encode_rows(
    rows: Sequence[Mapping[str, str | None]], schema: Schema
) -> tuple[Floats, Documents]:
    """The matrix for a config's `predict` rows. A typing slip is refused, not imputed."""
    cells = [_in_order(row, number, schema) for number, row in enumerate(rows, 1)]
    columns = {name: [row[at] for row in cells] for at, name in enumerate(schema.names)}
    table = written_table(columns, DataSpec(missing=schema.missing, decimal="."), "predict")
    for column, feature in zip(table.slots, schema.features, strict=True):
        table.fill(column, feature_values(table, column, feature))
        unseen = table.numbers(column) == UNSEEN
        if feature.levels is not None and unseen.any():
            row = int(unseen.argmax())
            problem = unknown("value", table.text[column].at(row), feature.levels)
            raise UserError(f"{table.where(row, column)}: {problem}")
    refuse_huge(table, list(table.slots))
    return table.matrix, documents_in(table, table.slots, schema)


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
