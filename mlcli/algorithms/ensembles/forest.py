"""A random forest averages many deep trees, each grown with a different view of the data.

One deep tree has little bias and much variance. The mean of B trees, each of variance σ² and with
correlation ρ between any two, has variance

    ρ σ² + (1 − ρ) σ² / B

so more trees never overfit, and the gain is limited by how alike they are. Two kinds of chance make
them differ: each is grown on a bootstrap sample of the rows, and each node may cut only a random
few of the features: by default √d for classes, and all of them for numbers.

The out-of-bag error, or R², predicts each training row by the trees whose samples missed it. A
feature's importance is its share of the fall in impurity, averaged over the trees. With
`class_weight`, a row's chance of being drawn is in proportion to its weight. Fitting takes time
B · n · features tried · depth.

It does poorly when few of many features matter, since most nodes then see none of them: raise
`max_features`. It never predicts outside the range of the training targets, so it cannot carry a
trend forward. Importances flatter features with many distinct values, and are split among
correlated ones. Rows in groups or in time order get no out-of-bag score, which would flatter.

Unlike scikit-learn, the out-of-bag score is reported unasked, and leaves out the rows that were in
every sample; and `max_samples` also works without `bootstrap`, drawing without replacement.

Reference: Breiman, Random Forests, Machine Learning 45 (2001).
"""

from typing import Annotated

from mlcli.algorithms.ensembles.bootstrap import Bagged, Bootstrap, MaxSamples
from mlcli.algorithms.model import Prediction, Recipe
from mlcli.algorithms.trees.tree import (
    MaxDepth,
    MaxFeatures,
    TreeClassifier,
    TreeClassifierOptions,
    TreeRegressor,
    TreeRegressorOptions,
)
from mlcli.core.arrays import Array, Floats
from mlcli.core.options import Count, about, tune


class ForestClassifierOptions(TreeClassifierOptions, frozen=True):
    n_estimators: Annotated[Count, about("Number of trees")] = 100
    max_depth: MaxDepth = None
    max_features: Annotated[MaxFeatures, tune("sqrt", 0.4, 0.7)] = "sqrt"
    bootstrap: Bootstrap = True
    max_samples: MaxSamples = None


class ForestClassifier(Bagged):
    """Random forest: the mean of many trees, each on resampled rows and random features."""

    options: ForestClassifierOptions

    def base(self) -> Recipe:
        return Recipe(TreeClassifier, self.options)


class ForestRegressorOptions(TreeRegressorOptions, frozen=True):
    max_depth: MaxDepth = None
    max_features: Annotated[MaxFeatures, tune(None, 0.25, 0.5)] = None
    n_estimators: Annotated[Count, about("Number of trees")] = 100
    bootstrap: Bootstrap = True
    max_samples: MaxSamples = None


class ForestRegressor(Bagged):
    """Random forest: the mean of many regression trees, each on resampled rows."""

    options: ForestRegressorOptions

    def base(self) -> Recipe:
        return Recipe(TreeRegressor, self.options)

    def conclude(self, means: Floats) -> Prediction:
        return Prediction(means[:, 0])

    def losses(self, predicted: Array, y: Array) -> Array:
        squared_errors: Array = (predicted - y) ** 2
        return squared_errors

    def out_of_bag_score(self) -> dict[str, float | None]:
        error, variance = self.oob_error(), float(self._out_of_bag.y.var())
        return {"oob_r2": None if error is None or variance == 0 else 1 - error / variance}
