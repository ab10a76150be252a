"""plot: redraw a saved run, overlay several, or picture data or a function."""

from collections.abc import Sequence
from contextlib import closing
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
from mlcli.experiment.result import Result
from mlcli.experiment.sources import experiments_from
from mlcli.output.folder import OUTPUTS, Destination
from mlcli.output.save import Figures, add_figures, save_files
from mlcli.output.saved_run import METRICS_FILE, find_run, is_run, json_text, read_json
from mlcli.output.storage import load_result
from mlcli.plots.catalogue import check_kinds

FOR_SAVED_RUNS = ("plot", "plane", "image_format", "dpi", "out", "format", "jobs", "quiet")


def run(command: str, given: Given) -> int:
    sources = given["source"]
    if len(sources) > 1 or is_run(sources[0]):
        for flag in COMMANDS[command].every_flag:
            if flag.identifier not in FOR_SAVED_RUNS and given[flag.identifier] not in (
                None,
                (),
                [],
            ):
                raise UserError(f"{flag.long} would need a new fit. Run its config.yaml instead.")
        folders = [find_run(source) for source in sources]
        return _redraw(folders[0], given) if len(folders) == 1 else _overlay(folders, given)
    name = sources[0]
    if name in FUNCTIONS and not Path(name).exists():
        return run_experiments(command, given, [Experiment(name=name, function=FunctionSpec(name))])
    experiments = experiments_from(name)
    if experiments[0].task not in (None, command):  # drawing an experiment means running it
        return run_experiments(command, given | {"task": None}, experiments)
    if experiments[0].task is None:  # leave the plain name to the experiments on this data
        experiments = [structs.replace(each, name=f"{each.name}-data") for each in experiments]
    return run_experiments(command, given, experiments)


def _redraw(folder: Path, given: Given) -> int:
    manner, asked = read_manner(given), listed(given, "plot")
    with closing(Studio(manner)) as studio:
        document, result = read_json(folder, METRICS_FILE), load_result(folder)
        check_kinds(asked, result.task)
        if given["plane"] and result.schema:
            names = result.schema.names
            chosen = listed({"plane": [given["plane"]]}, "plane")
            result.plane = list(dict.fromkeys(names[match_column(name, names)] for name in chosen))
            if len(result.plane) != 2:
                raise UserError("--plane takes two different features.")
        figures = _draw(studio, result, asked or result.config.get("plots") or None, manner)
    if manner.folder is None or manner.folder.resolve() == folder.resolve():
        add_figures(folder, result, figures, document)
    else:
        folder = save_files(Destination(manner.folder, adding=True), None, figures)
    return _report(figures, folder, manner)


def _overlay(folders: list[Path], given: Given) -> int:
    manner = read_manner(given)
    if any(kind != "cost" for kind in listed(given, "plot")):
        raise UserError("only cost curves can be overlaid. Give one run for other figures.")
    with closing(Studio(manner)) as studio:
        results = [load_result(folder) for folder in folders]
        names = [folder.resolve().name for folder in folders]
        names = names if len(set(names)) == len(names) else list(map(str, folders))
        models = []
        for name, result in zip(names, results, strict=True):
            curves = [model for model in result.models if model.history]
            if not curves:
                raise UserError(f"{name} has no cost curve: none of its models is fitted by steps.")
            for model in curves:
                label = name if len(curves) == 1 else f"{name}: {model.label}"
                models.append(structs.replace(model, label=label, sweep=None))
        joined = Result(results[0].task, "overlay", {}, models=models)
        figures = _draw(studio, joined, ["cost"], manner)
    destination = Destination(manner.folder or OUTPUTS / "overlay", manner.folder is None, True)
    identity = (
        None if manner.folder else repr([(model.label, model.history[-1]) for model in models])
    )
    return _report(figures, save_files(destination, identity, figures), manner)


def _draw(studio: Studio, result: Result, kinds: Sequence[str] | None, manner: Manner) -> Figures:
    earlier = list(result.notes)
    figures = studio.commission(result, kinds)()
    notes, result.notes = result.notes[len(earlier) :], earlier
    if not figures:
        raise UserError(" ".join(notes or earlier[-1:]) or "this run has nothing to draw.")
    terminal.tell([] if manner.quiet else notes)
    return figures


def _report(figures: Figures, folder: Path, manner: Manner) -> int:
    if manner.format == "json":
        display.write(json_text({"out": str(folder), "files": list(figures)}))
    announce(list(figures), str(folder), manner)
    return 0
