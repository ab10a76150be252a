"""From a data spec to a Dataset: read the table, then give each column its role."""

import numpy as np
from msgspec.structs import replace

from mlcli.core.arrays import Array
from mlcli.core.errors import UserError
from mlcli.core.notes import Notes
from mlcli.data.columns.cautions import add_cautions, gap_notes
from mlcli.data.columns.copies import find_copies
from mlcli.data.columns.dates import are_dates
from mlcli.data.columns.features import choose_features, note_left_out, words_as_last_resort
from mlcli.data.columns.labels import level_codes, settle_labels
from mlcli.data.columns.repeats import check_overlap, group_duplicates
from mlcli.data.columns.roles import Roles, assign_roles, rows_in_range
from mlcli.data.columns.screening import (
    counts_rows,
    ends_in_its_sum,
    has_id_word,
    named_like_identifier,
)
from mlcli.data.columns.subjects import (
    check_subjects,
    group_numbers,
    guess_group,
    named_like_subjects,
    note_subjects,
)
from mlcli.data.columns.target import Target, keep_classes, plainly_continuous, read_target
from mlcli.data.columns.time_order import guess_time, place_untimed, possible_times, stated_time
from mlcli.data.columns.values import documents_in, feature_values, refuse_huge
from mlcli.data.dataset import UNSEEN, Dataset, Schema, TargetUse
from mlcli.data.names import quoted, quoted_list
from mlcli.data.sources.numbers import is_number
from mlcli.data.sources.opening import open_source
from mlcli.data.sources.source import Source, owning_up
from mlcli.data.sources.table import Column, Heading, RawTable, Wanted
from mlcli.data.spec import DataSpec
lazy from mlcli.data.matching import apply_schema, match_schema, names_in, reading_spec


def load_dataset(
    source: Source,
    spec: DataSpec,
    use: TargetUse,
    group: str | None = None,
    time: str | None = None,
    dates: bool = False,
) -> Dataset:
    """`time` is a column, or none. Dates are features of supervised runs, and with `dates`."""
    own_target = source.bundled.target if source.bundled else None
    no_time = time is not None and time.lower() == "none"
    with owning_up(source):
        roles = assign_roles(
            source.heading, spec, use, own_target, group, None if no_time else time
        )
        guesses = not (roles.group or source.bundled)
        subjects = named_like_subjects(source.heading, roles) if guesses else []
        times = [roles.time] if roles.time else []
        if guesses and use != "optional" and time is None:
            times = possible_times(source.heading, roles)
        table = _read(source, spec, use, roles, [*subjects, *times])
        rows_read = len(table.rows)
        if spec.rows is not None:
            table.keep_rows(rows_in_range(spec.rows, rows_read))
        dataset = _assemble(source.name, table, spec, use, roles, subjects, times, dates)
        dataset.rows_read = rows_read
        if spec.rows is None:
            _refuse_unlabelled_totals(table, dataset)
    if guesses and use != "optional" and dataset.groups is None and dataset.times is None:
        group_duplicates(dataset)
    add_cautions(dataset, supervised=use != "optional")
    return dataset


def _read(
    source: Source, spec: DataSpec, use: TargetUse, roles: Roles, suspects: list[Column]
) -> RawTable:
    others = dict.fromkeys(filter(None, [roles.target, roles.group, *suspects]))
    as_text = columns_read_as_text(source.heading, roles, use, spec) | {*suspects}
    aside = [column for column in others if column not in roles.candidates]
    return source.read(Wanted(roles.candidates, aside, as_text))


def open_test(path: str, spec: DataSpec, schema: Schema) -> Source:
    spec = reading_spec(replace(spec, source=path, encoding=None), schema)
    return open_source(spec, expected=names_in(schema))


