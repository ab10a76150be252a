"""Everything that a run found. Figures, tables and saved runs are made from this alone."""

from typing import Any

from msgspec import Struct, field

from mlcli.algorithms.findings import Findings, Record
from mlcli.core.arrays import Array, Bools, Floats, Ints
from mlcli.core.documents import Documents
from mlcli.core.notes import Note
from mlcli.data.dataset import Schema
from mlcli.pipeline.pipeline import Pipeline

FIRST_ROWS = 10  # of each part, with which a sample starts

Scores = dict[str, int | float | None]  # None is undefined


class DataSummary(Struct):
    name: str = ""
    rows: int = 0
    target: str | None = None
    features: list[str] = []
    ignored: dict[str, str] = {}
    classes: list[str] = []
    positive: str | None = None
    train_rows: int = 0
    test_rows: int = 0
    sha256: str = ""
    time: str | None = None  # the column along which folds go forward


class Sample(Struct):
    """Some rows for figures: training rows, then test rows, each starting with its first ones."""

    X: Floats  # source columns in the user's units, as the schema describes them, with their gaps
    y: Array | None  # values or class numbers; an optional target has NaN or -1 for a gap
    rows: Ints  # places in the file, counted from 1
    is_test: Bools
    times: Floats | None = None  # if the rows were split in time; dates are days since 1970
    names: list[str] = []  # from an identifier column, if there is one
    documents: Documents = field(default_factory=Documents)


class Curve(Struct):
    label: str
    x: Floats
    y: Floats
    auc: float | None = None


class Roc(Struct):
    curves: list[Curve]  # one for each class beyond two; else one, or one for each fold
    mean: Curve | None = None


class Cell(Struct):
    """One combination of values that a search tried."""

    label: str
    params: dict[str, Any]
    scores: Scores  # the search's metric, with its _sd and train_ twin where there are folds


class Search(Struct):
    """A grid, or the automatic choice of an option such as the number of clusters."""

    metric: str
    cells: list[Cell]
    best: int
    rows: int  # fewer than the training rows if it used a sample
    winner: Scores = {}  # every metric of the best cell, flattered by its having been chosen


class Sweep(Struct):
    """Marks a model as one of several that differ in these values alone."""

    family: str
    values: dict[str, Any]


class LearningCurve(Struct):
    metric: str
    sizes: list[int]
    train: list[float | None]
    train_sd: list[float | None] = []
    cv: list[float | None] = []
    cv_sd: list[float | None] = []
    test: list[float | None] = []  # in place of the three before it

    @property
    def columns(self) -> dict[str, list[float | None]]:
        names = "train", "train_sd", "cv", "cv_sd", "test"
        return {name: scores for name in names if (scores := getattr(self, name))}


class FTest(Struct):
    """Whether a least-squares fit gains more than chance over a smaller one that it contains."""

    against: str
    extra_terms: int
    degrees_of_freedom: int
    f: float
    p_value: float


class RowDensity(Struct):
    row: int
    log_density: float


class Example(Struct):
    """One of the rows scored."""

    row: int
    actual: str | float
    predicted: str | float
    probabilities: dict[str, float] | None = None
    decision: float | None = None  # for two classes, the score towards the second


class Silhouettes(Struct):
    """Of a sample of the training rows, without noise."""

    labels: Ints
    values: Floats


class Dependence(Struct):
    """The mean prediction when one source column is set to each of some values in every row."""

    column: str
    values: list[float]  # in the user's units; a category's numbers, or a date's days since 1970
    labels: list[str]  # of a category's values; else empty
    of: str  # what is predicted, such as "price" or "probability"
    curves: dict[str, list[float]]  # by class, or under the target's name


class Explanation(Struct):
    """How far the held-out score falls when a source column is shuffled, the furthest first."""

    metric: str
    part: str  # the rows that were shuffled: cv, test or train
    rows: int
    importance: dict[str, float]
    importance_sd: dict[str, float]  # over the shuffles
    dependence: list[Dependence] = []  # for the leading columns


class Trait(Struct):
    """One way in which a cluster differs from the rows as a whole."""

    cluster: int
    column: str
    value: str | None  # of a category, whose share the means then are
    mean: float
    overall: float
    gap: float  # in standard deviations of the column
    used: bool  # to find the clusters


class DecisiveRows(Struct):
    """A few held-out rows that decide a score."""

    rows: list[int]  # places in the file, counted from 1
    cells: list[str]  # for each, the column whose value is most out of the ordinary
    metrics: Scores  # without them


class Repeats(Struct):
    seeds: int
    low: dict[str, Scores]
    high: dict[str, Scores]
    first: dict[str, Scores] = {}  # of the seed whose model is kept and drawn


