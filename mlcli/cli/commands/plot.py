"""plot: redraw a saved run, overlay several, or picture data or a function."""

from collections.abc import Sequence
from contextlib import closing
from hashlib import sha256
from pathlib import Path

from msgspec import structs

from mlcli.cli import display, terminal
from mlcli.cli.commands.catalogue import COMMANDS
from mlcli.cli.commands.experiment import announce, run_experiments
from mlcli.cli.flags import Given
from mlcli.cli.given import Manner, listed, read_manner
from mlcli.cli.studio import Studio
from mlcli.core.errors import UserError
from mlcli.data.names import match_column
from mlcli.experiment.config import Experiment, FunctionSpec
from mlcli.experiment.functions import FUNCTIONS
from mlcli.experiment.result import ModelResult, Result
from mlcli.experiment.settings import Text
from mlcli.experiment.sources import experiments_from
from mlcli.output.folder import METRICS_FILE, OUTPUTS, Destination
from mlcli.output.save import add_figures, save_files
from mlcli.output.saved_run import find_run, is_run, read_json, short_names
from mlcli.output.storage import load_result
from mlcli.output.table import Table
from mlcli.plots.catalogue import check_kinds
from mlcli.plots.render import Drawn

FOR_SAVED_RUNS = ("plot", "plane", "image_format", "dpi", "out", "format", "jobs", "quiet")


def run(command: str, given: Given) -> int:
    sources = given["source"]
    if len(sources) == 1 and not is_run(sources[0]):
        experiments = _experiments(sources[0])
        # A config keeps its own task: drawing its experiment means running it.
        return run_experiments(command, given, experiments, task=experiments[0].task or command)
    for flag in COMMANDS[command].every_flag:
        if flag.identifier not in FOR_SAVED_RUNS and given[flag.identifier] not in (None, (), []):
            raise UserError(f"{flag.long} would need a new fit. Run its config.yaml instead.")
    manner, folders = read_manner(given), [find_run(source) for source in sources]
    with closing(Studio(manner)) as studio:
        if len(folders) == 1:
            folder, drawn = _redraw(studio, folders[0], given, manner)
        else:
            folder, drawn = _overlay(studio, folders, given, manner)
    _present(folder, drawn, manner)
    return 0


def _experiments(name: str) -> list[Experiment]:
    if name in FUNCTIONS and not Path(name).exists():
        return [Experiment(name=name, function=FunctionSpec(name))]
    return [  # the data's plain name is left to the experiments on it
        each if each.task else structs.replace(each, name=f"{each.name}-data")
        for each in experiments_from(name)
    ]


def _redraw(studio: Studio, folder: Path, given: Given, manner: Manner) -> tuple[Path, Drawn]:
    document, result = read_json(folder, METRICS_FILE), load_result(folder)
    asked = listed(given, "plot")
    check_kinds(asked, result.task)
    if given["plane"] and result.schema:
        result.plane = _plane(given["plane"], result.schema.names)
    drawn = _draw(studio, result, asked or result.config.get("plots") or None)
    if manner.folder is None or manner.folder.resolve() == folder.resolve():
        add_figures(folder, result, drawn.files, document)
        return folder, drawn
    return save_files(Destination(manner.folder, adding=True), None, drawn.files), drawn


def _plane(given: str, features: list[str]) -> list[str]:
    names = Text(given, "--plane", from_flag=True).listed()
    plane = [features[match_column(name, features)] for name in names]
    if not len(plane) == len(set(plane)) == 2:
        raise UserError("--plane takes two different features.")
    return plane


def _overlay(
    studio: Studio, folders: list[Path], given: Given, manner: Manner
) -> tuple[Path, Drawn]:
    if any(kind != "cost" for kind in listed(given, "plot")):
        raise UserError("only cost curves can be overlaid. Give one run for other figures.")
    results = [load_result(folder) for folder in folders]
    named = zip(short_names(folders), results, strict=True)
    models = [model for name, result in named for model in _curves(name, result)]
    drawn = _draw(studio, Result(results[0].task, "overlay", {}, models=models), ["cost"])
    if manner.folder is not None:
        return save_files(Destination(manner.folder, adding=True), None, drawn.files), drawn
    identity = sha256(repr([(each.label, each.history) for each in models]).encode()).hexdigest()
    return save_files(Destination(OUTPUTS / "overlay", numbered=True), identity, drawn.files), drawn


def _curves(name: str, result: Result) -> list[ModelResult]:
    """A run's models that have a cost curve, labelled by the run."""
    models = [model for model in result.models if model.history]
    if not models:
        raise UserError(f"{name} has no cost curve: none of its models is fitted by steps.")
    return [
        structs.replace(each, label=f"{name}: {each.label}" if models[1:] else name, sweep=None)
        for each in models
    ]


def _draw(studio: Studio, result: Result, kinds: Sequence[str] | None) -> Drawn:
    drawn = studio.commission(result, kinds)()
    if not drawn.files:
        raise UserError(
            " ".join(drawn.notes) or "this run has no usual figures. Name one with --plot."
        )
    return drawn


def _present(folder: Path, drawn: Drawn, manner: Manner) -> None:
    files = list(drawn.files)
    if manner.format != "table":
        table = Table("files", "", ["file"], [[str(folder / name)] for name in files])
        document = {"out": str(folder), "files": files, "notes": drawn.notes}
        display.emit(manner, None, [table], document, table, drawn.notes)
    terminal.tell([] if manner.quiet else drawn.notes)
    announce(files, str(folder), manner)
