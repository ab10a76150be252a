"""A decision tree asks one question at a time, of the form "is this feature at most t?".

Starting from all the rows, it takes the cut that leaves the two sides least mixed, and repeats on
each side until the targets are equal or a limit is reached. Cuts lie midway between neighbouring
values. A leaf predicts its rows' mean, or the shares of the classes among them. Each cut minimises

    W_left · impurity(left) + W_right · impurity(right)

where W is the rows' total weight. For numbers the impurity is their variance, and for classes with
shares p_k it is

    Gini = 1 − Σ p_k²        entropy = −Σ p_k log₂ p_k

Equally good cuts are chosen between by the seed. A feature's importance is its share of the total
fall in impurity. Fitting n rows of d features takes time n · d · depth, and predicting a row takes
time depth. Only the order of a feature's values matters, so scaling changes nothing.

An unlimited tree learns its training rows by heart, and a small change in them can give quite
another tree: limit `max_depth` or `min_samples_leaf`, prune it by `ccp_alpha`, or use a forest. A
slanting boundary or a smooth trend becomes a staircase, flat beyond the training rows. Importances
flatter features with many distinct values.

Unlike scikit-learn, values are compared in double precision, so features near 1e9 or 1e-9 keep
their order, and a value on a cut goes left however it was rounded. `min_samples_split` and
`min_samples_leaf` are always numbers of rows.

Reference: Breiman, Friedman, Olshen and Stone, Classification and Regression Trees (1984).
"""

import math
from typing import Annotated, Literal, Self

import numpy as np
from msgspec import Meta

from mlcli.algorithms.findings import Findings, Tree, TreeNode
from mlcli.algorithms.model import ClassWeight, Prediction, Weighted
from mlcli.algorithms.trees.growth.cuts import best_cut
from mlcli.algorithms.trees.growth.grower import Grower, GrowthPlan, importances, tree_seeds
from mlcli.algorithms.trees.growth.nodes import (
    fill_root,
    make_leaf,
    midpoint,
    partition,
    push,
    summarise,
)
from mlcli.algorithms.trees.growth.state import Output, RankedRows, Rules, Scratch
from mlcli.algorithms.trees.outline import outline
from mlcli.algorithms.trees.packed import Trees, View
from mlcli.core.arrays import Array, Floats, Ints
from mlcli.core.compiled import compiled
from mlcli.core.errors import UserError, count
from mlcli.core.options import Count, NonNegative, Options, Share, about, tune
from mlcli.core.parallel import map_blocks

MaxDepth = Annotated[
    Count | None, about("Most questions from the root to a leaf (unset: no limit)")
]
MaxFeatures = Annotated[
    Literal["sqrt", "log2"] | Count | Share | None,
    about("Features tried at each node: sqrt, log2, a number or a share (unset: all)"),
]


class GrowthOptions(Options, frozen=True):
    criterion: str  # each task declares its own
    max_depth: Annotated[MaxDepth, tune(None, 3, 5, 8, 12)] = None
    min_samples_split: Annotated[int, Meta(ge=2), about("Fewest rows in a node that is cut")] = 2
    min_samples_leaf: Annotated[Count, about("Fewest rows in a leaf"), tune(1, 3, 10, 30)] = 1
    min_impurity_decrease: Annotated[
        NonNegative, about("Least fall in the whole tree's impurity that earns a cut")
    ] = 0.0
    max_features: MaxFeatures = None
    ccp_alpha: Annotated[
        NonNegative, about("Prune branches that lower the impurity by less than this per leaf")
    ] = 0.0

    def features_tried(self, columns: int) -> int:
        match self.max_features:
            case None:
                return columns
            case "sqrt":
                return math.isqrt(columns)
            case "log2":
                return max(1, int(math.log2(columns)))
            case float(share):
                return max(1, int(share * columns))
        if int(self.max_features) > columns:
            raise UserError(
                f"max_features is {self.max_features}, but the data has only "
                f"{count(columns, 'feature')}."
            )
        return int(self.max_features)


