"""The script that a competent scikit-learn user would write for one benchmark case.

    python peer.py '{"task": "classify", "file": "iris.csv", "model": "tree", ...}'

It imports only what its case needs, uses all cores where that pays, predicts each set of rows once,
scores what mlcli scores, writes the same predictions, and prints the score.
"""

import json
import sys
from importlib import import_module
from types import SimpleNamespace

CASE = SimpleNamespace(**json.loads(sys.argv[1]))
if CASE.intelex:
    import_module("sklearnex").patch_sklearn(verbose=False)

import numpy as np  # noqa: E402
import pandas as pd  # noqa: E402

# mlcli's name: the class for classes or with no target, the class for numbers, whether to scale
MODELS = {
    "linear": (None, "linear_model.LinearRegression", False),
    "gradient-descent": (None, "linear_model.SGDRegressor", True),
    "ridge": (None, "linear_model.RidgeCV", True),
    "lasso": (None, "linear_model.LassoCV", True),
    "elastic-net": (None, "linear_model.ElasticNetCV", True),
    "pls": (None, "cross_decomposition.PLSRegression", True),
    "ransac": (None, "linear_model.RANSACRegressor", False),
    "lda": ("discriminant_analysis.LinearDiscriminantAnalysis", None, False),
    "qda": ("discriminant_analysis.QuadraticDiscriminantAnalysis", None, False),
    "boosting": (
        "ensemble.HistGradientBoostingClassifier",
        "ensemble.HistGradientBoostingRegressor",
        False,
    ),
    "logistic": ("linear_model.LogisticRegression", None, True),
    "perceptron": ("linear_model.Perceptron", None, True),
    "adaline": ("linear_model.RidgeClassifier", None, True),
    "adaline-sgd": ("linear_model.SGDClassifier", None, True),
    "naive-bayes": ("naive_bayes.GaussianNB", None, False),
    "mlp": ("neural_network.MLPClassifier", "neural_network.MLPRegressor", True),
    "svm": ("svm.SVC", None, True),
    "knn": ("neighbors.KNeighborsClassifier", "neighbors.KNeighborsRegressor", True),
    "tree": ("tree.DecisionTreeClassifier", "tree.DecisionTreeRegressor", False),
    "forest": ("ensemble.RandomForestClassifier", "ensemble.RandomForestRegressor", False),
    "bagging": ("ensemble.BaggingClassifier", None, False),
    "adaboost": ("ensemble.AdaBoostClassifier", None, False),
    "voting": ("ensemble.VotingClassifier", None, True),
    "kmeans": ("cluster.KMeans", None, True),
    "ward": ("cluster.AgglomerativeClustering", None, True),
    "hierarchical": ("cluster.AgglomerativeClustering", None, True),
    "gmm": ("mixture.GaussianMixture", None, True),
    "dbscan": ("cluster.DBSCAN", None, True),
    "pca": ("decomposition.PCA", None, True),
    "kernel-pca": ("decomposition.KernelPCA", None, True),
}
CLASSIFYING = CASE.task == "classify"
FLOAT_FORMAT = "%.7g"


def use(path):
    module, _, name = path.rpartition(".")
    return getattr(import_module(f"sklearn.{module}"), name)


def estimator(name, params, large):
    if name == "voting":
        members = [(each, estimator(each, {}, large)) for each in ("logistic", "forest", "knn")]
        return use(MODELS[name][0])(members, voting="soft")
    model = use(MODELS[name][CASE.task == "regress"])(**params)
    usual = {"random_state": 0} | ({"n_jobs": -1} if large and name != "logistic" else {})
    return model.set_params(**{key: at for key, at in usual.items() if key in model.get_params()})


def preparation(X, scaled):
    text = list(X.select_dtypes(exclude="number"))
    steps = [use("impute.SimpleImputer")()] if X.isna().any(axis=None) else []
    steps += [use("preprocessing.StandardScaler")()] if scaled else []
    if not text:
        return steps
    numbers = use("pipeline.make_pipeline")(*steps) if steps else "passthrough"
    one_hot = use("preprocessing.OneHotEncoder")(sparse_output=False, handle_unknown="ignore")
    many = X[text].nunique().max() > 100
    kind = "auto" if CLASSIFYING else "continuous"  # or whole numbers would pass for classes
    encoder = use("preprocessing.TargetEncoder")(target_type=kind) if many else one_hot
    return [use("compose.make_column_transformer")((encoder, text), remainder=numbers)]


def build(X):
    model = estimator(CASE.model, CASE.params, large=len(X) > 5000)
    return use("pipeline.make_pipeline")(*preparation(X, MODELS[CASE.model][2]), model)


def predict(model, X):
    """The predictions, and the probabilities or decision values behind them."""
    if hasattr(model, "predict_proba"):
        ranks = model.predict_proba(X)
    elif CLASSIFYING:
        ranks = model.decision_function(X)
        ranks = np.column_stack([-ranks, ranks]) if ranks.ndim == 1 else ranks
    else:
        return model.predict(X), None
    return model.classes_[ranks.argmax(axis=1)], ranks


