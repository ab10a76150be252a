"""What is timed. Each case gives both sides the same file, model, split and folds."""

import json
from dataclasses import dataclass, field

from benchmarks.real_tables import DATED_FLIGHTS, FLIGHTS, RealTable
from benchmarks.tables import Data

TARGETS = {"iris": "species", "penguins": "species", "wine": "class", "cancer": "diagnosis"}
TARGETS |= {"digits": "digit", "housing": "price", "blobs": None}
FIGURES = {
    "classify": ["regions", "confusion", "roc"],
    "regress": ["fit", "residuals"],
    "cluster": ["clusters", "elbow"],
    "reduce": ["embedding", "variance"],
    "plot": ["pairs", "histograms", "correlations"],
}
DECADES = [10.0**power for power in range(-4, 4)]


@dataclass
class Case:
    task: str
    model: str | None
    data: Data
    params: dict = field(default_factory=dict)
    peer_params: dict | None = None  # where scikit-learn spells them otherwise
    test_size: float | None = None
    folds: int = 5
    grids: list = field(default_factory=list)
    figures: bool = False

    @property
    def name(self):
        words = [self.task, self.model, *(f"{key}={at}" for key, at in self.params.items())]
        extras = {"grid": self.grids, "figures": self.figures}
        extras["cv"] = (
            self.data.rows and self.task in ("classify", "regress") and not self.test_size
        )
        if self.data.classes > 2 and self.task == "classify":
            extras[f"{self.data.classes} classes"] = True
        return ", ".join([" ".join(filter(None, words)), *(key for key in extras if extras[key])])

    @property
    def target(self):
        return (
            self.data.target
            if isinstance(self.data, RealTable)
            else TARGETS.get(self.data.kind, "y")
        )

    def ours(self, file):
        """mlcli's arguments."""
        words = [self.task, str(file), "--out", "run"]
        words += ["--target", self.target] if self.target else []
        words += ["--model", self.model] if self.model else []
        words += [f"--param={key}={value}" for key, value in self.params.items()]
        words += ["--time", "none"] if isinstance(self.data, RealTable) else []
        if self.test_size:  # unstratified, both sides hold out the very same rows
            words += ["--test-size", str(self.test_size), "--set", "split.stratify=false"]
        if self.grids:
            words += ["--cv", str(self.folds), "--set", f"models.0.grid={json.dumps(self.grids)}"]
        if self.figures:
            return words + [f"--plot={kind}" for kind in FIGURES[self.task]]
        return [*words, "--no-plots"]

    def config(self):
        """The argument of `with_api.py`, for a supervised case."""
        split = {"test_size": self.test_size, "stratify": False, "time": "none"}
        settings = {"task": self.task, "data": {"target": self.target}, "split": split}
        models = [{"name": self.model, "params": self.params}]
        return json.dumps(settings | {"models": models, "plots": []})

    def theirs(self, file, **changes):
        """The peer script's argument."""
        settings = vars(self) | {"file": str(file), "target": self.target, "data": None}
        settings["params"] = self.params if self.peer_params is None else self.peer_params
        settings |= {"choose_k": not self.params, "keep": None, "intelex": False}
        return json.dumps(settings | changes)


def held_out(task, model, *data, **more):
    return Case(task, model, Data(*data), test_size=0.25, **more)


IRIS, WINE, CANCER, HOUSING = Data("iris"), Data("wine"), Data("cancer"), Data("housing")
CREDIT = RealTable("modeldata::credit_data", "Status")
DIAMONDS = RealTable("ggplot2::diamonds", "price")
TEN_STARTS = {"n_init": 10}
TWO = {"n_components": 2}

