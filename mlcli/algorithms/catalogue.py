"""Every model, by task and name. The first of a task is its default."""

from importlib import import_module

from mlcli.core.errors import UserError, unknown
lazy from mlcli.algorithms.model import Model

MODELS: dict[str, dict[str, str]] = {
    "regress": {
        "linear": "linear.least_squares.LinearRegression",
        "gradient-descent": "linear.gradient_descent.GradientDescent",
        "ridge": "linear.ridge.Ridge",
        "lasso": "linear.lasso.Lasso",
        "elastic-net": "linear.elastic_net.ElasticNet",
        "pls": "linear.pls.PartialLeastSquares",
        "subset": "linear.subset.SubsetSelection",
        "ransac": "linear.ransac.Ransac",
        "knn": "neighbours.knn.KnnRegressor",
        "tree": "trees.tree.TreeRegressor",
        "forest": "ensembles.forest.ForestRegressor",
        "boosting": "boosting.boosting.BoostingRegressor",
        "mlp": "neural.mlp.MlpRegressor",
        "auto": "mlcli.pipeline.auto.auto.AutoRegressor",
    },
    "classify": {
        "logistic": "linear.logistic.LogisticRegression",
        "perceptron": "linear.perceptron.Perceptron",
        "adaline": "linear.adaline.Adaline",
        "adaline-sgd": "linear.adaline_sgd.StochasticAdaline",
        "mlp": "neural.mlp.MlpClassifier",
        "svm": "svm.svm.SupportVectorMachine",
        "knn": "neighbours.knn.KnnClassifier",
        "naive-bayes": "bayes.naive_bayes.NaiveBayes",
        "lda": "bayes.lda.LinearDiscriminant",
        "qda": "bayes.qda.QuadraticDiscriminant",
        "tree": "trees.tree.TreeClassifier",
        "forest": "ensembles.forest.ForestClassifier",
        "bagging": "ensembles.bagging.Bagging",
        "adaboost": "ensembles.adaboost.AdaBoost",
        "boosting": "boosting.boosting.BoostingClassifier",
        "voting": "ensembles.voting.Voting",
        "auto": "mlcli.pipeline.auto.auto.AutoClassifier",
    },
    "cluster": {
        "kmeans": "clustering.kmeans.KMeans",
        "lvq": "clustering.lvq.VectorQuantiser",
        "ward": "clustering.ward.Ward",
        "hierarchical": "clustering.hierarchical.Hierarchical",
        "gmm": "clustering.gmm.GaussianMixture",
        "dbscan": "clustering.dbscan.Dbscan",
    },
    "reduce": {
        "pca": "reduction.pca.Pca",
        "kernel-pca": "reduction.kernel_pca.KernelPca",
        "lda": "bayes.lda.DiscriminantAxes",
        "tsne": "reduction.tsne.Tsne",
    },
    "prepare": {"table": "reduction.identity.Identity"},
}
# Models that are saved inside others, and that no command offers.
SAVED = MODELS | {"member": {"kernel-ridge": "mlcli.pipeline.auto.kernel_ridge.KernelRidge"}}


def find_model(task: str, name: str) -> type[Model]:
    """Import one model, so that a run pays for no other."""
    if name not in SAVED[task]:
        if others := [other for other, models in MODELS.items() if name in models]:
            raise UserError(f"model '{name}' cannot {task}. Use 'mlcli {others[0]}' for it.")
        raise UserError(unknown("model", name, MODELS[task]))
    module, _, class_name = _full_path(SAVED[task][name]).rpartition(".")
    model: type[Model] = getattr(import_module(module), class_name)
    return model


def identify(model: type[Model]) -> tuple[str, str]:
    """The task and name under which a model is catalogued."""
    path = f"{model.__module__}.{model.__name__}"
    return next(
        (task, name)
        for task, models in SAVED.items()
        for name, entry in models.items()
        if _full_path(entry) == path
    )


def _full_path(entry: str) -> str:
    return entry if entry.startswith("mlcli.") else f"mlcli.algorithms.{entry}"


def summary(model: type[Model]) -> str:
    return (model.__doc__ or "").partition("\n")[0].rstrip(".")