class DecisionTree(Weighted):
    options: GrowthOptions
    needs_scaling = False

    trees_: list[Array]

    def weigh(self, y: Array, weights: Floats | None) -> Floats:
        """The weight with which each row is fitted."""
        return np.ones(len(y)) if weights is None else weights

    def conclude(self, answers: Floats) -> Prediction:
        """Turn leaves' values into a prediction."""
        raise NotImplementedError

    def summarise(self, y: Array, weights: Floats) -> TreeNode:
        """Describe the rows of one node."""
        raise NotImplementedError

    def rules(self, X: Floats) -> Rules:
        options, (rows, columns) = self.options, X.shape
        return Rules(
            regression=options.criterion == "squared_error",
            entropy=options.criterion == "entropy",
            majority_leaves=False,
            max_depth=min(options.max_depth or rows, rows),
            min_samples_split=min(options.min_samples_split, rows + 1),
            min_samples_leaf=min(options.min_samples_leaf, rows),
            max_features=options.features_tried(columns),
            min_impurity_decrease=float(options.min_impurity_decrease),
            ccp_alpha=float(options.ccp_alpha),
        )

    def fit(self, X: Floats, y: Array, weights: Floats | None = None) -> Self:
        weights = np.ascontiguousarray(self.weigh(y, weights), np.float64)
        grower = Grower(grow_trees, GrowthPlan.make(X, y, self.rules(X)))
        tree, self._gains = grower.grow(weights[np.newaxis], tree_seeds(self.context.seed, 1))
        self.trees_ = list(tree)
        self._training = X, y, weights
        return self

    def predict(self, X: Floats) -> Prediction:
        tree = Trees(*self.trees_)
        return self.conclude(np.concatenate(map_blocks(lambda rows: tree.walk(X[rows]), len(X))))

    def findings(self) -> Findings:
        tree, (X, y, weights) = Trees(*self.trees_), self._training

        def describe_rows(rows: Ints) -> TreeNode:
            return self.summarise(y[rows], weights[rows])

        root = outline(tree, X, np.flatnonzero(weights), self.context, describe_rows)
        return Findings(
            tree=Tree(root, tree.depth(), int((tree.feature < 0).sum()), self.options.criterion),
            importances=self.context.by_feature(importances(self._gains)),
        )


@compiled
def grow_trees(
    table: RankedRows, rules: Rules, bags: View, seeds: View, scratch: Scratch, out: Output
) -> tuple[int, int]:
    """Grow one tree for each row of weights in `bags`. Returns the nodes and values written.

    A stack holds the nodes still to grow. Each either is cut, which puts its two children on the
    stack, or becomes a leaf. `growth/cuts.py` says what a cut gains.
    """
    stack = scratch.stack
    nodes = values = 0
    for tree in range(len(seeds)):
        root, first_value, state = nodes, values, seeds[tree]
        size, tree_weight = fill_root(bags, tree, scratch)
        nodes, top = nodes + 1, push(stack, 0, root, 0, size, 0)
        while top:
            top -= 4
            at, start, end, depth = stack[top], stack[top + 1], stack[top + 2], stack[top + 3]
            node = summarise(table, bags, tree, scratch, start, end)
            if node.mixed and depth < rules.max_depth and end - start >= rules.min_samples_split:
                column, gain, rank, state = best_cut(table, rules, scratch, node, state)
                if column >= 0 and gain >= rules.min_impurity_decrease * tree_weight:
                    middle, below, above = partition(table, column, rank, scratch, node)
                    out.feature[at], out.link[at] = column, nodes - root
                    out.threshold[at] = midpoint(table.X[below, column], table.X[above, column])
                    out.gains[tree, column] += gain
                    top = push(stack, top, nodes + 1, middle, end, depth + 1)
                    nodes, top = nodes + 2, push(stack, top, nodes, start, middle, depth + 1)
                    continue
            values += make_leaf(table, rules, scratch, node, out, at, values, first_value)
        out.node_counts[tree], out.value_counts[tree] = nodes - root, values - first_value
    return nodes, values


class TreeClassifierOptions(GrowthOptions, frozen=True):
    criterion: Annotated[Literal["gini", "entropy"], about("How impurity is measured")] = "gini"
    class_weight: ClassWeight = None


class TreeClassifier(DecisionTree):
    """Decision tree: a flow chart of questions about one feature at a time."""

    options: TreeClassifierOptions

    def weigh(self, y: Array, weights: Floats | None) -> Floats:
        return self.row_weights(y, self.options.class_weight, weights)

    def conclude(self, answers: Floats) -> Prediction:
        return Prediction.from_probabilities(answers)

    def summarise(self, y: Array, weights: Floats) -> TreeNode:
        classes = self.context.class_names(Trees(*self.trees_).values.shape[1])
        counts, weighted = np.bincount(y, None, len(classes)), np.bincount(y, weights, len(classes))
        p = weighted[weighted > 0] / weighted.sum()
        impurity = 1 - p @ p if self.options.criterion == "gini" else p @ np.log2(1 / p)
        return TreeNode(
            len(y),
            float(impurity),
            label=classes[weighted.argmax()],
            counts=counts.tolist(),
            weighted_counts=None if (weights == 1).all() else weighted.tolist(),
        )


class TreeRegressorOptions(GrowthOptions, frozen=True):
    criterion: Annotated[Literal["squared_error"], about("How impurity is measured")] = (
        "squared_error"
    )


class TreeRegressor(DecisionTree):
    """Regression tree: the mean target of the rows that answer its questions alike."""

    options: TreeRegressorOptions

    def conclude(self, answers: Floats) -> Prediction:
        return Prediction(answers[:, 0])

    def summarise(self, y: Array, weights: Floats) -> TreeNode:
        mean = np.average(y, weights=weights)
        variance = np.average((y - mean) ** 2, weights=weights)
        return TreeNode(len(y), float(variance), float(mean))