GROUPS = {
    "classroom": [
        Case("classify", "logistic", IRIS, figures=True),
        Case("classify", "logistic", IRIS),
        Case("regress", "linear", HOUSING, figures=True),
        Case("regress", "linear", HOUSING),
        Case("cluster", "kmeans", IRIS, peer_params=TEN_STARTS, figures=True),
        Case("cluster", "kmeans", IRIS, peer_params=TEN_STARTS),
        Case("reduce", "pca", WINE, peer_params=TWO, figures=True),
        Case("reduce", "pca", WINE, peer_params=TWO),
        Case("classify", "tree", WINE, figures=True),
        Case("classify", "tree", WINE),
        Case("classify", "logistic", Data("penguins")),
        Case("classify", "knn", CANCER),
        Case("classify", "svm", CANCER),
        Case("classify", "mlp", IRIS),
        Case("classify", "tree", CANCER),
        Case("classify", "forest", Data("penguins")),
        Case("classify", "forest", Data("digits")),
        Case("classify", "boosting", Data("penguins")),
        Case("classify", "boosting", CANCER),
        Case("classify", "bagging", WINE, {"n_estimators": 501}),
        Case("classify", "adaboost", WINE, {"n_estimators": 501}),
    ],
    "large": [
        held_out("regress", "linear", "line", 1_000_000, 50),
        held_out("classify", "logistic", "classes", 500_000, 50, 3),
        held_out("classify", "tree", "classes", 300_000, 20),
        held_out("classify", "forest", "classes", 100_000, 20),
        held_out("classify", "adaboost", "classes", 100_000, 20),
        held_out("classify", "svm", "classes", 30_000, 20),
        held_out("classify", "knn", "classes", 100_000, 20),
        Case("cluster", "kmeans", Data("blobs", 500_000, 20, 12), {"n_clusters": 12} | TEN_STARTS),
        Case("reduce", "pca", Data("classes", 500_000, 50, 3), TWO),
    ],
    "grids": [
        Case(
            "classify",
            "svm",
            CANCER,
            test_size=0.2,
            folds=10,
            grids=[
                {"kernel": ["linear"], "C": DECADES},
                {"kernel": ["rbf"], "C": DECADES, "gamma": DECADES},
            ],
        ),
        held_out("classify", "knn", "cancer", folds=10, grids=[{"n_neighbors": [*range(1, 31)]}]),
        held_out(
            "classify", "knn", "classes", 10_000, 20, grids=[{"n_neighbors": [*range(1, 31)]}]
        ),
        held_out("classify", "logistic", "classes", 100_000, 20, grids=[{"C": DECADES}]),
        held_out(
            "classify", "forest", "classes", 5000, 20, grids=[{"n_estimators": [25, 50, 100, 200]}]
        ),
    ],
    "other-small": [
        *(
            Case("classify", model, CANCER)
            for model in ("perceptron", "adaline", "adaline-sgd", "naive-bayes", "voting", "lda")
        ),
        Case("classify", "qda", WINE),
        Case("classify", "boosting", Data("digits")),
        *(Case("classify", model, Data("digits")) for model in ("logistic", "svm", "tree")),
        *(
            Case("regress", model, Data("curve", 400, 10))
            for model in ("gradient-descent", "ridge", "lasso", "knn", "tree", "forest", "mlp")
        ),
        *(Case("regress", model, Data("curve", 400, 10)) for model in ("elastic-net", "ransac")),
        Case("regress", "boosting", Data("curve", 400, 10)),
        Case("regress", "pls", Data("curve", 400, 10), TWO),
        Case("cluster", "hierarchical", WINE, {"linkage": "average", "n_clusters": 3}),
        Case("cluster", "ward", WINE),
        Case("cluster", "gmm", IRIS, {"n_components": 3}),
        Case("cluster", "dbscan", IRIS, {"eps": 0.8}),
        Case("reduce", "kernel-pca", CANCER, {"kernel": "rbf", "gamma": 0.03} | TWO),
        Case("prepare", None, Data("penguins")),
        Case("predict", "logistic", IRIS),
        Case("plot", None, IRIS, figures=True),
    ],
    "other-large": [
        *(
            held_out("classify", model, "classes", 300_000, 20)
            for model in ("perceptron", "adaline", "adaline-sgd", "naive-bayes", "lda", "qda")
        ),
        held_out("classify", "mlp", "classes", 30_000, 20),
        held_out("classify", "bagging", "classes", 100_000, 20),
        held_out("classify", "voting", "classes", 30_000, 20),
        *(
            held_out("regress", model, "line", 300_000, 30)
            for model in ("gradient-descent", "ridge", "lasso", "elastic-net", "ransac")
        ),
        held_out("regress", "pls", "line", 300_000, 30, params=TWO),
        held_out("regress", "linear", "17 digits", 300_000, 30),
        held_out("regress", "tree", "curve", 200_000, 10),
        held_out("regress", "forest", "curve", 30_000, 10),
        held_out("regress", "knn", "curve", 50_000, 10),
        held_out("regress", "mlp", "curve", 30_000, 10),
        Case("cluster", "ward", Data("blobs", 10_000, 10, 6), {"n_clusters": 6}),
        Case(
            "cluster",
            "hierarchical",
            Data("blobs", 10_000, 10, 6),
            {"n_clusters": 6, "linkage": "average"},
        ),
        Case("cluster", "gmm", Data("blobs", 200_000, 10, 6), {"n_components": 6}),
        Case("cluster", "dbscan", Data("blobs", 50_000, 5, 6), {"eps": 0.4}),
        Case("cluster", "kmeans", Data("curve", 100_000, 10), {"n_clusters": 8} | TEN_STARTS),
        Case(
            "reduce",
            "kernel-pca",
            Data("blobs", 5000, 10, 6),
            {"kernel": "rbf", "gamma": 0.1} | TWO,
        ),
        Case("classify", "logistic", Data("classes", 300_000, 20), figures=True),
        Case("prepare", None, Data("survey", 200_000, 20)),
        Case("predict", "logistic", Data("classes", 500_000, 50, 3)),
        Case("predict", "forest", Data("classes", 100_000, 20)),
    ],
    "shapes": [
        *(
            held_out("classify", model, "images", 10_000, 784, 10)
            for model in ("logistic", "tree", "forest", "knn", "svm")
        ),
        Case("reduce", "pca", Data("images", 10_000, 784, 10), TWO),
        *(
            held_out("classify", model, "classes", 50_000, 20, 30)
            for model in ("logistic", "tree", "forest")
        ),
        *(
            held_out("classify", model, "survey", 100_000, 20)
            for model in ("logistic", "tree", "forest")
        ),
        held_out("classify", "knn", "survey", 30_000, 20),
        held_out("classify", "forest", "classes", 100_000, 20, 3),
        Case("cluster", "ward", Data("line", 2000, 500), {"n_clusters": 6}),
        Case("regress", "linear", Data("shops", 100_000, 5)),
        held_out("classify", "tree", "sorted", 300_000, 20),
        held_out("classify", "logistic", "sorted", 300_000, 20),
        held_out("classify", "logistic", "crowd", 50_000, 20, 1000),
    ],
    "real": [
        Case("classify", "logistic", CREDIT),
        Case("classify", "forest", CREDIT),
        Case("regress", "ridge", RealTable("modeldata::ames", "Sale_Price")),
        Case("regress", "ridge", RealTable("modeldata::hotel_rates", "avg_price_per_room")),
        Case("regress", "linear", DIAMONDS),
        Case("regress", "forest", DIAMONDS, test_size=0.25),
        Case("regress", "linear", FLIGHTS, test_size=0.25),
        Case("regress", "tree", FLIGHTS, test_size=0.25),
    ],
}

