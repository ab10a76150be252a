"""Notes on the models: what they said themselves, and what a careful reader should know."""

from collections import defaultdict

from mlcli.core.errors import listing
from mlcli.experiment.evaluation import Evaluation
from mlcli.experiment.problem import Problem
from mlcli.experiment.result import ModelResult, Result
from mlcli.metrics.clustering import find_elbow

CLUSTERS = "n_clusters"


def remark_on_models(problem: Problem, result: Result, evaluations: list[Evaluation]) -> None:
    speakers: dict[str, list[str]] = defaultdict(list)
    for evaluation in evaluations:
        for note in (evaluation.failure or evaluation.final).notes:
            speakers[note].append(evaluation.entry.label)
    for note, labels in speakers.items():
        problem.note(f"{listing(labels, most=3)}: {note}")

    for model in result.models:
        if search := model.search:
            if search.rows < len(problem.train):
                problem.note(f"{model.label} was tuned on a sample of {search.rows:,} rows.")
            if "cv" in model.metrics and problem.test is not None:
                problem.note(
                    "A tuned model's cv scores chose it, so they flatter it. Trust its test scores."
                )
    if result.ranked_on == "train" and result.baseline and len(result.models) > 1:
        problem.note("Ranked on training rows, which favours models that memorise. Use --cv 5.")
    _find_elbows(problem, result.usable)


def _find_elbows(problem: Problem, models: list[ModelResult]) -> None:
    """Look for the elbow of every search and sweep over the number of clusters alone."""
    errors: dict[str, dict[int, float | None]] = defaultdict(dict)
    for model in models:
        if model.sweep and list(model.sweep.values) == [CLUSTERS]:
            clusters = model.sweep.values[CLUSTERS]
            errors[model.sweep.family][clusters] = model.metrics["train"].get("sse")
        elif model.search and list(model.search.cells[0].params) == [CLUSTERS]:
            for cell in model.search.cells:
                errors[model.label][cell.params[CLUSTERS]] = cell.scores.get("sse")
    for family, by_count in errors.items():
        points = sorted(
            (count, sse) for count, sse in by_count.items() if count and sse is not None
        )
        elbow = find_elbow([count for count, _ in points], [sse for _, sse in points])
        if elbow is None and len(points) > 2:
            problem.note(f"{family}: SSE falls smoothly as clusters are added, with no elbow.")
        for model in models:
            if family == (model.sweep.family if model.sweep else model.label):
                model.elbow = elbow
