"""Replace the features by their leading principal components."""

from dataclasses import replace
from typing import Self

import numpy as np

from mlcli.algorithms.catalogue import find_model
from mlcli.algorithms.model import Model
from mlcli.core.arrays import Floats
from mlcli.pipeline.options import Preprocess
from mlcli.pipeline.steps.step import Columns, Step


class Project(Step, tag="project"):
    pca: Model

    outcome = "reduced"

    @classmethod
    def learn(cls, X: Floats, columns: Columns, options: Preprocess) -> tuple[Self, Columns] | None:
        if options.reduce is None:
            return None
        model = find_model("reduce", "pca")
        settings = {"n_components": options.reduce}
        pca = model(model.options_type()(**settings), columns.context).train(X, np.empty(0))
        names = tuple(f"pc{number + 1}" for number in range(options.reduce))
        context = replace(
            columns.context, features=names, offset=0.0, scale=1.0, terms=(), one_hot=()
        )
        return cls(pca), Columns(context, (None,) * len(names))

    def apply(self, X: Floats, *, overwrite: bool) -> Floats:
        return np.ascontiguousarray(self.pca.predict(X).values)