def score(y, predicted, ranks):
    from sklearn import metrics

    if not CLASSIFYING:
        metrics.root_mean_squared_error(y, predicted), metrics.mean_absolute_error(y, predicted)
        return metrics.r2_score(y, predicted)
    metrics.precision_recall_fscore_support(y, predicted, zero_division=0)
    labels = np.unique(y)
    for place in range(len(labels) == 2, len(labels)):
        metrics.roc_auc_score(y == labels[place], ranks[:, place])
    return metrics.accuracy_score(y, predicted)


def prediction_table(model, y, predicted, ranks):
    table = pd.DataFrame({"actual": y, "predicted": predicted})
    if hasattr(model, "predict_proba"):
        table = table.join(pd.DataFrame(ranks, y.index, model.classes_).add_prefix("p_"))
    return table


def supervise(table):
    from sklearn import model_selection

    X, y = table, table.pop(CASE.target)
    model = build(X)
    folds = (model_selection.StratifiedKFold if CLASSIFYING else model_selection.KFold)(
        CASE.folds, shuffle=True, random_state=0
    )
    if CASE.grids:
        step = model.steps[-1][0]
        grids = [{f"{step}__{key}": at for key, at in grid.items()} for grid in CASE.grids]
        model = model_selection.GridSearchCV(model, grids, cv=folds, n_jobs=-1)
    if CASE.test_size:
        X, X_test, y, y_test = model_selection.train_test_split(
            X, y, test_size=CASE.test_size, random_state=0
        )
        held = [(y_test, *predict(model.fit(X, y), X_test))]
    else:
        held = [
            (y.iloc[out], *predict(model.fit(X.iloc[fit], y.iloc[fit]), X.iloc[out]))
            for fit, out in folds.split(X, y)
        ]
        model.fit(X, y)
    score(y, *predict(model, X))
    scores = [score(*part) for part in held]
    rows = pd.concat([prediction_table(model, *part) for part in held]).sort_index()
    rows.to_csv("predictions.csv", float_format=FLOAT_FORMAT if CLASSIFYING else None)
    if CASE.figures:
        import peer_figures

        draw = peer_figures.classifier if CLASSIFYING else peer_figures.regressor
        draw(model, X, y, rows)
    if CASE.keep:
        import_module("joblib").dump(model, CASE.keep)
    return np.mean(scores) if CLASSIFYING else score(rows["actual"], rows["predicted"], None)


def prepared(table):
    X = table.drop(columns=CASE.target) if CASE.target else table
    return use("pipeline.make_pipeline")(*preparation(X, scaled=True)).fit_transform(X)


def cluster(table):
    from sklearn.metrics import silhouette_score

    X, tried = prepared(table), []
    for more in [{"n_clusters": k} for k in range(2, 11)] if CASE.choose_k else [{}]:
        model = estimator(CASE.model, CASE.params | more, large=len(X) > 5000)
        labels = model.fit_predict(X)
        sample = 3000 if len(X) > 3000 else None
        tried.append(
            (silhouette_score(X, labels, sample_size=sample, random_state=0), labels, model)
        )
    best, labels, _ = max(tried, key=lambda trial: trial[0])
    pd.DataFrame({"cluster": labels}).to_csv("predictions.csv")
    if CASE.figures:
        import_module("peer_figures").clusters(X, labels, [trial[2] for trial in tried])
    return best


def reduce(table):
    model = estimator(CASE.model, CASE.params, large=True)
    embedding = model.fit_transform(prepared(table))
    pd.DataFrame(embedding).to_csv("embedding.csv", float_format=FLOAT_FORMAT)
    if CASE.figures:
        import_module("peer_figures").embedding(embedding, table[CASE.target], model)
    return model.explained_variance_ratio_.sum() if CASE.model == "pca" else None


def prepare(table):
    pd.DataFrame(prepared(table)).assign(y=table[CASE.target]).to_csv("prepared.csv")


def apply_saved(table):
    from sklearn.metrics import accuracy_score

    model, y = import_module("joblib").load(CASE.keep), table.pop(CASE.target)
    rows = prediction_table(model, y, *predict(model, table))
    rows.to_csv("predictions.csv", float_format=FLOAT_FORMAT)
    accuracy_score(y, rows["predicted"])


def picture(table):
    import_module("peer_figures").overview(table, CASE.target)


TASKS = {
    "classify": supervise,
    "regress": supervise,
    "cluster": cluster,
    "reduce": reduce,
    "prepare": prepare,
    "predict": apply_saved,
    "plot": picture,
}

if __name__ == "__main__":
    print(json.dumps(TASKS[CASE.task](pd.read_csv(CASE.file))))