class ModelResult(Struct):
    name: str
    label: str
    params: dict[str, Any]
    status: str  # converged, stopped, diverged, or skipped by `-m all`
    metrics: dict[str, Scores] = {}  # by part: train, cv, test
    findings: Findings = field(default_factory=Findings)
    history: list[float] = []
    history_label: str = "cost"
    step_label: str = "iteration"
    features: list[str] = []  # the source columns that it used
    pipeline: Pipeline | None = None  # None if it diverged or was skipped
    rank: int | None = None
    tied: bool = False  # with the best, within noise
    folds: dict[str, list[int | float | None]] = {}  # each metric, fold by fold
    scored_on: str = "train"  # the part behind confusion, classes, examples and sample_held_out
    confusion: list[list[int]] = []
    classes: dict[str, Scores] = {}
    roc: dict[str, Roc] = {}  # by part
    examples: list[Example] = []
    least_certain: list[Example] = []
    curves: dict[str, list[Curve]] = {}  # precision-recall, calibration and gains, in `scored_on`
    silhouettes: Silhouettes | None = None
    sample_fitted: Array | None = None  # the final model's output for the sample's rows
    sample_held_out: Floats | None = None  # numbers predicted for them in `scored_on`, else NaN
    predict: list[Any] = []  # for the config's new rows
    intervals: dict[str, list[float]] = {}  # their 95% bounds, if the model has exact ones
    f_test: FTest | None = None
    least_likely: list[RowDensity] = []  # of the training rows, under a model of their density
    search: Search | None = None
    sweep: Sweep | None = None
    threshold: float | None = None  # from which a row is called positive
    explanation: Explanation | None = None
    decisive: DecisiveRows | None = None
    profile: list[Trait] = []
    cross_table: dict[str, list[int]] = {}  # by cluster, the rows of each class
    strays: list[int] = []  # rows of the file that lie far from all the rest
    clear_clusters: bool | None = None  # better than in structureless data of the same shape
    elbow: int | None = None  # of the search or sweep over n_clusters
    learning_curve: LearningCurve | None = None
    voronoi: dict[str, int] = {}
    repeats: Repeats | None = None

    @property
    def fitted(self) -> Record:
        return self.findings.record()

    @property
    def sought_elbow(self) -> bool:
        """Whether its sweep, or else its search, varied the number of clusters and nothing else.

        A model with a likelihood does not minimise SSE, whose bends then mean nothing.
        """
        searched = self.search.cells[0].params if self.search else {}
        varied = self.sweep.values if self.sweep else searched
        return list(varied) == ["n_clusters"] and "bic" not in self.metrics["train"]


class Baseline(Struct):
    name: str
    metrics: dict[str, Scores]


class Verdict(Struct):
    """A requirement, and how it fared."""

    requirement: str
    model: str | None
    actual: Any
    met: bool
    error: str | None = None  # it names something that the run did not compute


class FunctionPlot(Struct):
    name: str
    title: str
    x_label: str
    y_label: str
    curves: list[Curve]
    values: list[dict[str, float]]  # at the points asked for: x, then each curve
    guides: list[Curve] = []  # lines to compare the curves with


class Result(Struct):
    task: str
    name: str
    config: dict[str, Any]  # fully resolved: running it repeats the run
    description: str = ""
    data: DataSummary | None = None
    schema: Schema | None = None
    sample: Sample | None = None
    models: list[ModelResult] = []
    metric: str | None = None
    ranked_on: str | None = None
    best: str | None = None
    baseline: Baseline | None = None
    last_known: Baseline | None = None  # in time order, a second baseline
    splits: dict[str, str] = {}  # for test and cv, a hash of which rows were held out
    function: FunctionPlot | None = None
    plane: list[str] = []  # the two features to draw against, or "principal", if the user said
    requirements: list[Verdict] = []
    notes: list[Note] = []

    @property
    def baselines(self) -> list[Baseline]:
        return [each for each in (self.baseline, self.last_known) if each]

    @property
    def warnings(self) -> list[Note]:
        return [note for note in self.notes if note.level == "warning"]

    @property
    def remarks(self) -> list[Note]:
        return [note for note in self.notes if note.level == "remark"]

    @property
    def usable(self) -> list[ModelResult]:
        """The models that have a fit worth using."""
        return [model for model in self.models if model.pipeline is not None]

    @property
    def leader(self) -> ModelResult | None:
        """The best model; where there is no ranking, the first that is usable, or the first."""
        ranked = (model for model in self.models if model.label == self.best)
        return next(ranked, next(iter(self.usable or self.models), None))
