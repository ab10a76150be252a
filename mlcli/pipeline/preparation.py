"""The steps from source columns to what a model sees, learned from training rows alone."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from mlcli.algorithms.model import Context
from mlcli.core.arrays import Floats, Ints
from mlcli.core.parallel import map_blocks
from mlcli.pipeline.options import Preprocess
from mlcli.pipeline.steps.encode import Encode
from mlcli.pipeline.steps.impute import Impute
from mlcli.pipeline.steps.ordinal import Ordinal
from mlcli.pipeline.steps.polynomial import Polynomial
from mlcli.pipeline.steps.project import Project
from mlcli.pipeline.steps.scale import Scale
from mlcli.pipeline.steps.step import Columns

AnyStep = Impute | Encode | Ordinal | Polynomial | Scale | Project
STEPS: tuple[type[AnyStep], ...] = (Impute, Encode, Ordinal, Polynomial, Scale, Project)


class Preparation(Struct):
    sources: tuple[int, ...]  # the source columns used
    steps: list[AnyStep]
    names: list[tuple[str, ...]]  # of the columns after each step

    def apply(self, source: Floats, rows: Ints | None = None) -> Floats:
        X = select(source, rows, self.sources)
        for step in self.steps:
            X = step.apply(X, overwrite=X is not source)
        return X

    def stages(self, source: Floats) -> Iterator[tuple[str, tuple[str, ...], Floats]]:
        """The name, columns and contents of the table after each step."""
        X = select(source, None, self.sources)
        for step, names in zip(self.steps, self.names, strict=True):
            X = step.apply(X, overwrite=False)
            yield step.outcome, names, X


def prepare(
    source: Floats, rows: Ints, sources: tuple[int, ...], columns: Columns, options: Preprocess
) -> tuple[Preparation, Floats, Context]:
    """Learn a preparation from `rows`, and give them prepared. `columns` describes `sources`."""
    preparation = Preparation(sources, [], [])
    X = select(source, rows, sources)
    for kind in STEPS:
        if learned := kind.learn(X, columns, options):
            step, columns = learned
            X = step.apply(X, overwrite=X is not source)
            preparation.steps.append(step)
            preparation.names.append(columns.context.features)
    return preparation, X, columns.context


def select(source: Floats, rows: Ints | None, columns: tuple[int, ...]) -> Floats:
    """A copy of some rows and columns, or the source itself if that is all of it."""
    all_columns = columns == tuple(range(source.shape[1]))
    wanted = np.arange(len(source)) if rows is None else rows
    if all_columns and len(wanted) == len(source) and (wanted[1:] > wanted[:-1]).all():
        return source
    selected = np.empty((len(wanted), len(columns)))

    def copy(block: slice) -> None:
        if all_columns:  # "clip" spares `take` a buffer
            np.take(source, wanted[block], axis=0, out=selected[block], mode="clip")
        else:
            selected[block] = source[wanted[block, None], columns]

    map_blocks(copy, len(wanted))
    return selected
