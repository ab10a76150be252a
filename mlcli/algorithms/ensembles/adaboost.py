"""AdaBoost fits weak models in turn, each paying most attention to the mistakes made so far.

Rows start with equal weights. With K classes, each round fits the base model, by default a tree of
one question, finds the share e of the weight that it gets wrong, and gives it a say of

    α = learning_rate · (ln((1 − e) / e) + ln(K − 1))

The weights of the wrong rows are then multiplied by exp(α), and the class with most say wins. This
is discrete SAMME. It lowers, one member at a time, the exponential loss

    mean over the rows of exp(mean say per class − say for the row's own class)

Boosting ends early at a member that makes no mistakes, or that is no better than guessing. A base
that takes no weights is fitted to rows drawn in proportion to them. The time is the base's, times
the number of rounds. Probabilities are a softmax of the vote: they rank well, but are too timid.

Mislabelled rows gain weight without limit. Single questions cannot express an interaction such as
XOR, and are too weak for many classes: give the base more depth, but keep it from being perfect.

Unlike scikit-learn, the base sees weights that average 1, so that a penalty such as `C` keeps its
meaning; a member without mistakes outvotes all those before it; and a first member no better than
guessing is kept, with a note.

Reference: Zhu, Zou, Rosset and Hastie, Multi-class AdaBoost, Statistics and Its Interface 2 (2009).
"""

import math
from collections.abc import Callable
from typing import Annotated, Any, Self

import numpy as np

from mlcli.algorithms.ensembles.ensemble import Ensemble
from mlcli.algorithms.ensembles.members import ballots, build_member, with_every_class, worst_status
from mlcli.algorithms.findings import Findings
from mlcli.algorithms.model import Model, Prediction, Recipe, Weighted
from mlcli.algorithms.numerics.probability import softmax
from mlcli.algorithms.trees.growth.grower import Grower, GrowthPlan, tree_seeds
from mlcli.algorithms.trees.packed import Trees
from mlcli.algorithms.trees.tree import (
    DecisionTree,
    TreeClassifier,
    TreeClassifierOptions,
    grow_trees,
)
from mlcli.core.arrays import Array, Floats
from mlcli.core.compiled import repeated
from mlcli.core.errors import count
from mlcli.core.notes import remark, warning
from mlcli.core.options import Count, Options, Positive, about, tune

LIGHTEST = 1e-100  # a row's weight stops here, so that its square is still a number
DIVERGED = math.log(2)  # the loss starts at 1, and falls at every round of a sound fit

GROWING = "as its loss was growing. Use a learning_rate of 1 or less."
PERFECT = (
    "made no mistakes. A weaker base, such as a tree with a small max_depth, leaves more to boost."
)
GUESSING = "did no better than guessing. Try a stronger base, such as a deeper tree."

# Fits the member of a round to weighted rows. Returns it, and the class it gives to each row.
Learner = Callable[[int, Floats], tuple[Any, Array]]


class AdaBoostOptions(Options, frozen=True):
    n_estimators: Annotated[Count, about("Most rounds of boosting"), tune(50, 150, 400)] = 50
    learning_rate: Annotated[Positive, about("Shrinks each member's say"), tune(1.0, 0.1, 0.3)] = (
        1.0
    )


