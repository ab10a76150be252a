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


def searched(result: Result, model: ModelResult) -> Study | None:
    if (search := model.search) is None:
        return None
    part = "cv" if result.task in ("regress", "classify") else "train"
    attempts = [Attempt(cell.params, {part: cell.scores}, model) for cell in search.cells]
    best = attempts[search.best]
    defined = best.score(part, search.metric) is not None
    return Study(model.label, search.metric, part, attempts, best if defined else None, True)


def swept(result: Result, model: ModelResult) -> Study | None:
    """The whole sweep to which a model belongs."""
    if model.sweep is None:
        return None
    attempts = [
        Attempt(each.sweep.values, each.metrics, each)
        for each in result.models
        if each.sweep and each.sweep.family == model.sweep.family
    ]
    metric, part = result.metric or "", result.ranked_on or "train"
    ranked = (attempt for attempt in attempts if attempt.score(part, metric) is not None)
    best = min(ranked, key=lambda attempt: attempt.model.rank or 0, default=None)
    return Study(model.sweep.family, metric, part, attempts, best, False)


def sweeps_of(result: Result, models: Sequence[ModelResult]) -> list[Study]:
    families = {model.sweep.family: model for model in models if model.sweep}
    return [study for model in families.values() if (study := swept(result, model))]


def studies_of(result: Result, models: Sequence[ModelResult]) -> list[Study]:
    """Each sweep once, and then each search."""
    searches = [study for model in models if (study := searched(result, model))]
    return sweeps_of(result, models) + searches


def varying(settings: Sequence[dict[str, Any]]) -> list[str]:
    """The options that take several values, or that only some of the settings have."""
    options = dict.fromkeys(option for each in settings for option in each)
    return [
        option
        for option in options
        if len({value_label(each[option]) if option in each else None for each in settings}) > 1
    ]


def written_params(params: dict[str, Any]) -> str:
    return ", ".join(f"{option}={value_label(value)}" for option, value in params.items())


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def order(value: Any) -> tuple[bool, float]:
    """Sorts numbers, and leaves other values after them as they were given."""
    return (False, value) if is_number(value) else (True, 0.0)
