"""Why a result cannot have a chart, in the manner of `needs`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from mlcli.plots import needs
from mlcli.plots.needs import Need

if TYPE_CHECKING:
    from mlcli.result.result import ModelResult, Result


def _fitted_with(has: Callable[[ModelResult], object], otherwise: str) -> Need:
    """`otherwise` follows the model's label."""

    def need(result: Result, model: ModelResult | None) -> str | None:
        if model is None or model.pipeline is None:
            return needs.fit(result, model)
        return None if has(model) else f"{model.label} {otherwise}"

    return need


def tried(model: ModelResult) -> list[set[str]]:
    """The options of a model's sweep, and those that its search varied."""
    from mlcli.plots.charts.studies import varying

    options = [set(model.sweep.values)] if model.sweep else []
    if model.search:
        options.append(set(varying([cell.params for cell in model.search.cells])))
    return options


def history(result: Result, model: ModelResult | None) -> str | None:
    if model is None:
        return needs.fit(result, model)
    return None if model.history else f"{model.label} is not fitted step by step"


def score(result: Result, model: ModelResult | None) -> str | None:
    if model is None:
        return needs.fit(result, model)
    scores = (each.metrics.get(result.ranked_on or "", {}) for each in result.models)
    defined = any(each.get(result.metric or "") is not None for each in scores)
    return None if defined else f"no model has a defined {result.metric}"


def function(result: Result, model: ModelResult | None) -> str | None:
    return None if result.function else "this run plots data, not a function"


def bowl(result: Result, model: ModelResult | None) -> str | None:
    """A descent that diverged has one too, and it shows why."""
    if model is None:
        return needs.fit(result, model)
    if model.findings.descent:
        return None
    return f"{model.label} has no cost bowl, so use -m gradient-descent, with at most 100 features"


roc = _fitted_with(
    lambda model: model.scored_on in model.roc, "was not scored on rows of two classes"
)
roc_folds = _fitted_with(
    lambda model: "cv" in model.roc, "has no folds that hold two classes, so add --cv 5"
)
probabilities = _fitted_with(
    lambda model: model.examples and model.examples[0].probabilities,
    "gave no probabilities, so run it again with --plot probabilities, or use -m logistic",
)
learning_curve = _fitted_with(
    lambda model: model.learning_curve,
    "was not fitted at several sizes, so run it again with --plot learning-curve and --cv 5",
)
one_option = _fitted_with(
    lambda model: any(len(options) == 1 for options in tried(model)),
    "was not tried at several values of one option, so give it a sweep or a --grid of one",
)
any_options = _fitted_with(
    lambda model: any(tried(model)), "was not tuned, so add a grid, as in --grid C=0.1,1,10"
)
weight_path = _fitted_with(
    lambda model: model.sweep and len(model.sweep.values) == 1 and model.findings.coefficients,
    "is not a linear model swept along one option, such as C or alpha",
)
tree = _fitted_with(lambda model: model.findings.tree, "is not a single tree, so use -m tree")
importances = _fitted_with(
    lambda model: model.findings.importances, "has no importances, so use -m tree or -m forest"
)
out_of_bag = _fitted_with(
    lambda model: model.findings.out_of_bag is not None,
    "leaves no rows out of bag, so use -m forest",
)
cluster_counts = _fitted_with(
    lambda model: {"n_clusters"} in tried(model),
    "was not tried at several numbers of clusters, so leave n_clusters unset or sweep it",
)
silhouettes = _fitted_with(
    lambda model: model.silhouettes and len(model.silhouettes.values),
    "has no silhouette, which takes two clusters or more and more rows than clusters",
)
merges = _fitted_with(
    lambda model: model.findings.dendrogram and len(model.findings.dendrogram.merges),
    "makes no merges, so use -m ward",
)
