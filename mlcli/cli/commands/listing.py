"""list: what there is."""

from collections.abc import Callable

from mlcli.algorithms.catalogue import MODELS, find_model, summary
from mlcli.cli import display
from mlcli.cli.arguments import read_options
from mlcli.cli.flags import Arguments
from mlcli.config.functions import FUNCTIONS
from mlcli.config.settings import read_settings
from mlcli.config.sources import exercises
from mlcli.core.errors import UserError, unknown
from mlcli.data.sources.bundled import BUNDLED
from mlcli.metrics.catalogue import METRICS
from mlcli.output.table import Block, Table
from mlcli.plots.catalogue import FIGURES


def models_table() -> Table:
    rows = [
        [name, task, summary(find_model(task, name))]
        for task in MODELS
        for name in MODELS[task]
        if len(MODELS[task]) > 1
    ]
    return Table(
        "models", "Models, each command's default first", ["name", "command", "summary"], rows
    )


def datasets_table() -> Table:
    rows = [[name, each.task, each.summary] for name, each in BUNDLED.items()]
    return Table("datasets", "Data sets and generators", ["name", "command", "summary"], rows)


def exercises_table() -> Table:
    configs = {name: read_settings(path) for name, path in exercises().items()}
    rows = [[name, str(each["task"]), str(each["description"])] for name, each in configs.items()]
    return Table("exercises", "Exercises", ["name", "command", "summary"], rows)


def plots_table() -> Table:
    rows = [
        [name, ", ".join(kind.tasks) if len(kind.tasks) < 4 else "any", kind.summary]
        for name, kind in FIGURES.items()
    ]
    rows += [[name, "as a source of plot", function.title] for name, function in FUNCTIONS.items()]
    return Table("plots", "Plots", ["name", "command", "summary"], rows)


def metrics_table() -> Table:
    rows = [
        [name, "higher" if each.sign > 0 else "lower", each.summary]
        for name, each in METRICS.items()
    ]
    return Table("metrics", "Metrics", ["name", "better", "summary"], rows)


LISTS: dict[str, Callable[[], Table]] = {
    "models": models_table,
    "datasets": datasets_table,
    "exercises": exercises_table,
    "plots": plots_table,
    "metrics": metrics_table,
}


def run(command: str, arguments: Arguments) -> int:
    options, what = read_options(arguments), arguments["what"]
    if what is not None and what not in LISTS:
        raise UserError(unknown("list", what, LISTS))
    tables = [LISTS[name]() for name in ([what] if what else LISTS)]
    document = {table.name: table.records() for table in tables}
    rows = [[table.name, *row] for table in tables for row in table.rows]
    flat = tables[0] if what else Table("", "", ["list", "name", "command", "summary"], rows)
    blocks: list[Block] = list(tables)
    display.emit(options, None, blocks, document[what] if what else document, flat)
    return 0