CLASSES, CURVE = ("classes", 1_000_000, 20), ("curve", 1_000_000, 10)
BLOBS, SIX = Data("blobs", 1_000_000, 10, 6), {"n_clusters": 6}
# Each is timed again on a tenth of its rows. The text is how its work grows with n rows.
GROWTH = {
    "n": [
        *(
            held_out("regress", model, *CURVE)
            for model in ("linear", "gradient-descent", "ridge", "lasso", "mlp")
        ),
        *(
            held_out("classify", model, *CLASSES)
            for model in ("logistic", "perceptron", "adaline", "adaline-sgd", "naive-bayes", "mlp")
        ),
        Case("classify", "logistic", Data(*CLASSES), figures=True),
        Case("cluster", "kmeans", BLOBS, SIX),
        Case("cluster", "lvq", BLOBS, SIX),
        Case("cluster", "gmm", BLOBS, {"n_components": 6}),
        Case("reduce", "pca", Data(*CLASSES)),
        Case("prepare", None, Data("survey", 2_000_000, 20)),
        Case("plot", None, Data(*CLASSES), figures=True),
        *(
            Case("regress", model, DATED_FLIGHTS, test_size=0.25)
            for model in ("linear", "boosting")
        ),
    ],
    "n log n": [
        *(held_out("classify", model, *CLASSES) for model in ("tree", "forest", "adaboost")),
        held_out("regress", "tree", *CURVE),
    ],
    "n²": [
        held_out("classify", "svm", "classes", 100_000, 20),
        held_out("classify", "knn", "classes", 300_000, 20),
        Case("cluster", "ward", Data("blobs", 10_000, 10, 6), SIX),
        Case("cluster", "dbscan", Data("blobs", 500_000, 5, 6), {"eps": 0.4}),
        Case("reduce", "kernel-pca", Data("blobs", 10_000, 10, 6)),
    ],
}
