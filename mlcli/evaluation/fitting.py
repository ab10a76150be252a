"""Carry out a job: prepare the rows, fit, add the stages and predict, sharing what work can be."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import chain
from typing import Self

import numpy as np
from msgspec import structs

from mlcli.algorithms.model import Context, Prediction, Supervised
from mlcli.config.plan import Candidate
from mlcli.config.threshold import ThresholdRule
from mlcli.core.arrays import Array, Floats, Ints
from mlcli.core.compiled import repeated
from mlcli.core.errors import UserError
from mlcli.core.limits import require_memory
from mlcli.core.notes import Note, remark, warning
from mlcli.core.parallel import parallel_map
from mlcli.core.progress import Progress
from mlcli.evaluation.jobs import Job, Outcome, Part, Trial
from mlcli.evaluation.problem import Problem
from mlcli.metrics.thresholds import choose_cut
from mlcli.pipeline.pipeline import Pipeline
from mlcli.pipeline.preparation import prepare
from mlcli.pipeline.stages import AllClasses, AnyStage, LogTarget, Threshold
from mlcli.pipeline.steps.step import Training


@np.errstate(all="ignore")
def run_job(
    problem: Problem, job: Job, threads: bool = False, progress: Progress | None = None
) -> list[Trial]:
    """A trial for each candidate."""
    trials: dict[int, Trial] = {}
    for alike in _grouped(job.candidates, lambda each: each.preparation):
        try:
            attempt = _PreparedRows(problem, job, alike[0], progress or Progress()).try_path
        except UserError as refusal:
            trials.update(zip(map(id, alike), _skipped(alike, refusal), strict=True))
            continue
        paths = _grouped(alike, _path_key)
        with repeated(len(paths)):
            done = parallel_map(attempt, paths) if threads else list(map(attempt, paths))
        trials.update(zip(map(id, chain(*paths)), chain(*done), strict=True))
    return [trials[id(candidate)] for candidate in job.candidates]


def paths_of(candidates: Iterable[Candidate]) -> list[list[Candidate]]:
    """The groups that are fitted together, in the order in which `run_job` takes them."""
    prepared_alike = _grouped(candidates, lambda each: each.preparation)
    return [*_grouped(alike, _path_key) for alike in prepared_alike]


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

    def __init__(self, problem: Problem, job: Job, like: Candidate, progress: Progress) -> None:
        self.problem, self.job, self.progress, data = problem, job, progress, problem.data
        self.y: Array = np.empty(0, np.int64) if data.y is None else data.y[job.fit_rows]
        self.stages: list[AnyStage] = []
        if like.log_target:
            self.stages.append(LogTarget(float(problem.y.min() == 0)))
        classes = problem.classes if problem.classifying else ()
        if classes and not (seen := np.bincount(self.y, minlength=len(classes)) > 0).all():
            self.stages.append(AllClasses(seen))
            classes = tuple(np.array(classes, dtype=object)[seen])
        for stage in reversed(self.stages):
            self.y = stage.target(self.y)

        splitter = problem.splitter.of_rows(job.fit_rows)
        positive = int(problem.positive is None or problem.classes[problem.positive] != classes[0])
        context = Context(job.seed, classes=classes, positive=positive, splitter=splitter)
        columns = problem.columns(like.features)
        known = self.y if issubclass(like.recipe.model, Supervised) else np.empty(0)
        adds, clustering = problem.task not in ("cluster", "reduce"), problem.task == "cluster"
        training = Training(
            like.preprocess, known, context, *like.takes, adds, clustering, data.documents
        )
        self.preparation, self.X, self.context = prepare(data.X, job.fit_rows, columns, training)
        self._held_X: Floats | None = None

    def held_X(self) -> Floats:
        """Prepared after the first fit, whose peak of memory it would otherwise add to."""
        if self._held_X is None:
            self._held_X = self.preparation.apply(self.problem.data.X, self.job.held_rows)
        return self._held_X

    def try_path(self, path: list[Candidate]) -> list[Trial]:
        try:
            return self._fit_and_predict(path)
        except UserError as refusal:
            return _skipped(path, refusal)
        finally:
            self.progress.advance(len(path))

    def _fit_and_predict(self, path: list[Candidate]) -> list[Trial]:
        job, kind = self.job, path[0].recipe.model
        if job.held_rows is not None and not kind.takes_new_rows:
            raise UserError("it cannot place new rows, such as test rows.")
        rows, classes = len(self.X), len(self.context.classes)
        work = f"scoring {rows:,} rows for each of {classes:,} classes"
        require_memory(
            16 * rows * classes, work, "Merge rare classes, or use a sample of the rows."
        )
        models = [candidate.recipe.build(self.context) for candidate in path]
        if len(self.context.classes) == 1:
            kind, models = _OnlyClass, [_OnlyClass() for _ in path]
        kind.fit_path(models, self.X, self.y)
        pipelines = [Pipeline(self.preparation, model, self.stages) for model in models]
        trials = [
            Trial(at.model.status_, at.model.notes_, at if job.keep else None) for at in pipelines
        ]
        sound = [at for at, model in enumerate(models) if model.status_ != "diverged"]
        if sound and (rule := path[0].threshold):
            inner = (
                self._out_of_fold([path[at] for at in sound]) if rule.metric else [[]] * len(sound)
            )
            for at, outcomes in zip(sound, inner, strict=True):
                stage, notes = self._threshold(rule, pipelines[at], outcomes)
                pipelines[at].stages = [*self.stages, stage]
                trials[at].notes = [*trials[at].notes, *notes]

        def score(
            predict: Callable[..., list[Prediction]], rows: Ints, X: Floats, part: Part
        ) -> None:
            for at, raw in zip(sound, predict([models[at] for at in sound], X), strict=True):
                seen = job.keep and not isinstance(models[at], Supervised)
                extras = (X, models[at].describe()) if seen else (None, None)
                outcome = Outcome(rows, pipelines[at].finish(raw), part, *extras)
                setattr(trials[at], "train" if part == "train" else "held", outcome)

        if sound and job.score_training:
            score(kind.predict_training_path, job.fit_rows, self.X, "train")
        if sound and job.held_rows is not None:
            score(kind.predict_path, job.held_rows, self.held_X(), job.held_part)
        return trials

    def _out_of_fold(self, path: list[Candidate]) -> list[list[Outcome]]:
        """Each candidate's predictions for this job's training rows, by fits that left them out."""
        rows, plain = self.job.fit_rows, [replace(each, threshold=None) for each in path]
        folds = self.context.inner_folds(len(rows), self.y)
        jobs = [Job(plain, rows[fit], rows[held], self.job.seed) for fit, held in folds]
        with repeated(len(jobs)):
            by_fold = [run_job(self.problem, job) for job in jobs]
        return [[held for fold in by_fold if (held := fold[at].held)] for at in range(len(path))]

    def _threshold(
        self, rule: ThresholdRule, pipeline: Pipeline, outcomes: list[Outcome]
    ) -> tuple[Threshold, list[Note]]:
        positive, model = self.problem.positive or 0, pipeline.model
        has_chances = model.predict(self.X[:1]).probabilities is not None
        if rule.metric is None:
            if not has_chances:
                raise UserError(
                    "it gives no probabilities to cut. Tune its threshold instead, as with "
                    "--threshold f1."
                )
            return Threshold(positive, rule.level or 0.5, True), []
        if not outcomes:
            raise UserError("there are too few rows to choose a threshold on.")
        # Probabilities that come only on request must not move the cut.
        stage = Threshold(positive, 0.0, has_chances and not hasattr(model.options, "probability"))
        scores = np.concatenate([stage.score(each.prediction) for each in outcomes])
        actual = np.concatenate([self.problem.y[each.rows] for each in outcomes])
        stage.cut, reached = choose_cut(actual == positive, scores, rule.metric, rule.level)
        missed = f"No threshold reaches {rule.metric} {rule.level}, so it has the nearest."
        return stage, [] if reached else [warning("floor-missed", missed)]


class _OnlyClass(Supervised):
    """Training rows of one class leave nothing to learn."""

    def fit(self, X: Floats, y: Array) -> Self:
        return self

    def predict(self, X: Floats) -> Prediction:
        return Prediction.from_probabilities(np.ones((len(X), 1)))
