"""The contract that every model keeps.

Options enter by the constructor and data by `fit`, which returns the model. X is a C-ordered
float64 array with no gaps, and is never changed. Classes are numbered 0..k-1 and each of at least
two is present.

Learned values end in an underscore, and are all that is saved beside the options: arrays, numbers,
text, other models, or lists of these. So `predict` may use nothing else.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self, get_type_hints

import numpy as np

from mlcli.core.arrays import Array, Floats, Ints
from mlcli.core.options import Options, Positive, about

INNER_FOLDS = 5  # for a model that validates a choice of its own within its training rows

Status = Literal["converged", "stopped", "diverged"]

ClassWeight = Annotated[
    Literal["balanced"] | dict[str, Positive] | None,
    about("Weight of each class's rows: balanced, or a map from label to weight (unset: equal)"),
]


class Prediction(NamedTuple):
    """What a model says about some rows."""

    values: Array  # numbers, class numbers, cluster numbers or (rows, components) coordinates
    scores: Floats | None = None  # (rows, classes), larger is likelier; ranks rows for ROC
    probabilities: Floats | None = None  # (rows, classes)

    @classmethod
    def from_scores(cls, scores: Floats) -> "Prediction":
        return cls(scores.argmax(axis=1), scores)

    @classmethod
    def from_probabilities(cls, probabilities: Floats) -> "Prediction":
        return cls(probabilities.argmax(axis=1), probabilities, probabilities)

    @classmethod
    def join(cls, blocks: Sequence["Prediction"]) -> "Prediction":
        """Put the predictions for blocks of rows end to end."""
        values, *rest = zip(*blocks, strict=True)
        others = (None if part[0] is None else np.concatenate(part) for part in rest)
        return cls(np.concatenate(values), *others)

    def take(self, rows: Array | slice) -> "Prediction":
        scores, probabilities = (None if part is None else part[rows] for part in self[1:])
        return Prediction(self.values[rows], scores, probabilities)


@dataclass(frozen=True)
class Context:
    """The seed, and what the arrays stand for, so that a model can report in the user's terms."""

    seed: int = 0
    features: tuple[str, ...] = ()  # a name for each column of X
    classes: tuple[str, ...] = ()  # a label for each class number; empty unless classifying
    offset: Floats | float = 0.0  # in the user's units, X is X * scale + offset
    scale: Floats | float = 1.0
    # If X holds unscaled polynomial terms: for each column, the columns of X whose product it is.
    # For x, z, x^2 and x*z that is (0,), (1,), (0, 0), (0, 1).
    terms: tuple[tuple[int, ...], ...] = ()
    # The columns of X that one-hot encode a text column, and so add up to 1, for each such column.
    one_hot: tuple[tuple[int, ...], ...] = ()
    # If a subject's rows must stay together: an inner fold for each training row. It is not saved.
    fold_of_row: Ints | None = None

    def of_rows(self, rows: Ints) -> "Context":
        """For a fit to only these of the training rows."""
        if self.fold_of_row is None:
            return self
        return replace(self, fold_of_row=self.fold_of_row[rows])

    def subject_folds(self) -> list[Ints]:
        """The rows of each inner fold, or no folds unless there are subjects to keep apart."""
        if self.fold_of_row is None:
            return []
        folds = [np.flatnonzero(self.fold_of_row == fold) for fold in np.unique(self.fold_of_row)]
        return folds if len(folds) > 1 else []

    def in_user_units(self, points: Floats) -> Floats:
        return points * self.scale + self.offset

    def by_feature(self, values: Array) -> dict[str, Any]:
        return dict(zip(self.features, values.tolist(), strict=True))


class Choice(NamedTuple):
    """An option that, left unset, is chosen by trying `values` and comparing `metric`."""

    option: str
    values: range
    metric: str


class Member(NamedTuple):
    """A catalogued model that an ensemble uses unless it is given others."""

    name: str
    params: Mapping[str, Any] = {}


