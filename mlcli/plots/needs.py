"""Why a result cannot have a figure. Each answer follows the words "No such figure:"."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mlcli.result.result import ModelResult, Result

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


def two_columns(result: Result, model: ModelResult | None) -> str | None:
    schema = result.schema
    if schema is not None and len(schema.features) + bool(schema.target) < 2:
        return "the data has only one column, so use --plot histograms"
    return rows(result, model)


def two_features(result: Result, model: ModelResult | None) -> str | None:
    """A numeric target counts as one."""
    schema = result.schema
    if schema is not None and len(schema.features) + bool(schema.target and not schema.classes) < 2:
        return "the data has only one feature, so use --plot histograms"
    return rows(result, model)


def two_numbers(result: Result, model: ModelResult | None) -> str | None:
    if schema := result.schema:
        numbers = sum(feature.levels is None for feature in schema.features)
        if numbers + bool(schema.target and not schema.classes) < 2:
            return "it takes two numeric columns, so use --plot histograms"
    return rows(result, model)
