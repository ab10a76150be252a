"""Turn an entry's evaluation into its record in the Result."""

import numpy as np

from mlcli.algorithms.findings import Findings
from mlcli.algorithms.splitter import sample_rows
from mlcli.config.recipes import written_out
from mlcli.core.arrays import Array, Floats, Ints
from mlcli.evaluation.jobs import Outcome
from mlcli.evaluation.problem import Problem
from mlcli.evaluation.scoring import Evaluation, score_parts
from mlcli.evaluation.search import Searcher
from mlcli.evaluation.tasks.diagnostics import roc
from mlcli.pipeline.pipeline import Pipeline
from mlcli.pipeline.residuals import Residuals
from mlcli.pipeline.stages import Threshold
from mlcli.result.result import ModelResult, Scores, Sweep

KEPT_ERRORS = 10_000
MOST_PARTS = 10
LEVEL = 0.95  # of the intervals for a config's new rows


def record(
    searcher: Searcher, evaluation: Evaluation, sample: Ints, new_rows: Floats | None
) -> ModelResult:
    task, problem, entry = searcher.task, searcher.problem, evaluation.entry
    settings = written_out(evaluation.candidate.recipe)
    nested = {key: settings[key] for key in ("base", "members") if key in settings}
    names = problem.data.schema.names
    result = ModelResult(
        str(entry.name),
        entry.label,
        settings["params"] | nested | evaluation.candidate.values | entry.swept,
        (evaluation.failure or evaluation.final).status,
        features=[names[column] for column in problem.sources(evaluation.candidate.features)],
        search=evaluation.search,
        sweep=Sweep(entry.family, entry.swept) if entry.swept else None,
    )
    pipeline = evaluation.final.pipeline
    if pipeline is not None:
        model = pipeline.model
        result.history = [float(cost) for cost in model.history_]
        result.history_label, result.step_label = model.history_label, model.step_label
        findings = model.describe()
        result.findings = Findings(descent=findings.descent) if evaluation.failure else findings
    if pipeline is None or evaluation.failure:
        result.metrics = _undefined_metrics(searcher, evaluation)
        return result

    parts = evaluation.parts
    result.pipeline = pipeline
    result.metrics, result.folds = score_parts(task, problem, parts)
    if searcher.metric and "cv" in parts:
        result.metrics["cv"] |= searcher.training_scores(evaluation.folds, searcher.metric)
    result.scored_on = evaluation.scored_on
    if result.search and evaluation.search_folds:
        result.search.winner = score_parts(task, problem, {"cv": evaluation.search_folds})[0]["cv"]
        if (
            problem.classifying
            and "cv" not in parts
            and (curves := roc(problem, evaluation.search_folds))
        ):
            result.roc["search"] = curves
    result.threshold = next((at.cut for at in pipeline.stages if isinstance(at, Threshold)), None)
    task.diagnose(problem, parts, result)
    result.sample_fitted = _at_rows(problem, parts["train"] + parts.get("test", []), sample)
    scored, held_out = parts[result.scored_on], result.scored_on != "train"
    if task.target == "number":
        result.sample_held_out = _at_rows(problem, scored, sample)
        pipeline.residuals = _residuals(problem, pipeline, scored) if held_out else None
    elif held_out and all(each.prediction.scores is not None for each in scored):
        result.sample_held_out = _at_rows(problem, scored, sample, "scores")
    if new_rows is not None and pipeline.model.takes_new_rows:
        result.predict = task.readable(problem.data.schema, pipeline.predict(new_rows).values)
        if pipeline.model.intervals(pipeline.preparation.apply(new_rows), LEVEL):
            bounds, _ = pipeline.intervals(new_rows, LEVEL)
            result.intervals = {name: values.tolist() for name, values in bounds.items()}
    return result


def _undefined_metrics(searcher: Searcher, evaluation: Evaluation) -> dict[str, Scores]:
    parts = {
        "train": True,
        "cv": evaluation.entry.cv.folds
        and not (evaluation.search and searcher.problem.test is not None),
        "test": searcher.problem.test is not None,
    }
    return {part: dict.fromkeys(searcher.task.metrics) for part, asked in parts.items() if asked}


def _residuals(problem: Problem, pipeline: Pipeline, outcomes: list[Outcome]) -> Residuals:
    errors = np.concatenate(
        [
            pipeline.target(problem.y[at.rows]) - pipeline.target(at.prediction.values)
            for at in outcomes
        ]
    )
    parts = np.repeat(np.arange(len(outcomes)), [len(each.rows) for each in outcomes])
    if not 1 < len(outcomes) <= MOST_PARTS:
        parts = np.arange(len(errors)) * MOST_PARTS // len(errors)
    kept = sample_rows(len(errors), KEPT_ERRORS)
    return Residuals(errors[kept], parts[kept])


def _at_rows(problem: Problem, outcomes: list[Outcome], rows: Ints, part: str = "values") -> Array:
    """That `part` of the predictions for `rows`, NaN for any that `outcomes` lack."""
    like = getattr(outcomes[0].prediction, part)
    values = np.full((len(rows), *like.shape[1:]), np.nan if like.dtype.kind == "f" else -1)
    place = np.full(len(problem.data.X), -1)
    place[rows] = np.arange(len(rows))
    for outcome in outcomes:
        wanted = np.flatnonzero(place[outcome.rows] >= 0)
        values[place[outcome.rows[wanted]]] = getattr(outcome.prediction, part)[wanted]
    return values
