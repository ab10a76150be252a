"""A random forest averages many deep trees, each grown with a different view of the data.

One deep tree has little bias and much variance. The mean of B trees, each of variance σ² and with
correlation ρ between any two, has variance

    ρ σ² + (1 − ρ) σ² / B

so more trees never overfit, and the gain is limited by how alike they are. Two kinds of chance make
them differ: each is grown on a bootstrap sample of the rows, and each node may cut only a random
few of the features, by default √d. The forest's probabilities are the mean of its trees'.

The out-of-bag error predicts each training row by the trees whose samples missed it. A feature's
importance is its share of the fall in impurity, averaged over the trees. With `class_weight`, a
row's chance of being drawn is in proportion to its weight. Fitting takes time B · n · √d · depth.

It does poorly when few of many features matter, since most nodes then see none of them: raise
`max_features`. Importances flatter features with many distinct values, and are split among
correlated ones. The out-of-bag error is too hopeful if one subject has several rows.

Unlike scikit-learn, the out-of-bag error is always reported, and leaves out the rows that were in
every sample; and `max_samples` also works without `bootstrap`, drawing without replacement.

Reference: Breiman, Random Forests, Machine Learning 45 (2001).
"""

from typing import Annotated

from mlcli.algorithms.classification.tree import TreeClassifier, TreeOptions
from mlcli.algorithms.model import Recipe
from mlcli.algorithms.shared.bootstrap import Bagged, Bootstrap, MaxSamples
from mlcli.algorithms.shared.decision_tree import MaxFeatures
from mlcli.core.options import Count, about


class ForestOptions(TreeOptions, frozen=True):
    n_estimators: Annotated[Count, about("Number of trees")] = 100
    max_features: MaxFeatures = "sqrt"
    bootstrap: Bootstrap = True
    max_samples: MaxSamples = None


class ForestClassifier(Bagged):
    """Random forest: the mean of many trees, each on resampled rows and random features."""

    options: ForestOptions

    def base(self) -> Recipe:
        return Recipe(TreeClassifier, self.options)
