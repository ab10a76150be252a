"""From a data spec to a Dataset: read the table, then give each column its role."""

import numpy as np
from msgspec.structs import replace

from mlcli.core.arrays import Array
from mlcli.core.errors import UserError
from mlcli.core.notes import Notes
from mlcli.data.columns.cautions import add_cautions, gap_notes, repeated_rows
from mlcli.data.columns.duplicates import group_duplicates
from mlcli.data.columns.features import choose_features, left_out_notes
from mlcli.data.columns.roles import Roles, assign_roles, rows_in_range
from mlcli.data.columns.screening import ends_in_its_sum, has_id_word, named_like_identifier
from mlcli.data.columns.subjects import (
    check_subjects,
    group_numbers,
    guess_group,
    named_like_subjects,
)
from mlcli.data.columns.target import Target, keep_classes, plainly_continuous, read_target
from mlcli.data.dataset import Dataset, Schema, TargetUse
from mlcli.data.matching import apply_schema, match_schema, names_in
from mlcli.data.names import quoted, quoted_list
from mlcli.data.sources.numbers import is_number
from mlcli.data.sources.opening import open_source
from mlcli.data.sources.source import Source, owning_up
from mlcli.data.sources.table import Column, Heading, RawTable, Wanted
from mlcli.data.spec import DataSpec


def load_dataset(
    source: Source, spec: DataSpec, use: TargetUse, group: str | None = None
) -> Dataset:
    with owning_up(source):
        return _load(source, spec, use, group)


def _load(source: Source, spec: DataSpec, use: TargetUse, group: str | None) -> Dataset:
    heading, bundled = source.heading, source.bundled
    roles = assign_roles(heading, spec, use, bundled.target if bundled else None, group)
    suspects = [] if roles.group or bundled else named_like_subjects(heading, roles)
    others = [column for column in (roles.target, roles.group) if column]
    others += [column for column in suspects if column not in roles.candidates]
    as_text = columns_read_as_text(heading, roles, use, spec) | {*suspects}
    table = source.read(Wanted(roles.candidates, others, as_text))
    if spec.rows is not None:
        table.keep_rows(rows_in_range(spec.rows, len(table.rows)))
    if subject := guess_group(table, suspects):
        roles.candidates = [column for column in roles.candidates if column != subject]
        roles.group, roles.group_guessed = subject, True
    # x = 1, 2, 3 is a real feature of a curve, but beside classes it is the file's order.
    counters = use == "classes" or (use == "optional" and len(roles.candidates) > 2)
    target = _read_target(table, roles, use, spec)
    dataset = _assemble(source.name, table, roles, target, counters)
    if spec.rows is None:
        _refuse_unlabelled_totals(table, dataset)
    if use != "optional" and not (roles.group or bundled):
        group_duplicates(dataset)
    add_cautions(dataset, supervised=use != "optional")
    return dataset


def open_test(path: str, spec: DataSpec, schema: Schema) -> Source:
    spec = replace(spec, source=path, table=None, missing=schema.missing)
    return open_source(spec, expected=names_in(schema))


def load_test(
    source: Source, spec: DataSpec, training: Dataset, group: str | None = None
) -> Dataset:
    """Read held-out rows as the training rows were read. `group` is the one asked for, if any."""
    schema, heading = training.schema, source.heading
    with owning_up(source):
        match = match_schema(heading, schema)
    if schema.target is not None and match.target is None:
        raise UserError(
            f"{heading.label} has no column {quoted(schema.target)} to score against. "
            "For rows without a target, use 'mlcli predict'."
        )
    table = source.read(match.wanted)
    if spec.classes and match.target:
        keep_classes(table, match.target, schema.classes)
    test = apply_schema(table, match, schema, source.name, need_target=True)
    test.notes = Notes(note.about("Test file") for note in test.notes + gap_notes(test))
    test.notes += check_subjects(test, training, guessed=group is None)
    test.notes += repeated_rows(test, training)
    return test


