"""Work that is done only on request: learning curves, and counts of distinct rows."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from mlcli.algorithms.splitter import Fold
from mlcli.config.plan import Entry
from mlcli.evaluation.jobs import Job
from mlcli.evaluation.problem import DEFAULT_FOLDS, Problem
from mlcli.evaluation.scoring import Evaluation
from mlcli.evaluation.search import Searcher
from mlcli.pipeline.preparation import select
from mlcli.result.result import LearningCurve, ModelResult

LEARNING_STEPS = 10
EVERY_SIZE_UP_TO = 20


def inspect_models(
    searcher: Searcher, seed: int, evaluations: list[Evaluation], models: list[ModelResult]
) -> None:
    asked = searcher.analyses
    for evaluation, model in zip(evaluations, models, strict=True):
        if asked.voronoi_sites and searcher.problem.classifying:
            model.voronoi = voronoi_sites(searcher, evaluation)
        if asked.learning_curve and searcher.task.supervised and model.pipeline:
            model.learning_curve = learning_curve(searcher, evaluation, seed)


def learning_curve(searcher: Searcher, evaluation: Evaluation, seed: int) -> LearningCurve | None:
    """Scores against the number of training rows. A tuned model has each fold's own winner."""
    problem, metric, entry = searcher.problem, searcher.metric, evaluation.entry
    assert metric is not None
    if on_test := _is_on_test_rows(problem, entry):
        assert problem.test is not None
        folds = [Fold(problem.train, problem.test)]
    else:
        cv = structs.replace(entry.cv, folds=entry.cv.folds or problem.count_folds(None))
        if not (folds := problem.folds(problem.train, cv, seed)):
            return None
    winners = [evaluation.candidate] * len(folds)
    if entry.tuned and not on_test:
        winners = evaluation.fold_winners or searcher.winners_by_fold(entry, folds, seed)
    if (times := problem.splitter.times) is not None:  # the latest rows first
        folds = [Fold(fit[np.argsort(-times[fit], kind="stable")], held) for fit, held in folds]
    elif entry.cv.shuffle:  # the first rows of a sorted file would all be alike
        random = np.random.RandomState(seed)
        folds = [Fold(random.permutation(fit), held) for fit, held in folds]
    sizes = _sizes(min(len(fold.fit) for fold in folds), on_test)
    # A model may refuse the smallest sizes, which then stay blank.
    jobs = [
        Job([replace(winner, optional=True)], fit[:size], held, seed, score_training=True)
        for size in sizes
        for winner, (fit, held) in zip(winners, folds, strict=True)
    ]
    trials = [trial for (trial,) in searcher.run(jobs)]
    starts = range(0, len(trials), len(folds))
    points = [searcher.summarise_folds(trials[at : at + len(folds)], metric) for at in starts]
    keys = (f"train_{metric}", f"train_{metric}_sd", metric, f"{metric}_sd")
    train, train_sd, held, held_sd = ([at.get(key) for at in points] for key in keys)
    if on_test:
        return LearningCurve(metric, sizes, train, test=held)
    return LearningCurve(metric, sizes, train, train_sd, held, held_sd)


def count_curve_fits(problem: Problem, entry: Entry) -> int:
    if _is_on_test_rows(problem, entry):
        return len(_sizes(len(problem.train), on_test=True))
    return LEARNING_STEPS * (entry.cv.folds or DEFAULT_FOLDS)


def _is_on_test_rows(problem: Problem, entry: Entry) -> bool:
    """Like the ranking, it takes the test rows unless the model also has cv scores."""
    return problem.test is not None and (entry.tuned or not entry.cv.folds)


def _sizes(most: int, on_test: bool) -> list[int]:
    if on_test and most <= EVERY_SIZE_UP_TO:
        return list(range(1, most + 1))
    steps = range(1, LEARNING_STEPS + 1)
    return sorted({max(most * step // LEARNING_STEPS, min(most, 2)) for step in steps})


def voronoi_sites(searcher: Searcher, evaluation: Evaluation) -> dict[str, int]:
    """How many distinct points the training rows occupy, and how many hold several classes."""
    problem = searcher.problem
    points = select(problem.data.X, problem.train, problem.sources(evaluation.candidate.features))
    sites, site_of_row = np.unique(points, axis=0, return_inverse=True)
    pairs = np.unique(np.column_stack([site_of_row, problem.y[problem.train]]), axis=0)
    return {"sites": len(sites), "mixed": int((np.bincount(pairs[:, 0]) > 1).sum())}
