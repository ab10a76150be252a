"""The contract of a step: it learns from the training rows, and then changes any rows."""

from typing import ClassVar, Literal, NamedTuple

import numpy as np
from msgspec import Struct, field

from mlcli.algorithms.model import Context
from mlcli.core.arrays import Array, Floats
from mlcli.core.documents import Documents
from mlcli.pipeline.options import Preprocess

MANY_LEVELS = 100  # beyond these, a column for each level costs more than it tells

Kind = Literal["number", "category", "date", "text", "indicator", "word"]


class Column(NamedTuple):
    """What a column of X stands for, at some point in the preparation."""

    name: str
    kind: Kind
    source: int | None  # the source column that it comes from; None if it mixes several
    levels: tuple[str, ...] = ()  # of a category, which X numbers from 0
    encodes: str | None = None  # the category of which this indicator marks one level
    factors: tuple[int, ...] = ()  # the columns whose product it is, while they are unscaled
    offset: float = 0.0  # in the user's units, it is X * scale + offset
    scale: float = 1.0


class Training(Struct, frozen=True):
    """What a step may know besides X."""

    options: Preprocess
    y: Array = field(default_factory=lambda: np.empty(0))  # empty if nothing is to be predicted
    context: Context = field(default_factory=Context)  # the seed, the classes and the splitter
    keep_gaps: bool = False  # the model takes them as they are
    keep_categories: bool = False
    dense_words: int | None = None  # at most; with no limit, rows that have words are sparse
    add_columns: bool = True  # not for cluster and reduce, whose distances they would sway
    skip_strays: bool = False  # for cluster, whose models set them aside
    documents: Documents = field(default_factory=Documents)  # the texts whose keys X holds


class Step(Struct, tag_field="step"):
    outcome: ClassVar[str]  # what the table is called afterwards

    @classmethod
    def learn(cls, X: Floats, columns: list[Column], training: Training) -> Learned | None:
        """The step and the columns that it gives, or None if there is nothing to do."""
        raise NotImplementedError

    def apply(self, X: Floats, *, overwrite: bool) -> Floats:
        raise NotImplementedError

    def apply_to_training(self, X: Floats, training: Training, *, overwrite: bool) -> Floats:
        """A step that looked at y must not hand a row its own target back."""
        return self.apply(X, overwrite=overwrite)


Learned = tuple[Step, list[Column]]


def places_of(columns: list[Column], *kinds: Kind) -> list[int]:
    return [place for place, column in enumerate(columns) if column.kind in kinds]
