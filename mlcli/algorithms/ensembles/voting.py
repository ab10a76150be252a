"""A vote combines different kinds of model, in the hope that they make different mistakes.

Each member is fitted to all the rows. With weights w_m, the winning class has the greatest

    hard:  Σ_m w_m · [member m predicts the class]
    soft:  Σ_m w_m · p_m(class | x)

and a tie goes to the first class. A member that gives no probabilities puts all of its weight on
the class it predicts. Three members that are each wrong a quarter of the time, independently,
make a majority that is wrong 16% of the time. The time taken is the sum of the members'.

Members that share their mistakes gain nothing, and several poor ones outvote a good one. A soft
vote is swayed by an overconfident member, such as an unlimited tree.

Unlike scikit-learn, a hard vote also ranks rows, by the mean probability, so it has an ROC curve;
and a member with a `probability` option, such as an SVM, has it turned on.

Reference: Kittler, Hatef, Duin and Matas, On Combining Classifiers, IEEE Transactions on Pattern
Analysis and Machine Intelligence 20 (1998).
"""

from typing import Annotated, Literal, Self

import numpy as np

from mlcli.algorithms.ensembles.forest import ForestClassifier, ForestClassifierOptions
from mlcli.algorithms.ensembles.members import ballots, beliefs, with_probabilities, worst_status
from mlcli.algorithms.findings import Findings
from mlcli.algorithms.linear.logistic import LogisticOptions, LogisticRegression
from mlcli.algorithms.model import Model, Prediction, Recipe, Supervised
from mlcli.algorithms.neighbours.knn import KnnClassifier, KnnOptions
from mlcli.core.arrays import Array, Floats
from mlcli.core.errors import UserError, count
from mlcli.core.options import NonNegative, Options, about, tune
from mlcli.core.parallel import parallel_map


class VotingOptions(Options, frozen=True):
    voting: Annotated[
        Literal["hard", "soft"],
        about("Count the members' labels, or average their probabilities"),
        tune("hard", "soft"),
    ] = "hard"
    weights: Annotated[
        tuple[NonNegative, ...] | None, about("Each member's say, in order (unset: equal)")
    ] = None

    def __post_init__(self) -> None:
        if self.weights is not None and not any(self.weights):
            raise UserError("a vote's weights need at least one that is above 0.")


class Voting(Supervised):
    """Voting: the majority, or the mean probability, of several different models."""

    options: VotingOptions
    needs_scaling = False
    nests = "members"
    default_members = (
        Recipe(LogisticRegression, LogisticOptions(), label="logistic"),
        Recipe(ForestClassifier, ForestClassifierOptions(), label="forest"),
        Recipe(KnnClassifier, KnnOptions(), label="knn"),
    )

    def fit(self, X: Floats, y: Array) -> Self:
        self.say_ = np.array(self.options.weights or [1] * len(self.members), np.float64)
        if len(self.say_) != len(self.members):
            raise UserError(
                f"the vote has {count(len(self.members), 'member')} but "
                f"{count(len(self.say_), 'weight')}. Give one weight for each member."
            )
        self.classes_ = int(y.max()) + 1
        self.models_: list[Model] = parallel_map(
            lambda member: with_probabilities(member).build(self.context).train(X, y), self.members
        )
        self.status_, _ = worst_status(self.models_)
        self.notes_ = [
            note.about(f"Member {member.label}")
            for member, model in zip(self.members, self.models_, strict=True)
            for note in model.notes_
        ]
        return self

    def predict(self, X: Floats) -> Prediction:
        votes, belief = np.zeros((2, len(X), self.classes_))
        for model, say in zip(self.models_, self.say_ / self.say_.sum(), strict=True):
            prediction = model.predict(X)
            votes += say * ballots(prediction, self.classes_)
            belief += say * beliefs(prediction, self.classes_)
        if self.options.voting == "soft":
            return Prediction.from_probabilities(belief)
        return Prediction(votes.round(12).argmax(axis=1), belief)  # so that 0.1 + 0.2 ties with 0.3

    def findings(self) -> Findings:
        labels = [member.label for member in self.members]
        return Findings({"members": labels, "weights": self.say_.tolist()})