def columns_read_as_text(
    heading: Heading, roles: Roles, use: TargetUse, spec: DataSpec
) -> set[Column]:
    """The columns whose spelling matters, even where they look like numbers."""
    has_header = heading.header_line is not None
    columns = {column for column in roles.candidates if named_like_identifier(column, has_header)}
    columns |= {*roles.categorical, *roles.ordinal}
    if roles.group:
        columns.add(roles.group)
    target = roles.target if use != "number" else None
    if target and (spec.classes or not plainly_continuous(heading, target)):
        columns.add(target)
    return columns


def _read_target(table: RawTable, roles: Roles, use: TargetUse, spec: DataSpec) -> Target | None:
    if roles.target_guessed and roles.target:
        name = quoted(roles.target.name)
        table.notes.remark("guessed-target", f"The target is the last column, {name} (--target).")
    _note_shared_gaps(table, roles.target if use != "number" else None)
    if roles.target is None:
        if spec.classes:
            raise UserError("data.classes needs a target. Name its column with --target.")
        return None
    return read_target(table, roles.target, roles, use, spec.classes)


def _note_shared_gaps(table: RawTable, labels: Column | None) -> None:
    """Note the spellings that would have been labels, had the numbers not used them as gaps."""
    spellings = table.gaps - table.heading.style.missing - {""}
    shared = {
        spelling
        for column, cells in table.text.items()
        for spelling in spellings.intersection(cells.values)
        if column == labels or not any(map(is_number, cells.values[:20]))
    }
    if shared:
        text = f"Gaps in numbers are written {quoted_list(sorted(shared))}"
        table.notes.remark("gap-spelling", f"{text}, so that is a gap in text too.")


def _assemble(
    name: str, table: RawTable, roles: Roles, target: Target | None, counters: bool
) -> Dataset:
    features, left_out = choose_features(table, roles, counters)
    identifiers = _identifiers(table, left_out)
    reasons = dict.fromkeys(roles.ignored, "ignored")
    if roles.group:
        reasons[roles.group] = "group"
        identifiers[roles.group.name] = table.text[roles.group].spelled()
    table.keep_features([column for column in roles.candidates if column not in left_out])
    table.notes += left_out_notes(left_out)
    _warn_of_repeating_identifiers(table, roles)
    schema = Schema(
        tuple(features),
        roles.target.name if roles.target else None,
        target.classes if target else (),
        tuple(identifiers),
        tuple(sorted(table.text_gaps - {""})),
        target.ordinal if target else None,
    )
    return Dataset(
        name,
        schema,
        table.matrix,
        target.y if target else None,
        table.rows,
        table.digest,
        identifiers,
        groups=group_numbers(table, roles.group, roles.group_guessed) if roles.group else None,
        ignored={column.name: reason for column, reason in (reasons | left_out).items()},
        notes=table.notes,
    )


def _identifiers(table: RawTable, left_out: dict[Column, str]) -> dict[str, Array]:
    return {
        column.name: table.text[column].spelled()
        if column in table.text
        else table.numbers(column).astype(np.int64).astype(str).astype(object)
        for column, reason in left_out.items()
        if reason in ("identifier", "row counter")
    }


def _warn_of_repeating_identifiers(table: RawTable, roles: Roles) -> None:
    used = [column.name for column in table.slots if column not in roles.categorical]
    if not roles.chosen and (names := list(filter(has_id_word, used))):
        table.notes.warn(
            "repeating-identifier",
            "Named like an identifier, but not unique, so kept as a feature: "
            f"{quoted_list(names)}. If it names a subject, use --group; if a kind, --categorical.",
        )


def _refuse_unlabelled_totals(table: RawTable, dataset: Dataset) -> None:
    features = dataset.schema.features
    columns = [dataset.X[:, at] for at, feature in enumerate(features) if feature.levels is None]
    if dataset.y is not None and not dataset.schema.classes:
        columns.append(dataset.y)
    if len(dataset.X) > 5 and len(columns) > 1 and all(map(ends_in_its_sum, columns)):
        raise UserError(
            f"{table.where(len(dataset.X) - 1)}: this row holds the totals of the rows above. "
            "Remove it, or choose the rows with data.rows."
        )
