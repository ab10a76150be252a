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
        fillers = column_means(X)  # NaN where a column has gaps
        for column, kind in enumerate(each.kind for each in columns):
            if (
                kind != "category"
                and training.options.impute == "mean"
                and not np.isnan(fillers[column])
            ):
                continue
            known = X[:, column][~np.isnan(X[:, column])]
            if len(known) == 0:
                fillers[column] = 0.0
            elif kind == "category":
                fillers[column] = np.bincount(known.astype(np.int64)).argmax()
            else:
                fillers[column] = (
                    known.mean() if training.options.impute == "mean" else np.median(known)
                )
        return cls(fillers), columns

    def apply(self, X: Floats, *, overwrite: bool) -> Floats:
        if not any(map_blocks(lambda block: np.isnan(X[block]).any(), len(X))):
            return X
        filled = X if overwrite else X.copy()
        np.copyto(filled, self.fillers, where=np.isnan(X))
        return filled