@dataclass(frozen=True)
class Recipe:
    """An unfitted model, of which any number can be built."""

    model: type["Model"]
    options: Options
    members: tuple["Recipe", ...] = ()
    label: str = ""

    def build(self, context: Context) -> "Model":
        return self.model(self.options, context, self.members)

    @property
    def needs_scaling(self) -> bool:
        return self.model.needs_scaling or any(member.needs_scaling for member in self.members)


class Model:
    """A subclass's first docstring line is its summary, and it annotates `options` with its own."""

    options: Options

    needs_scaling: ClassVar[bool] = True
    takes_new_rows: ClassVar[bool] = True
    history_label: ClassVar[str] = "cost"
    step_label: ClassVar[str] = "iteration"
    aliases: ClassVar[Mapping[str, str]] = {}  # other accepted names for options
    choice: ClassVar[Choice | None] = None
    nests: ClassVar[Literal["base", "members"] | None] = None
    default_members: ClassVar[tuple[Member, ...]] = ()
    path_options: ClassVar[tuple[str, ...]] = ()  # along which `fit_path` shares work

    # An iterative fit sets these.
    status_: Status = "converged"
    history_: Sequence[float] = ()
    notes_: Sequence[str] = ()  # whole sentences for the user

    def __init__(
        self,
        options: Options | None = None,
        context: Context | None = None,
        members: tuple[Recipe, ...] = (),
    ) -> None:
        self.options = self.options_type()() if options is None else options
        self.context = context or Context()
        self.members = members

    @classmethod
    def options_type(cls) -> type[Options]:
        declaring = next(base for base in cls.__mro__ if "options" in base.__annotations__)
        options_type: type[Options] = get_type_hints(declaring)["options"]
        return options_type

    def train(self, X: Floats, y: Array) -> Self:
        """Fit, whether or not this kind of model looks at y."""
        raise NotImplementedError

    def predict(self, X: Floats) -> Prediction:
        raise NotImplementedError

    def predict_training(self, X: Floats) -> Prediction:
        """Predict the very rows that were fitted, which some models know without more work."""
        return self.predict(X)

    def describe(self) -> dict[str, Any]:
        """What was learned, as plain values in the user's units: `fitted` in metrics.json."""
        return {}

    def details(self) -> dict[str, Any]:
        """Plain values and arrays that only figures need."""
        return {}

    @classmethod
    def fit_path(cls, models: Sequence[Self], X: Floats, y: Array) -> None:
        """Fit models that differ only in `path_options`."""
        for model in models:
            model.train(X, y)

    @classmethod
    def predict_path(cls, models: Sequence[Self], X: Floats) -> list[Prediction]:
        """Predict with models that were fitted together by `fit_path`."""
        return [model.predict(X) for model in models]

    @classmethod
    def predict_training_path(cls, models: Sequence[Self], X: Floats) -> list[Prediction]:
        """Take whichever shortcut the model has to the predictions for its training rows."""
        if len(models) > 1 and cls.predict_training is Model.predict_training:
            return cls.predict_path(models, X)
        return [model.predict_training(X) for model in models]


class Supervised(Model):
    def fit(self, X: Floats, y: Array) -> Self:
        raise NotImplementedError

    def train(self, X: Floats, y: Array) -> Self:
        return self.fit(X, y)


class Weighted(Supervised):
    """A model in which some rows can count for more than others."""

    def fit(self, X: Floats, y: Array, weights: Floats | None = None) -> Self:
        raise NotImplementedError

    def row_weights(self, y: Ints, class_weight: ClassWeight, weights: Floats | None) -> Floats:
        """Each row's own weight times its class's."""
        weights = np.ones(len(y)) if weights is None else weights
        if class_weight is None:
            return weights
        per_class: Floats
        if isinstance(class_weight, dict):
            per_class = np.array([class_weight.get(label, 1.0) for label in self.context.classes])
        else:
            sizes = np.bincount(y)
            per_class = len(y) / (len(sizes) * sizes)
        return weights * per_class[y]


class Unsupervised(Model):
    def fit(self, X: Floats) -> Self:
        raise NotImplementedError

    def train(self, X: Floats, y: Array) -> Self:
        return self.fit(X)
