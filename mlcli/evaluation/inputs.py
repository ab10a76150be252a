"""Read everything that an experiment names."""

from typing import TYPE_CHECKING, NamedTuple

from mlcli.config.experiment import Experiment
from mlcli.config.sources import generator_options
from mlcli.core.arrays import Floats
from mlcli.core.notes import Notes
from mlcli.data.dataset import Dataset
from mlcli.data.load import load_dataset, load_test, open_test
from mlcli.data.sources.opening import open_source
from mlcli.evaluation.tasks.task import Task

if TYPE_CHECKING:
    from pandas import DataFrame


class Inputs(NamedTuple):
    data: Dataset
    test: Dataset | None
    new_rows: Floats | None
    piped: bytes | None  # a source that cannot be read again


def read_inputs(task: Task, experiment: Experiment, frame: "DataFrame | None") -> Inputs:
    spec, split = experiment.data, experiment.split
    source = open_source(spec, frame, generator=generator_options(spec))
    data = load_dataset(source, spec, task.target, split.group, split.time, task.name == "prepare")
    piped, test, new_rows = source.piped, None, None
    del source  # which may hold the whole text
    if experiment.metric not in (None, "accuracy", "errors"):
        data.notes = Notes(note for note in data.notes if note.code != "accuracy-misleads")
    if split.test is not None:
        source = open_test(split.test, spec, data.schema)
        test, piped = load_test(source, spec, data, split.group), piped or source.piped
    if experiment.predict:
        from mlcli.data.new_rows import encode_rows

        new_rows = encode_rows(experiment.predict, data.schema)
    return Inputs(data, test, new_rows, piped)
