"""Every command: its help, its arguments and flags, and the module that carries it out."""

from typing import NamedTuple

from mlcli.cli import flags
from mlcli.cli.flags import Choices, Flag
lazy from mlcli.config.sources import exercises
lazy from mlcli.data.sources.bundled import BUNDLED


class Argument(NamedTuple):
    name: str
    help: str
    several: bool = False
    optional: bool = False
    choices: Choices = list

    @property
    def usage(self) -> str:
        name = self.name.upper() + "..." * self.several
        return f"[{name}]" if self.optional else name


class Command(NamedTuple):
    module: str  # in this package, with a function `run(command, given) -> exit code`
    summary: str
    arguments: list[Argument]
    flags: dict[str, list[Flag]]  # by heading
    examples: list[str]

    @property
    def every_flag(self) -> list[Flag]:
        return [*section for section in self.flags.values()]


def _sources() -> list[str]:
    return [*BUNDLED, *exercises()]


def _showable() -> list[str]:
    return [*_sources(), *flags.model_names() - {"all"}, "schema"]


SOURCE = Argument(
    "source", "A data file, - for standard input, a YAML config or a bundled name", choices=_sources
)
LISTS = ("models", "datasets", "exercises", "plots", "metrics")
COMMON = ("--target", "--ignore", "--model", "--param", "--explain", "--test-size", "--cv", "--out")
FIGURES = [flags.PLOT, flags.PLANE, flags.NO_PLOTS, *flags.IMAGES]
OUTPUT = [flags.OUT, flags.FORMAT, flags.JOBS, flags.QUIET]


def _experiment(
    summary: str, models: list[Flag], scoring: list[Flag], examples: list[str]
) -> Command:
    sections = {
        "Columns": [*flags.COLUMNS, *flags.PREPARATION],
        "Models": [*models, flags.SET],
        "Scoring": [*flags.SPLIT, *scoring, flags.SEED, flags.REQUIRE],
        "Output": [*FIGURES, *OUTPUT, flags.SCHEDULER],
        "Reading": flags.READING,
    }
    return Command("experiment", summary, [SOURCE], _common_first(sections), examples)


def _common_first(sections: dict[str, list[Flag]]) -> dict[str, list[Flag]]:
    common = [flag for section in sections.values() for flag in section if flag.long in COMMON]
    rest = {name: [flag for flag in own if flag not in common] for name, own in sections.items()}
    return {"Common": common, **rest}


_MODELS = [flags.MODEL, flags.PARAM, flags.GRID, flags.SWEEP]

COMMANDS = {
    "regress": _experiment(
        "Predict a number.",
        [*_MODELS, flags.TUNE, flags.LOG_TARGET, flags.EXPLAIN],
        [*flags.TIME, flags.CV, flags.METRIC, flags.REPEATS],
        ["housing", "sales.csv -t revenue -m all", "profit -m gradient-descent -p max_iter=50"],
    ),
    "classify": _experiment(
        "Predict a class.",
        [*_MODELS, flags.TUNE, flags.THRESHOLD, flags.EXPLAIN],
        [*flags.TIME, flags.CV, flags.METRIC, flags.POSITIVE, flags.REPEATS],
        [
            "iris",
            'patients.csv -t diagnosis -m all --require "cv.recall >= 0.9"',
            "cancer -m svm --grid C=1,10,100 --test-size 0.2",
        ],
    ),
    "cluster": _experiment(
        "Find groups of similar rows.",
        _MODELS,
        [flags.CV, flags.METRIC, flags.REPEATS],
        ["blobs", "customers.csv -m ward -p n_clusters=4"],
    ),
    "reduce": _experiment(
        "Map the rows into fewer dimensions.",
        _MODELS,
        [flags.CV, flags.METRIC, flags.REPEATS],
        ["wine", "circles -m kernel-pca"],
    ),
    "plot": Command(
        "plot",
        "Redraw or overlay runs, or picture data or a function.",
        [SOURCE._replace(help="Runs; or a data file, config, data set or function", several=True)],
        {
            "Figures": [flags.PLOT, flags.PLANE, *flags.IMAGES, flags.PARAM, flags.SET],
            "Columns": flags.COLUMNS,
            "Output": [flags.REQUIRE, *OUTPUT],
            "Reading": flags.READING,
        },
        ["outputs/iris --image-format svg", "outputs/iris --plot roc", "penguins", "activations"],
    ),
    "prepare": _experiment(
        "Write the imputed, encoded, scaled and split tables.",
        [flags.SWEEP],
        flags.TIME,
        ["penguins --test-size 0.2 --scale minmax"],
    ),
    "run": Command(
        "batch",
        "Run many configs, and print one summary.",
        [Argument("path", "Configs, folders of them, or exercises", True, choices=_sources)],
        {
            "Every config": [
                flags.REQUIRE,
                flags.SET,
                flags.SEED,
                Flag("--timeout", "SECONDS", None, "Fail a config that takes longer than this"),
                flags.NO_PLOTS,
                *flags.IMAGES,
            ],
            "Output": [
                flags.OUT._replace(help="Folder that holds the runs (default: outputs)"),
                Flag("--junit", "FILE", None, "Also write the summary as JUnit XML"),
                *OUTPUT[1:],
                flags.SCHEDULER,
            ],
        },
        ["configs", 'submissions --require "test.accuracy >= 0.9" --junit grades.xml'],
    ),
    "predict": Command(
        "predict",
        "Apply a run's model to new rows, and print CSV.",
        [
            Argument("run", "A run's folder"),
            Argument("data", "A data file, or - for standard input"),
        ],
        {
            "Options": [
                Flag("-m --model", "LABEL", None, "Which of the run's models (default: the best)"),
                Flag(
                    "--interval", "SHARE", None, "Add the bounds that hold this share of rows: 0.9"
                ),
                Flag("--keep", "A,B", None, "Copy these columns of the new rows", True),
                Flag("-o --out", "FILE", None, "Write to this file"),
                Flag("--force", None, None, "Replace the file if it exists"),
                flags.JOBS,
                flags.QUIET,
            ],
            "Reading": flags.READING[:-1],
        },
        ["outputs/sales next-month.csv --out forecast.csv"],
    ),
    "compare": Command(
        "compare",
        "Show what differs between runs.",
        [Argument("run", "Two or more runs' folders", True)],
        {"Options": [flags.MAX_DROP, flags.FORMAT, flags.QUIET]},
        ["baseline outputs/latest --max-drop accuracy=0.01"],
    ),
    "list": Command(
        "listing",
        "List the models, data sets, exercises, plots or metrics.",
        [Argument("what", f"One of {', '.join(LISTS)}", optional=True, choices=lambda: LISTS)],
        {"Options": [flags.FORMAT]},
        ["", "exercises"],
    ),
    "show": Command(
        "show",
        "Show a model's options, a file's columns or an exercise's YAML.",
        [
            Argument(
                "name", "A model, file, data set, exercise, function or schema", choices=_showable
            )
        ],
        {"Options": [flags.FORMAT], "Reading": flags.READING},
        ["svm", "export.csv", "iris-tree > mine.yaml", "schema > mlcli.schema.json"],
    ),
}