def load_test(
    source: Source,
    spec: DataSpec,
    training: Dataset,
    group: str | None = None,
    supervised: bool = True,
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
    if supervised and schema.classes and match.target:
        _require_known_class(table, match.target, schema.classes)
    if spec.classes and match.target:
        keep_classes(table, match.target, schema.classes)
    test = apply_schema(table, match, schema, source.name, need_target=True)
    if schema.time and training.times is not None and match.time:
        times = feature_values(table, match.time, schema.time)
        test.time, test.times = schema.time.name, np.nan_to_num(times, nan=training.times.max())
    test.notes = Notes(note.about("Test file") for note in test.notes + gap_notes(test))
    test.notes += check_subjects(test, training, guessed=group is None)
    check_overlap(test, training, refuse=supervised)
    return test


def _require_known_class(table: RawTable, column: Column, classes: tuple[str, ...]) -> None:
    labels = settle_labels(table, column)
    if labels and (level_codes(labels, classes, frozenset()) == UNSEEN).all():
        raise UserError(
            f"{table.heading.label} has none of the training classes: its {quoted(column.name)} "
            f"holds {quoted_list(labels)}, and the training rows {quoted_list(classes)}. Spell "
            "them alike."
        )


def columns_read_as_text(
    heading: Heading, roles: Roles, use: TargetUse, spec: DataSpec
) -> set[Column]:
    """The columns whose spelling matters, even where they look like numbers."""
    has_header = heading.header_line is not None
    columns = {column for column in roles.candidates if named_like_identifier(column, has_header)}
    columns |= {*roles.categorical, *roles.ordinal, *roles.text}
    sample = heading.sample
    columns |= {
        at for at in roles.candidates if are_dates(at, sample[at].values, roles.date_format)
    }
    if roles.group:
        columns.add(roles.group)
    target = roles.target if use != "number" else None
    if target and (spec.classes or not plainly_continuous(heading, target)):
        columns.add(target)
    return columns


def _read_target(table: RawTable, roles: Roles, use: TargetUse, spec: DataSpec) -> Target | None:
    if roles.target_guessed and roles.target:
        name = quoted(roles.target.name)
        last = "column" if roles.target == table.heading.columns[-1] else "eligible column"
        table.notes.remark("guessed-target", f"The target is the last {last}, {name} (--target).")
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
    name: str,
    table: RawTable,
    spec: DataSpec,
    use: TargetUse,
    roles: Roles,
    subjects: list[Column],
    times: list[Column],
    dates: bool,
) -> Dataset:
    subject = guess_group(table, subjects)
    origins = roles.target.origins if roles.target and not roles.chosen else frozenset()
    akin = {
        at: "shares a formula with the target" for at in roles.candidates if at.origins & origins
    }
    roles.candidates = [at for at in roles.candidates if at != subject and at not in akin]
    target = _read_target(table, roles, use, spec)
    y = target.y if target else None
    features, left_out = choose_features(table, roles, dates or use != "optional")
    left_out |= akin
    refuse_huge(table, list(features))
    if y is not None and use != "optional":
        for column in find_copies(table, features, y, keep=not roles.screened):
            left_out[column] = "copy of the target"
            del features[column]
    order = None
    if roles.time:
        order = stated_time(table, roles.time, roles, features)
    elif y is not None:
        order = guess_time(table, times, roles, features, y)
    # x = 1, 2, 3 is a real feature of a curve, but beside classes or a time it is the file's order.
    counters = order or use == "classes" or (use == "optional" and len(roles.candidates) > 2)
    if counters and roles.screened and len(table.slots) > 1:
        for column, feature in features.items():
            numeric = feature.kind == "number" and not (order and column == order.column)
            if numeric and counts_rows(column, table.numbers(column), table.rows):
                left_out[column] = "row counter"
    features = {column: feature for column, feature in features.items() if column not in left_out}
    features = features or words_as_last_resort(table, left_out)
    note_left_out(table, left_out, bool(features))
    if order and not (timed := place_untimed(table, order)).all():
        table.keep_rows(timed)
        order, y = order._replace(times=order.times[timed]), None if y is None else y[timed]
    reasons = dict.fromkeys(roles.ignored, "ignored") | left_out
    group = roles.group or (None if order else subject)
    if subject:
        note_subjects(table, subject, in_time=order is not None)
        reasons[subject] = "subject"
    if group:
        reasons[group] = "group"
    moment = {order.column: "time"} if order and use != "optional" else {}  # not for prepare
    identifiers = _identifiers(table, reasons | moment)
    table.keep_features(list(features))
    _warn_of_repeating_identifiers(table, roles)
    schema = Schema(
        tuple(features.values()),
        roles.target.name if roles.target else None,
        target.classes if target else (),
        tuple(identifiers),
        tuple(sorted(table.text_gaps - {""})),
        target.ordinal if target else None,
        order.feature if order else None,
        target.notation if target else None,
        table.heading.repeated,
        spec.encoding,
        spec.derive,
    )
    return Dataset(
        name,
        schema,
        table.matrix,
        y,
        table.rows,
        table.digest,
        identifiers,
        groups=group_numbers(table, group, guessed=group == subject) if group else None,
        time=order.column.name if order else None,
        times=order.times if order else None,
        ignored={column.name: reason for column, reason in reasons.items()},
        notes=table.notes,
        documents=documents_in(table, features, schema),
    )


def _identifiers(table: RawTable, reasons: dict[Column, str]) -> dict[str, Array]:
    """The columns that tell the rows apart, to be copied to the predictions."""
    naming = ("identifier", "row counter", "subject", "group", "time")
    return {
        column.name: table.text[column].spelled()
        if column in table.text
        else table.numbers(column).astype(np.int64).astype(str).astype(object)
        for column, reason in reasons.items()
        if reason in naming
    }


def _warn_of_repeating_identifiers(table: RawTable, roles: Roles) -> None:
    used = [
        column.name for column in table.slots if column not in (*roles.categorical, *roles.text)
    ]
    if not roles.chosen and (names := list(filter(has_id_word, used))):
        table.notes.warn(
            "repeating-identifier",
            "Named like an identifier, but not unique, so kept as a feature: "
            f"{quoted_list(names)}. If it names a subject, use --group; if a kind, --categorical.",
        )


def _refuse_unlabelled_totals(table: RawTable, dataset: Dataset) -> None:
    features = dataset.schema.features
    columns = [dataset.X[:, at] for at, each in enumerate(features) if each.kind == "number"]
    if dataset.y is not None and not dataset.schema.classes:
        columns.append(dataset.y)
    if len(dataset.X) > 5 and len(columns) > 1 and all(map(ends_in_its_sum, columns)):
        raise UserError(
            f"{table.where(len(dataset.X) - 1)}: this row holds the totals of the rows above. "
            "Remove it, or choose the rows with data.rows."
        )
