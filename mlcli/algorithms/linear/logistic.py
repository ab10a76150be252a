"""Logistic regression: a linear score for each class, turned into probabilities.

Each class scores a row by z = b + w·x, and softmax turns scores into probabilities,
exp(z) / Σ exp(z). Two classes need only one score: p = 1 / (1 + exp(-z)) is the chance of the
second. The weights are those that make the true classes likeliest, held back by a penalty:

    minimise  C · Σ -ln p(true class)  +  ½‖w‖²      (l2; for l1, ‖w‖₁)

The cost curve shows this divided by C times the number of rows. It is convex, so there is no local
minimum to be caught in. The L1 penalty sets weak weights to exactly zero. One-vs-rest fits each
class against all others instead, and rescales the probabilities to add up to 1.

Newton's method finds the minimum in about ten steps. For n rows, d features and k classes the
gradient takes O(n·d·k) time and the Hessian O(n·d²·k²), so on large data the Hessian comes from a
sample of the rows, and with many weights L-BFGS stands in for it. Beyond 50,000 rows the first
steps, and their costs, use only a sample.

It fails when the border between classes is curved (add polynomial terms). With no penalty and
classes that a plane separates, there is no minimum: larger weights always fit better. With no
penalty, one level of each text column is left out as the reference, as in the linear model.

With `penalty=none`, two classes and no class weights, each coefficient gets a standard error, a z
test, a 95% interval and an odds ratio, which is exp(coefficient). They assume many independent
rows, and are left blank for collinear columns.

Unlike scikit-learn, `tol` bounds the relative fall in cost that another step promises, which does
not depend on the features' units, and `max_iter` is 1000, so that default fits reach the minimum.
`penalty` and `multi_class` choose what scikit-learn does by `l1_ratio` and OneVsRestClassifier,
`C` is 1 over its `alpha`, and `penalize_bias` gives the objective of its liblinear solver.

Reference: Hastie, Tibshirani and Friedman, The Elements of Statistical Learning, 2nd edition
(2009), section 4.4.
"""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

import numpy as np

from mlcli.algorithms.findings import Findings, Record
from mlcli.algorithms.linear.references import reference_columns
from mlcli.algorithms.linear.solvers.blocks import RowBlocks, distant_centre
from mlcli.algorithms.linear.solvers.log_loss import MOST_FOR_HESSIAN, LogLoss, rehearse
from mlcli.algorithms.linear.weights import InitialWeights, describe_weights, starting_weights
from mlcli.algorithms.model import ClassWeight, Prediction, Weighted
from mlcli.algorithms.numerics.newton import Descent, minimise
from mlcli.algorithms.numerics.probability import chances_by_block, one_hot
from mlcli.algorithms.numerics.scaling import UNSCALED_NOTE, lost_in_its_offset
from mlcli.core.arrays import Array, Bools, Floats, dense
from mlcli.core.errors import UserError, count
from mlcli.core.notes import warning
from mlcli.core.options import Count, NonNegative, Options, Positive, about, tune
from mlcli.core.parallel import parallel_map
lazy from mlcli.algorithms.linear.odds import add_tests, standard_errors
lazy from mlcli.algorithms.linear.solvers.sparse_log_loss import sparse_log_loss

MOST_TESTED = 1000  # columns, since the time for standard errors grows as their cube
FAR_OFF = 3  # times the cost of guessing
POLISHING_STEPS = 5  # tested coefficients are read to more digits than predictions need
SEPARABLE_NOTE = warning(
    "separable",
    "A plane separates the classes, so with no penalty the weights could grow without end and "
    "their size means nothing. Use penalty=l2.",
)


class LogisticOptions(Options, frozen=True):
    C: Annotated[
        Positive,
        about("Weight of the errors against the penalty"),
        tune(1.0, 0.001, 0.01, 0.1, 10.0, 100.0),
    ] = 1.0
    penalty: Annotated[
        Literal["l2", "l1", "none"] | None,
        about("l2 shrinks weights, l1 sets weak ones to zero, and none does neither"),
    ] = "l2"
    multi_class: Annotated[
        Literal["softmax", "ovr"], about("Fit all classes together, or each against the rest")
    ] = "softmax"
    penalize_bias: Annotated[bool, about("Penalise the bias like any other weight")] = False
    fit_intercept: Annotated[bool, about("Fit an intercept, the bias")] = True
    class_weight: ClassWeight = None
    max_iter: Annotated[Count, about("Most steps to take")] = 1000
    tol: Annotated[
        NonNegative, about("Stop when a step promises less than this share of the cost")
    ] = 1e-6
    initial_weights: InitialWeights = None


