"""Fill gaps with a typical value of their column: its mean or median, or its commonest category.

Every column gets a filler, gaps or not, because new rows may have gaps where these had none.
"""

import numpy as np

from mlcli.algorithms.numerics.centring import column_means
from mlcli.core.arrays import Floats
from mlcli.core.parallel import map_blocks
from mlcli.pipeline.steps.step import Column, Learned, Step, Training


class Impute(Step, tag="impute"):
    fillers: Floats

    outcome = "imputed"

    @classmethod
    def learn(cls, X: Floats, columns: list[Column], training: Training) -> Learned | None:
        if training.keep_gaps:
            return None
        fillers, by_mean = column_means(X), training.options.impute == "mean"  # NaN if it has gaps
        for at, column in enumerate(columns):
            if by_mean and column.kind != "category" and not np.isnan(fillers[at]):
                continue
            known = X[:, at][~np.isnan(X[:, at])]
            if len(known) == 0:
                fillers[at] = 0.0
            elif column.kind == "category":
                fillers[at] = np.bincount(known.astype(np.int64)).argmax()
            else:
                fillers[at] = known.mean() if by_mean else np.median(known)
        return cls(fillers), columns

    def apply(self, X: Floats, *, overwrite: bool) -> Floats:
        if not any(map_blocks(lambda block: np.isnan(X[block]).any(), len(X))):
            return X
        filled = X if overwrite else X.copy()
        np.copyto(filled, self.fillers, where=np.isnan(X))
        return filled
