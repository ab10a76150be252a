"""The members of the blend, with settings that suit the number of rows, fitted on shared folds."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from mlcli.algorithms.boosting.boosting import Boosting
from mlcli.algorithms.boosting.settings import MOST_ROWS_FOR_FOLDS, suited, validation_folds
from mlcli.algorithms.catalogue import find_model
from mlcli.algorithms.ensembles.members import with_every_class
from mlcli.algorithms.model import Context, Model, Prediction
from mlcli.algorithms.splitter import Fold
from mlcli.core.arrays import Array, Floats
from mlcli.core.errors import UserError
from mlcli.core.parallel import parallel_map
from mlcli.pipeline.auto.kernel_ridge import KernelRidge
from mlcli.pipeline.options import Preprocess
from mlcli.pipeline.preparation import prepare
from mlcli.pipeline.steps.step import Column, Training

RAW, ENCODED, WEIGHTED = range(3)  # the views of the rows that members take
MOST_ONE_HOT_CELLS = 10_000_000
GREEDY = {"random_cuts": 0.3, "max_features": 0.3, "subsample": 0.7}
RELEVANCE_POWER = 0.35  # of a column's importance: 0.5 would make its variance follow that


class Member(NamedTuple):
    name: str
    view: int
    models: list[Model]  # whose mean it is
    held_out: Prediction  # for the rows of each fold in turn


class Portfolio:
    def __init__(self, X: Floats, y: Array, context: Context) -> None:
        self.X, self.y, self.context = X, y, context
        self.task = "classify" if context.classes else "regress"
        # Rows in time order are all fitted in the end, so more of them can be spared.
        self.share = 0.1 if context.splitter.times is None else 0.2
        self.folds = validation_folds(context, y, "auto", self.share)

        levels = context.levels or (0,) * X.shape[1]
        columns = [
            Column(name, "category" if size else "number", at, tuple(map(str, range(size))))
            for at, (name, size) in enumerate(
                zip(context.feature_names(len(levels)), levels, strict=True)
            )
        ]
        wide = len(y) * sum(levels) > MOST_ONE_HOT_CELLS
        options = Preprocess(encode="target" if wide else "auto", scale="log")
        self.preparation, self.encoded, self.encoded_context = prepare(
            X, np.arange(len(y)), columns, Training(options, y, context)
        )

    def fit(self) -> list[Member]:
        members = parallel_map(self._boosting, (RAW, ENCODED))
        # What the trees made little use of should count for little in a distance or a network.
        shares = members[ENCODED].models[0].describe().importances or {}
        importances = np.array([shares[name] for name in self.encoded_context.features])
        relevance = importances**RELEVANCE_POWER
        self.relevance = relevance / (np.sqrt(relevance**2 @ self.encoded.var(axis=0)) or 1)
        self.weighted = self.encoded * self.relevance
        others = [self._network, self._linear]
        if len(self.y) <= MOST_ROWS_FOR_FOLDS:
            others.insert(0, self._kernel_ridge)
        return members + [each for each in parallel_map(lambda fit: fit(), others) if each]

    def _boosting(self, view: int) -> Member:
        """The default on the rows as they are, and a greedier one with larger trees."""
        name, X, context, options = "boosting", self.X, self.context, {}
        if view == ENCODED:
            name, X, context = "greedy boosting", self.encoded, self.encoded_context
            leaves = 2 * suited(len(X))["max_leaf_nodes"]
            options = GREEDY | {"max_leaf_nodes": leaves}
        model = self._build("boosting", context, validation_fraction=self.share, **options)
        assert isinstance(model, Boosting)
        return Member(name, view, [model.fit(X, self.y)], model.predict_held_out())

    def _kernel_ridge(self) -> Member | None:
        landmarks = 700 if len(self.y) < 3000 else 1000
        model = KernelRidge(None, self.context).fit_on_folds(
            self.weighted, self.y, self.folds, landmarks
        )
        return Member("kernel ridge", WEIGHTED, [model], model.predict_held_out())

    def _network(self) -> Member | None:
        passes = int(np.clip(800_000 / len(self.y), 10, 100))
        return self._on_folds(
            "mlp", WEIGHTED, hidden_layer_sizes=64, solver="adam", max_iter=passes, alpha=0.3
        )

    def _linear(self) -> Member | None:
        if self.task == "regress":
            return self._on_folds("ridge", ENCODED)
        return self._on_folds("logistic", ENCODED, C=0.3)

    def _on_folds(self, name: str, view: int, **options: Any) -> Member | None:
        """A model for each fold. In time order, one of all the rows then takes their place."""
        X, y = self.weighted if view == WEIGHTED else self.encoded, self.y

        def fit(turn: int, fold: Fold) -> Model:
            rows, seed = fold.fit, (self.context.seed + turn) % 2**32
            if self.context.classes:
                rows = with_every_class(rows, y, np.random.default_rng(seed))
            context = replace(self.encoded_context.of_rows(rows), seed=seed)
            return self._build(name, context, **options).train(X[rows], y[rows])

        try:
            models = parallel_map(lambda each: fit(*each), enumerate(self.folds))
        except UserError:  # too wide for its memory, which leaves the other members to serve
            return None
        held_out = [
            model.predict(X[fold.held]) for model, fold in zip(models, self.folds, strict=True)
        ]
        if self.context.splitter.times is not None:
            models = [fit(0, Fold(np.arange(len(y)), np.arange(0)))]
        sound = all(model.status_ != "diverged" for model in models)
        return Member(name, view, models, Prediction.join(held_out)) if sound else None

    def _build(self, name: str, context: Context, **options: Any) -> Model:
        kind = find_model(self.task, name)
        return kind(kind.options_type()(**options), context)
