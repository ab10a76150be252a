"""A job fits candidates on some rows and predicts others, sharing the work they have in common.

Jobs, problems and trials are plain data: they give the same bits after pickling, in any process.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
from msgspec import structs

from mlcli.algorithms.findings import Findings
from mlcli.algorithms.model import Context, Model, Prediction, Supervised
from mlcli.config.plan import Candidate
from mlcli.core.arrays import Array, Floats, Ints
from mlcli.core.compiled import repeated
from mlcli.core.errors import UserError
from mlcli.core.notes import Note, remark
from mlcli.core.parallel import parallel_map
from mlcli.evaluation.problem import Problem
from mlcli.pipeline.pipeline import Pipeline
from mlcli.pipeline.preparation import prepare
from mlcli.pipeline.stages import AllClasses, AnyStage
from mlcli.pipeline.steps.step import Training

Part = Literal["train", "cv", "test"]


class Outcome(NamedTuple):
    """Predictions for some rows of the data."""

    rows: Ints
    prediction: Prediction
    part: Part
    X: Floats | None = None  # as the model saw them, for scoring a model that has no target
    findings: Findings | None = None  # likewise


@dataclass
class Trial:
    status: str
    notes: Sequence[Note] = ()
    train: Outcome | None = None
    held: Outcome | None = None
    pipeline: Pipeline | None = None


class Job(NamedTuple):
    candidates: Sequence[Candidate]
    fit_rows: Ints
    held_rows: Ints | None
    seed: int
    held_part: Part = "cv"
    score_training: bool = False
    keep: bool = False  # the fitted pipelines, and the rows as the model saw them


@np.errstate(all="ignore")
def run_job(
    problem: Problem,
    job: Job,
    *,
    threads: bool = False,
    advance: Callable[[int], None] | None = None,
) -> list[Trial]:
    """A trial for each candidate. `advance` is told how many more are done."""

    def attempt(prepared: _PreparedRows, path: list[Candidate]) -> list[Trial]:
        trials = prepared.try_path(path)
        if advance:
            advance(len(path))
        return trials

    trials: dict[int, Trial] = {}
    for alike in _grouped(job.candidates, lambda each: each.preparation):
        try:
            fit = partial(attempt, _PreparedRows(problem, job, alike[0]))
        except UserError as refusal:
            trials.update(zip(map(id, alike), _skipped(alike, refusal), strict=True))
            continue
        paths = _grouped(alike, _path_key)
        with repeated(len(paths)):
            for path, done in zip(
                paths, (parallel_map if threads else map)(fit, paths), strict=True
            ):
                trials.update(zip(map(id, path), done, strict=True))
    return [trials[id(candidate)] for candidate in job.candidates]


def _skipped(candidates: list[Candidate], refusal: UserError) -> list[Trial]:
    for candidate in candidates:
        if not candidate.optional:
            raise UserError(f"{candidate.recipe.label}: {refusal}") from None
    return [Trial("skipped", [remark("skipped", f"Skipped: {refusal}")]) for _ in candidates]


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
        self.stages: list[AnyStage] = []
        classes = problem.classes if problem.classifying else ()
        if classes and not (seen := np.bincount(self.y, minlength=len(classes)) > 0).all():
            self.stages.append(AllClasses(seen))
            classes = tuple(np.array(classes, dtype=object)[seen])
        for stage in reversed(self.stages):
            self.y = stage.target(self.y)

        context = Context(
            job.seed, classes=classes, splitter=problem.splitter.of_rows(job.fit_rows)
        )
        known = self.y if issubclass(like.recipe.model, Supervised) else np.empty(0)
        training = Training(like.preprocess, known, context, like.keeps_gaps, like.keeps_categories)
        self.preparation, self.X, self.context = prepare(
            data.X, job.fit_rows, problem.columns(like.features), training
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
            pipeline = Pipeline(self.preparation, model, self.stages)
            trial = Trial(model.status_, model.notes_, pipeline=pipeline if job.keep else None)
            if model.status_ != "diverged":
                if on_training:
                    trial.train = self._outcome(
                        Outcome(job.fit_rows, on_training.pop(0), "train", self.X), pipeline
                    )
                if on_held and job.held_rows is not None:
                    trial.held = self._outcome(
                        Outcome(job.held_rows, on_held.pop(0), job.held_part, self.held_X), pipeline
                    )
            trials.append(trial)
        return trials

    def _outcome(self, raw: Outcome, pipeline: Pipeline) -> Outcome:
        prediction = pipeline.finish(raw.prediction)
        if self.job.keep and not isinstance(pipeline.model, Supervised):
            return raw._replace(prediction=prediction, findings=pipeline.model.describe())
        return Outcome(raw.rows, prediction, raw.part)

    def _only_class(self) -> Trial:
        """A fold with one class has nothing to learn, and can only predict that class."""
        job, pipeline = self.job, Pipeline(self.preparation, Model(), self.stages)

        def outcome(rows: Ints, part: Part) -> Outcome:
            certain = Prediction.from_probabilities(np.ones((len(rows), 1)))
            chances = pipeline.finish(certain).probabilities
            assert chances is not None
            return Outcome(rows, Prediction.from_probabilities(chances), part)

        held = None if job.held_rows is None else outcome(job.held_rows, job.held_part)
        return Trial("converged", (), outcome(job.fit_rows, "train"), held)
