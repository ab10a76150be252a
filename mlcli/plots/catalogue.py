"""Every kind of figure. A new one is a function and a line here.

A kind's scope says what its function is given:

    panel   f(panel, result, model)    several models share a sheet, a panel each
    file    f(panel, result, model)    each model gets a file of its own
    run     f(panel, result, models)   one panel for all the models, or for the data alone
    sheet   f(sheet, result, models)   the same, but it asks the sheet for its own panels

`needs(result, model)` says why a model cannot have the figure, or gives None if it can. Only the
models that can are drawn. In a run without models it is asked once, with None for the model.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from mlcli.config.settings import fault
from mlcli.core.errors import unknown
from mlcli.plots import needs


class Kind(NamedTuple):
    function: str  # within mlcli.plots; imported only to draw
    scope: Literal["panel", "file", "run", "sheet"]
    tasks: tuple[str, ...]
    needs: needs.Need
    summary: str


REGRESS, CLASSIFY, CLUSTER, REDUCE = ("regress",), ("classify",), ("cluster",), ("reduce",)
SUPERVISED = REGRESS + CLASSIFY
FITTED = SUPERVISED + CLUSTER + REDUCE
EVERY = (*FITTED, "prepare", "plot")

# fmt: off
FIGURES: dict[str, Kind] = {
    # Rows in space
    "regions": Kind("maps.regions.regions", "panel", CLASSIFY, needs.plane,
        "The class that the model gives to every place, under the rows"),
    "voronoi": Kind("maps.voronoi.voronoi", "run", CLASSIFY, needs.plane,
        "The places nearest to each training row, coloured by its class"),
    "clusters": Kind("maps.clusters.clusters", "panel", CLUSTER, needs.fit,
        "Rows by cluster, with centres, borders or ellipses"),
    "embedding": Kind("maps.embedding.embedding", "panel", REDUCE, needs.fit,
        "Rows on the first two components, with an arrow for each feature"),
    "strip": Kind("maps.embedding.strip", "panel", REDUCE, needs.fit,
        "Rows along the first component"),
    "fit": Kind("maps.regression.fit", "panel", REGRESS, needs.fit,
        "The fitted curve, or with several features predicted against actual"),
    "residuals": Kind("maps.regression.residuals", "panel", REGRESS, needs.fit,
        "Each row's error against its prediction"),
    "timeline": Kind("maps.timeline.timeline", "panel", SUPERVISED, needs.times,
        "Actual and predicted along time, for a run in time order"),
    "scatter": Kind("maps.overview.scatter", "run", EVERY, needs.two_columns,
        "The rows on two columns"),
    "pairs": Kind("maps.overview.pairs", "sheet", EVERY, needs.two_features,
        "The rows on every pair of columns"),
    "histograms": Kind("maps.overview.histograms", "sheet", EVERY, needs.rows,
        "How each column's values are spread"),
    "correlations": Kind("maps.overview.correlations", "run", EVERY, needs.two_numbers,
        "Pearson's r between the numeric columns"),
    # Charts
    "cost": Kind("charts.cost.cost", "sheet", FITTED, needs.history,
        "The cost at each step of fitting"),
    "cost-surface": Kind("charts.surface.cost_surface", "file", REGRESS, needs.bowl,
        "The cost over two weights as a surface, with the descent"),
    "cost-contours": Kind("charts.bowl.cost_contours", "file", REGRESS, needs.bowl,
        "The cost over two weights as contours, with the descent"),
    "qq": Kind("charts.diagnostics.qq", "panel", REGRESS, needs.influence,
        "Studentised residuals against the quantiles of a normal distribution"),
    "leverage": Kind("charts.diagnostics.leverage", "panel", REGRESS, needs.influence,
        "Studentised residuals against leverage, with the most influential rows named"),
    "criteria": Kind("charts.diagnostics.criteria", "panel", REGRESS, needs.criteria,
        "Cp and BIC against the number of features in a subset"),
    "confusion": Kind("charts.confusion.confusion", "panel", CLASSIFY, needs.fit,
        "Which classes are taken for which"),
    "roc": Kind("charts.roc.roc", "run", CLASSIFY, needs.roc,
        "True against false positive rate, as the threshold falls"),
    "roc-folds": Kind("charts.roc.roc_folds", "file", CLASSIFY, needs.roc_folds,
        "ROC curves in cross-validation, by fold or by class"),
    "precision-recall": Kind("charts.decisions.precision_recall", "run", CLASSIFY,
        needs.curves("precision-recall"), "Precision against recall, as the threshold falls"),
    "gains": Kind("charts.decisions.gains", "run", CLASSIFY, needs.curves("gains"),
        "The share of a class found, against the share of rows taken in order of score"),
    "calibration": Kind("charts.decisions.calibration", "run", CLASSIFY,
        needs.curves("calibration"), "How often a class occurs, against its predicted probability"),
    "scores": Kind("charts.scores.scores", "run", SUPERVISED + CLUSTER, needs.score,
        "The models ranked, with their spread and the baseline"),
    "probabilities": Kind("charts.probabilities.probabilities", "panel", CLASSIFY,
        needs.probabilities, "Class probabilities of the least certain rows"),
    "learning-curve": Kind("charts.curves.learning_curve", "panel", SUPERVISED,
        needs.learning_curve, "Training and held-out scores against the number of rows"),
    "validation-curve": Kind("charts.curves.validation_curve", "sheet", SUPERVISED + CLUSTER,
        needs.one_option, "Scores against the values of one option"),
    "weight-path": Kind("charts.weight_path.weight_path", "sheet", SUPERVISED,
        needs.weight_path, "A linear model's weights along a sweep"),
    "grid": Kind("charts.grid.grid", "sheet", SUPERVISED + CLUSTER, needs.any_options,
        "The score of each combination of values tried"),
    "tree": Kind("charts.tree.tree", "file", SUPERVISED, needs.tree,
        "The tree as a flow chart, also written as a Graphviz .dot file"),
    "importances": Kind("charts.explanation.importances", "panel", SUPERVISED, needs.importances,
        "How much the score suffers when each column is shuffled, or else impurity importance"),
    "impurity-importances": Kind("charts.explanation.impurity_importances", "panel", SUPERVISED,
        needs.impurities, "Each feature's share of the fall in impurity"),
    "words": Kind("charts.words.words", "panel", SUPERVISED, needs.words,
        "The words with the largest weights, for a column that is read as text"),
    "dependence": Kind("charts.explanation.dependence", "sheet", SUPERVISED, needs.dependence,
        "The mean prediction along each of the leading columns"),
    "oob": Kind("charts.out_of_bag.out_of_bag", "run", SUPERVISED, needs.out_of_bag,
        "Out-of-bag error against the number of trees"),
    "elbow": Kind("charts.elbow.elbow", "sheet", CLUSTER, needs.cluster_counts,
        "SSE, and silhouette or BIC, against the number of clusters"),
    "silhouette": Kind("charts.silhouette.silhouette", "panel", CLUSTER, needs.silhouettes,
        "How well each row sits in its cluster"),
    "dendrogram": Kind("charts.dendrogram.dendrogram", "file", CLUSTER, needs.merges,
        "The last merges, and the cut that makes the clusters"),
    "variance": Kind("charts.variance.variance", "sheet", REDUCE, needs.components,
        "Each component's eigenvalue and share of the variance"),
    "function": Kind("charts.function.function", "run", ("plot",), needs.function,
        "The curves of a function, with no data"),
}
# fmt: on


def check_kinds(kinds: Sequence[str], task: str) -> None:
    """Refuse a kind that is unknown, or that no run of this task can have."""
    possible = [name for name, kind in FIGURES.items() if task in kind.tasks]
    for name in kinds:
        if name not in FIGURES:
            raise fault(name, unknown("figure", name, possible))
        if name not in possible:
            raise fault(
                name,
                f"the '{name}' figure is for {' or '.join(FIGURES[name].tasks)}, not {task}. "
                f"Choose from: {', '.join(possible)}.",
            )
