"""Score every entry: on its training rows, by cross-validation and on the test rows."""

from collections import defaultdict
from dataclasses import dataclass, field

from mlcli.algorithms.model import Prediction
from mlcli.algorithms.splitter import Fold
from mlcli.config.experiment import CrossValidation
from mlcli.config.plan import Candidate, Entry
from mlcli.evaluation.jobs import Job, Outcome, Part, Trial
from mlcli.evaluation.problem import Problem
from mlcli.evaluation.search import Searcher
from mlcli.evaluation.tasks.diagnostics import pooled
from mlcli.evaluation.tasks.task import Task
from mlcli.metrics.catalogue import METRICS
from mlcli.result.result import Scores, Search
from mlcli.result.scores import defined, mean_and_sd


@dataclass
class Evaluation:
    entry: Entry
    candidate: Candidate  # the winner, if the entry is tuned
    search: Search | None = None
    final: Trial = field(default_factory=lambda: Trial("skipped"))
    folds: list[Trial] = field(default_factory=list)

    @property
    def failure(self) -> Trial | None:
        """The fit, on all training rows or in a fold, that leaves nothing to score."""
        trials = [self.final, *self.folds]
        return next((each for each in trials if each.status in ("diverged", "skipped")), None)

    @property
    def parts(self) -> dict[str, list[Outcome]]:
        """The predictions for train, cv and test, where there are any."""
        parts = {
            "train": [self.final.train],
            "cv": [fold.held for fold in self.folds],
            "test": [self.final.held],
        }
        kept = {part: [each for each in outcomes if each] for part, outcomes in parts.items()}
        return {part: outcomes for part, outcomes in kept.items() if outcomes and not self.failure}


def evaluate(searcher: Searcher, entries: list[Entry], seed: int) -> list[Evaluation]:
    problem = searcher.problem
    evaluations = [Evaluation(entry, entry.candidates[0]) for entry in entries]
    awaiting_folds: dict[CrossValidation, list[Evaluation]] = defaultdict(list)
    for evaluation in evaluations:
        entry = evaluation.entry
        if entry.tuned:
            evaluation.search, evaluation.folds = searcher.search(entry, problem.train, seed)
            evaluation.candidate = entry.candidates[evaluation.search.best]
            if problem.test is None:  # the winning cell's own score would flatter it
                evaluation.folds = searcher.nested_folds(entry, seed)
        else:
            awaiting_folds[entry.cv].append(evaluation)

    chosen = [evaluation.candidate for evaluation in evaluations]
    jobs = [Job(chosen, problem.train, problem.test, seed, True, "test", keep=True)]
    owners: list[list[Evaluation]] = []
    for cv, alike in awaiting_folds.items():
        candidates = [evaluation.candidate for evaluation in alike]
        for fold in problem.folds(problem.train, cv, seed):
            jobs.append(Job(candidates, *fold, seed, searcher.analyses.validation_curve))
            owners.append(alike)
    finals, *folds = searcher.run(jobs)
    for evaluation, final in zip(evaluations, finals, strict=True):
        evaluation.final = final
    for alike, trials in zip(owners, folds, strict=True):
        for evaluation, trial in zip(alike, trials, strict=True):
            evaluation.folds.append(trial)
    return evaluations


def score_parts(
    task: Task, problem: Problem, parts: dict[str, list[Outcome]]
) -> tuple[dict[str, Scores], dict[str, list[int | float | None]]]:
    """The metrics of each part, and of each fold."""
    metrics: dict[str, Scores] = {}
    by_fold: dict[str, list[int | float | None]] = {}
    for part, outcomes in parts.items():
        scored = [task.score(problem, outcome) for outcome in outcomes]
        if part != "cv":
            metrics[part] = {name: defined(value) for name, value in scored[0].items()}
            continue
        by_fold = {name: [defined(fold[name]) for fold in scored] for name in scored[0]}
        unranked = [at._replace(prediction=Prediction(at.prediction.values)) for at in outcomes]
        whole = task.score(problem, pooled(unranked))
        metrics[part] = {}
        for name, values in by_fold.items():
            mean, sd = mean_and_sd(values)
            metrics[part][name] = defined(whole[name]) if METRICS[name].pooled else mean
            metrics[part][f"{name}_sd"] = sd
    return metrics, by_fold


def baseline_parts(
    task: Task, problem: Problem, cv: CrossValidation, seed: int
) -> dict[str, list[Outcome]]:
    train, test = problem.train, problem.test
    splits: dict[Part, list[Fold]] = {
        "train": [Fold(train, train)],
        "cv": problem.folds(train, cv, seed),
        "test": [] if test is None else [Fold(train, test)],
    }
    return {
        part: [Outcome(held, task.baseline(problem, fit, len(held)), part) for fit, held in pairs]
        for part, pairs in splits.items()
        if pairs
    }
