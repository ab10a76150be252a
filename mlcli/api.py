"""`run` and `load`: what other programs call, and what the commands are made of."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from msgspec import Struct
lazy from pandas import DataFrame

from mlcli.config.experiment import Experiment
from mlcli.config.overrides import Overrides, apply_overrides
from mlcli.config.sources import experiments_of
from mlcli.core.errors import RunError, UserError
from mlcli.core.progress import Progress, Report
from mlcli.core.text import distinct_stems, file_stem
from mlcli.evaluation.executor import open_cluster
from mlcli.evaluation.runner import checked_plan, run_experiment
from mlcli.output.csv_text import CsvWriter
from mlcli.output.folder import METRICS_FILE, Destination
from mlcli.output.headline import headline
from mlcli.output.save import ALWAYS_WRITTEN, Drawing, metrics_document, save_run
from mlcli.output.saved_run import find_run, read_json
from mlcli.output.storage import load_result
from mlcli.plots.catalogue import check_kinds
from mlcli.plots.render import draw_all
from mlcli.result.result import Result
from mlcli.result.rows import OutputColumn, distinct_names
lazy from mlcli.data.new_rows import read_new_rows
lazy from mlcli.data.sources.frame import as_frame, plain_columns
lazy from mlcli.evaluation.predicting import Predictor, choose_model

__all__ = ["Run", "RunError", "UserError", "load", "perform", "run", "variant_folders"]

Drawer = Callable[[Result, Sequence[str] | None], Drawing]


class Run(Struct, frozen=True):
    """A finished experiment."""

    metrics: dict[str, Any]  # what metrics.json holds
    result: Result

    def predict(
        self,
        frame: DataFrame,
        model: str | None = None,
        *,
        interval: float | None = None,
        keep: Sequence[str] = (),
    ) -> DataFrame:
        """What `mlcli predict` prints for these rows, by the best model or the one labelled so."""
        predictor = Predictor(self.result, choose_model(self.result, model), interval, keep)
        (columns,) = predictor.tables(read_new_rows(predictor.spec, predictor.schema, frame))
        names = distinct_names([column.name for column in columns])
        return as_frame(
            dict(zip(names, (column.spelled for column in columns), strict=True)), frame
        )

    def __repr__(self) -> str:
        return f"<mlcli run: {headline(self.result)}>"


def run(
    config: str | PathLike[str] | Mapping[str, Any],
    data: DataFrame | None = None,
    out: str | PathLike[str] | None = None,
    *,
    scheduler: str | None = None,
    progress: Report | None = None,
) -> Run | list[Run]:
    """Run a config file, an exercise or a dict of settings. A config with variants gives a list.

    `data` takes the place of the config's source. Files are written only if there is an `out`.
    With the address of a Dask `scheduler`, its workers do the fits.
    """
    given = config if isinstance(config, Mapping) else fspath(config)
    experiments = experiments_of(given, has_frame=data is not None)
    experiments = [apply_overrides(each, None, Overrides()) for each in experiments]
    folders = (
        [None] * len(experiments)
        if out is None
        else variant_folders(experiments, Path(out).expanduser())
    )
    runs = [
        perform(experiment, folder, frame=data, scheduler=scheduler, progress=progress)
        for experiment, folder in zip(experiments, folders, strict=True)
    ]
    return runs if len(runs) > 1 else runs[0]


def load(folder: str | PathLike[str]) -> Run:
    """Open a saved run, by its path or by its name under outputs/."""
    found = find_run(fspath(folder))
    return Run(read_json(found, METRICS_FILE), load_result(found))


def perform(
    experiment: Experiment,
    folder: Path | None,
    *,
    numbered: bool = False,
    frame: DataFrame | None = None,
    drawer: Drawer = lambda result, kinds: partial(draw_all, result, kinds),
    scheduler: str | None = None,
    progress: Report | None = None,
) -> Run:
    """Check, run, draw and save. With `numbered`, the run takes its own name inside `folder`."""
    plan = checked_plan(experiment)
    check_kinds(experiment.plots or (), str(experiment.task))
    destination = None if folder is None else _destination(experiment, folder, numbered)
    meter = Progress(progress)
    with nullcontext() if scheduler is None else open_cluster(scheduler) as executor:
        finished = run_experiment(experiment, plan, frame, executor, meter)
    if destination is None:
        return Run(metrics_document(finished.result), finished.result)
    if frame is not None:
        finished.piped = _as_csv(frame)
    drawing = drawer(finished.result, experiment.plots)
    meter.begin("Drawing and writing")
    return Run(save_run(finished, destination, drawing), finished.result)


def variant_folders(experiments: list[Experiment], folder: Path) -> Sequence[Path]:
    """A lone experiment has the folder, and variants have one each inside it."""
    stems = distinct_stems([str(each.name) for each in experiments])
    return [folder / stems[str(each.name)] for each in experiments] if experiments[1:] else [folder]


def _as_csv(frame: DataFrame) -> Iterator[bytes]:
    """Many times faster than `to_csv`, which still writes the header: ours renames namesakes."""
    yield frame.head(0).to_csv(index=False, lineterminator="\n").encode(errors="replace")
    columns = [OutputColumn(*each) for each in plain_columns(frame)]
    yield from CsvWriter(guard_formulas=False).columns(columns, header=False)


def _destination(experiment: Experiment, folder: Path, numbered: bool) -> Destination:
    inputs = tuple(Path(file) for file in (experiment.data.source, experiment.split.test) if file)
    own = folder / file_stem(experiment.name or "run") if numbered else folder
    destination = Destination(own, numbered, inputs=inputs)
    destination.check(ALWAYS_WRITTEN)
    return destination
