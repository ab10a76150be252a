"""Read the target as numbers or as classes, and refuse one that does not suit the task."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mlcli.core.arrays import Array, Bools, Ints
from mlcli.core.errors import UserError, count, unknown
from mlcli.data.columns.labels import level_codes, settle_labels
from mlcli.data.columns.roles import Roles
from mlcli.data.columns.screening import ENOUGH_ROWS, NEARLY_ALL
from mlcli.data.columns.values import number_values, refuse_huge, settle_numbers
from mlcli.data.dataset import UNSEEN, Notation, TargetUse
from mlcli.data.names import find_name, quoted, quoted_list
from mlcli.data.sources.cells import Cells
from mlcli.data.sources.numbers import mostly_numbers, read_numbers
from mlcli.data.sources.table import Column, Heading, RawTable

MOST_FRACTIONAL_CLASSES = 10
MOST_NUMBERED_CLASSES = 1000


@dataclass(frozen=True)
class Target:
    y: Array
    classes: tuple[str, ...] = ()
    ordinal: dict[str, float] | None = None
    notation: Notation | None = None


def read_target(
    table: RawTable, column: Column, roles: Roles, use: TargetUse, wanted: Sequence[str]
) -> Target:
    """Read the target, and drop from the table the rows that a task cannot use."""
    ordinal = roles.ordinal.get(column)
    insisted = bool(wanted) or column in roles.categorical or ordinal is not None
    if use == "number" and wanted:
        raise UserError("data.classes chooses among classes, and a regression has none.")
    if use == "number" or (not insisted and _is_continuous(table, column)):
        if use == "classes":
            raise UserError(
                f"{_the_target(column, roles)} is a continuous number, not a set of classes. Use "
                "'mlcli regress', name another --target, or insist with --categorical."
            )
        target = _numeric_target(table, column, roles, ordinal)
    else:
        target = _class_target(table, column, wanted, ordinal)
    if use == "optional":
        return target
    y = drop_rows_without_target(table, column, target.y)
    if use == "classes":
        _require_classes(target.classes, len(y), _the_target(column, roles), insisted)
    elif len(y) > 1 and y.min() == y.max():
        raise UserError(
            f"{_the_target(column, roles)} is {y[0]:g} in every row, so there is nothing to "
            "predict. Name another --target."
        )
    return replace(target, y=y)


def class_numbers(cells: Cells, classes: Sequence[str], gaps: frozenset[str]) -> Ints:
    """Each row's class, or -1 for a gap or a label that is not listed."""
    codes = np.nan_to_num(level_codes(cells.values, classes, gaps), nan=UNSEEN)
    return codes.astype(np.int64)[cells.codes]


def keep_classes(table: RawTable, column: Column, classes: Sequence[str]) -> None:
    table.keep_rows(class_numbers(table.text[column], classes, table.text_gaps) >= 0)


def drop_rows_without_target(table: RawTable, column: Column, y: Array) -> Array:
    known: Bools = ~np.isnan(y) if y.dtype.kind == "f" else y >= 0
    if not known.any():
        raise UserError(
            f"{table.heading.label} has no row with a value in the target {quoted(column.name)}. "
            "Fill it in, or name another --target."
        )
    if known.all():
        return y
    table.notes.remark(
        "no-target", f"Dropped {count(int((~known).sum()), 'row')} with no {quoted(column.name)}."
    )
    table.keep_rows(known)
    return y[known]


def _the_target(column: Column, roles: Roles) -> str:
    return f"the target {quoted(column.name)}" + (" (the last column)" * roles.target_guessed)


def _numeric_target(
    table: RawTable, column: Column, roles: Roles, ordinal: dict[str, float] | None
) -> Target:
    if ordinal is not None:
        return Target(number_values(table, column, None, ordinal), ordinal=ordinal)
    reading = None
    if cells := table.text.get(column):
        reading = read_numbers(cells, table.heading.style)
        if reading.bad.any() and not mostly_numbers(cells, reading):
            example = quoted(cells.at(cells.first_row(reading.bad)))
            raise UserError(
                f"{_the_target(column, roles)} holds text, such as {example}. Use "
                "'mlcli classify', or name a column of numbers with --target."
            )
    notation, y = settle_numbers(table, column, reading)
    refuse_huge(table, [column], y)
    return Target(y, notation=notation)


def _class_target(
    table: RawTable, column: Column, wanted: Sequence[str], ordinal: dict[str, float] | None
) -> Target:
    gaps = table.text_gaps
    classes = settle_labels(table, column)
    if wanted:
        classes = tuple(dict.fromkeys(_find_class(label, classes) for label in wanted))
        keep_classes(table, column, classes)
    elif ordinal:
        classes = tuple(sorted(classes, key=lambda label: ordinal.get(label, math.inf)))
    return Target(class_numbers(table.text[column], classes, gaps), classes)


def _find_class(label: str, classes: tuple[str, ...]) -> str:
    place = find_name(label, classes)
    if place is None:
        raise UserError(unknown("class", label, classes))
    return classes[place]


def plainly_continuous(heading: Heading, column: Column) -> bool:
    """Whether the first rows already rule out classes, so that no spelling need be kept."""
    reading = read_numbers(heading.sample[column], heading.style)
    numbers = reading.numbers[~np.isnan(reading.numbers)]
    return (
        not reading.bad.any()
        and len(numbers) > MOST_FRACTIONAL_CLASSES
        and bool((numbers % 1).any())
    )


def _is_continuous(table: RawTable, column: Column) -> bool:
    if column not in table.text:
        return True
    cells = table.text[column]
    reading = read_numbers(cells, table.heading.style)
    numbers = reading.numbers[~np.isnan(reading.numbers)]
    if len(numbers) <= 4 or not mostly_numbers(cells, reading):
        return False
    rows = len(cells.codes)
    most = min(max(20, 2 * math.sqrt(rows)), MOST_NUMBERED_CLASSES)
    most = MOST_FRACTIONAL_CLASSES if (numbers % 1).any() else most
    return len(numbers) > min(most, 0.7 * rows)


def _require_classes(classes: tuple[str, ...], rows: int, target: str, insisted: bool) -> None:
    if len(classes) == 1:
        raise UserError(
            f"{target} has a single class, {quoted(classes[0])}, and classifying needs at least "
            "two. Add rows of another class, or name another --target."
        )
    if not insisted and rows >= ENOUGH_ROWS and len(classes) >= NEARLY_ALL * rows:
        raise UserError(
            f"{target} differs in almost every row ({quoted_list(classes[:3])}, ...), so it is "
            "not a set of classes. Name another --target."
        )
