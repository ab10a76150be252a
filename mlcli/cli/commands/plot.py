"""plot: redraw a saved run, overlay several, or picture data or a function."""

from collections.abc import Sequence
from contextlib import closing
from hashlib import sha256
from pathlib import Path

from msgspec import structs

from mlcli.cli import display, terminal
from mlcli.cli.arguments import CommandOptions, listed, read_options
from mlcli.cli.commands.catalogue import COMMANDS
from mlcli.cli.commands.experiment import announce, run_experiments
from mlcli.cli.figures import FigureDrawer
from mlcli.cli.flags import Arguments
from mlcli.config.experiment import Experiment, FunctionSpec
from mlcli.config.functions import FUNCTIONS
from mlcli.config.settings import Text
from mlcli.config.sources import experiments_from
from mlcli.core.errors import UserError
from mlcli.core.notes import texts
from mlcli.evaluation.recording.data import plane_features
from mlcli.output.folder import METRICS_FILE, OUTPUTS, Destination
from mlcli.output.save import add_figures, save_files
from mlcli.output.saved_run import find_run, is_run, read_json, short_names
from mlcli.output.storage import load_result
from mlcli.output.table import Table
from mlcli.plots.catalogue import check_kinds
from mlcli.plots.render import Drawn
from mlcli.result.result import ModelResult, Result

FOR_SAVED_RUNS = ("plot", "plane", "image_format", "dpi", "out", "format", "jobs", "quiet")


def run(command: str, arguments: Arguments) -> int:
    sources = arguments["source"]
    if len(sources) == 1 and not is_run(sources[0]):
        experiments = _experiments(sources[0])
        # A config keeps its own task: drawing its experiment means running it.
        return run_experiments(command, arguments, experiments, task=experiments[0].task or command)
    for flag in COMMANDS[command].every_flag:
        if flag.identifier not in FOR_SAVED_RUNS and arguments[flag.identifier] not in (
            None,
            (),
            [],
        ):
            raise UserError(f"{flag.long} would need a new fit. Run its config.yaml instead.")
    options, folders = read_options(arguments), [find_run(source) for source in sources]
    with closing(FigureDrawer(options)) as drawer:
        if len(folders) == 1:
            folder, drawn = _redraw(drawer, folders[0], arguments, options)
        else:
            folder, drawn = _overlay(drawer, folders, arguments, options)
    _present(folder, drawn, options)
    return 0


def _experiments(name: str) -> list[Experiment]:
    if name in FUNCTIONS and not Path(name).exists():
        return [Experiment(name=name, function=FunctionSpec(name))]
    return [  # the data's plain name is left to the experiments on it
        each if each.task else structs.replace(each, name=f"{each.name}-data")
        for each in experiments_from(name)
    ]


def _redraw(
    drawer: FigureDrawer, folder: Path, arguments: Arguments, options: CommandOptions
) -> tuple[Path, Drawn]:
    document, result = read_json(folder, METRICS_FILE), load_result(folder)
    asked = listed(arguments, "plot")
    check_kinds(asked, result.task)
    if arguments["plane"] and result.schema:
        result.plane = plane_features(
            Text(arguments["plane"], "--plane", from_flag=True).listed(), result.schema
        )
    drawn = _draw(drawer, result, asked or result.config.get("plots") or None)
    if options.folder is None or options.folder.resolve() == folder.resolve():
        add_figures(folder, result, drawn.files, document)
        return folder, drawn
    return save_files(Destination(options.folder, adding=True), None, drawn.files), drawn


def _overlay(
    drawer: FigureDrawer, folders: list[Path], arguments: Arguments, options: CommandOptions
) -> tuple[Path, Drawn]:
    if any(kind != "cost" for kind in listed(arguments, "plot")):
        raise UserError("only cost curves can be overlaid. Give one run for other figures.")
    results = [load_result(folder) for folder in folders]
    named = zip(short_names(folders), results, strict=True)
    models = [model for name, result in named for model in _curves(name, result)]
    drawn = _draw(drawer, Result(results[0].task, "overlay", {}, models=models), ["cost"])
    if options.folder is not None:
        return save_files(Destination(options.folder, adding=True), None, drawn.files), drawn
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


def _draw(drawer: FigureDrawer, result: Result, kinds: Sequence[str] | None) -> Drawn:
    drawn = drawer.start(result, kinds)()
    if not drawn.files:
        raise UserError(
            " ".join(texts(drawn.notes)) or "this run has no usual figures. Name one with --plot."
        )
    return drawn


def _present(folder: Path, drawn: Drawn, options: CommandOptions) -> None:
    files = list(drawn.files)
    if options.format != "table":
        table = Table("files", "", ["file"], [[str(folder / name)] for name in files])
        document = {"out": str(folder), "files": files, "notes": texts(drawn.notes)}
        display.emit(options, None, [table], document, table, drawn.notes)
    terminal.tell([] if options.quiet else drawn.notes)
    announce(files, str(folder), options)
