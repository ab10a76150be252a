"""Bagging fits copies of one model to bootstrap samples of the rows, and averages them.

A bootstrap sample draws n rows with replacement, so it is like another data set from the same
source. Averaging over B of them,

    p(class | x) = (1 / B) Σ_b p_b(class | x)

smooths away what a model owes to the luck of its sample. A base that gives no probabilities puts
all of its weight on the class it predicts. The out-of-bag error predicts each training row by the
members whose samples missed it. Fitting and predicting take B times as long as for the base.

It lowers variance and not bias. So it helps an unstable base, such as the default unlimited tree,
and does little for a steady one, such as logistic regression.

Unlike scikit-learn, the out-of-bag error is reported unasked, and leaves out the rows that were in
every sample; and for a base other than a tree, a sample that misses a class is given one row of it.

Reference: Breiman, Bagging Predictors, Machine Learning 24 (1996).
"""

from typing import Annotated

from mlcli.algorithms.ensembles.bootstrap import Bagged, Bootstrap, MaxSamples
from mlcli.algorithms.model import Recipe
from mlcli.algorithms.trees.tree import TreeClassifier, TreeClassifierOptions
from mlcli.core.options import Count, Options, about, tune


class BaggingOptions(Options, frozen=True):
    n_estimators: Annotated[Count, about("Number of copies of the base model"), tune(10, 50)] = 10
    bootstrap: Bootstrap = True
    max_samples: Annotated[MaxSamples, tune(None, 0.3, 0.6)] = None


class Bagging(Bagged):
    """Bagging: the mean of many copies of a model, each on resampled rows."""

    options: BaggingOptions
    nests = "base"
    default_members = (Recipe(TreeClassifier, TreeClassifierOptions()),)

    def base(self) -> Recipe:
        return self.members[0]
