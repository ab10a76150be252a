"""The figures that a run gets when none is asked for."""

from collections.abc import Callable, Iterator

lazy from mlcli.result.result import Result

MOST_FIGURES = 4  # besides those that answer a question of the run's own
RARE = 0.4  # of an even share of the rows: a fifth, for two classes

# Each entry is one figure: the first of its kinds that the result can have.
BY_TASK: dict[str, tuple[tuple[str, ...], ...]] = {
    "classify": (("regions", "words"), ("confusion",), ("cost", "tree", "importances", "roc")),
    "regress": (("fit",), ("residuals",), ("cost", "tree", "importances")),
    "cluster": (("clusters",), ("elbow",), ("dendrogram", "silhouette")),
    "reduce": (("embedding",), ("variance", "cost")),
    "plot": (("function", "pairs"), ("histograms",), ("correlations",)),
    "prepare": (),
}
INTERNALS = ("cost", "tree", "importances")  # of one kind of model, so no help in choosing a kind


def default_kinds(result: Result, possible: Callable[[str], bool]) -> list[str]:
    kinds_differ = len({model.name for model in result.models}) > 1

    def suits(kind: str) -> bool:
        return not (kinds_differ and kind in INTERNALS) and possible(kind)

    firsts = (next(filter(suits, choices), "") for choices in _wishes(result))
    usual = list(dict.fromkeys(filter(None, firsts)))
    # An iterative model keeps its cost curve, however many others it has.
    usual = usual[:MOST_FIGURES] + ["cost"] * ("cost" in usual and len(result.models) == 1)
    return list(dict.fromkeys([*usual, *filter(possible, _answers(result))]))


def _answers(result: Result) -> Iterator[str]:
    """The figures that this run's data or options call for."""
    yield from ("words", "timeline", "qq", "leverage", "criteria")
    if any(model.explanation and model.explanation.dependence for model in result.models):
        yield from ("importances", "dependence")
    sizes = [sum(row) for row in result.leader.confusion] if result.leader else []
    if sizes and min(sizes) < RARE * sum(sizes) / len(sizes):
        yield "precision-recall"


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
