"""Choose among a tuned entry's candidates: by cross-validation, or for clusters by a score."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from mlcli.algorithms.splitter import Fold, sample_rows
from mlcli.config.grids import cell_labels
from mlcli.config.plan import Analyses, Candidate, Entry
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
HALVING = 3  # each round keeps a third of the cells, and gives them three times the rows
FEWEST_HALVING_ROWS = 500
FEWEST_PAST_ROWS = 20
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
        places, by_cell = list(range(len(entry.candidates))), {}
        if self.task.supervised:
            places, scores = self._halve(entry, rows, seed, metric)
            by_cell = dict(
                zip(places, self._cross_validate(entry, places, rows, seed), strict=True)
            )
            scores |= {at: self.summarise_folds(trials, metric) for at, trials in by_cell.items()}
        else:
            rows = rows[sample_rows(len(rows), UNSUPERVISED_ROWS)]
            scores = dict(enumerate(self._score_training(entry, rows, seed)))
        values = [candidate.values for candidate in entry.candidates]
        cells = [
            Cell(label, values[at], scores[at]) for at, label in enumerate(cell_labels(values))
        ]
        best = places[_first_best([scores[at].get(metric) for at in places], METRICS[metric].sign)]
        return Search(metric, cells, best, len(rows)), by_cell.get(best, [])

    def winners_by_fold(self, entry: Entry, folds: list[Fold], seed: int) -> list[Candidate]:
        """To cross-validate the search itself, each fold tunes on its own training part."""
        return [entry.candidates[self.search(entry, fold.fit, seed)[0].best] for fold in folds]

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

    def _halve(
        self, entry: Entry, rows: Ints, seed: int, metric: str
    ) -> tuple[list[int], dict[int, Scores]]:
        """Successive halving: the cells worth trying on all the rows, and the others' early scores.

        The first cell, which has the defaults, always stays.
        """
        places, dropped = list(range(len(entry.candidates))), dict[int, Scores]()
        rounds = math.log(min(len(rows) / FEWEST_HALVING_ROWS, len(places) / 2), HALVING)
        for left in range(int(rounds + 1e-9) if entry.halving else 0, 0, -1):
            some = rows[sample_rows(len(rows), len(rows) // HALVING**left, seed)]
            trials = zip(places, self._cross_validate(entry, places, some, seed), strict=True)
            early = {at: self.summarise_folds(folds, metric)[metric] for at, folds in trials}
            merits = {
                at: METRICS[metric].sign * score for at, score in early.items() if score is not None
            }
            best = sorted(merits, key=merits.__getitem__, reverse=True)[
                : math.ceil(len(places) / HALVING)
            ]
            places = sorted({0, *best})
            for at in early.keys() - places:
                dropped[at] = {metric: None, f"early_{metric}": early[at], "early_rows": len(some)}
        return places, dropped

    def _cross_validate(
        self, entry: Entry, places: list[int], rows: Ints, seed: int
    ) -> list[list[Trial]]:
        candidates = [entry.candidates[at] for at in places]
        if entry.halving:
            candidates = [replace(each, optional=True) for each in candidates]
        folds = self.problem.folds(rows, entry.cv, seed)
        if self.problem.splitter.times is not None:  # the earliest know too little to choose by
            folds = [at for at in folds[:-2] if len(at.fit) >= FEWEST_PAST_ROWS] + folds[-2:]
        if len(folds) < 2:
            raise UserError(f"{entry.label}: there are too few rows or groups to tune on.")
        cells, kept = len(candidates), 1 + 2 * len(self.problem.classes)
        work = f"scoring {cells:,} grid cells on {len(rows):,} rows"
        require_memory(8 * kept * cells * len(rows), work, "Use a smaller grid.")
        jobs = [Job(candidates, *fold, seed, self.analyses.validation_curve) for fold in folds]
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
