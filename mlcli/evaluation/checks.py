"""Fit a plan to the task and then to the data, refusing what cannot work before any fit."""

from dataclasses import replace

from msgspec import structs

from mlcli.algorithms.model import Recipe
from mlcli.config.experiment import Experiment
from mlcli.config.plan import Candidate, Entry, Plan
from mlcli.config.settings import fault
from mlcli.core.errors import UserError, unknown
from mlcli.evaluation.problem import Problem
from mlcli.evaluation.recording.verdicts import check_names
from mlcli.evaluation.tasks.task import Task
from mlcli.pipeline.width import check_width

SUPERVISED = ("regress", "classify")
ONLY_FOR = {
    "tune": SUPERVISED,
    "explain": SUPERVISED,
    "threshold": ("classify",),
    "log_target": ("regress",),
}


def cross_validates(task: Task, experiment: Experiment, entry: Entry) -> bool:
    """Whether the entry is cut into folds. Analyses have no say, so that they change no number."""
    if not task.supervised:
        return bool(entry.cv.folds)
    if any(spec.optional or spec.name == "all" for spec in experiment.models):
        return True
    if entry.cv.folds is not None:
        return entry.cv.folds > 0
    return entry.tuned or not _has_test_rows(experiment)


def check_plan(task: Task, experiment: Experiment, plan: Plan) -> None:
    if (metric := experiment.metric) is not None:
        if task.ranks_by is None:
            raise fault(metric, f"{task.name} ranks nothing, so it takes no metric.")
        if metric not in task.metrics:
            raise fault(metric, unknown("metric", metric, task.metrics))
    for key, tasks in ONLY_FOR.items():
        if getattr(experiment, key) and task.name not in tasks:
            raise UserError(f"{key} is for {' and '.join(tasks)}, not {task.name}.")
    every_part: dict[str, None] = {}
    for entry in plan.entries:
        folded = cross_validates(task, experiment, entry)
        _check_entry(task, experiment, entry, folded)
        all_fitted = not folded and entry.cv.folds == 0 and not _has_test_rows(experiment)
        if task.supervised and plan.analyses.learning_curve and all_fitted:
            raise UserError("a learning curve needs cross-validation or test rows. Drop --cv 0.")
        folded &= not (entry.tuned and _has_test_rows(experiment))  # the folds only chose its cell
        asked = {"cv": folded, "test": _has_test_rows(experiment), "train": bool(task.metrics)}
        parts = [part for part, computed in asked.items() if computed]
        check_names(entry.require, task, parts)
        every_part |= dict.fromkeys(parts)
    check_names(experiment.require, task, list(every_part))


def fit_to_data(task: Task, experiment: Experiment, problem: Problem, entry: Entry) -> Entry:
    """Fix the number of folds, and turn an option that is left to choose into a grid."""
    if task.metrics and len(problem.train) < 2:
        raise UserError(f"{problem.data.name} has only 1 row to fit, and a model needs at least 2.")
    folds = 0
    if cross_validates(task, experiment, entry):
        if entry.cv.folds == 0:
            problem.notes.remark(
                "folds", "Comparing all models always cross-validates, despite --cv 0."
            )
        folds = problem.count_folds(entry.cv.folds or None)
    _check_stages(problem, entry.candidates[0])
    features = problem.columns(entry.candidates[0].features)
    for preprocess in dict.fromkeys(candidate.preprocess for candidate in entry.candidates):
        check_width(len(problem.data.X), features, preprocess)
    for candidate in entry.candidates:
        _check_class_weights(problem, candidate.recipe)
    candidates = tuple(each for given in entry.candidates for each in _choices(problem, given))
    # --metric judges a grid, but not this choice: by sse the most clusters would always win.
    choice = candidates[0].recipe.model.choice
    left_to_choose = len(candidates) > len(entry.candidates)
    chosen_by = choice.metric if choice and (left_to_choose or not experiment.metric) else None
    cv = structs.replace(entry.cv, folds=folds)
    return replace(entry, candidates=candidates, cv=cv, chosen_by=chosen_by)


def _check_entry(task: Task, experiment: Experiment, entry: Entry, folded: bool) -> None:
    if folded and not task.supervised:
        raise UserError(f"{task.name} has no target to cross-validate against. Drop --cv.")
    if entry.tuned and task.ranks_by is None:
        raise UserError(f"{task.name} has no score by which a grid could choose. Use --sweep.")
    if task.supervised and entry.tuned and not folded:
        raise UserError(f"{entry.label}: a grid needs cross-validation. Drop --cv 0.")
    if any(
        (at.preprocess.gaps == "drop") != (experiment.preprocess.gaps == "drop")
        for at in entry.candidates
    ):
        raise UserError("gaps: drop is for all models or none, since they share their rows.")
    first = entry.candidates[0]
    has_new_rows = _has_test_rows(experiment) or experiment.predict
    if has_new_rows and not first.recipe.model.takes_new_rows and not first.optional:
        raise UserError(f"{entry.name} cannot place new rows, such as test rows.")


def _check_stages(problem: Problem, candidate: Candidate) -> None:
    if candidate.threshold and problem.y[problem.train].max() != 1:
        raise UserError(f"a threshold is for two classes, and there are {len(problem.classes):,}.")
    if candidate.log_target and problem.y.min() < 0:
        raise UserError(
            f"--log-target needs a target that is never negative, but row "
            f"{problem.data.rows[problem.y.argmin()]} has {problem.y.min():g}."
        )


def _has_test_rows(experiment: Experiment) -> bool:
    return experiment.split.ways_to_hold_out > 0


def _choices(problem: Problem, candidate: Candidate) -> list[Candidate]:
    choice = candidate.recipe.model.choice
    if choice is None or getattr(candidate.recipe.options, choice.option) is not None:
        return [candidate]
    values = [value for value in choice.values if value < len(problem.train)] or choice.values[:1]
    return [candidate.having(**{choice.option: value}) for value in values]


def _check_class_weights(problem: Problem, recipe: Recipe) -> None:
    weights = getattr(recipe.options, "class_weight", None)
    for label in weights if isinstance(weights, dict) else ():
        if label not in problem.classes:
            raise fault(label, f"class_weight: {unknown('class', label, problem.classes)}")
    for member in recipe.members:
        _check_class_weights(problem, member)
