"""Gaussian naive Bayes: each class is a bell curve in each feature, and Bayes' rule does the rest.

Suppose, naively, that within a class the features are independent and normal. Then

    P(class | x)  ∝  P(class) · Π over features  N(x | the class's mean, the class's variance)

and the likeliest parameters are each class's share of the rows, its means and its variances. So
there is nothing to search for, and few rows suffice. Borders are curved where the variances differ.
For a text column, the bell curve gives way to each level's share of the class, after one more row
is counted for every level so that none is impossible (Laplace's rule). Words are counted in the
same way, by their weights, which makes it multinomial naive Bayes.

Fitting and predicting take O(n·d·k) time for n rows, d features and k classes.

It fails when features are correlated: their evidence is counted twice, which makes the
probabilities far too sure. It cannot see an interaction such as XOR, and a bell curve describes
skewed features poorly.

Unlike scikit-learn, `var_smoothing` is a share of each feature's own variance, not of the widest
feature's, so units do not matter. Its default is not 1e-9, with which a feature that is constant in
one class can veto that class alone, but 1 / the class's rows: about what one more row, drawn from
the whole data, would add. Text columns are counted, not taken for normal, and `priors` are rescaled
to add up to 1. `alpha` is 0.1, not 1: TF-IDF weights are far below 1, so a whole count for every
word would drown a rare class.

Reference: Hastie, Tibshirani and Friedman, The Elements of Statistical Learning, 2nd edition
(2009), section 6.6.3.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any, Self

import numpy as np

from mlcli.algorithms.bayes.priors import Priors, prior_chances
from mlcli.algorithms.findings import Findings
from mlcli.algorithms.linear.weights import describe_weights
from mlcli.algorithms.model import Prediction, Weighted
from mlcli.algorithms.numerics.centring import typical
from mlcli.algorithms.numerics.probability import chances_by_block
from mlcli.core.arrays import Array, Floats, Ints, dense
from mlcli.core.options import Options, Positive, about, tune
from mlcli.core.parallel import map_rows


class NaiveBayesOptions(Options, frozen=True):
    var_smoothing: Annotated[
        Positive | None,
        about("Share of a feature's variance added to each class's (unset: 1 / the class's rows)"),
        tune(None, 0.001, 0.01, 0.1, 1.0),
    ] = None
    priors: Priors = None
    alpha: Annotated[
        Positive, about("With --text, the weight added to every word in each class")
    ] = 0.1


class NaiveBayes(Weighted):
    """Gaussian naive Bayes: a bell curve for each class and feature."""

    options: NaiveBayesOptions
    needs_scaling = False

    origin_: Floats  # (features,), from which the means are measured, to keep their digits
    priors_: Floats  # (classes,)
    means_: Floats  # (classes, features)
    variances_: Floats  # 0 for a feature that has no bell curve
    log_shares_: Floats  # of a text column's levels, and 0 for other features
    word_logs_: Floats | None = None  # (classes, words); the others' features do not include them

    @classmethod
    def takes_sparse(cls, options: NaiveBayesOptions) -> bool:
        return True

    def fit(self, X: Floats, y: Ints, weights: Floats | None = None) -> Self:
        weights = self.row_weights(y, None, weights)
        masses = np.bincount(y, weights).astype(np.float64)
        if words := self.context.words:
            sums = np.array([(weights * (y == at)) @ X for at in range(len(masses))])[:, -words:]
            sums += self.options.alpha
            self.word_logs_ = np.log(sums / sums.sum(axis=1, keepdims=True))
            X = dense(X[:, :-words])
        self.priors_, self.origin_ = prior_chances(self.options.priors, masses), typical(X)
        parts = weights / np.where(masses > 0, masses, 1)[y]  # of each row in its class

        def class_means(values: Callable[[slice], Floats]) -> Floats:
            def of_block(rows: slice) -> Floats:
                membership = y[rows] == np.arange(len(masses))[:, None]
                sums: Floats = (membership * parts[rows]) @ values(rows)
                return sums

            means: Floats = np.sum(map_rows(of_block, X), axis=0)
            return means

        self.means_ = means = class_means(lambda rows: X[rows] - self.origin_)
        within = class_means(lambda rows: (X[rows] - self.origin_ - means[y[rows]]) ** 2)
        shares = masses / masses.sum()
        overall = shares @ (within + (means - shares @ means) ** 2)
        smoothing = self.options.var_smoothing or 1 / np.bincount(y)[:, None]
        self.variances_ = within + smoothing * overall
        self.log_shares_ = np.zeros_like(means)
        for levels in map(list, self.context.one_hot):
            counts = (means[:, levels] + self.origin_[levels]) * masses[:, None] + 1
            self.log_shares_[:, levels] = np.log(counts / counts.sum(axis=1, keepdims=True))
            self.variances_[:, levels] = 0.0
        return self

    def predict(self, X: Floats) -> Prediction:
        """Multiplied out, -(x - mean)² / 2·variance takes two matrix products for all classes."""
        varies = (self.variances_ > 0).all(axis=0)  # a constant is no evidence for any class
        variances = np.where(varies, self.variances_, 1.0)
        curvatures, slopes = -0.5 * varies / variances, varies * self.means_ / variances
        constants = np.log(self.priors_) - (np.log(variances) + slopes * self.means_).sum(1) / 2
        slopes += self.log_shares_
        constants += self.log_shares_ @ self.origin_

        def score(rows: slice) -> Floats:
            block, others = X[rows], len(self.origin_)
            x = dense(block[:, :others]) - self.origin_
            scores: Floats = (x * x) @ curvatures.T + x @ slopes.T + constants
            if self.word_logs_ is not None:
                scores += block[:, others:] @ self.word_logs_.T
            return scores

        return chances_by_block(score, len(X), len(constants))

    def findings(self) -> Findings:
        context, labels = self.context, self.context.class_names(len(self.priors_))
        names, others = context.features, len(self.origin_)
        if context.words:
            offset, scale = (np.resize(at, others) for at in (context.offset, context.scale))
            context = replace(context, features=names[:others], offset=offset, scale=scale)

        def by_class(table: Array) -> dict[str, Any]:
            return dict(zip(labels, map(context.by_feature, table), strict=True))

        spreads = np.sqrt(self.variances_) * context.scale
        priors = dict(zip(labels, self.priors_.tolist(), strict=True))
        means = by_class(context.in_user_units(self.means_ + self.origin_))
        deviations = by_class(np.where(spreads > 0, spreads, np.array(None)))
        facts = {"priors": priors, "means": means, "standard_deviations": deviations}
        if self.word_logs_ is None:
            return Findings(facts)
        logs = np.column_stack([np.log(self.priors_), self.word_logs_])
        odds = logs[1:] - logs[:1] if len(logs) == 2 else logs - logs.mean(axis=0)
        of_words = replace(context, features=names[others:], offset=0.0, scale=1.0)
        return describe_weights(odds, of_words).plus(facts)
