"""Sweeps and searches in one form: the values that were tried, and how each scored."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from mlcli.core.text import value_label
from mlcli.result.result import ModelResult, Result, Scores


class Attempt(NamedTuple):
    params: dict[str, Any]
    metrics: dict[str, Scores]  # by part
    model: ModelResult  # of a sweep, the one with these values; of a search, the winner

    def score(self, part: str, metric: str) -> float | None:
        """Training scores are the folds' where they were kept, to match the held-out ones."""
        in_folds = self.metrics.get("cv", {})
        if part == "train" and f"train_{metric}" in in_folds:
            return in_folds[f"train_{metric}"]
        return self.metrics.get(part, {}).get(metric)


class Study(NamedTuple):
    label: str
    metric: str
    part: str  # on which the attempts were compared
    attempts: list[Attempt]
    best: Attempt | None
    searched: bool  # or swept

    @property
    def options(self) -> list[str]:
        return varying([attempt.params for attempt in self.attempts])

    def along(self, option: str) -> list[Attempt]:
        """The attempts that set `option`, in the order of its values."""
        having = (attempt for attempt in self.attempts if option in attempt.params)
        return sorted(having, key=lambda attempt: order(attempt.params[option]))


def sweeps_of(result: Result, models: Sequence[ModelResult]) -> list[Study]:
    """Each whole sweep to which one of the models belongs."""
    metric, part, studies = result.metric or "", result.ranked_on or "train", []
    for family in dict.fromkeys(model.sweep.family for model in models if model.sweep):
        attempts = [
            Attempt(each.sweep.values, each.metrics, each)
            for each in result.models
            if each.sweep and each.sweep.family == family
        ]
        ranked = (attempt for attempt in attempts if attempt.score(part, metric) is not None)
        best = min(ranked, key=lambda attempt: attempt.model.rank or 0, default=None)
        studies.append(Study(family, metric, part, attempts, best, False))
    return studies


def studies_of(result: Result, models: Sequence[ModelResult]) -> list[Study]:
    """Each sweep once, and then each search."""
    studies = sweeps_of(result, models)
    part = "cv" if result.task in ("regress", "classify") else "train"
    for model in models:
        if search := model.search:
            attempts = [Attempt(cell.params, {part: cell.scores}, model) for cell in search.cells]
            winner = attempts[search.best]
            best = None if winner.score(part, search.metric) is None else winner
            studies.append(Study(model.label, search.metric, part, attempts, best, True))
    return studies


def varying(settings: Sequence[dict[str, Any]]) -> list[str]:
    """The options that take several values, or that only some of the settings have."""
    options = dict.fromkeys(option for each in settings for option in each)
    return [
        option
        for option in options
        if len({value_label(each[option]) if option in each else None for each in settings}) > 1
    ]


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def order(value: Any) -> tuple[bool, float]:
    """Sorts numbers, and leaves other values after them as they were given."""
    return (False, value) if is_number(value) else (True, 0.0)
