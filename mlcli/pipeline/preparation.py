"""The steps from source columns to what a model sees, learned from training rows alone."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import cast, get_args

import numpy as np
from msgspec import Struct, structs

from mlcli.algorithms.model import Context
from mlcli.core.arrays import Floats, Ints
from mlcli.core.documents import Documents
from mlcli.core.limits import require_memory
from mlcli.core.parallel import map_rows
from mlcli.pipeline.steps.calendar import Calendar
from mlcli.pipeline.steps.encode import Encode
from mlcli.pipeline.steps.impute import Impute
from mlcli.pipeline.steps.logarithm import Logarithm
from mlcli.pipeline.steps.ordinal import Ordinal
from mlcli.pipeline.steps.polynomial import Polynomial
from mlcli.pipeline.steps.pool import Pool
from mlcli.pipeline.steps.project import Project
from mlcli.pipeline.steps.scale import Scale
from mlcli.pipeline.steps.step import Column, Training, places_of
from mlcli.pipeline.steps.target_encode import TargetEncode
from mlcli.pipeline.steps.words import Words

AnyStep = (
    Logarithm
    | Calendar
    | Impute
    | TargetEncode
    | Pool
    | Encode
    | Ordinal
    | Polynomial
    | Scale
    | Words
    | Project
)
STEPS: tuple[type[AnyStep], ...] = get_args(AnyStep)  # in the order in which they are taken


class Preparation(Struct):
    sources: tuple[int, ...]  # the source columns used
    steps: list[AnyStep]
    names: list[tuple[str, ...]]  # of the source columns, and then of those after each step

    @property
    def words(self) -> Words | None:
        return next((step for step in self.steps if isinstance(step, Words)), None)

    def reading(self, documents: Documents) -> Preparation:
        """The same, for rows whose texts are among these."""
        steps = [
            structs.replace(step, documents=documents) if isinstance(step, Words) else step
            for step in self.steps
        ]
        return structs.replace(self, steps=steps)

    def apply(self, source: Floats, rows: Ints | None = None) -> Floats:
        X = select(source, rows, self.sources)
        for step in self.steps:
            X = step.apply(X, overwrite=X is not source)
        return X

    def tables(self, source: Floats) -> Iterator[tuple[str, tuple[str, ...], Floats]]:
        """The name, columns and contents of the table as read, and after each step."""
        X = select(source, None, self.sources)
        yield "raw", self.names[0], X
        for step, names in zip(self.steps, self.names[1:], strict=True):
            X = step.apply(X, overwrite=False)
            yield step.outcome, names, X


def prepare(
    source: Floats, rows: Ints, columns: list[Column], training: Training
) -> tuple[Preparation, Floats, Context]:
    """Learn a preparation of these source `columns` from `rows`, and give the rows prepared."""
    sources = tuple(column.source or 0 for column in columns)
    preparation = Preparation(sources, [], [tuple(column.name for column in columns)])
    X = select(source, rows, sources)
    for kind in STEPS:
        if learned := kind.learn(X, columns, training):
            step, columns = learned
            copies = len(columns) != X.shape[1] or (X is source and isinstance(step, Scale))
            if copies and not (isinstance(step, Words) and step.sparse):
                _require_room(len(X), len(columns))
            X = step.apply_to_training(X, training, overwrite=X is not source)
            preparation.steps.append(cast(AnyStep, step))
            preparation.names.append(tuple(column.name for column in columns))
    return preparation, X, _context(columns, training.context)


def _context(columns: list[Column], context: Context) -> Context:
    """Tell the model what its columns stand for."""
    one_hot = defaultdict(list)
    for place, column in enumerate(columns):
        one_hot[column.encodes].append(place)
    terms = tuple(column.factors or (place,) for place, column in enumerate(columns))
    return replace(
        context,
        features=tuple(column.name for column in columns),
        offset=np.array([column.offset for column in columns]),
        scale=np.array([column.scale for column in columns]),
        terms=terms if any(column.factors for column in columns) else (),
        one_hot=tuple(tuple(group) for name, group in one_hot.items() if name is not None),
        levels=tuple(len(column.levels) for column in columns),
        words=len(places_of(columns, "word")),
    )


def select(source: Floats, rows: Ints | None, columns: tuple[int, ...]) -> Floats:
    """A copy of some rows and columns, or the source itself if that is all of it."""
    all_columns = columns == tuple(range(source.shape[1]))
    wanted = np.arange(len(source)) if rows is None else rows
    if all_columns and len(wanted) == len(source) and (wanted[1:] > wanted[:-1]).all():
        return source
    _require_room(len(wanted), len(columns))
    selected = np.empty((len(wanted), len(columns)))

    def copy(block: slice) -> None:
        if all_columns:  # "clip" spares `take` a buffer
            np.take(source, wanted[block], axis=0, out=selected[block], mode="clip")
        else:
            selected[block] = source[wanted[block, None], columns]

    map_rows(copy, selected)
    return selected


def _require_room(rows: int, columns: int) -> None:
    work = f"preparing {rows:,} rows of {columns:,} columns"
    require_memory(
        8 * rows * columns, work, "Choose fewer --features, or use a sample of the rows."
    )
