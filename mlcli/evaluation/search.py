"""Choose among a tuned entry's candidates: by cross-validation, or for clusters by a score."""

from collections.abc import Sequence
from dataclasses import dataclass

from mlcli.algorithms.splitter import sample_rows
from mlcli.config.grids import cell_labels
from mlcli.config.plan import Analyses, Entry
from mlcli.core.arrays import Ints
from mlcli.core.errors import UserError
from mlcli.core.limits import require_memory
from mlcli.core.progress import Progress
from mlcli.evaluation.executor import Executor
from mlcli.evaluation.jobs import Job, Outcome, Trial
from mlcli.evaluation.problem import Problem
from mlcli.evaluation.tasks.diagnostics import pooled
from mlcli.evaluation.tasks.task import Task
from mlcli.metrics.catalogue import METRICS
from mlcli.result.result import Cell, Scores, Search
from mlcli.result.scores import defined, mean_and_sd

UNSUPERVISED_ROWS = 5000
SAME_SCORE = 1e-12  # sums in another order must not break a tie


@dataclass
class Searcher:
    task: Task
    problem: Problem
    metric: str | None  # the one that ranks models
    analyses: Analyses
    executor: Executor
    progress: Progress

    def run(self, jobs: Sequence[Job]) -> list[list[Trial]]:
        return self.executor.run(self.problem, jobs, self.progress)

    def search(self, entry: Entry, rows: Ints, seed: int) -> tuple[Search, list[Trial]]:
        """Every cell's score on `rows`, and the winner's trials in the folds."""
        metric = entry.chosen_by or self.metric
        assert metric is not None
        if self.task.supervised:
            by_cell = self._cross_validate(entry, rows, seed)
            scores = [self.summarise_folds(trials, metric) for trials in by_cell]
        else:
            rows = rows[sample_rows(len(rows), UNSUPERVISED_ROWS)]
            by_cell = [[] for _ in entry.candidates]
            scores = self._score_training(entry, rows, seed)
        values = [candidate.values for candidate in entry.candidates]
        cells = list(map(Cell, cell_labels(values), values, scores))
        best = _first_best([score.get(metric) for score in scores], METRICS[metric].sign)
        return Search(metric, cells, best, len(rows)), by_cell[best]

    def nested_folds(self, entry: Entry, seed: int) -> list[Trial]:
        """Cross-validate the search itself: each fold tunes on its own training part."""
        jobs = []
        for fit_rows, held_rows in self.problem.folds(self.problem.train, entry.cv, seed):
            winner = entry.candidates[self.search(entry, fit_rows, seed)[0].best]
            jobs.append(Job([winner], fit_rows, held_rows, seed))
        return [trials[0] for trials in self.run(jobs)]

    def score(self, outcome: Outcome, metric: str) -> float:
        return self.task.score(self.problem, outcome, metric)[metric]

    def summarise_folds(self, folds: list[Trial], metric: str) -> Scores:
        """One metric and its spread, on the held-out rows and on any scored training rows."""
        held = [fold.held for fold in folds if fold.held]
        if len(held) < len(folds):
            return {metric: None, f"{metric}_sd": None}
        mean, sd = mean_and_sd(self.score(each, metric) for each in held)
        if METRICS[metric].pooled:
            mean = defined(self.score(pooled(held), metric))
        return {metric: mean, f"{metric}_sd": sd} | self.training_scores(folds, metric)

    def training_scores(self, folds: list[Trial], metric: str) -> Scores:
        training = [fold.train for fold in folds if fold.train]
        if not training:
            return {}
        mean, sd = mean_and_sd(self.score(each, metric) for each in training)
        return {f"train_{metric}": mean, f"train_{metric}_sd": sd}

    def _cross_validate(self, entry: Entry, rows: Ints, seed: int) -> list[list[Trial]]:
        folds = self.problem.folds(rows, entry.cv, seed)
        if len(folds) < 2:
            raise UserError(f"{entry.label}: there are too few rows or groups to tune on.")
        cells, kept = len(entry.candidates), 1 + 2 * len(self.problem.classes)
        work = f"scoring {cells:,} grid cells on {len(rows):,} rows"
        require_memory(8 * kept * cells * len(rows), work, "Use a smaller grid.")
        jobs = [
            Job(entry.candidates, *fold, seed, self.analyses.validation_curve) for fold in folds
        ]
        return [list(trials) for trials in zip(*self.run(jobs), strict=True)]

    def _score_training(self, entry: Entry, rows: Ints, seed: int) -> list[Scores]:
        job = Job(entry.candidates, rows, None, seed, score_training=True, keep=True)
        scored = [
            self.task.score(self.problem, trial.train) if trial.train else {}
            for trial in self.run([job])[0]
        ]
        return [{name: defined(value) for name, value in each.items()} for each in scored]


def _first_best(scores: list[int | float | None], sign: int) -> int:
    defined_scores = {at: sign * score for at, score in enumerate(scores) if score is not None}
    top = max(defined_scores.values(), default=0.0)
    winners = (at for at, score in defined_scores.items() if score >= top - SAME_SCORE * abs(top))
    return next(winners, 0)
