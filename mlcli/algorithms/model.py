"""The contract that every model keeps.

Options enter by the constructor and data by `fit`, which returns the model. X is a C-ordered
float64 array, and is never changed. It has gaps (NaN) or the numbers of categories only if the
model declares that it takes them. Classes are numbered 0..k-1 and each of at least two is present.

Learned values end in an underscore, and are all that is saved beside the options: arrays, numbers,
text, notes, other models, or lists of these. So `predict` may use nothing else.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self, get_type_hints

import numpy as np

from mlcli.algorithms.findings import Findings
from mlcli.algorithms.splitter import Fold, Splitter
from mlcli.core.arrays import Array, Floats, Ints
from mlcli.core.notes import Note
from mlcli.core.options import Options, Positive, about

Status = Literal["converged", "stopped", "diverged"]

ClassWeight = Annotated[
    Literal["balanced"] | dict[str, Positive] | None,
    about("Weight of each class's rows: balanced, or a map from label to weight (unset: equal)"),
]


@dataclass(frozen=True)
class Prediction:
    """What a model says about some rows."""

    values: Array  # numbers, class numbers, cluster numbers or (rows, components) coordinates
    scores: Floats | None = None  # (rows, classes), larger is likelier; ranks rows for ROC
    probabilities: Floats | None = None  # (rows, classes)
    # The rest are in the user's units.
    log_density: Floats | None = None
    reconstruction: Floats | None = None  # (rows, features), mapped back from the coordinates
    reconstruction_error: Floats | None = None  # the root mean square over a row's features

    @classmethod
    def from_scores(cls, scores: Floats) -> Prediction:
        return cls(scores.argmax(axis=1), scores)

    @classmethod
    def from_probabilities(cls, probabilities: Floats) -> Prediction:
        return cls(probabilities.argmax(axis=1), probabilities, probabilities)

    @classmethod
    def join(cls, blocks: Sequence[Prediction]) -> Prediction:
        """Put the predictions for blocks of rows end to end."""
        if len(blocks) == 1:
            return blocks[0]
        parts = [block.parts for block in blocks]
        shared = (name for name in parts[0] if all(name in each for each in parts))
        return cls(**{name: np.concatenate([each[name] for each in parts]) for name in shared})

    @property
    def parts(self) -> dict[str, Array]:
        return {name: part for name, part in vars(self).items() if part is not None}

    def take(self, rows: Array | slice) -> Prediction:
        return Prediction(**{name: part[rows] for name, part in self.parts.items()})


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
    # For a model that takes categories: each column's levels, which X numbers from 0, or 0.
    levels: tuple[int, ...] = ()
    words: int = 0  # so many of the last columns are the weights of words
    positive: int = 1  # of two classes, the one towards which coefficients point
    splitter: Splitter = field(default_factory=Splitter)  # of the training rows; it is not saved

    def of_rows(self, rows: Ints) -> Context:
        """For a fit to only these of the training rows."""
        return replace(self, splitter=self.splitter.of_rows(rows))

    def inner_folds(self, rows: int, classes: Ints | None = None) -> list[Fold]:
        return self.splitter.inner_folds(rows, self.seed, classes)

    def feature_names(self, columns: int) -> tuple[str, ...]:
        return self.features or tuple(f"x{column + 1}" for column in range(columns))

    def class_names(self, classes: int) -> tuple[str, ...]:
        return self.classes or tuple(map(str, range(classes)))

    def in_user_units(self, points: Floats) -> Floats:
        return points * self.scale + self.offset

    def by_feature(self, values: Array) -> dict[str, Any]:
        return dict(zip(self.feature_names(len(values)), values.tolist(), strict=True))


class Choice(NamedTuple):
    """An option that, left unset, is chosen by trying `values` and comparing `metric`."""

    option: str
    values: range
    metric: str


@dataclass(frozen=True)
class Recipe:
    """An unfitted model, of which any number can be built."""

    model: type[Model]
    options: Options
    members: tuple[Recipe, ...] = ()
    label: str = ""

    def build(self, context: Context) -> Model:
        return self.model(self.options, context, self.members)

    @property
    def needs_scaling(self) -> bool:
        return self.model.needs_scaling or any(member.needs_scaling for member in self.members)


class Model:
    """A subclass's first docstring line is its summary, and it annotates `options` with its own."""

    options: Options

    needs_scaling: ClassVar[bool] = True
    takes_gaps: ClassVar[bool] = False
    takes_categories: ClassVar[bool] = False
    most_words: ClassVar[int] = 1000  # as columns, unless it takes sparse rows
    passes: ClassVar[int] = 1  # a fit's compiled work, to that of an ordinary model
    takes_new_rows: ClassVar[bool] = True
    history_label: ClassVar[str] = "cost"
    step_label: ClassVar[str] = "iteration"
    aliases: ClassVar[Mapping[str, str]] = {}  # other accepted names for options
    choice: ClassVar[Choice | None] = None
    nests: ClassVar[Literal["base", "members"] | None] = None
    default_members: ClassVar[tuple[Recipe, ...]] = ()
    path_options: ClassVar[tuple[str, ...]] = ()  # along which `fit_path` shares work

    # An iterative fit sets these.
    status_: Status = "converged"
    history_: Sequence[float] = ()
    notes_: Sequence[Note] = ()

    saved_findings: Findings | None = None

    def __init__(
        self,
        options: Options | None = None,
        context: Context | None = None,
        members: tuple[Recipe, ...] = (),
    ) -> None:
        self.options = self.options_type()() if options is None else options
        self.context = context or Context()
        self.members = members or self.default_members

    @classmethod
    def options_type(cls) -> type[Options]:
        declaring = next(base for base in cls.__mro__ if "options" in base.__annotations__)
        options_type: type[Options] = get_type_hints(declaring)["options"]
        return options_type

    @classmethod
    def takes_sparse(cls, options: Any) -> bool:
        """Whether an X that has words may come as `SparseRows`."""
        return False

    def train(self, X: Floats, y: Array) -> Self:
        """Fit, whether or not this kind of model looks at y."""
        raise NotImplementedError

    def predict(self, X: Floats) -> Prediction:
        raise NotImplementedError

    def predict_training(self, X: Floats) -> Prediction:
        """Predict the very rows that were fitted, which some models know without more work."""
        return self.predict(X)

    def intervals(self, X: Floats, level: float) -> dict[str, Floats]:
        """`lower`, `upper` and any other bounds, if the model has a theory of its own errors."""
        return {}

    def describe(self) -> Findings:
        """What was learned. A loaded model no longer has its training rows, so it recalls this."""
        return self.saved_findings or self.findings()

    def findings(self) -> Findings:
        return Findings()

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
            labels = self.context.class_names(int(y.max()) + 1)
            per_class = np.array([class_weight.get(label, 1.0) for label in labels])
        else:
            sizes = np.bincount(y)
            per_class = len(y) / (len(sizes) * sizes)
        return weights * per_class[y]


class Unsupervised(Model):
    most_words = 300

    def fit(self, X: Floats) -> Self:
        raise NotImplementedError

    def train(self, X: Floats, y: Array) -> Self:
        return self.fit(X)
