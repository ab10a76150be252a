"""Fill gaps, and keep the fact that they were there, since it often tells more than any value.

A gap among numbers gets its column's mean or median, and a 0/1 column that marks it. A gap in text
is a category of its own: a blank often means "none". With `gaps: fill` nothing is marked, and text
gets its commonest value. Every column gets a filler, as new rows may have gaps where these had
none.
"""

import numpy as np

from mlcli.algorithms.numerics.centring import column_means
from mlcli.core.arrays import Floats
from mlcli.core.parallel import map_rows
from mlcli.pipeline.steps.step import Column, Learned, Step, Training

GAP_LEVEL = "(missing)"


class Impute(Step, tag="impute"):
    fillers: Floats
    marked: list[int] = []  # the columns whose gaps get a 0/1 column

    outcome = "imputed"

    @classmethod
    def learn(cls, X: Floats, columns: list[Column], training: Training) -> Learned | None:
        if training.keep_gaps:
            return None
        marks, by_mean = training.options.gaps == "mark", training.options.impute == "mean"
        fillers, columns = column_means(X), list(columns)  # NaN where a column has gaps
        marked: dict[bytes, int] = {}  # columns with the same gaps share one mark
        for at, column in enumerate(columns):
            if column.kind == "category" and marks:
                fillers[at] = len(column.levels)
                columns[at] = column._replace(levels=(*column.levels, GAP_LEVEL))
            elif column.kind == "category" or not by_mean or np.isnan(fillers[at]):
                gaps = np.isnan(X[:, at])
                fillers[at] = _typical(X[:, at][~gaps], column, by_mean)
                if marks and training.add_columns and gaps.any() and not gaps.all():
                    marked.setdefault(np.packbits(gaps).tobytes(), at)
        for at in marked.values():
            columns.append(Column(f"{columns[at].name} missing", "indicator", columns[at].source))
        return cls(fillers, list(marked.values())), columns

    def apply(self, X: Floats, *, overwrite: bool) -> Floats:
        if self.marked:
            X, overwrite = np.hstack([X, np.isnan(X[:, self.marked])]), True
        if not any(map_rows(lambda block: np.isnan(X[block]).any(), X)):
            return X
        filled = X if overwrite else X.copy()
        np.copyto(filled, np.pad(self.fillers, (0, len(self.marked))), where=np.isnan(X))
        return filled


def _typical(known: Floats, column: Column, by_mean: bool) -> float:
    if len(known) == 0:
        return 0.0
    if column.kind == "category":
        return float(np.bincount(known.astype(np.int64)).argmax())
    return float(known.mean() if by_mean else np.median(known))
