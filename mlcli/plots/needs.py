"""Why a result cannot have a figure. Each answer finishes "No such figure: ...", full stop aside."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mlcli.experiment.result import ModelResult, Result

Need = Callable[["Result", "ModelResult | None"], str | None]


def fit(result: Result, model: ModelResult | None) -> str | None:
    if model is None:
        return "this run fitted no model"
    if model.pipeline is not None:
        return None
    if model.status == "diverged":
        return f"{model.label} diverged, so run it again with a smaller learning_rate"
    return f"{model.label} was skipped"


def rows(result: Result, model: ModelResult | None) -> str | None:
    return "this run has no data, so plot a data set instead" if result.sample is None else None
