"""A blend of unlike models, weighted by how well they predict rows that they did not fit.

No one model wins on every table. Trees find thresholds and interactions, a kernel or a network
finds smooth surfaces, and a linear model needs the fewest rows. Their errors differ, so a weighted
mean of them usually beats the best. Each member is fitted on the same inner folds, and the weights
w ≥ 0, which add up to 1, minimise

    cost(Σ w_m · member m's out-of-fold predictions) · (1 + 20 · Σ w_m² / rows)

The cost is the squared error, or the log loss. The second factor spreads the weight when the rows
are too few to tell the members apart. The folds keep groups and time order, and the rows that score
the blend are never among them.

The members are `boosting`; a greedier one on one-hot columns; `ridge` or `logistic`; `mlp`; and, up
to 50,000 rows, kernel ridge regression. The last two see each column in proportion to the use that
the trees made of it. The number of rows sets every budget, never a clock, so a seed gives one
result. The time is several times that of `boosting`.

It is hard to read, and slower to predict with than any member. On a hundred rows the weights are
mostly luck.

Reference: Caruana, Niculescu-Mizil, Crew and Ksikes, Ensemble selection from libraries of models,
ICML (2004).
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Self

import numpy as np

from mlcli.algorithms.boosting.boosting import Boosting
from mlcli.algorithms.findings import Findings
from mlcli.algorithms.model import Context, Model, Prediction, Supervised
from mlcli.core.arrays import Array, Floats
from mlcli.core.errors import UserError
from mlcli.pipeline.auto.portfolio import RAW, Portfolio
from mlcli.pipeline.preparation import Preparation

SHARES = 40  # the weight is handed out in this many equal parts
SPREADING_ROWS = 20


class Auto(Supervised):
    needs_scaling = False
    takes_gaps = takes_categories = True

    blend_: dict[str, float]
    views_: list[int]  # for each member that has weight
    models_: list[list[Model]]
    preparation_: Preparation
    relevance_: Floats

    def learn(self, X: Floats, y: Array, context: Context) -> Self:
        portfolio = Portfolio(X, y, context)
        if not portfolio.folds:
            raise UserError("auto has too few rows to hold any out. Use another model.")
        members = portfolio.fit()
        held = np.concatenate([fold.held for fold in portfolio.folds])
        weights = blend_weights(np.array([_answers(each.held_out) for each in members]), y[held])
        self.blend_ = {each.name: at for each, at in zip(members, weights.tolist(), strict=True)}
        kept = [member for member in members if self.blend_[member.name]]
        self.views_, self.models_ = [each.view for each in kept], [each.models for each in kept]
        self.preparation_, self.relevance_ = portfolio.preparation, portfolio.relevance
        return self

    def predict(self, X: Floats) -> Prediction:
        return self._blend(X, lambda model, rows: model.predict(rows))

    def predict_training(self, X: Floats) -> Prediction:
        def ask(model: Model, rows: Floats) -> Prediction:
            return (
                model.predict_training(rows) if isinstance(model, Boosting) else model.predict(rows)
            )

        return self._blend(X, ask)

    def _blend(self, X: Floats, ask: Callable[[Model, Floats], Prediction]) -> Prediction:
        encoded = self.preparation_.apply(X) if set(self.views_) != {RAW} else None
        views = [X] if encoded is None else [X, encoded, encoded * self.relevance_]
        weights = filter(None, self.blend_.values())
        mean: Floats = np.sum(
            [
                weight / len(models) * _answers(ask(model, views[view]))
                for weight, view, models in zip(weights, self.views_, self.models_, strict=True)
                for model in models
            ],
            axis=0,
        )
        return Prediction(mean) if mean.ndim == 1 else Prediction.from_probabilities(mean)

    def findings(self) -> Findings:
        return Findings(blend=dict(sorted(self.blend_.items(), key=lambda each: -each[1])))


class AutoRegressor(Auto):
    """A blend of boosting, kernel, neural and linear models, weighted on held-out rows."""

    def fit(self, X: Floats, y: Array) -> Self:
        return self.learn(X, y, self.context)


class AutoClassifier(Auto):
    """A blend of boosting, kernel, neural and linear models, weighted on held-out rows."""

    def fit(self, X: Floats, y: Array) -> Self:
        classes = self.context.class_names(int(y.max()) + 1)
        return self.learn(X, y, replace(self.context, classes=classes))


def blend_weights(answers: Floats, y: Array) -> Floats:
    """From (members, rows) numbers or (members, rows, classes) probabilities.

    Each part of the weight goes, in turn, to the member with which the blend so far does best.
    """
    classifying = answers.ndim == 3
    if classifying:
        answers = answers[:, np.arange(len(y)), y]
    parts = np.zeros(len(answers))
    for handed_out in range(1, SHARES + 1):
        trials = (parts + np.eye(len(parts))) / handed_out
        blends = trials @ answers
        costs = -np.log(blends.clip(1e-9, 1)) if classifying else (blends - y) ** 2
        spreading = 1 + SPREADING_ROWS * (trials**2).sum(axis=1) / len(y)
        parts[(costs.mean(axis=1) * spreading).argmin()] += 1
    return parts / SHARES


def _answers(prediction: Prediction) -> Array:
    return prediction.values if prediction.probabilities is None else prediction.probabilities
