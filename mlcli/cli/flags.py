"""Every flag, declared once. One that stands for a config key takes its help from that key."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from mlcli.algorithms.catalogue import MODELS, find_model
from mlcli.config.experiment import Experiment
from mlcli.core.declarations import declared_at, fields
from mlcli.metrics.catalogue import METRICS
lazy from mlcli.plots.catalogue import FIGURES

Choices = Callable[[], Iterable[str]]  # what shell completion offers


class Flag(NamedTuple):
    names: str  # such as "-t --target"
    value: str | None  # the placeholder in help; None for a switch
    key: str | None = None  # the config key that it sets
    help: str = ""
    repeatable: bool = False
    choices: Choices = list

    @property
    def long(self) -> str:
        return self.names.split()[-1].partition("/")[0]

    @property
    def identifier(self) -> str:
        return self.long.removeprefix("--").replace("-", "_")

    @property
    def explanation(self) -> str:
        return self.help or declared_at(Experiment, str(self.key)).help


Arguments = dict[str, Any]  # by identifier: text, a list of texts, a switch's state, or None


def _one_of(name: str, values: tuple[str, ...], help: str) -> Flag:
    return Flag(name, "|".join(values), help=help, choices=lambda: values)


def model_names() -> set[str]:
    return {"all", *(name for models in MODELS.values() for name in models)}


def model_option(task: str, flag: str) -> str | None:
    """The model's option, such as max_depth, that a flag such as --max-depth was meant for."""
    name = flag.lstrip("-").replace("-", "_")
    options = (find_model(task, model).options_type() for model in MODELS.get(task, ()))
    return name if name and any(name in fields(each) for each in options) else None


def _figure_kinds() -> Iterable[str]:
    return FIGURES


COLUMNS = [
    Flag("-t --target", "COLUMN", "data.target"),
    Flag("--features", "A,B", "data.features"),
    Flag("--ignore", "A,B", "data.ignore"),
    Flag("--text", "COLUMN", None, "Read a column as words (TF-IDF); repeat it", True),
    Flag("--derive", "NAME=FORMULA", None, 'Add a column, such as "big=sales>8"; repeat it', True),
]
PARAM = Flag("-p --param", "KEY=VALUE", None, "Set an option; svm.C=10 names the model", True)
SWEEP = Flag(
    "--sweep", "KEY=A,B", None, "Try these values and keep every one; 1..9 is a range", True
)
MODEL = Flag("-m --model", "NAME", None, "Model to fit; repeat it, or give all", True, model_names)
GRID = Flag("--grid", "KEY=A,B", None, "Try these values and keep the best", True)
TUNE = Flag("--tune", None, "tune")
THRESHOLD = Flag("--threshold", "X", "threshold")
LOG_TARGET = Flag("--log-target", None, "log_target")
EXPLAIN = Flag("--explain", None, "explain")
PREPARATION = [
    Flag("--degree", "N", "preprocess.degree"),
    Flag("--scale", "auto|none|standard|sample|minmax|log", "preprocess.scale"),
]
SPLIT = [
    Flag("--test-size", "SHARE", "split.test_size"),
    Flag("--test", "FILE", "split.test"),
    Flag("--test-rows", "EXPR", "split.test_rows"),
    Flag("--group", "COLUMN", "split.group"),
]
TIME = [Flag("--time", "COLUMN|none", "split.time"), Flag("--gap", "N", "split.gap")]
CV = Flag("--cv", "N", "cv.folds")
METRIC = Flag("--metric", "NAME", "metric", choices=METRICS.keys)
POSITIVE = Flag("--positive", "LABEL", "positive")
REPEATS = Flag("--repeats", "N", "repeats")
SEED = Flag("--seed", "N", "seed")
REQUIRE = Flag("--require", "EXPR", None, 'Exit 1 unless this holds: "cv.accuracy >= 0.9"', True)
MAX_DROP = Flag(
    "--max-drop",
    "METRIC=X",
    None,
    "Exit 1 if the last run is more than X worse than the first",
    True,
)
SET = Flag("--set", "KEY=VALUE", None, "Set any config key: preprocess.reduce=2", True)
PLOT = Flag(
    "--plot", "KIND", None, "Figure to draw; repeat it (see 'list plots')", True, _figure_kinds
)
PLANE = Flag("--plane", "A,B", "plane")
NO_PLOTS = Flag("--no-plots", None, None, "Draw nothing; 'mlcli plot' can do it later")
IMAGES = [
    _one_of("--image-format", ("png", "svg", "pdf"), "File type of the figures"),
    Flag("--dpi", "N", None, "Dots per inch of PNG figures"),
]
OUT = Flag("-o --out", "DIR", None, "Folder to write (default: outputs/NAME)")
FORMAT = _one_of("--format", ("table", "json", "csv", "markdown"), "How to print results")
JOBS = Flag("-j --jobs", "N", None, "Cores to use (default: all); results do not depend on it")
SCHEDULER = Flag("--scheduler", "ADDRESS", None, "Fit on the workers of this Dask scheduler")
QUIET = Flag("-q --quiet", None, None, "No notes, progress or tables")
READING = [
    Flag("--delimiter", "CHAR", "data.delimiter"),
    Flag("--decimal", "CHAR", "data.decimal"),
    Flag("--date-format", "FORMAT", "data.date_format"),
    Flag("--encoding", "NAME", "data.encoding"),
    Flag("--header/--no-header", None, "data.header"),
    Flag("--skip-rows", "N", "data.skip_rows"),
    Flag("--sheet", "NAME", "data.sheet"),
    Flag("--missing", "A,B", "data.missing"),
    Flag("--categorical", "A,B", "data.categorical"),
]
