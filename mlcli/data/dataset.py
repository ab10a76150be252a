"""A table after its columns have been given their roles: what an experiment works on."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from msgspec import Struct

from mlcli.core.arrays import Array, Floats, Ints
from mlcli.core.documents import Documents
from mlcli.core.errors import UserError, count
from mlcli.core.notes import Notes

# What a task wants of its target. An `optional` one only colours figures and scores agreement: it
# is the bundled set's own or the one named, read as classes unless it is a continuous number.
TargetUse = Literal["number", "classes", "optional"]

UNSEEN = -1.0  # in X, a category that the schema does not list


class Notation(Struct, frozen=True):
    """How a column's numbers were written. Each part is empty if the column had none."""

    unit: str = ""  # or a currency, or %
    decimal: str = ""
    thousands: str = ""


class Feature(Struct, frozen=True):
    """A source column. With `levels`, it is a category, and X holds the level's number."""

    name: str
    levels: tuple[str, ...] | None = None
    ordinal: dict[str, float] | None = None  # text that X holds as these numbers
    date: bool = False  # X holds days since 1970, with fractions for the time of day
    date_format: str | None = None  # their spelling, unless it is ISO
    notation: Notation | None = None  # of a number; without it, new rows are not checked
    text: bool = False  # read as words: X holds each text's key among the documents

    @property
    def kind(self) -> Literal["number", "category", "date", "text"]:
        if self.text:
            return "text"
        return "date" if self.date else "number" if self.levels is None else "category"


class Schema(Struct, frozen=True):
    """All that is needed to read new rows as the training rows were read."""

    features: tuple[Feature, ...]
    target: str | None = None
    classes: tuple[str, ...] = ()  # as the file spells them; empty for a numeric target
    identifiers: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()  # spellings that were gaps in text columns too
    target_ordinal: dict[str, float] | None = None  # text that y holds as these numbers
    time: Feature | None = None  # how to read the column that orders the rows
    target_notation: Notation | None = None
    repeated: tuple[str, ...] = ()  # names that several columns had
    encoding: str | None = None
    derived: tuple[str, ...] = ()  # as in data.derive

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def text_columns(self) -> list[int]:
        return [place for place, feature in enumerate(self.features) if feature.text]


@dataclass
class Dataset:
    name: str  # the bundled name or the file's stem
    schema: Schema
    X: Floats  # (rows, features), C order, in the user's units, NaN for a gap
    # Float values or int64 class numbers. Only an optional target and new rows have gaps, which
    # are NaN or -1.
    y: Array | None
    rows: Ints  # each row's place among the file's data rows, counted from 1
    digest: str = ""  # SHA-256 of the source
    identifiers: dict[str, Array] = field(default_factory=dict)  # cells as spelled, by column
    groups: Ints | None = None  # rows with the same number belong to one subject
    time: str | None = None  # the column that orders the rows, if they are to be split in time
    times: Floats | None = None  # its values, with no gaps; dates are days since 1970
    ignored: dict[str, str] = field(default_factory=dict)  # column: why it is not a feature
    notes: Notes = field(default_factory=Notes)  # whole sentences: guesses, then cautions
    documents: Documents = field(default_factory=Documents)
    rows_read: int = 0  # from the training file, before any was dropped


def without_gaps(data: Dataset) -> Dataset:
    kept = ~np.isnan(data.X).any(axis=1)
    if not kept.any():
        raise UserError(
            f"every row of {data.name} has a gap. Use --ignore, or preprocess.gaps=mark."
        )
    if dropped := int((~kept).sum()):
        data.notes.remark("dropped", f"Dropped {count(dropped, 'row')} of {data.name} with a gap.")
    parts = {name: getattr(data, name) for name in ("X", "y", "rows", "groups", "times")}
    identifiers = {name: cells[kept] for name, cells in data.identifiers.items()}
    taken = {name: values[kept] for name, values in parts.items() if values is not None}
    return replace(data, identifiers=identifiers, **taken)
