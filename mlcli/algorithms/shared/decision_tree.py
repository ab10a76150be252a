"""What classification and regression trees have in common: options, fitting and reporting."""

import math
from typing import Annotated, Any, Literal, Self

import numpy as np
from msgspec import Meta

from mlcli.algorithms.model import Prediction, Weighted
from mlcli.algorithms.shared.growth.grower import Grower, Plan, importances, tree_seeds
from mlcli.algorithms.shared.growth.state import Rules
from mlcli.algorithms.shared.trees import Trees
from mlcli.core.arrays import Array, Floats, Ints
from mlcli.core.errors import UserError, count
from mlcli.core.options import Count, NonNegative, Options, Share, about
from mlcli.core.parallel import map_blocks

DESCRIBED_DEPTH = 3
DRAWN_DEPTH = 8

MaxFeatures = Annotated[
    Literal["sqrt", "log2"] | Count | Share | None,
    about("Features tried at each node: sqrt, log2, a number or a share (unset: all)"),
]


class GrowthOptions(Options, frozen=True):
    criterion: str  # each task declares its own
    max_depth: Annotated[
        Count | None, about("Most questions from the root to a leaf (unset: no limit)")
    ] = None
    min_samples_split: Annotated[int, Meta(ge=2), about("Fewest rows in a node that is cut")] = 2
    min_samples_leaf: Annotated[Count, about("Fewest rows in a leaf")] = 1
    min_impurity_decrease: Annotated[
        NonNegative, about("Least fall in the whole tree's impurity that earns a cut")
    ] = 0.0
    max_features: MaxFeatures = None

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
    compiles = True

    trees_: list[Array]

    def weigh(self, y: Array, weights: Floats | None) -> Floats:
        """The weight with which each row is fitted."""
        return np.ones(len(y)) if weights is None else weights

    def conclude(self, answers: Floats) -> Prediction:
        """Turn leaves' values, or their mean over many trees, into a prediction."""
        raise NotImplementedError

    def summarise(self, y: Array, weights: Floats) -> dict[str, Any]:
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
        )

    def fit(self, X: Floats, y: Array, weights: Floats | None = None) -> Self:
        weights = np.ascontiguousarray(self.weigh(y, weights), np.float64)
        grower = Grower(Plan.make(X, y, self.rules(X)))
        tree, self._gains = grower.grow(weights[np.newaxis], tree_seeds(self.context.seed, 1))
        self.trees_ = list(tree)
        self._training = X, y, weights
        return self

    def predict(self, X: Floats) -> Prediction:
        tree = Trees(*self.trees_)
        return self.conclude(np.concatenate(map_blocks(lambda rows: tree.walk(X[rows]), len(X))))

    def describe(self) -> dict[str, Any]:
        tree = Trees(*self.trees_)
        return {
            "depth": tree.depth(),
            "leaves": int((tree.feature < 0).sum()),
            "importances": self.context.by_feature(importances(self._gains)),
            "root": self._outline(DESCRIBED_DEPTH),
        }

    def details(self) -> dict[str, Any]:
        return {"tree": self._outline(DRAWN_DEPTH), "criterion": self.options.criterion}

    def _outline(self, depth: int) -> dict[str, Any]:
        """The top of the tree as nested nodes. `more` marks a branch whose children are cut off."""
        tree, (X, y, weights) = Trees(*self.trees_), self._training

        def outline(node: int, rows: Ints, levels: int) -> dict[str, Any]:
            summary = {"rows": len(rows)} | self.summarise(y[rows], weights[rows])
            column, threshold = int(tree.feature[node]), float(tree.threshold[node])
            if column < 0:
                return summary
            if levels == 0:
                return summary | {"more": True}
            left, values = int(tree.link[node]), X[rows, column]
            goes_left = values <= threshold
            middle = float(values[goes_left].max() / 2 + values[~goes_left].min() / 2)
            in_user_units = self.context.in_user_units(np.full(X.shape[1], middle))
            return summary | {
                "feature": self.context.features[column],
                "threshold": float(in_user_units[column]),
                "scaled_threshold": middle,
                "left": outline(left, rows[goes_left], levels - 1),
                "right": outline(left + 1, rows[~goes_left], levels - 1),
            }

        return outline(0, np.flatnonzero(weights), depth)
