"""The model of a run that names none: the task's first, unless the table is too wide for it."""

from msgspec import structs

from mlcli.config.experiment import Experiment, ModelSpec
from mlcli.evaluation.problem import Problem
from mlcli.pipeline.width import count_columns

# With d columns and n rows, least squares adds about d / (n - d) of the noise to its error.
ROWS_PER_COLUMN = 10
FEW_COLUMNS = 8  # so few are a line that the user wants to read
# A word's weights are a small fraction of a standardised column's, so C = 1 smothers them,
# unless there are very many rows to outweigh the penalty.
LARGEST_C, SMALLEST_C, C_TIMES_ROWS = 30, 3, 300_000


def suited_default(experiment: Experiment, problem: Problem) -> Experiment | None:
    """The experiment with another model than the usual, if it should have one."""
    model = None if experiment.models else _suited(experiment, problem)
    return structs.replace(experiment, models=(model,)) if model else None


def _suited(experiment: Experiment, problem: Problem) -> ModelSpec | None:
    has_words, remark = bool(problem.data.schema.text_columns), problem.notes.remark
    if problem.classifying and has_words and not experiment.tune:
        C = min(max(C_TIMES_ROWS // len(problem.train), SMALLEST_C), LARGEST_C)
        remark("wide", f"Words need a light penalty, so the model is logistic with C={C}.")
        return ModelSpec("logistic", params={"C": C})
    if experiment.task != "regress":
        return None
    measured, one_hot = count_columns(problem.columns(()), experiment.preprocess)
    columns, rows = (
        measured + sum(max(size - 1, 1) for size in one_hot.values()),
        len(problem.train),
    )
    if not has_words and columns <= max(FEW_COLUMNS, rows / ROWS_PER_COLUMN):
        return None
    remark(
        "wide",
        f"{'Words' if has_words else f'{columns:,} columns'} are too many for plain least squares "
        f"on {rows:,} rows, so the model is ridge. For p values, use -m linear.",
    )
    return ModelSpec("ridge")
