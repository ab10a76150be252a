"""Score every entry: on its training rows, by cross-validation and on the test rows."""

from collections import defaultdict
from dataclasses import dataclass, field

from mlcli.algorithms.model import Prediction
from mlcli.algorithms.splitter import Fold
from mlcli.config.experiment import CrossValidation
from mlcli.config.plan import Candidate, Entry
from mlcli.evaluation.inspection.explanation import MOST_ROWS, is_explained
from mlcli.evaluation.jobs import Job, Outcome, Trial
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
    fold_winners: list[Candidate] = field(default_factory=list)  # of a search in each fold
    search_folds: list[Outcome] = field(default_factory=list)  # in which the winner was chosen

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

    @property
    def scored_on(self) -> str:
        return next((part for part in ("test", "cv") if part in self.parts), "train")


def evaluate(searcher: Searcher, entries: list[Entry], seed: int) -> list[Evaluation]:
    problem = searcher.problem
    evaluations = [Evaluation(entry, entry.candidates[0]) for entry in entries]
    jobs: list[tuple[Job, list[Evaluation]]] = []
    sharing_folds: dict[CrossValidation, list[Evaluation]] = defaultdict(list)
    for evaluation in evaluations:
        entry = evaluation.entry
        if not entry.tuned:
            sharing_folds[entry.cv].append(evaluation)
            continue
        evaluation.search, trials = searcher.search(entry, problem.train, seed)
        evaluation.candidate = entry.candidates[evaluation.search.best]
        evaluation.search_folds = [trial.held for trial in trials if trial.held]
        if problem.test is None:  # the winning cell's own score would flatter it
            folds = problem.folds(problem.train, entry.cv, seed)
            evaluation.fold_winners = searcher.winners_by_fold(entry, folds, seed)
            winners = [[winner] for winner in evaluation.fold_winners]
            jobs += [(job, [evaluation]) for job in _fold_jobs(searcher, winners, folds, seed)]
    for cv, alike in sharing_folds.items():
        folds = problem.folds(problem.train, cv, seed)
        candidates = [[each.candidate for each in alike]] * len(folds)
        jobs += [(job, alike) for job in _fold_jobs(searcher, candidates, folds, seed)]

    chosen = [evaluation.candidate for evaluation in evaluations]
    final = Job(chosen, problem.train, problem.test, seed, True, "test", keep=True)
    finals, *by_job = searcher.run([final, *(job for job, _ in jobs)])
    for evaluation, trial in zip(evaluations, finals, strict=True):
        evaluation.final = trial
    for (_, owners), trials in zip(jobs, by_job, strict=True):
        for evaluation, trial in zip(owners, trials, strict=True):
            evaluation.folds.append(trial)
    return evaluations


def _fold_jobs(
    searcher: Searcher, candidates: list[list[Candidate]], folds: list[Fold], seed: int
) -> list[Job]:
    """The last folds keep their models, if need be, until they have the rows to explain them by."""
    explains = any(is_explained(searcher.analyses, each) for own in candidates for each in own)
    wanted = MOST_ROWS if explains and searcher.problem.test is None else 0
    jobs = []
    for own, fold in reversed(list(zip(candidates, folds, strict=True))):
        jobs.append(Job(own, *fold, seed, searcher.analyses.validation_curve, keep=wanted > 0))
        wanted -= len(fold.held)
    return jobs[::-1]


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
