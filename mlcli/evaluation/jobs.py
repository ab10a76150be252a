"""Fit candidates on some rows and predict others, sharing whatever work they have in common."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
from msgspec import structs

from mlcli.algorithms.model import INNER_FOLDS, Context, Model, Prediction, Supervised
from mlcli.algorithms.splitter import assign_folds
from mlcli.config.plan import Candidate
from mlcli.core.arrays import Array, Floats, Ints
from mlcli.core.compiled import repeated
from mlcli.core.errors import UserError
from mlcli.core.parallel import parallel_map
from mlcli.core.progress import progress
from mlcli.data.names import match_column
from mlcli.evaluation.problem import Problem
from mlcli.pipeline.pipeline import Pipeline
from mlcli.pipeline.preparation import prepare
from mlcli.pipeline.steps.step import Columns

Item = TypeVar("Item")
Done = TypeVar("Done")

WORTH_THREADS = 100_000  # cells of X to fit; on less, threads only queue for the interpreter


class Outcome(NamedTuple):
    """Predictions for some rows of the data."""

    rows: Ints
    prediction: Prediction
    X: Floats | None = None  # as the model saw them, where scoring needs that
    model: Model | None = None


@dataclass
class Trial:
    status: str
    notes: Sequence[str] = ()
    train: Outcome | None = None
    held: Outcome | None = None
    pipeline: Pipeline | None = None


class Job(NamedTuple):
    candidates: Sequence[Candidate]
    fit_rows: Ints
    held_rows: Ints | None
    seed: int
    score_training: bool = False
    keep: bool = False  # the fitted pipelines, and the rows as the model saw them


def run_jobs(problem: Problem, jobs: Sequence[Job]) -> list[list[Trial]]:
    """For each job, a trial for each of its candidates."""
    fits = sum(len(job.candidates) * len(job.fit_rows) for job in jobs)
    worth_threads = fits * problem.data.X.shape[1] >= WORTH_THREADS
    with repeated(len(jobs)), np.errstate(all="ignore"):
        return _map(lambda job: _run_job(problem, job, worth_threads), jobs, worth_threads)


def source_columns(problem: Problem, candidate: Candidate) -> tuple[int, ...]:
    names = problem.data.schema.names
    chosen = dict.fromkeys(match_column(given, names) for given in candidate.features)
    return tuple(chosen or range(len(names)))


def _map(function: Callable[[Item], Done], items: Iterable[Item], threads: bool) -> list[Done]:
    return parallel_map(function, items) if threads else [function(item) for item in items]


def _run_job(problem: Problem, job: Job, threads: bool) -> list[Trial]:
    trials: dict[int, Trial] = {}
    for alike in _grouped(job.candidates, lambda each: (each.features, each.preprocess)):
        try:
            prepared = _PreparedRows(problem, job, alike[0])
        except UserError as refusal:
            trials.update(zip(map(id, alike), _skipped(alike, refusal), strict=True))
            continue
        paths = _grouped(alike, _path_key)
        with repeated(len(paths)):
            for path, done in zip(paths, _map(prepared.try_path, paths, threads), strict=True):
                trials.update(zip(map(id, path), done, strict=True))
    return [trials[id(candidate)] for candidate in job.candidates]


def _skipped(candidates: list[Candidate], refusal: UserError) -> list[Trial]:
    for candidate in candidates:
        if not candidate.optional:
            raise UserError(f"{candidate.recipe.label}: {refusal}") from None
    return [Trial("skipped", [f"Skipped: {refusal}"]) for _ in candidates]


def _grouped(
    candidates: Iterable[Candidate], key: Callable[[Candidate], object]
) -> list[list[Candidate]]:
    groups = defaultdict(list)
    for candidate in candidates:
        groups[key(candidate)].append(candidate)
    return list(groups.values())


def _path_key(candidate: Candidate) -> object:
    """Equal for candidates that differ only in options along which their model shares work."""
    recipe = candidate.recipe
    if not recipe.model.path_options:
        return id(candidate)
    fixed = structs.asdict(recipe.options) | dict.fromkeys(recipe.model.path_options)
    return recipe.model, repr(fixed), repr(recipe.members), candidate.optional


class _PreparedRows:
    """A job's rows, prepared once for all the candidates that prepare them alike."""

    def __init__(self, problem: Problem, job: Job, like: Candidate) -> None:
        self.job = job
        data = problem.data
        self.y: Array = np.empty(0, np.int64) if data.y is None else data.y[job.fit_rows]
        self.seen = None
        classes = problem.classes if problem.classifying else ()
        if classes and not (seen := np.bincount(self.y, minlength=len(classes)) > 0).all():
            self.seen, self.y = seen, (np.cumsum(seen) - 1)[self.y]
            classes = tuple(np.array(classes, dtype=object)[seen])

        sources = source_columns(problem, like)
        features = [data.schema.features[column] for column in sources]
        names, folds = tuple(feature.name for feature in features), None
        if data.groups is not None:
            labels, groups = self.y if classes else None, data.groups[job.fit_rows]
            folds = assign_folds(len(groups), INNER_FOLDS, job.seed, labels, groups)
        columns = Columns(
            Context(job.seed, names, classes, fold_of_row=folds),
            tuple(feature.levels for feature in features),
        )
        self.preparation, self.X, self.context = prepare(
            data.X, job.fit_rows, sources, columns, like.preprocess
        )
        held = job.held_rows
        self.held_X = None if held is None else self.preparation.apply(data.X, held)

    def try_path(self, path: list[Candidate]) -> list[Trial]:
        try:
            if len(self.context.classes) == 1:
                return [self._only_class() for _ in path]
            return self._fit_and_predict(path)
        except UserError as refusal:
            return _skipped(path, refusal)
        finally:
            progress.done += len(path)

    def _fit_and_predict(self, path: list[Candidate]) -> list[Trial]:
        job, kind = self.job, path[0].recipe.model
        if self.held_X is not None and not kind.takes_new_rows:
            raise UserError("it cannot place new rows, such as test rows.")
        models = [candidate.recipe.build(self.context) for candidate in path]
        kind.fit_path(models, self.X, self.y)
        sound = [model for model in models if model.status_ != "diverged"]
        on_training: list[Prediction] = []
        on_held: list[Prediction] = []
        if job.score_training and sound:
            on_training = kind.predict_training_path(sound, self.X)
        if self.held_X is not None and sound:
            on_held = kind.predict_path(sound, self.held_X)

        trials = []
        for model in models:
            pipeline = Pipeline(self.preparation, model, self.seen)
            trial = Trial(model.status_, model.notes_, pipeline=pipeline if job.keep else None)
            if model.status_ != "diverged":
                if on_training:
                    trial.train = self._outcome(job.fit_rows, on_training.pop(0), self.X, pipeline)
                if on_held and job.held_rows is not None:
                    trial.held = self._outcome(job.held_rows, on_held.pop(0), self.held_X, pipeline)
            trials.append(trial)
        return trials

    def _outcome(
        self, rows: Ints, prediction: Prediction, X: Floats | None, pipeline: Pipeline
    ) -> Outcome:
        prediction = pipeline.among_all_classes(prediction)
        if self.job.keep and not isinstance(pipeline.model, Supervised):
            return Outcome(rows, prediction, X, pipeline.model)
        return Outcome(rows, prediction)

    def _only_class(self) -> Trial:
        """A fold with one class has nothing to learn, and can only predict that class."""

        def outcome(rows: Ints) -> Outcome:
            assert self.seen is not None
            certain = np.tile(self.seen.astype(float), (len(rows), 1))
            return Outcome(rows, Prediction.from_probabilities(certain))

        held = self.job.held_rows
        return Trial(
            "converged", (), outcome(self.job.fit_rows), None if held is None else outcome(held)
        )
