"""Run one experiment as a command does, and say what went wrong with it."""

from contextlib import closing
from pathlib import Path
from typing import Any

from mlcli.api import Run, perform
from mlcli.cli.arguments import CommandOptions
from mlcli.cli.figures import FigureDrawer
from mlcli.cli.terminal import progress_bar
from mlcli.config.experiment import Experiment
from mlcli.core.errors import UNMET, RunError, UserError
from mlcli.output.folder import link_latest
from mlcli.output.table import shown
from mlcli.result.result import Result


def run_and_save(
    experiment: Experiment, options: CommandOptions, folder: Path, *, numbered: bool
) -> Run:
    with closing(FigureDrawer(options)) as drawer:
        run = perform(
            experiment,
            folder,
            numbered=numbered,
            drawer=drawer.start,
            scheduler=options.scheduler,
            progress=progress_bar.report,
        )
    link_latest(Path(run.metrics["out"]))
    return run


def faults(result: Result) -> list[tuple[int, str]]:
    """The exit code and the message for each thing that went wrong, the worst first."""
    found = []
    if result.models and not result.usable:
        status = " or ".join(sorted({model.status for model in result.models}))
        which = "the model" if len(result.models) == 1 else "every model"
        found.append((RunError.exit_code, f"{which} {status}, so none was saved."))
    for verdict in result.requirements:
        subject = f"'{verdict.requirement}'"
        subject += f" of {verdict.model}" if verdict.model and len(result.models) > 1 else ""
        if verdict.error:
            found.append((UserError.exit_code, f"requirement {subject}: {verdict.error}"))
        elif not verdict.met:
            found.append((UNMET, f"{subject} does not hold: it is {_exactly(verdict.actual)}."))
    return sorted(found, key=lambda fault: -fault[0])


def exit_code(result: Result) -> int:
    return max((code for code, _ in faults(result)), default=0)


def _exactly(value: Any) -> str:
    return f"{value:.8g}" if isinstance(value, float) else shown(value)
