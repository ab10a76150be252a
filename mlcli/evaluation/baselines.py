"""The guesses that a model must beat, on the model's own splits."""

import numpy as np

from mlcli.algorithms.model import Prediction
from mlcli.algorithms.splitter import Fold
from mlcli.config.experiment import CrossValidation
from mlcli.core.arrays import Floats, Ints
from mlcli.data.dataset import Dataset
from mlcli.evaluation.jobs import Outcome, Part
from mlcli.evaluation.problem import Problem
from mlcli.evaluation.tasks.task import Task


def baseline_parts(
    task: Task, problem: Problem, cv: CrossValidation, seed: int, *, last_known: bool = False
) -> dict[str, list[Outcome]]:
    """With `last_known`, it repeats the latest of each training part, and scores none of those."""
    train, test = problem.train, problem.test
    times = problem.splitter.times if last_known else None
    subjects = None if times is None else panel_subjects(problem.data, times)
    splits: dict[Part, list[Fold]] = {
        "train": [] if last_known else [Fold(train, train)],
        "cv": problem.folds(train, cv, seed),
        "test": [] if test is None else [Fold(train, test)],
    }

    def guess(fit: Ints, held: Ints) -> Prediction:
        if times is None:
            return task.baseline(problem, fit, len(held))
        shared = task.baseline(problem, fit[times[fit] == times[fit].max()], len(held))
        if subjects is None:
            return shared
        in_order, latest = fit[times[fit].argsort()], np.full(subjects.max() + 1, -1)
        latest[subjects[in_order]] = in_order  # of repeated places, the last one counts
        own = latest[subjects[held]]
        values = np.where(own >= 0, problem.y[own], shared.values)
        if shared.scores is None:
            return Prediction(values)
        return Prediction(values, np.eye(shared.scores.shape[1])[values])

    return {
        part: [Outcome(held, guess(fit, held), part) for fit, held in pairs]
        for part, pairs in splits.items()
        if pairs
    }


def panel_subjects(data: Dataset, times: Floats) -> Ints | None:
    """Where rows share moments, the column of fewest values that tells a moment's rows apart.

    The rows of a test file, which come after those that `times` covers, are only numbered.
    """
    moments, moment = np.unique(times, return_inverse=True)
    if 2 * len(moments) > len(times):
        return None
    columns = [data.X[:, at] for at, each in enumerate(data.schema.features) if each.levels]
    busiest = np.flatnonzero(moment == np.bincount(moment).argmax())  # rules most out at once
    numbered = (
        np.unique(each.astype(str) if each.dtype == object else each, return_inverse=True)[1]
        for each in (*columns, *data.identifiers.values())
        if len(set(each[busiest].tolist())) == len(busiest)
    )
    for subjects in sorted(numbered, key=np.max):
        if len(np.unique(subjects[: len(times)] * len(moments) + moment)) == len(times):
            return subjects
    return None
