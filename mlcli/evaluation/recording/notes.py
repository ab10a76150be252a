"""Notes on the models: what they said themselves, and what a careful reader should know."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from mlcli.core.errors import listing
from mlcli.core.notes import Note, remark
from mlcli.data.names import quoted
from mlcli.evaluation.problem import Problem
from mlcli.evaluation.scoring import Evaluation
from mlcli.result.result import ModelResult, Result
lazy from mlcli.metrics.clustering import find_elbow, real_clusters

LARGE_FEATURE = 100  # standardised features stay far below this


def note_on_models(problem: Problem, result: Result, evaluations: list[Evaluation]) -> None:
    notes = problem.notes
    if result.metric not in ("accuracy", "errors") or "threshold" in result.config:
        notes[:] = [note for note in notes if note.code != "accuracy-misleads"]
    if result.leader:
        _doubt_clusters(problem, result.leader)
    speakers: dict[Note, list[str]] = defaultdict(list)
    for evaluation in evaluations:
        for note in (evaluation.failure or evaluation.final).notes:
            speakers[note].append(evaluation.entry.label)
    for model in result.models:
        if unread := _unread_words(model):
            speakers[unread].append(model.label)
    for note, labels in speakers.items():
        notes.add(note.about(listing(labels, most=3)))

    for evaluation, model in zip(evaluations, result.models, strict=True):
        if model.status == "diverged" and evaluation.candidate.preprocess.scale == "none":
            _blame_scale(problem, problem.sources(evaluation.candidate.features))
        if search := model.search:
            if search.rows < len(problem.train):
                notes.remark(
                    "sampled", f"{model.label} was tuned on a sample of {search.rows:,} rows."
                )
            if model.pipeline and search.cells[search.best].scores.get(search.metric) is None:
                notes.warn(
                    "undefined-metric",
                    f"{model.label}: {search.metric} is undefined, so the first cell won.",
                )
    if result.ranked_on == "train" and result.baseline and len(result.models) > 1:
        notes.warn(
            "ranked-on-training",
            "Ranked on training rows, which favours models that memorise. Use --cv 5.",
        )
    leader, part, metric = result.leader, str(result.ranked_on), str(result.metric)
    if result.best and result.usable[1:] and leader and leader.metrics[part].get(metric) is None:
        notes.warn(
            "undefined-metric", f"No model has a {part}.{metric}, so the first stands as best."
        )
    _find_elbows(problem, [model for model in result.usable if model.sought_elbow])


def _doubt_clusters(problem: Problem, model: ModelResult) -> None:
    found, pipeline = model.findings.clusters, model.pipeline
    if model.clear_clusters is not False or model.sweep or not (found and pipeline):
        return
    if any(note.code == "no-clusters" for note in pipeline.model.notes_):
        return  # the model has said so itself
    scores = model.repeats.first if model.repeats else model.metrics
    if (silhouette := scores["train"]["silhouette"]) is not None:
        why = (
            f"structureless data of the same shape, cut into {len(found.sizes)}, scores about as "
            f"well as its silhouette of {silhouette:.2f}"
        )
    elif len(real_clusters(found.sizes)) < len(found.sizes):
        why = "it splits off only a few rows"
    else:
        why = "the silhouette is undefined"
    problem.notes.warn("no-clusters", f"{model.label} finds no clear clusters: {why}.")


def _unread_words(model: ModelResult) -> Note | None:
    step = model.pipeline.preparation.words if model.pipeline else None
    if step is None:
        return None
    read, known = sum(map(len, step.vocabularies)), step.seen
    which = "commonest" if step.sparse else "most telling"
    text = f"Only the {read:,} {which} of {known:,} words are read."
    return remark("some-words", text) if read < known else None


def _blame_scale(problem: Problem, columns: Iterable[int]) -> None:
    """The largest feature limits the step, so an unscaled one is the usual cause of divergence."""
    X, names = problem.data.X, problem.data.schema.names
    numbers = set(columns) - set(problem.data.schema.text_columns)
    sizes = ((np.fmax.reduce(np.abs(X[:, at]), initial=0.0), at) for at in numbers)
    size, column = max(sizes, default=(0.0, 0))
    if size > LARGE_FEATURE:
        problem.notes.remark(
            "unscaled",
            f"The features are unscaled and {quoted(names[column])} reaches {size:g}, which "
            "allows only tiny steps. With --scale standard, larger rates work.",
        )


def _find_elbows(problem: Problem, models: list[ModelResult]) -> None:
    families: dict[str, list[ModelResult]] = defaultdict(list)
    for model in models:
        families[model.sweep.family if model.sweep else model.label].append(model)
    for family, members in families.items():
        errors = {count: sse for model in members for count, sse in _errors(model) if count}
        counts = sorted(count for count, sse in errors.items() if sse is not None)
        elbow = find_elbow(counts, [errors[count] for count in counts])
        if elbow is None and len(counts) > 2:
            problem.notes.remark(
                "no-elbow", f"{family}: SSE falls smoothly as clusters are added, with no elbow."
            )
        for model in members:
            model.elbow = elbow


def _errors(model: ModelResult) -> list[tuple[Any, Any]]:
    """Each number of clusters that the model tried, with its SSE."""
    if model.sweep:
        return [(next(iter(model.sweep.values.values())), model.metrics["train"]["sse"])]
    cells = model.search.cells if model.search else []
    return [(next(iter(cell.params.values())), cell.scores.get("sse")) for cell in cells]