class LogisticRegression(Weighted):
    """Linear borders with probabilities, by maximum likelihood."""

    options: LogisticOptions
    path_options = ("C",)

    weights_: Floats  # a bias and then the slopes, for each class or for the second of two

    @classmethod
    def takes_sparse(cls, options: LogisticOptions) -> bool:
        return options.penalty in ("l1", "l2")

    def fit(self, X: Floats, y: Array, weights: Floats | None = None) -> Self:
        return self._fit_from(None, X, y, weights)

    @classmethod
    def fit_path(cls, models: Sequence[Self], X: Floats, y: Array) -> None:
        """Go from the strongest penalty to the weakest, each fit starting where the last ended."""
        start = None
        for model in sorted(models, key=lambda model: model.options.C):
            start = model._fit_from(start, X, y, None).weights_

    def predict(self, X: Floats) -> Prediction:
        def score(rows: slice) -> Floats:
            return X[rows] @ self.weights_[:, 1:].T + self.weights_[:, 0]

        apart = self.options.multi_class == "ovr"
        return chances_by_block(score, len(X), len(self.weights_), one_vs_rest=apart)

    def findings(self) -> Findings:
        facts: Record = {"iterations": len(self.history_), "initial_cost": self._initial_cost}
        if self.options.penalty == "l1":
            facts["zeros"] = int((self.weights_[:, 1:] == 0).sum())
        if not self._penalised:
            names = self.context.feature_names(self.weights_.shape[1] - 1)
            facts["reference_levels"] = [names[column] for column in self._references]
        found = describe_weights(self.weights_, self.context)
        if found.coefficients and self._errors is not None:
            add_tests(found.coefficients.lines[0], self._errors)
        return found.plus(facts)

    def _fit_from(self, start: Floats | None, X: Floats, y: Array, weights: Floats | None) -> Self:
        options = self.options
        counts = self.row_weights(y, options.class_weight, weights)
        targets = one_hot(y)
        if options.initial_weights is not None:
            start = starting_weights(
                options.initial_weights, len(targets), X.shape[1], self.context
            )
            if not options.fit_intercept:
                if any(options.initial_weights[:: 1 + X.shape[1]]):
                    raise UserError("with fit_intercept=false, the initial intercept must be 0.")
                start[:, 0] = 0.0
        free_bias = options.fit_intercept and not options.penalize_bias
        self._references: list[int] = []
        if not self._penalised:  # or else the penalty settles how levels share weight with the bias
            self._references = reference_columns(X, self.context, intercept=options.fit_intercept)
        used = np.delete(np.arange(1 + X.shape[1]), np.array(self._references, np.int64) + 1)
        self.weights_ = np.zeros((len(targets), 1 + X.shape[1]))
        X = X.take(used[1:] - 1, axis=1) if self._references else X
        X = dense(X) if X.shape[1] < MOST_FOR_HESSIAN else X
        centred = free_bias and isinstance(X, np.ndarray)  # it takes a free bias, and fills zeros
        centre = distant_centre(X) if centred else None
        design = RowBlocks(X, float(options.fit_intercept), centre)

        def descend(group: slice) -> tuple[Descent, float]:
            begin = None if start is None else design.centred(start[group].take(used, axis=1))
            return self._descend(design, targets[group], counts, begin)

        apart = [slice(at, at + 1) for at in range(len(targets))]
        fits = parallel_map(descend, apart if options.multi_class == "ovr" else [slice(None)])
        descents, self._initial_cost = [fit for fit, _ in fits], sum(cost for _, cost in fits)
        self.weights_[:, used] = design.uncentred(np.vstack([each.weights for each in descents]))
        self._record(descents)
        if not centred and lost_in_its_offset(dense(X[:, : X.shape[1] - self.context.words])):
            self.status_, self.notes_ = "stopped", [UNSCALED_NOTE]
        self._errors = None
        if self._is_tested(targets, counts) and not self.notes_ and 0 < X.shape[1] <= MOST_TESTED:
            self._errors = standard_errors(
                X, self.weights_, used, self.context, intercept=options.fit_intercept
            )
        return self

    @np.errstate(all="ignore")
    def _descend(
        self, design: RowBlocks, targets: Bools, counts: Floats, start: Floats | None
    ) -> tuple[Descent, float]:
        """The descent, and the cost before its first step."""
        options, total = self.options, counts.sum()
        penalty = np.full(design.width, self._penalised / (options.C * total))
        penalty[0] *= options.penalize_bias
        kind = sparse_log_loss if options.penalty == "l1" else LogLoss
        loss = kind(design, targets, counts / total, penalty)
        earlier: list[float] = []
        first = guessing = float(np.log(max(len(targets), 2)))  # the cost of zero weights
        if start is None:
            start, earlier, _ = rehearse(loss, penalty, options.max_iter // 2)
        elif options.initial_weights and (first := loss.evaluate(start).cost) > FAR_OFF * guessing:
            # Probabilities of 0 and 1 leave Newton no curvature, so step towards zero first.
            start = start * (guessing / first)
            earlier = [loss.evaluate(start).cost]
        steps_left = options.max_iter - len(earlier)
        weights, history, status = minimise(loss, start, steps_left, options.tol)
        if status == "converged" and self._is_tested(targets, counts):
            weights, last, _ = minimise(
                loss, weights, min(POLISHING_STEPS, steps_left - len(history)), options.tol**2
            )
            history += last
        if not earlier and loss.initial_cost is not None:
            first = loss.initial_cost
        return Descent(loss.balanced(weights), earlier + history, status), first

    def _is_tested(self, targets: Bools, counts: Floats) -> bool:
        """Standard errors rest on the plain likelihood."""
        return not self._penalised and len(targets) == 1 and bool((counts == 1).all())

    @property
    def _penalised(self) -> bool:
        return self.options.penalty in ("l1", "l2")

    def _record(self, descents: list[Descent]) -> None:
        """One-vs-rest adds its classes' costs; one that has finished keeps its last."""
        self.history_ = [
            sum(each.history[min(step, len(each.history) - 1)] for each in descents)
            for step in range(max(len(each.history) for each in descents))
        ]
        stopped = any(each.status == "stopped" for each in descents)
        self.status_ = "stopped" if stopped else "converged"
        steps = count(len(self.history_), "step")
        unsettled = f"The cost had not settled after {steps}. Scale the features or raise max_iter."
        self.notes_ = [warning("unconverged", unsettled)] if stopped else []
        if not self._penalised and min(each.history[-1] for each in descents) < 1e-9:
            self.notes_ = [SEPARABLE_NOTE]
