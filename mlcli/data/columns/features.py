"""Decide what each candidate column is, and leave out those that a careful analyst would."""

from collections import defaultdict
from typing import Literal

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.errors import UserError
from mlcli.data.columns import screening
from mlcli.data.columns.dates import CLOCK_ONLY, UnclearDates, are_dates, settle_dates
from mlcli.data.columns.labels import settle_labels
from mlcli.data.columns.roles import Roles
from mlcli.data.columns.values import (
    FEATURE_REMEDIES,
    feature_values,
    settle_numbers,
)
from mlcli.data.dataset import Feature
from mlcli.data.names import quoted, quoted_list
from mlcli.data.sources.cells import Cells
from mlcli.data.sources.numbers import (
    Reading,
    is_accounting,
    is_failed_sum,
    mostly_numbers,
    read_numbers,
)
from mlcli.data.sources.table import Column, RawTable

FEW_SIZES = 5
FEW_RANKS = 15

Kind = Literal["number", "category", "ordinal", "date", "text", "identifier", "free text", "empty"]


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
    if column in roles.text:
        return "text", None
    if column in roles.categorical:
        return "category", None
    filled = int(cells.counts()[~cells.among(gaps)].sum())
    by_name = screening.named_like_identifier(column, table.heading.header_line is not None)
    if are_dates(column, values, roles.date_format):
        return "date", None
    if by_name and screening.is_identifier(values, filled, by_name):
        return "identifier", None
    reading = read_numbers(cells, style)
    codes_mix = by_name and reading.bad.sum() > 2  # such as tickets 113803 and PC 17599
    few_sizes = reading.unit and len(values) <= FEW_SIZES  # such as 2WD and 4WD
    if mostly_numbers(cells, reading) and not (
        codes_mix or few_sizes or _are_ranks(cells, reading)
    ):
        return "number", reading
    if screening.is_identifier(values, filled, by_name):
        return "identifier", None
    return "free text" if screening.is_free_text(values, filled) else "category", None


def _are_ranks(cells: Cells, reading: Reading) -> bool:
    """Whether a few whole numbers stand beside words too common to be slips: 0, 1, 2 and 3+."""
    if (
        np.count_nonzero(~reading.bad) > FEW_RANKS
        or (reading.numbers % 1 > 0).any()
        or reading.sign
    ):
        return False
    if any(is_failed_sum(value) or is_accounting(value) for value in cells.values):
        return False
    return bool(cells.counts()[reading.bad].sum() >= max(5, len(cells.codes) / 20))


def choose_features(
    table: RawTable, roles: Roles, dates: bool
) -> tuple[dict[Column, Feature], dict[Column, str]]:
    """Fill the table's matrix with the features. Also return why each other column is left out."""
    features: dict[Column, Feature] = {}
    left_out: dict[Column, str] = {}
    doubtful = ("identifier", "free text", *([] if dates else ["date"])) if roles.screened else ()
    for column in roles.candidates:
        kind, reading = kind_of(table, column, roles)
        if kind == "empty" and roles.chosen:
            raise UserError(f"{quoted(column.name)} is empty, so it cannot be in --features.")
        if kind == "empty" or kind in doubtful:
            left_out[column] = kind
            continue
        if roles.screened and kind != "text" and screening.is_margin(table.heading, column):
            left_out[column] = "unnamed and nearly empty"
            continue
        if kind == "free text" and screening.are_sentences(table.text[column].values):
            kind = "text"  # it was asked for by name, and as a category it would say nothing
        try:
            feature, values = read_feature(table, column, kind, reading, roles)
        except UnclearDates as problem:
            if roles.chosen or column == roles.time:
                raise
            table.notes.warn("unclear-dates", f"Dates left out: {problem}")
            left_out[column] = "unclear dates"
            continue
        table.fill(column, values)
        if np.isnan(values[0]) and np.isnan(values).all():
            left_out[column] = "empty"
        elif roles.screened and len(values) > 1 and screening.is_constant(values):
            left_out[column] = "constant"
        else:
            features[column] = feature
    return features, left_out


def words_as_last_resort(table: RawTable, left_out: dict[Column, str]) -> dict[Column, Feature]:
    """With no other feature, take the free text back from `left_out`."""
    columns = [column for column, reason in left_out.items() if reason == "free text"]
    features = {column: Feature(column.name, text=True) for column in columns}
    for column, feature in features.items():
        table.fill(column, feature_values(table, column, feature))
        del left_out[column]
    if columns:
        names = quoted_list([column.name for column in columns])
        table.notes.remark("words", f"The only features are the words of {names} (--text).")
    return features


def note_left_out(table: RawTable, left_out: dict[Column, str], any_left: bool) -> None:
    """List the columns that are left out, in an error if no feature remains."""
    by_reason = defaultdict(list)
    for column, reason in left_out.items():
        by_reason[reason].append(column.name)
    parts = "; ".join(f"{quoted_list(names)} ({reason})" for reason, names in by_reason.items())
    usable = by_reason.keys() - {"empty", "unclear dates", "free text"}
    text = f"Left out of the features: {parts}."
    text += " Name a column in --features to use it." if usable else ""
    if "free text" in by_reason or ("identifier" in by_reason and not any_left):
        text += " --text COLUMN would use its words."
    if not any_left:
        unclear = [note.text for note in table.notes if note.code == "unclear-dates"]
        raise UserError(_no_features(table, " ".join([text, *unclear]) if left_out else ""))
    if left_out:
        table.notes.remark("left-out", text)


def read_feature(
    table: RawTable, column: Column, kind: Kind, reading: Reading | None, roles: Roles
) -> tuple[Feature, Floats]:
    """Settle how a column is read, and read it so."""
    if kind == "identifier":  # asked for by name: as the number it is, or else as a category
        reading = read_numbers(table.text[column], table.heading.style)
        kind = "category" if reading.bad.any() else "number"
    if kind == "number":
        notation, values = settle_numbers(table, column, reading, FEATURE_REMEDIES)
        return Feature(column.name, notation=notation), values
    if kind == "date":
        spelling, days = settle_dates(table, column, roles.date_format)
        if spelling not in (None, CLOCK_ONLY, roles.date_format):
            text = f"The dates in {quoted(column.name)} are read as {spelling} (--date-format)."
            table.notes.remark("dates", text)
        return Feature(column.name, date=True, date_format=spelling), days
    if kind == "ordinal":
        feature = Feature(column.name, ordinal=roles.ordinal[column])
    elif kind == "text":
        feature = Feature(column.name, text=True)
    else:
        feature = Feature(column.name, settle_labels(table, column))
    return feature, feature_values(table, column, feature)


def _no_features(table: RawTable, left_out: str) -> str:
    label = table.heading.label
    if left_out:
        return f"{label} has no usable features. {left_out}"
    if len(table.heading.columns) == 1:
        return (
            f"{label} has only one column, {quoted(table.heading.names[0])}, so there are no "
            "features. If it should have more, name the separator with --delimiter."
        )
    return f"no column of {label} is left to be a feature."
