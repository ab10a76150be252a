"""Work that is done only on request: learning curves, and counts of distinct rows."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from mlcli.algorithms.splitter import Fold
from mlcli.config.experiment import CrossValidation
from mlcli.evaluation.jobs import Job
from mlcli.evaluation.scoring import Evaluation
from mlcli.evaluation.search import Searcher
from mlcli.pipeline.preparation import select
from mlcli.result.result import LearningCurve, ModelResult

LEARNING_STEPS = 10


def inspect_models(
    searcher: Searcher, seed: int, evaluations: list[Evaluation], models: list[ModelResult]
) -> None:
    asked = searcher.analyses
    by_folds: dict[CrossValidation, list[tuple[Evaluation, ModelResult]]] = defaultdict(list)
    for evaluation, model in zip(evaluations, models, strict=True):
        if asked.voronoi_sites and searcher.problem.classifying:
            model.voronoi = voronoi_sites(searcher, evaluation)
        if asked.learning_curve and evaluation.entry.cv.folds and model.pipeline:
            by_folds[evaluation.entry.cv].append((evaluation, model))
    for pairs in by_folds.values():
        curves = learning_curves(searcher, [pair[0] for pair in pairs], seed)
        for (_, model), curve in zip(pairs, curves, strict=True):
            model.learning_curve = curve


def learning_curves(
    searcher: Searcher, evaluations: list[Evaluation], seed: int
) -> list[LearningCurve]:
    """Scores against the number of training rows, for entries that share their folds."""
    problem, metric, cv = searcher.problem, searcher.metric, evaluations[0].entry.cv
    assert metric is not None
    folds = problem.folds(problem.train, cv, seed)
    if cv.shuffle:  # the first rows of a sorted file would all be alike
        random = np.random.RandomState(seed)
        folds = [Fold(random.permutation(fit_rows), held_rows) for fit_rows, held_rows in folds]
    most = min(len(fit_rows) for fit_rows, _ in folds)
    steps = range(1, LEARNING_STEPS + 1)
    sizes = sorted({max(most * step // LEARNING_STEPS, min(most, 2)) for step in steps})
    # A model may refuse the smallest sizes, which then stay blank.
    candidates = [replace(each.candidate, optional=True) for each in evaluations]
    jobs = [
        Job(candidates, fit_rows[:size], held_rows, seed, score_training=True)
        for size in sizes
        for fit_rows, held_rows in folds
    ]
    curves = []
    for trials in zip(*searcher.run(jobs), strict=True):
        points = [
            searcher.summarise_folds(list(trials[start : start + len(folds)]), metric)
            for start in range(0, len(trials), len(folds))
        ]
        keys = (f"train_{metric}", f"train_{metric}_sd", metric, f"{metric}_sd")
        curves.append(
            LearningCurve(metric, sizes, *([at.get(key) for at in points] for key in keys))
        )
    return curves


def voronoi_sites(searcher: Searcher, evaluation: Evaluation) -> dict[str, int]:
    """How many distinct points the training rows occupy, and how many hold several classes."""
    problem = searcher.problem
    points = select(problem.data.X, problem.train, problem.sources(evaluation.candidate.features))
    sites, site_of_row = np.unique(points, axis=0, return_inverse=True)
    pairs = np.unique(np.column_stack([site_of_row, problem.y[problem.train]]), axis=0)
    return {"sites": len(sites), "mixed": int((np.bincount(pairs[:, 0]) > 1).sum())}
