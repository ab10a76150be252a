"""Check a run's requirements: their names before any work, and their values after it."""

from mlcli.config.settings import fault
from mlcli.core.errors import unknown
from mlcli.evaluation.tasks.task import Task
from mlcli.result.document import MODEL_KEYS, RUN_KEYS, requirement_document
from mlcli.result.result import ModelResult, Result, Verdict
lazy from mlcli.result.requirements import NotComputed, Step, parse_requirement

HOW_TO_GET = {
    "train": "this task has no scores",
    "cv": "this run has no cv scores (see --cv; with test rows, a grid's are under search.best)",
    "test": "this run has no test rows (see --test-size)",
}
NOT_BY_SEED = (
    *RUN_KEYS,
    "repeats",
    "rank",
    "tied",
    "elbow",
    "learning_curve",
    "voronoi",
    "preview",
    "explanation",
    "decisive",
    "f_test",
)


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
    whole = requirement_document(result, model)
    by_seed = [requirement_document(result, each) for each in seeds] if len(seeds) > 1 else [whole]
    verdicts = []
    for text in texts:
        requirement = parse_requirement(text)
        root = requirement.path[0]
        subject = None if root in RUN_KEYS else model
        label = subject.label if subject else _model_named(requirement.path, result)
        verdict = Verdict(str(text), label, None, False)
        # A model that failed has no scores to name, which is its failure and not a typo.
        failed = subject is not None and subject.pipeline is None
        try:
            if root not in whole:
                raise NotComputed(f"this run computes no '{root}'.")
            verdict.actual = requirement.actual([whole] if root in NOT_BY_SEED else by_seed)
            met = requirement.is_met_by(verdict.actual)
            verdict.met = met and not (failed and root in HOW_TO_GET)
        except NotComputed as problem:
            verdict.error = None if failed else str(problem)
        verdicts.append(verdict)
    return verdicts


def _model_named(path: tuple[Step, ...], result: Result) -> str | None:
    """The model that a path such as models["svm"].rank is about."""
    labels = [model.label for model in result.models]
    match path:
        case ("models", str(label), *_) if label in labels:
            return label
        case ("models", int(place), *_) if -len(labels) <= place < len(labels):
            return labels[place]
    return None
