"""Check a run's requirements: their names before any work, and their values after it."""

from typing import Any

from mlcli.core.errors import unknown
from mlcli.experiment.requirements import NotComputed, parse_requirement
from mlcli.experiment.result import ModelResult, Result, Verdict
from mlcli.experiment.settings import fault
from mlcli.experiment.tasks import Task
from mlcli.experiment.views import MODEL_KEYS, RUN_KEYS, requirement_view

HOW_TO_GET = {
    "train": "this task has no scores",
    "cv": "this run does not cross-validate (see --cv)",
    "test": "this run has no test rows (see --test-size)",
}


def check_names(texts: tuple[str, ...], task: Task, parts: list[str]) -> None:
    """Refuse a requirement that is malformed or names a score that will not be computed."""
    for text in texts:
        root, *rest = parse_requirement(text).path
        problem = None
        if root in task.metrics:
            problem = f"say which {root}: {' or '.join(f'{part}.{root}' for part in parts)}."
        elif root in HOW_TO_GET and root not in parts:
            problem = f"{HOW_TO_GET[str(root)]}."
        elif root in parts and rest and isinstance(rest[0], str):
            if rest[0].removesuffix("_sd").removeprefix("train_") not in task.metrics:
                problem = unknown("metric", rest[0], task.metrics)
        elif root not in (*MODEL_KEYS, *RUN_KEYS):
            problem = unknown("name", str(root), (*MODEL_KEYS, *RUN_KEYS))
        if problem:
            raise fault(text, f"requirement '{text}': {problem}")


def judge(
    texts: tuple[str, ...], result: Result, model: ModelResult | None, seeds: list[ModelResult]
) -> list[Verdict]:
    """Judge requirements on `model`, or on the median of `seeds` if it was fitted with several."""
    if not texts:
        return []
    views = [requirement_view(result, model)]
    by_seed = [requirement_view(result, each) for each in seeds] if len(seeds) > 1 else views
    verdicts = []
    for text in texts:
        requirement = parse_requirement(text)
        root = requirement.path[0]
        about_the_run = root in RUN_KEYS
        label = None if about_the_run or model is None else model.label
        actual: Any = None
        try:
            from_seeds = not about_the_run and root not in _FIRST_SEED_ONLY
            actual = requirement.actual(by_seed if from_seeds else views)
            verdicts.append(Verdict(str(text), label, actual, requirement.is_met_by(actual)))
        except NotComputed as problem:
            # A model that failed has no results to name, which is its failure and not a typo.
            failed = model is not None and model.pipeline is None and not about_the_run
            verdicts.append(
                Verdict(str(text), label, None, False, None if failed else str(problem))
            )
    return verdicts


_FIRST_SEED_ONLY = ("repeats", "rank", "tied", "elbow", "learning_curve", "voronoi", "preview")
