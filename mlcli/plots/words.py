"""How figures write metrics, numbers and scores."""

import math
from collections.abc import Sequence
from typing import Any

from mlcli.core.text import short_number, value_label
from mlcli.result.result import ModelResult, Scores

SPELLED = {"r2": "R²", "f1": "F1"} | {
    name: name.upper() for name in ("rmse", "mae", "auc", "sse", "ari", "bic")
}
SHARES = ("accuracy", "balanced_accuracy", "precision", "recall", "f1", "auc")
ROWS = {"train": "training rows", "cv": "out-of-fold rows", "test": "test rows"}
PARTS = {"train": "training", "cv": "cross-validation", "test": "test"}
SHORT_PARTS = PARTS | {"cv": "CV"}


def metric_name(metric: str) -> str:
    return SPELLED.get(metric, metric.replace("_", " "))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def number(value: float, decimals: int = 3) -> str:
    """A score or a weight, in few characters whatever its size."""
    text = f"{value:,.0f}" if 1000 <= abs(value) < 1e7 else short_number(value, decimals)
    text = f"{value:.3g}" if abs(value) >= 1e7 else text
    return "−" + text[1:] if text.startswith("-") else text


def drawn_scores(model: ModelResult, part: str) -> Scores:
    """Of the fit that is drawn, which among repeats is the first. An old run has only medians."""
    return ((model.repeats and model.repeats.first) or model.metrics).get(part, {})


def score(model: ModelResult, metric: str) -> str:
    """Such as 'CV accuracy 0.953', or nothing if that is undefined."""
    part = model.scored_on
    if (value := drawn_scores(model, part).get(metric)) is None:
        return ""
    median = "median " if model.repeats and not model.repeats.first else ""
    written = f"{value:.3f}" if metric != "rmse" and abs(value) < 100 else rounded(value)
    return f"{median}{SHORT_PARTS[part]} {metric_name(metric)} {written.replace('-', '−')}"


def seeds_note(models: Sequence[ModelResult]) -> str:
    repeats = next((model.repeats for model in models if model.repeats), None)
    if repeats is None:
        return ""
    scores = "its scores" if repeats.first else "the median scores of all"
    return f"This is the first of {repeats.seeds:,} seeds, with {scores}."


def percent(share: float) -> str:
    return f"{math.floor(100 * share + 1e-9)}%"  # so that 100% means every row


def rounded(value: float) -> str:
    """Four significant digits, or all those before the point."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:z.4g}"


def joined(*phrases: str) -> str:
    return "; ".join(filter(None, phrases))


def written_params(params: dict[str, Any]) -> str:
    return ", ".join(f"{option}={value_label(value)}" for option, value in params.items())
