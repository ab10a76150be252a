"""Why a result cannot have a figure. Each answer follows the words "No such figure:"."""

from collections.abc import Callable

lazy import numpy as np

lazy from mlcli.plots.charts.studies import varying
lazy from mlcli.result.result import ModelResult, Result

type Need = Callable[[Result, ModelResult | None], str | None]


def fit(result: Result, model: ModelResult | None) -> str | None:
    if model is None:
        return "this run fitted no model"
    if model.pipeline is not None:
        return None
    if model.status == "diverged":
        return f"{model.label} diverged, so run it again with a smaller learning_rate"
    return f"{model.label} was skipped"


def plane(result: Result, model: ModelResult | None) -> str | None:
    if model and model.pipeline and model.pipeline.preparation.words:
        return f"{model.label} reads words, which no plane can hold, so use --plot words"
    return fit(result, model)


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


def _having(has: Callable[[ModelResult], object], otherwise: str, unfitted: bool = False) -> Need:
    """`otherwise` follows the model's label. With `unfitted`, one that diverged may do too."""

    def need(result: Result, model: ModelResult | None) -> str | None:
        if model is None or (model.pipeline is None and not unfitted):
            return fit(result, model)
        return None if has(model) else f"{model.label} {otherwise}"

    return need


def curves(kind: str) -> Need:
    def need(result: Result, model: ModelResult | None) -> str | None:
        if model is None or model.pipeline is None or kind in model.curves:
            return fit(result, model)
        if kind == "calibration" and not model.examples[0].probabilities:
            return (
                f"{model.label} gave no probabilities, so use -m logistic, or -p probability=true"
            )
        saved_without = "was saved without this curve, so run it again"
        return roc(result, model) or f"{model.label} {saved_without}"

    return need


def times(result: Result, model: ModelResult | None) -> str | None:
    if result.sample is None or result.sample.times is None:
        return "the rows are not in time order, so run it again with --time COLUMN"
    if np.isnan(result.sample.times).any():
        return "some test rows have no time"
    return fit(result, model)


def tried(model: ModelResult) -> list[set[str]]:
    """The options of a model's sweep, and those that its search varied."""
    options = [set(model.sweep.values)] if model.sweep else []
    if model.search:
        options.append(set(varying([cell.params for cell in model.search.cells])))
    return options


def score(result: Result, model: ModelResult | None) -> str | None:
    if model is None:
        return fit(result, model)
    scores = (each.metrics.get(result.ranked_on or "", {}) for each in result.models)
    defined = any(each.get(result.metric or "") is not None for each in scores)
    return None if defined else f"no model has a defined {result.metric}"


def function(result: Result, model: ModelResult | None) -> str | None:
    return None if result.function else "this run plots data, not a function"


history = _having(lambda model: model.history, "is not fitted step by step", unfitted=True)
bowl = _having(
    lambda model: model.findings.descent,
    "has no cost bowl, so use -m gradient-descent, with at most 100 features",
    unfitted=True,
)
roc = _having(lambda model: model.scored_on in model.roc, "was not scored on rows of two classes")
roc_folds = _having(
    lambda model: model.roc.keys() & {"cv", "search"},
    "has no folds that hold two classes, so add --cv 5",
)
probabilities = _having(
    lambda model: model.examples and model.examples[0].probabilities,
    "gave no probabilities, so run it again with --plot probabilities, or use -m logistic",
)
learning_curve = _having(
    lambda model: model.learning_curve,
    "was not fitted at several sizes, so run it again with --plot learning-curve and --cv 5",
)
one_option = _having(
    lambda model: any(len(options) == 1 for options in tried(model)),
    "was not tried at several values of one option, so give it a sweep or a --grid of one",
)
any_options = _having(
    lambda model: any(tried(model)), "was not tuned, so add a grid, as in --grid C=0.1,1,10"
)
weight_path = _having(
    lambda model: model.sweep and len(model.sweep.values) == 1 and model.findings.coefficients,
    "is not a linear model swept along one option, such as C or alpha",
)
influence = _having(
    lambda model: (
        model.findings.influence
        and model.findings.influence.record().get("largest_studentised_residual")
    ),
    "has no studentised residuals, so use -m linear -p diagnostics=true, on rows that it does "
    "not fit exactly",
)
criteria = _having(
    lambda model: model.findings.criteria, "has no Cp or BIC, so use -m subset -p criteria=true"
)
components = _having(
    lambda model: model.findings.components, "does not divide up the variance, so use -m pca"
)
words = _having(
    lambda model: (
        model.findings.coefficients
        and not model.findings.coefficients.by_pair
        and model.pipeline
        and model.pipeline.model.context.words
    ),
    "gives no weight to each word, so use --text with -m logistic, naive-bayes or ridge",
)
tree = _having(lambda model: model.findings.tree, "is not a single tree, so use -m tree")
importances = _having(
    lambda model: model.explanation or model.findings.importances,
    "was not explained, so run it again with --explain",
)
impurities = _having(
    lambda model: model.findings.importances, "makes no cuts, so use -m tree or -m forest"
)
dependence = _having(
    lambda model: model.explanation and model.explanation.dependence,
    "was not explained, so run it again with --explain",
)
out_of_bag = _having(
    lambda model: model.findings.out_of_bag is not None,
    "has no out-of-bag error, which needs -m forest and rows in no groups or time order",
)
cluster_counts = _having(
    lambda model: {"n_clusters"} in tried(model),
    "was not tried at several numbers of clusters, so leave n_clusters unset or sweep it",
)
silhouettes = _having(
    lambda model: model.silhouettes and len(model.silhouettes.values),
    "has no silhouette, which takes two clusters or more and more rows than clusters",
)
merges = _having(
    lambda model: model.findings.dendrogram and len(model.findings.dendrogram.merges),
    "makes no merges, so use -m ward or hierarchical",
)
