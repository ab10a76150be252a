"""The figures that a run gets when none is asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mlcli.result.result import Result

MOST_FIGURES = 4

# Each entry is one figure: the first of its kinds that the result can have.
BY_TASK: dict[str, tuple[tuple[str, ...], ...]] = {
    "classify": (("regions",), ("confusion",), ("cost", "tree", "importances", "roc")),
    "regress": (("fit",), ("residuals",), ("cost", "tree", "importances")),
    "cluster": (("clusters",), ("elbow",), ("dendrogram", "silhouette")),
    "reduce": (("embedding",), ("variance",)),
    "plot": (("function", "pairs"), ("histograms",), ("correlations",)),
    "prepare": (),
}


def default_kinds(result: Result, possible: Callable[[str], bool]) -> list[str]:
    firsts = (next(filter(possible, choices), "") for choices in _wishes(result))
    return list(dict.fromkeys(filter(None, firsts)))[:MOST_FIGURES]


def _wishes(result: Result) -> Iterator[tuple[str, ...]]:
    """Choices of figure, the most telling first."""
    models = result.models
    if any(model.status == "diverged" for model in models):
        yield ("cost",)
    if result.task != "cluster":  # whose searches and sweeps the elbow shows
        if any(model.sweep and len(model.sweep.values) == 1 for model in models):
            yield ("validation-curve", "scores")
        elif len(result.usable) > 1:
            yield ("scores",)
        if any(model.search for model in models):
            yield ("grid",)
    elif len({model.sweep.family if model.sweep else model.label for model in models}) > 1:
        yield ("scores",)
    yield from BY_TASK[result.task]
