"""Take one experiment all the way: check it, run it, draw it and save it."""

from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from mlcli.cli.arguments import CommandOptions
from mlcli.cli.figures import FigureDrawer
from mlcli.config.experiment import Experiment
from mlcli.core.errors import UNMET, RunError, UserError
from mlcli.core.progress import progress
from mlcli.core.text import file_stem
from mlcli.evaluation.runner import checked_plan, run_experiment
from mlcli.output.folder import Destination
from mlcli.output.save import ALWAYS_WRITTEN, save_run
from mlcli.output.table import shown
from mlcli.plots.catalogue import check_kinds
from mlcli.result.result import Result


class Saved(NamedTuple):
    result: Result
    document: dict[str, Any]  # metrics.json

    @property
    def faults(self) -> list[tuple[int, str]]:
        """The exit code and the message for each thing that went wrong, the worst first."""
        result, found = self.result, []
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

    @property
    def exit_code(self) -> int:
        return max((code for code, _ in self.faults), default=0)


def conduct(
    experiment: Experiment, options: CommandOptions, folder: Path, *, numbered: bool
) -> Saved:
    """With `numbered`, the run takes its own name inside `folder`."""
    plan = checked_plan(experiment)
    check_kinds(experiment.plots or (), str(experiment.task))
    files = (experiment.data.source, experiment.split.test)
    destination = Destination(
        folder / file_stem(experiment.name or "run") if numbered else folder,
        numbered,
        inputs=tuple(Path(file) for file in files if file),
    )
    destination.check(ALWAYS_WRITTEN)
    with closing(FigureDrawer(options)) as drawer:
        run = run_experiment(experiment, plan)
        drawing = drawer.start(run.result, experiment.plots)
        progress.begin("Writing")
        return Saved(run.result, save_run(run, destination, drawing))


def _exactly(value: Any) -> str:
    return f"{value:.8g}" if isinstance(value, float) else shown(value)
