"""Support vector machine: the boundary with the widest margin between the classes.

With classes y = ±1, the decision value f(x) = w·φ(x) + b should reach y f(x) ≥ 1 on every row,
with w as short as can be, since the margin's width is 2/|w|. C prices the rows that fall short:

    minimise ½|w|² + C Σ max(0, 1 - y_i f(x_i))

The best w is a sum Σ β_i φ(x_i) over just the rows on or inside the margin, the support vectors.
So f(x) = Σ β_i K(x_i, x) + b, and the kernel K(x, z) = φ(x)·φ(z) stands in for a feature map φ
that is never computed. Beyond two classes, each pair gets a boundary and the boundaries vote.

Time: with the RBF or polynomial kernel, about rows × support vectors × features, and more as C
grows; a prediction costs support vectors × features. The linear kernel takes some tens of steps of
rows × features², whatever C is. The cost curve of an SMO fit is the dual's, which falls to minus
the cost above.

It fails on unscaled features, since the widest one then decides every distance; when gamma is so
large that each row is its own island; and, but for the linear kernel, on hundreds of thousands of
rows.

Unlike scikit-learn, `max_iter` is never unlimited. Platt's inner folds are stratified and keep the
rows of a `--group` together, and his sigmoid never slopes downwards, so probabilities cannot
reverse the decision values' ranking. A pair's weights and decision values point to its second
class, with two classes or more.

Reference: Cortes and Vapnik, Support-vector networks, Machine Learning 20 (1995).
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Annotated, Literal, Self

import numpy as np

from mlcli.algorithms.findings import Findings
from mlcli.algorithms.linear.weights import describe_weights
from mlcli.algorithms.model import ClassWeight, Prediction, Weighted
from mlcli.algorithms.numerics.kernels import (
    COEF0_HELP,
    Degree,
    Kernel,
    KernelName,
    KernelOption,
    resolve_gamma,
)
from mlcli.algorithms.numerics.probability import sigmoid
from mlcli.algorithms.splitter import INNER_FOLDS
from mlcli.algorithms.svm.kernel_sums import BLOCK_ROWS
from mlcli.algorithms.svm.one_vs_one import class_pairs, pair_sums, vote
from mlcli.algorithms.svm.platt import calibrate, couple
from mlcli.algorithms.svm.soft_margin import Boundary, TwoClasses
from mlcli.core.arrays import Array, Floats, Ints
from mlcli.core.compiled import repeated
from mlcli.core.errors import UserError
from mlcli.core.notes import warning
from mlcli.core.options import Count, Options, Positive, about, tune
from mlcli.core.parallel import map_blocks, parallel_map

MOST_KERNEL_ROWS = 500_000
MOST_CLASSES = 500
HISTORY_POINTS = 500
UNCONVERGED = "svm stopped short of its optimum. Scale the features, lower C or raise max_iter."


class SvmOptions(Options, frozen=True):
    C: Annotated[
        Positive,
        about("Weight of the margin errors against the margin's width"),
        tune(1.0, 0.1, 10.0, 100.0),
    ] = 1.0
    kernel: KernelOption = "rbf"
    gamma: Annotated[
        Literal["scale", "auto"] | Positive,
        about("Sharpness of the kernel (scale: 1 / (features × variance), auto: 1 / features)"),
        tune("scale", 0.001, 0.01, 0.1, 1.0),
    ] = "scale"
    degree: Degree = 3
    coef0: Annotated[float, COEF0_HELP] = 0.0
    tol: Annotated[Positive, about("Stop when every row's margin is this near its optimum")] = 1e-3
    max_iter: Annotated[
        Count | None, about("Most steps for a pair of classes (unset: 2 million, or 100 a row)")
    ] = None
    class_weight: ClassWeight = None
    probability: Annotated[
        bool, about("Also give probabilities, by Platt scaling on 5 inner folds")
    ] = False


class SupportVectorMachine(Weighted):
    """Support vector machine with an RBF, linear or polynomial kernel."""

    options: SvmOptions
    path_options = ("C", "gamma")
    step_label = "checkpoint"  # every step, or evenly spaced steps of a long fit

    classes_: int
    gamma_: float
    support_: Ints  # row numbers, from 0
    biases_: Floats  # (pairs,)
    weights_: Floats  # linear kernel: (pairs, features)
    vectors_: Floats  # other kernels: (support vectors, features)
    vector_classes_: Ints
    coefficients_: Floats  # (support vectors, classes - 1): β against each other class, in order
    sigmoids_: Floats  # (pairs, 2), if probabilities are wanted

    _training_decisions: Floats | None = None

    def fit(self, X: Floats, y: Array, weights: Floats | None = None) -> Self:
        with np.errstate(all="ignore"):
            self._fit_along_C([self], X, y, weights)
        return self

    @classmethod
    def fit_path(cls, models: Sequence[Self], X: Floats, y: Array) -> None:
        """Each gamma has one kernel matrix, and each C starts from the solution before it."""
        with np.errstate(all="ignore"), repeated(len(models)):
            parallel_map(lambda run: cls._fit_along_C(run, X, y, None), cls._by_gamma(models))

    @classmethod
    def _by_gamma(cls, models: Sequence[Self]) -> list[list[Self]]:
        runs: dict[float | str, list[Self]] = {}
        for model in sorted(models, key=lambda model: model.options.C):
            runs.setdefault(model.options.gamma, []).append(model)
        return list(runs.values())

    @classmethod
    def _fit_along_C(
        cls, models: Sequence[Self], X: Floats, y: Ints, weights: Floats | None
    ) -> None:
        lead, options, Cs = models[0], models[0].options, [model.options.C for model in models]
        classes = int(y.max()) + 1
        _refuse_hopeless(y, classes, options.kernel)
        weights = lead.row_weights(y, options.class_weight, weights)
        gamma = 1.0 if options.kernel == "linear" else resolve_gamma(options.gamma, X)
        kernel, limits = lead._kernel(gamma), (options.tol, options.max_iter)

        def separate(pair: tuple[int, int]) -> tuple[Ints, list[Boundary], list[Floats]]:
            rows = np.flatnonzero(((y == pair[0]) | (y == pair[1])) & (weights > 0))
            signs = np.where(y[rows] == pair[1], 1.0, -1.0)
            points = X if len(rows) == len(X) else X[rows]
            problem = TwoClasses(points, signs, weights[rows], kernel, *limits)
            context = lead.context.of_rows(rows)
            sigmoids = calibrate(problem, Cs, context) if options.probability else []
            return rows, problem.solve(Cs), sigmoids

        pairs = class_pairs(classes)
        with repeated(len(pairs) * (1 + INNER_FOLDS * options.probability)):
            rows, boundaries, sigmoids = zip(*parallel_map(separate, pairs), strict=True)
        for at, model in enumerate(models):
            model.classes_, model.gamma_ = classes, gamma
            model._keep(X, y, rows, [along[at] for along in boundaries])
            model._report([along[at] for along in boundaries])
            if options.probability:
                model.sigmoids_ = np.array([along[at] for along in sigmoids])

    def _keep(self, X: Floats, y: Ints, rows: Sequence[Ints], boundaries: list[Boundary]) -> None:
        """Gather the pairs' boundaries, storing a row once however many it supports."""
        supports = [own[each.support] for own, each in zip(rows, boundaries, strict=True)]
        self.support_ = _union(supports)
        self.biases_ = np.array([each.bias for each in boundaries])
        self._training_decisions = None
        if self.options.kernel == "linear":
            self.weights_ = np.array([each.coefficients for each in boundaries])
            return
        self.vectors_, self.vector_classes_ = X[self.support_], y[self.support_]
        self.coefficients_ = np.zeros((len(self.support_), self.classes_ - 1))
        pairs = class_pairs(self.classes_)
        for (first, second), support, each in zip(pairs, supports, boundaries, strict=True):
            opponents = np.where(y[support] == first, second - 1, first)
            self.coefficients_[self.support_.searchsorted(support), opponents] = each.coefficients
        if self.classes_ == 2 and len(rows[0]) == len(X) > BLOCK_ROWS:
            self._training_decisions = boundaries[0].decisions[:, None]

    def _report(self, boundaries: list[Boundary]) -> None:
        last = max(len(each.costs) for each in boundaries) - 1
        points = min(last, HISTORY_POINTS)
        steps = np.arange(points + 1) * last // max(points, 1)
        costs = [each.costs.take(steps, mode="clip") for each in boundaries]
        self.history_ = np.sum(costs, axis=0).tolist()
        self.status_, self.notes_ = "converged", []
        if not all(each.converged for each in boundaries):
            self.status_, self.notes_ = "stopped", [warning("unconverged", UNCONVERGED)]

    def predict(self, X: Floats) -> Prediction:
        return self._predict_along_C([self], X)[0]

    def predict_training(self, X: Floats) -> Prediction:
        if self._training_decisions is None:
            return self.predict(X)
        return self._conclude(self._training_decisions)

    @classmethod
    def predict_path(cls, models: Sequence[Self], X: Floats) -> list[Prediction]:
        predictions: dict[Self, Prediction] = {}
        for run in cls._by_gamma(models):
            predictions.update(zip(run, cls._predict_along_C(run, X), strict=True))
        return [predictions[model] for model in models]

    @classmethod
    def predict_training_path(cls, models: Sequence[Self], X: Floats) -> list[Prediction]:
        if models[0]._training_decisions is None:
            return cls.predict_path(models, X)
        return [model.predict_training(X) for model in models]

    @classmethod
    def _predict_along_C(cls, models: Sequence[Self], X: Floats) -> list[Prediction]:
        outputs = cls._outputs(models)

        def predict_block(rows: slice) -> list[Prediction]:
            each = zip(models, outputs(X[rows]), strict=True)
            return [model._conclude(output + model.biases_) for model, output in each]

        block_rows = min(BLOCK_ROWS, 4_000_000 // (len(models) * models[0].classes_ ** 2) + 1)
        blocks = map_blocks(predict_block, len(X), block_rows)
        return [Prediction.join(parts) for parts in zip(*blocks, strict=True)]

    @classmethod
    def _outputs(cls, models: Sequence[Self]) -> Callable[[Floats], Floats]:
        """A function from rows to (models, rows, pairs) decision values before the bias."""
        lead = models[0]
        if lead.options.kernel == "linear":
            return lambda X: np.array([X @ model.weights_.T for model in models])
        # A row that supports several of the models has its similarities computed once.
        support = _union([model.support_ for model in models])
        vectors = np.empty((len(support), lead.vectors_.shape[1]))
        classes = np.empty(len(support), np.int64)
        coefficients = np.zeros((len(support), len(models), lead.classes_ - 1))
        for at, model in enumerate(models):
            own = support.searchsorted(model.support_)
            vectors[own], classes[own] = model.vectors_, model.vector_classes_
            coefficients[own, at] = model.coefficients_
        return pair_sums(lead._kernel(lead.gamma_), vectors, classes, coefficients)

    def _kernel(self, gamma: float) -> Kernel:
        return Kernel(self.options.kernel, gamma, self.options.degree, self.options.coef0)

    def _conclude(self, decisions: Floats) -> Prediction:
        prediction = vote(decisions, self.classes_)
        if not self.options.probability:
            return prediction
        chances = sigmoid(decisions * self.sigmoids_[:, 0] + self.sigmoids_[:, 1])
        return replace(prediction, probabilities=couple(chances, self.classes_))

    def findings(self) -> Findings:
        size = {"support_vectors": len(self.support_)}
        if self.options.kernel != "linear":
            return Findings(size | {"gamma": self.gamma_})
        planes = np.column_stack([self.biases_, self.weights_])
        return describe_weights(planes, self.context, class_pairs(self.classes_)).plus(size)


def _union(rows: list[Ints]) -> Ints:
    return np.flatnonzero(np.bincount(np.concatenate(rows)))


def _refuse_hopeless(y: Ints, classes: int, kernel: KernelName) -> None:
    if classes > MOST_CLASSES:
        raise UserError(
            f"svm fits a boundary for each pair of classes, and takes up to {MOST_CLASSES} "
            f"classes, not {classes:,}. Use -m logistic or -m knn."
        )
    if kernel != "linear" and len(y) > MOST_KERNEL_ROWS:
        raise UserError(
            f"svm with the {kernel} kernel takes up to {MOST_KERNEL_ROWS:,} rows, not {len(y):,}, "
            "as its time grows with their square. Use -p kernel=linear, -m mlp or -m forest."
        )
