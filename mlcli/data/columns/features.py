"""Decide what each candidate column is, and leave out those that a careful analyst would."""

from collections import defaultdict
from typing import Literal

import numpy as np

from mlcli.core.errors import UserError
from mlcli.core.notes import Note, remark
from mlcli.data.columns import screening
from mlcli.data.columns.roles import Roles
from mlcli.data.columns.values import (
    FEATURE_REMEDIES,
    fill_feature,
    number_values,
    sorted_levels,
)
from mlcli.data.dataset import Feature
from mlcli.data.names import quoted, quoted_list
from mlcli.data.sources.numbers import Reading, mostly_numbers, read_numbers
from mlcli.data.sources.table import Column, RawTable

FEW_SIZES = 5

Kind = Literal["number", "category", "ordinal", "date", "identifier", "free text", "empty"]


def kind_of(table: RawTable, column: Column, roles: Roles) -> tuple[Kind, Reading | None]:
    """What a column holds, and its reading as numbers if that had to be made."""
    if column not in table.text:
        return "number", None
    if column in roles.ordinal:
        return "ordinal", None
    cells, style, gaps = table.text[column], table.heading.style, table.text_gaps
    values = [value for value in cells.values if value not in gaps]
    if all(map(style.is_gap, values)):
        return "empty", None
    if column in roles.categorical:
        return "category", None
    filled = int(cells.counts()[~cells.among(gaps)].sum())
    by_name = screening.named_like_identifier(column, table.heading.header_line is not None)
    if screening.are_dates(values):
        return "date", None
    if by_name and screening.is_identifier(values, filled, by_name):
        return "identifier", None
    reading = read_numbers(cells, style)
    codes_mix = by_name and reading.bad.sum() > 2  # such as tickets 113803 and PC 17599
    few_sizes = reading.unit and len(values) <= FEW_SIZES  # such as 2WD and 4WD
    if mostly_numbers(cells, reading) and not (codes_mix or few_sizes):
        return "number", reading
    if screening.is_identifier(values, filled, by_name):
        return "identifier", None
    return "free text" if screening.is_free_text(values, filled) else "category", None


def choose_features(
    table: RawTable, roles: Roles, counters: bool
) -> tuple[list[Feature], dict[Column, str]]:
    """Fill the table's matrix with the features. Also return why each other column is left out."""
    features: dict[Column, Feature] = {}
    left_out: dict[Column, str] = {}
    for column in roles.candidates:
        kind, reading = kind_of(table, column, roles)
        if kind == "empty" and roles.chosen:
            raise UserError(f"{quoted(column.name)} is empty, so it cannot be in --features.")
        if kind == "empty" or (roles.screened and kind in ("date", "identifier", "free text")):
            left_out[column] = kind
            continue
        feature = _fill(table, column, kind, reading, roles)
        if reason := _uselessness(table, column, feature, roles.screened, counters):
            left_out[column] = reason
        else:
            features[column] = feature
    if not features:
        raise UserError(_no_features(table, left_out))
    return list(features.values()), left_out


def left_out_notes(left_out: dict[Column, str]) -> list[Note]:
    by_reason = defaultdict(list)
    for column, reason in left_out.items():
        by_reason[reason].append(column.name)
    if not by_reason:
        return []
    parts = "; ".join(f"{quoted_list(names)} ({reason})" for reason, names in by_reason.items())
    remedy = "" if set(by_reason) == {"empty"} else " Name a column in --features to use it."
    return [remark("left-out", f"Left out of the features: {parts}.{remedy}")]


def _fill(
    table: RawTable, column: Column, kind: Kind, reading: Reading | None, roles: Roles
) -> Feature:
    if kind == "identifier":  # asked for by name: as the number it is, or else as a category
        reading = read_numbers(table.text[column], table.heading.style)
        kind = "category" if reading.bad.any() else "number"
    if kind == "number":
        values = number_values(table, column, reading, remedies=FEATURE_REMEDIES)
        if column in table.text:
            table.numbers(column)[:] = values
        return Feature(column.name)
    if kind == "ordinal":
        feature = Feature(column.name, ordinal=roles.ordinal[column])
    elif kind == "date":
        feature = Feature(column.name, date=True)
        table.notes.remark("dates", f"{quoted(column.name)} is used as days since 1970.")
    else:
        feature = Feature(column.name, sorted_levels(table.text[column], table.text_gaps))
    fill_feature(table, column, feature)
    return feature


def _uselessness(
    table: RawTable, column: Column, feature: Feature, screened: bool, counters: bool
) -> str | None:
    values = table.numbers(column)
    if np.isnan(values[0]) and np.isnan(values).all():
        return "empty"
    if not screened or len(values) < 2:
        return None
    if feature.levels is not None:  # one level and gaps, as in a column of ticks, still varies
        return "constant" if len(table.text[column].values) == 1 else None
    if screening.is_constant(values):
        return "constant"
    if counters and len(table.slots) > 1 and screening.counts_rows(column, values, table.rows):
        return "row counter"
    return None


def _no_features(table: RawTable, left_out: dict[Column, str]) -> str:
    label = table.heading.label
    if left_out:
        return f"{label} has no usable features. {left_out_notes(left_out)[0].text}"
    if len(table.heading.columns) == 1:
        return (
            f"{label} has only one column, {quoted(table.heading.names[0])}, so there are no "
            "features. If it should have more, name the separator with --delimiter."
        )
    return f"no column of {label} is left to be a feature."
