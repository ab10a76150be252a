"""Read everything that an experiment names."""

from mlcli.config.experiment import Experiment
from mlcli.config.plan import Plan
from mlcli.config.sources import generator_options
from mlcli.core.arrays import Floats
from mlcli.data.columns.cautions import NOT_BY_ACCURACY, TO_IMPUTE
from mlcli.data.dataset import Dataset
from mlcli.data.load import load_dataset, load_test
from mlcli.evaluation.tasks.task import Task


def read_inputs(
    task: Task, experiment: Experiment, plan: Plan
) -> tuple[Dataset, Dataset | None, Floats | None]:
    """The data, any test file, and any new rows to predict."""
    spec, split = experiment.data, experiment.split
    data = load_dataset(
        spec,
        task.target,
        group=split.group,
        generator_options=generator_options(spec),
        compiled=any(entry.candidates[0].recipe.compiles for entry in plan.entries),
    )
    test_data = None if split.test is None else load_test(split.test, spec, data, split.group)
    if task.name == "plot":  # figures of the data leave the gaps as they are
        data.notes = [note.replace(TO_IMPUTE, "", 1) for note in data.notes]
    if experiment.metric not in (None, "accuracy", "errors"):
        data.notes = [note.removesuffix(NOT_BY_ACCURACY) for note in data.notes]
    if not experiment.predict:
        return data, test_data, None
    from mlcli.data.new_rows import encode_rows

    return data, test_data, encode_rows(experiment.predict, data.schema)
