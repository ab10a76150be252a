"""regress, classify, cluster, reduce and prepare."""

from mlcli.api import Run, variant_folders
from mlcli.cli import display, terminal
from mlcli.cli.arguments import CommandOptions, read_options, read_overrides
from mlcli.cli.flags import Arguments
from mlcli.cli.running import exit_code, faults, run_and_save
from mlcli.config.experiment import Experiment
from mlcli.config.overrides import apply_overrides
from mlcli.config.sources import experiments_from
from mlcli.core.errors import UNMET, count
from mlcli.core.notes import remark
from mlcli.output.account import account
from mlcli.output.folder import OUTPUTS
from mlcli.output.headline import headline, setting
from mlcli.output.save import REPORT_FILE
from mlcli.output.saved_run import json_text
from mlcli.output.score_tables import metrics_table
from mlcli.output.table import Table
lazy from mlcli.output.markdown import markdown

FOR_PEOPLE = (".png", ".svg", ".pdf", ".html")
MAIN_TABLES = (
    "predictions.csv",
    "embedding.csv",
    "prepared.csv",
    "train.csv",
    "test.csv",
    "metrics.json",
)
ROOM_FOR_NAMES = 52
AUTO_HINT = "For the most accurate model, add -m auto; to compare the simpler ones, -m all."


def run(command: str, arguments: Arguments) -> int:
    return run_experiments(command, arguments, experiments_from(arguments["source"]), task=command)


def run_experiments(
    command: str, arguments: Arguments, experiments: list[Experiment], task: str | None
) -> int:
    """There are several experiments if a config has variants. With no `task`, it is theirs."""
    options, overrides = read_options(arguments), read_overrides(command, arguments)
    bare = task in ("regress", "classify") and not (overrides.models or experiments[0].models)
    experiments = [apply_overrides(each, task, overrides) for each in experiments]
    folders = (
        variant_folders(experiments, options.folder)
        if options.folder
        else [OUTPUTS] * len(experiments)
    )
    runs = [
        run_and_save(experiment, options, folder, numbered=options.folder is None)
        for experiment, folder in zip(experiments, folders, strict=True)
    ]
    _print_for_programs(runs, options)
    for finished in runs:
        _present(finished, options, named=len(runs) > 1, hint=AUTO_HINT * bare)
    return max(exit_code(finished.result) for finished in runs)


def _print_for_programs(runs: list[Run], options: CommandOptions) -> None:
    """One document, however many runs there are."""
    if options.format == "json":
        documents = [each.metrics for each in runs]
        display.write(json_text(documents if len(runs) > 1 else documents[0]))
    elif options.format == "csv":
        tables = [(each.result.name, metrics_table(each.result)) for each in runs]
        display.write_csv(Table.joined("run", tables) if len(runs) > 1 else tables[0][1], options)


def _present(finished: Run, options: CommandOptions, *, named: bool, hint: str) -> None:
    result, document = finished.result, finished.metrics
    title = f"{result.name}: {headline(result)}" if named else headline(result)
    if options.format == "table" and not options.quiet:
        display.show(title, [], setting(result))
        terminal.tell(result.warnings)
        display.write("\n")
        display.show(None, account(result, brief=True))
        display.write("\n")
    elif options.format == "markdown":
        blocks = [*filter(None, [setting(result)]), *account(result, brief=True)]
        display.write(markdown(title, blocks, result.notes))
    beside_answer = options.format == "table"
    terminal.tell([] if options.quiet else result.warnings * (not beside_answer) + result.remarks)
    for code, message in faults(result):
        terminal.complain(message, unmet=code == UNMET)
    if hint and beside_answer and not options.quiet:
        display.write(f"{hint}\n")
    announce(document["files"], document["out"], options)


def announce(files: list[str], folder: str, options: CommandOptions) -> None:
    """Say what was written. The folder comes last, on a line of its own, for scripts."""
    if options.format != "table":
        terminal.tell([] if options.quiet else [remark("saved", f"Saved in {folder}")])
        return
    saved = "" if options.quiet else f"Saved {_name_some(files)} in\n"
    display.write(f"{saved}{folder}\n")


def _name_some(files: list[str]) -> str:
    """As many of the files that people open first as fit on a line."""
    names = [name for name in files if name.endswith(FOR_PEOPLE)]
    names = names or [name for name in MAIN_TABLES if name in files]
    names.sort(key=lambda name: name != REPORT_FILE)
    while len(names) > 1 and len(", ".join(names)) > ROOM_FOR_NAMES:
        names.pop()
    rest = len(files) - len(names)
    return ", ".join(names) + (f" and {count(rest, 'more file')}" if rest else "")
