"""An experiment, as a config and the flags describe it."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from mlcli.core.errors import UserError
from mlcli.core.options import Natural, Options, Seed, about
from mlcli.data.spec import DataSpec
from mlcli.pipeline.options import Preprocess

TaskName = Literal["regress", "classify", "cluster", "reduce", "prepare", "plot"]
Repeats = Annotated[int, Meta(ge=1, le=1000)]
Written = dict[str, Any]  # checked later, against the options that it turns out to be for


class Split(Options, frozen=True):
    test_size: Annotated[
        Annotated[float, Meta(gt=0, lt=1)] | None,
        about("Share of the rows to hold out for testing"),
    ] = None
    test: Annotated[str | None, about("A file of test rows")] = None
    test_rows: Annotated[
        str | None, about('Rows to hold out: a condition such as "year >= 2005", or 1..1000')
    ] = None
    stratify: Annotated[bool, about("Give the test rows their share of each class")] = True
    group: Annotated[
        str | None, about("Column of subjects, whose rows stay on one side of every split")
    ] = None
    time: Annotated[
        str | None, about("Column of dates or numbers along which folds go forward, or none")
    ] = None
    gap: Annotated[Natural, about("In time order, rows to leave out before each held part")] = 0
    seed: Annotated[Seed | None, about("Seed of the test rows (default: the experiment's)")] = None

    def __post_init__(self) -> None:
        if self.ways_to_hold_out > 1:
            raise UserError("give only one of a test file, a test size and test rows.")

    @property
    def ways_to_hold_out(self) -> int:
        return sum(each is not None for each in (self.test, self.test_size, self.test_rows))


class CrossValidation(Options, frozen=True):
    folds: Annotated[
        Natural | None,
        about("Cross-validation folds; 0 for none (default: 5, unless there are test rows)"),
    ] = None
    shuffle: Annotated[bool, about("Shuffle the rows before dealing them to folds")] = True

    def __post_init__(self) -> None:
        if self.folds == 1:
            raise UserError("cross-validation needs 2 folds or more. Use 0 to turn it off.")


class ModelSpec(Options, frozen=True):
    name: Annotated[str | None, about("A model's name, or all (default: the task's first)")] = None
    label: Annotated[str | None, about("What to call it in tables and figures")] = None
    params: Annotated[Written, about("The model's options")] = {}
    grid: Annotated[
        tuple[Written, ...],
        about("Values to try for each option, keeping the best; or several grids"),
    ] = ()
    sweep: Annotated[Written, about("Values to try for each option, keeping every one")] = {}
    base: Annotated[ModelSpec | None, about("The model that bagging or boosting repeats")] = None
    members: Annotated[
        tuple[ModelSpec, ...],
        about("The models that vote; an earlier model's label stands for it"),
    ] = ()
    features: Annotated[tuple[str, ...], about("Give this model only these features")] = ()
    preprocess: Annotated[Written, about("This model's departures from preprocess")] = {}
    cv: Annotated[Written, about("This model's departures from cv")] = {}
    repeats: Annotated[Repeats | None, about("This model's number of seeds")] = None
    require: Annotated[tuple[str, ...], about("Conditions that this model must meet")] = ()
    optional: Annotated[bool, about("As with all: use folds, and skip it if it cannot fit")] = False


class FunctionSpec(Options, frozen=True):
    name: Annotated[str, about("A function plot's name")] = ""
    params: Annotated[Written, about("Its options")] = {}
    at: Annotated[tuple[float, ...], about("Points at which to list its values")] = ()


class Experiment(Options, frozen=True):
    task: Annotated[TaskName | None, about("The command that this config is for")] = None
    name: Annotated[
        str | None, about("Name of the run's folder (default: the config's or the data's)")
    ] = None
    description: Annotated[str | None, about("A line on what the experiment asks")] = None
    seed: Annotated[Seed, about("Seed of every random choice")] = 0
    data: Annotated[DataSpec, about("The rows, and how to read them")] = DataSpec()
    split: Annotated[Split, about("Rows held out for testing")] = Split()
    preprocess: Annotated[Preprocess, about("Steps learned inside each training part")] = (
        Preprocess()
    )
    cv: Annotated[CrossValidation, about("Cross-validation")] = CrossValidation()
    models: Annotated[tuple[ModelSpec, ...], about("The models to fit")] = ()
    metric: Annotated[
        str | None, about("Metric that ranks models (default: accuracy, r2 or silhouette)")
    ] = None
    positive: Annotated[
        str | None,
        about("The class that precision and recall are about (default: yes, or the rarer)"),
    ] = None
    tune: Annotated[bool, about("Search each model's own ranges, for the options not given")] = (
        False
    )
    threshold: Annotated[
        str | None, about('For two classes: a probability, a metric to maximise, or "recall>=0.8"')
    ] = None
    log_target: Annotated[bool, about("Fit the target's logarithm; score in its own units")] = False
    explain: Annotated[bool, about("Find which columns drive the best model, and how")] = False
    repeats: Annotated[Repeats, about("Refit over this many seeds, and report medians")] = 1
    plots: Annotated[
        tuple[str, ...] | None, about("Figures to draw (default: those that suit the run)")
    ] = None
    plane: Annotated[
        tuple[str, ...],
        about("Two features to draw against, or principal (default: where classes separate)"),
    ] = ()
    predict: Annotated[
        tuple[dict[str, str | None], ...], about("New rows to predict, each a map of features")
    ] = ()
    function: Annotated[FunctionSpec | None, about("For task plot, a function to draw")] = None
    require: Annotated[
        tuple[str, ...], about('Conditions on the best model, such as "cv.accuracy >= 0.9"')
    ] = ()
    variants: Annotated[
        dict[str, Written], about("Named changes to this config, each run on its own")
    ] = {}
