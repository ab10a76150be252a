"""A random forest averages many deep regression trees, each grown on a bootstrap sample.

One deep tree follows the noise. The mean of B trees, each of variance σ² and with correlation ρ
between any two, has variance

    ρ σ² + (1 − ρ) σ² / B

so more trees never overfit, and their steps blur into a smoother surface. Lowering `max_features`
lets each node cut only a random few of the features, which lowers ρ and the time taken.

The out-of-bag R² predicts each training row by the trees whose samples missed it. A feature's
importance is its share of the fall in squared error, averaged over the trees. Fitting takes time
B · n · d · depth.

It never predicts outside the range of the training targets, so it cannot carry a trend forward.
Importances flatter features with many distinct values, and are split among correlated ones. The
out-of-bag R² is too hopeful if one subject has several rows.

Unlike scikit-learn, the out-of-bag R² is always reported, and leaves out the rows that were in
every sample; and `max_samples` also works without `bootstrap`, drawing without replacement.

Reference: Breiman, Random Forests, Machine Learning 45 (2001).
"""

from typing import Annotated, Any

from mlcli.algorithms.model import Prediction, Recipe
from mlcli.algorithms.regression.tree import TreeOptions, TreeRegressor
from mlcli.algorithms.shared.bootstrap import Bagged, Bootstrap, MaxSamples
from mlcli.core.arrays import Array, Floats
from mlcli.core.options import Count, about


class ForestOptions(TreeOptions, frozen=True):
    n_estimators: Annotated[Count, about("Number of trees")] = 100
    bootstrap: Bootstrap = True
    max_samples: MaxSamples = None


class ForestRegressor(Bagged):
    """Random forest: the mean of many regression trees, each on resampled rows."""

    options: ForestOptions

    def base(self) -> Recipe:
        return Recipe(TreeRegressor, self.options)

    def conclude(self, means: Floats) -> Prediction:
        return Prediction(means[:, 0])

    def losses(self, predicted: Array, y: Array) -> Array:
        squared_errors: Array = (predicted - y) ** 2
        return squared_errors

    def describe(self) -> dict[str, Any]:
        described = super().describe()
        error, variance = described.pop("oob_error"), float(self._out_of_bag.y.var())
        r2 = None if error is None or variance == 0 else 1 - error / variance
        return {"oob_r2": r2} | described
