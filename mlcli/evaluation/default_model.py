"""The model of a regression that names none: least squares, unless the table is too wide for it."""

from msgspec import structs

from mlcli.config.experiment import Experiment, ModelSpec
from mlcli.evaluation.problem import Problem
from mlcli.pipeline.steps.target_encode import has_many_levels

# With d columns and n rows, least squares adds about d / (n - d) of the noise to its error.
ROWS_PER_COLUMN = 10
FEW_COLUMNS = 8  # so few are a line that the user wants to read


def for_wide_table(experiment: Experiment, problem: Problem) -> Experiment | None:
    """The experiment with ridge as its model, if it should have that."""
    if experiment.task != "regress" or experiment.models:
        return None
    encode, rows = experiment.preprocess.encode, len(problem.train)
    columns = sum(
        1 if has_many_levels(each, encode) else max(len(each.levels) - 1, 1)
        for each in problem.columns(())
    )
    if columns <= max(FEW_COLUMNS, rows / ROWS_PER_COLUMN):
        return None
    problem.notes.remark(
        "wide",
        f"{columns:,} columns are too many for plain least squares on {rows:,} rows, so the model "
        "is ridge. For p values, use -m linear.",
    )
    return structs.replace(experiment, models=(ModelSpec("ridge"),))
