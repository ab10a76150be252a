"""regress, classify, cluster, reduce and prepare."""

from mlcli.cli import display, terminal
from mlcli.cli.conduct import Finished, conduct
from mlcli.cli.flags import Given
from mlcli.cli.given import Manner, read_manner, read_overrides
from mlcli.core.errors import UNMET, count, listing
from mlcli.core.text import file_stem
from mlcli.experiment.config import Experiment
from mlcli.experiment.overrides import apply_overrides
from mlcli.experiment.sources import experiments_from
from mlcli.output.account import account
from mlcli.output.csv_text import CsvWriter
from mlcli.output.folder import OUTPUTS
from mlcli.output.headline import headline, setting
from mlcli.output.markdown import markdown
from mlcli.output.saved_run import json_text
from mlcli.output.score_tables import metrics_table

NOT_TABLES = (".png", ".svg", ".pdf", ".html")
MAIN_TABLES = (
    "predictions.csv",
    "embedding.csv",
    "prepared.csv",
    "train.csv",
    "test.csv",
    "metrics.json",
)


def run(command: str, given: Given) -> int:
    return run_experiments(command, given, experiments_from(given["source"]))


def run_experiments(command: str, given: Given, experiments: list[Experiment]) -> int:
    manner, overrides = read_manner(given), read_overrides(command, given)
    experiments = [
        apply_overrides(each, given.get("task", command), overrides) for each in experiments
    ]
    several = len(experiments) > 1  # a config's variants
    runs = []
    for experiment in experiments:
        folder = manner.folder or OUTPUTS
        if several and manner.folder:
            folder /= file_stem(str(experiment.name))
        runs.append(conduct(experiment, manner, folder, numbered=manner.folder is None))
    if manner.format == "json":
        display.write(json_text([each.document for each in runs] if several else runs[0].document))
    for finished in runs:
        present(finished, manner, named=several)
    return max((code for finished in runs for code, _ in finished.faults), default=0)


def present(finished: Finished, manner: Manner, *, named: bool) -> None:
    result, document = finished
    title = f"{result.name}: {headline(result)}" if named else headline(result)
    if manner.format == "table" and not manner.quiet:
        display.show(title, account(result, brief=True), setting(result))
        display.write("\n")
    elif manner.format == "csv":
        table = metrics_table(result)
        display.write(CsvWriter().rows([table.header, *table.rows]))
    elif manner.format == "markdown":
        blocks = [*filter(None, [setting(result)]), *account(result, brief=True)]
        display.write(markdown(title, blocks, result.notes))
    if not manner.quiet:
        terminal.tell(result.notes)
    for code, message in finished.faults:
        terminal.complain(message, "unmet" if code == UNMET else "error")
    announce(document["files"], document["out"], manner)


def announce(files: list[str], folder: str, manner: Manner) -> None:
    """Say what was written. The folder comes last, on a line of its own, for scripts."""
    if manner.format != "table":
        terminal.tell([] if manner.quiet else [f"Saved in {folder}"])
        return
    if not manner.quiet:
        shown = [name for name in files if name.endswith(NOT_TABLES)]
        shown = shown or [name for name in MAIN_TABLES if name in files]
        rest = len(files) - min(len(shown), 5)
        more = f" and {count(rest, 'more file')}" if rest else ""
        display.show(None, [f"Saved {listing(shown[:5])}{more} in"])
    display.write(f"{folder}\n")