class AdaBoost(Ensemble):
    """AdaBoost: a weighted vote of weak models, each fitted to the mistakes of those before."""

    options: AdaBoostOptions
    nests = "base"
    default_members = (Recipe(TreeClassifier, TreeClassifierOptions(max_depth=1)),)
    history_label = "exponential loss"
    step_label = "round"

    def fit(self, X: Floats, y: Array, weights: Floats | None = None) -> Self:
        self.outputs_ = int(y.max()) + 1
        self.trees_, self.models_ = [], []
        base = self.members[0].build(self.context)
        with repeated(self.options.n_estimators):
            if isinstance(base, DecisionTree) and not base.options.ccp_alpha:
                grown = self._boost(self._tree_learner(base, X, y), y, weights)
                trees, gains = zip(*grown, strict=True)
                self.trees_, self._gains = list(Trees.join(trees)), np.concatenate(gains)
            else:
                self.models_ = self._boost(self._model_learner(X, y), y, weights)
        self._explain()
        return self

    def _boost(self, learn: Learner, y: Array, weights: Floats | None) -> list[Any]:
        classes, rate = self.outputs_, self.options.learning_rate
        weights = np.full(len(y), 1 / len(y)) if weights is None else weights / weights.sum()
        members: list[Any] = []
        alphas: list[float] = []
        self._errors: list[float] = []
        self._log_losses: list[float] = []
        log_loss = 0.0
        for turn in range(self.options.n_estimators):
            member, predicted = learn(turn, weights)
            wrong = predicted != y
            error = float(weights.dot(wrong))
            useless = self._is_guessing(error)
            if useless and members:
                break
            if useless or error == 0:
                alpha = sum(alphas) + 1
            else:
                alpha = rate * math.log((1 - error) / error * (classes - 1))

            # Shrinking the right rows comes to the same as growing the wrong, and cannot overflow.
            shrink = math.exp(-alpha)
            total = error + (1 - error) * shrink
            log_loss += alpha / classes + (math.log(total) if error else -alpha)
            members.append(member)
            alphas.append(alpha)
            self._errors.append(error)
            self._log_losses.append(0.0 if useless else log_loss)
            if useless or error == 0 or log_loss > DIVERGED:
                break
            weights *= np.array((shrink / total, 1 / total)).take(wrong)
            np.maximum(weights, LIGHTEST, out=weights)
        self.say_ = np.array(alphas)
        return members

    def _is_guessing(self, error: float) -> bool:
        return error >= 1 - 1 / self.outputs_ - 1e-12

    def _tree_learner(self, base: DecisionTree, X: Floats, y: Array) -> Learner:
        """All the rounds share one sorting of the columns, and one working space."""
        rules = base.rules(X)._replace(majority_leaves=True)
        grower = Grower(grow_trees, GrowthPlan.make(X, y, rules, presort=True))
        seeds = tree_seeds(self.context.seed, self.options.n_estimators)
        class_weights = base.weigh(y, None)[np.newaxis]

        def learn(turn: int, weights: Floats) -> tuple[tuple[Trees, Floats], Array]:
            return grower.grow(weights * class_weights, seeds[turn : turn + 1]), grower.majority

        return learn

    def _model_learner(self, X: Floats, y: Array) -> Learner:
        random = np.random.default_rng(self.context.seed)

        def learn(_: int, weights: Floats) -> tuple[Model, Array]:
            model = build_member(self.members[0], self.context, random)
            if isinstance(model, Weighted):
                model.fit(X, y, weights * len(y))
            else:
                rows = with_every_class(random.choice(len(y), len(y), p=weights), y, random)
                model.context = model.context.of_rows(rows)
                model.train(X[rows], y[rows])
            return model, model.predict(X).values

        return learn

    def _explain(self) -> None:
        """Set the history and status, and say why boosting ended if it ended early."""
        rounds, error = len(self.say_), self._errors[-1]
        self.history_ = np.exp(np.minimum(self._log_losses, 700)).tolist()
        self.status_, notes = worst_status(self.models_) if self.models_ else ("converged", [])
        ended = f"Boosting ended after {count(rounds, 'round')}"
        if self._log_losses[-1] > DIVERGED:
            self.status_ = "diverged"
            notes.append(warning("diverged", f"{ended}, {GROWING}"))
        elif rounds < self.options.n_estimators and error == 0:
            notes.append(remark("early-end", f"{ended}, as the base model {PERFECT}"))
        elif rounds < self.options.n_estimators or self._is_guessing(error):
            notes.append(warning("early-end", f"{ended}, as the base model {GUESSING}"))
        self.notes_ = notes

    def answer(self, prediction: Prediction) -> Floats:
        return ballots(prediction, self.outputs_)

    def conclude(self, means: Floats) -> Prediction:
        """A member votes 1 for its class and −1/(K − 1) for each other, so scores add up to 0."""
        classes = self.outputs_
        scores = (classes * means - 1) / (classes - 1)
        return Prediction(means.argmax(axis=1), scores, softmax(scores / (classes - 1)))

    def inherit(self, larger: Self) -> None:
        super().inherit(larger)
        rounds = len(self.say_)
        self._errors, self._log_losses = larger._errors[:rounds], larger._log_losses[:rounds]
        self._explain()

    def findings(self) -> Findings:
        facts = {"rounds": len(self.say_), "errors": self._errors, "alphas": self.say_.tolist()}
        return Findings(facts | {"initial_cost": 1.0}, importances=self.importances())
