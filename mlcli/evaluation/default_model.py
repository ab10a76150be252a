"""Defaults that depend on the table: ridge if it is wide, a light penalty for words, and AUC to
choose between models when a class is rare."""

from itertools import chain

import numpy as np
from msgspec import structs

from mlcli.config import lineup
from mlcli.config.experiment import Experiment, ModelSpec
from mlcli.config.plan import Entry
from mlcli.config.recipes import meaning
from mlcli.evaluation.problem import Problem
from mlcli.pipeline.width import count_columns

# With d columns and n rows, least squares adds about d / (n - d) of the noise to its error.
ROWS_PER_COLUMN = 10
FEW_COLUMNS = 8  # so few are a line that the user wants to read
# A word's weights are a small fraction of a standardised column's, so C = 1 smothers them,
# unless there are very many rows to outweigh the penalty.
LARGEST_C, SMALLEST_C, C_TIMES_ROWS = 30, 3, 300_000
RANKABLE_ROWS = 20  # of a rare class, so that folds have some


def suited_default(experiment: Experiment, problem: Problem) -> Experiment | None:
    """The experiment with other models or options than the usual, if it should have them."""
    has_words = bool(problem.data.schema.text_columns)
    if problem.classifying and has_words and not experiment.tune:
        specs = lineup.named("classify", experiment.models)
        suited = [_for_words(spec, problem) for spec in specs]
        return None if suited == specs else structs.replace(experiment, models=tuple(suited))
    if experiment.task == "regress" and not experiment.models and _too_wide(experiment, problem):
        return structs.replace(experiment, models=(ModelSpec("ridge"),))
    return None


def suited_metric(problem: Problem, entries: list[Entry]) -> str | None:
    """With a rare class, every model has about the majority's accuracy, and noise would choose."""
    chooses = len(entries) > 1 or any(entry.tuned for entry in entries)
    if not (chooses and problem.has_rare_class):
        return None
    if np.bincount(problem.y[problem.train], minlength=2).min() < RANKABLE_ROWS:
        return None
    problem.notes.remark(
        "rare-metric",
        "A class is rare, so AUC chooses the best (--metric). --threshold f1 finds more of it.",
    )
    return "auc"


def _for_words(spec: ModelSpec, problem: Problem) -> ModelSpec:
    """Lighten a logistic model's penalty, if it reads words and its C was left open."""
    if spec.name != "logistic" or spec.params.get("penalty", "l2") not in ("l1", "l2"):
        return spec
    keys = chain(spec.params, spec.sweep, *spec.grid)
    reads_words = any(column.kind == "text" for column in problem.columns(spec.features))
    if not reads_words or "C" in (meaning("classify", spec, key) for key in keys):
        return spec
    C = min(max(C_TIMES_ROWS // len(problem.train), SMALLEST_C), LARGEST_C)
    problem.notes.remark("wide", f"Words need a light penalty, so logistic has C={C} (-p C).")
    return structs.replace(spec, params=spec.params | {"C": C})


def _too_wide(experiment: Experiment, problem: Problem) -> bool:
    has_words = bool(problem.data.schema.text_columns)
    measured, one_hot = count_columns(problem.columns(()), experiment.preprocess)
    columns = measured + sum(max(size - 1, 1) for size in one_hot.values())
    rows = len(problem.train)
    if not has_words and columns <= max(FEW_COLUMNS, rows / ROWS_PER_COLUMN):
        return False
    problem.notes.remark(
        "wide",
        f"{'Words' if has_words else f'{columns:,} columns'} are too many for plain least squares "
        f"on {rows:,} rows, so the model is ridge. For p values, use -m linear.",
    )
    return True
