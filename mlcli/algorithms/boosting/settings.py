"""What boosting's `auto` options come to, and the rows that it holds out."""

import math
from typing import Any, NamedTuple

import numpy as np
from msgspec import structs

from mlcli.algorithms.boosting.growth.state import Rules
from mlcli.algorithms.model import Context
from mlcli.algorithms.splitter import Fold
from mlcli.core.arrays import Array
from mlcli.core.options import Options

MOST_ROWS_FOR_FOLDS = 50_000
PLAIN: dict[str, Any] = {
    "max_iter": 100,
    "learning_rate": 0.1,
    "max_leaf_nodes": 31,
    "min_samples_leaf": 20,
    "l2_regularization": 0.0,
    "max_features": 1.0,
    "max_bins": 255,
    "subsample": 1.0,
    "random_cuts": 0.0,
    "level_discount": 0.0,
}


class Settings(NamedTuple):
    max_iter: int
    learning_rate: float
    n_iter_no_change: int
    max_bins: int
    rules: Rules


def suited(rows: int, outputs: int = 1) -> dict[str, Any]:
    """Few rows want small trees and much chance. Many want large trees, and fewer, longer steps.
    So do many classes, which each need a tree in every round. On a few hundred rows, short steps
    gain nothing."""
    haste = max(outputs / 3, 1)
    rate = float(np.interp(math.log10(rows), (2.7, 3, 4, 5, 6), (0.1, 0.05, 0.05, 0.1, 0.2)))

    def by_size(*values: float) -> float:
        return float(np.interp(math.log10(rows), (3, 4, 5, 6), values))

    return {
        "max_iter": max(round(by_size(2000, 1500, 600, 400) / haste**2), 200),
        "learning_rate": min(rate * haste, 0.2),
        "max_leaf_nodes": round(by_size(8, 16, 40, 80)),
        "min_samples_leaf": min(round(by_size(3, 5, 20, 20)), rows // 10 + 1),
        "l2_regularization": 1.5,
        "max_features": 0.5,
        "max_bins": min(max(round(2 * math.sqrt(rows)), 32), 255),  # on few rows, bins cost most
        "subsample": 0.9,
        "random_cuts": by_size(0.9, 0.8, 0.5, 0.0),
        "level_discount": by_size(0.8, 0.7, 0.4, 0.2),
    }


def settle(options: Options, rows: int, columns: int, outputs: int) -> Settings:
    given = structs.asdict(options)
    chosen = dict(PLAIN if given["early_stopping"] is False else suited(rows, outputs))
    chosen |= {name: value for name, value in given.items() if value != "auto"}
    rate, fewest = chosen["learning_rate"], min(chosen["min_samples_leaf"], rows)
    depth = min(chosen["max_depth"] or rows, rows)
    leaves = min(chosen["max_leaf_nodes"] or rows, rows // fewest, 2 ** min(depth, 32))
    rules = Rules(
        max_leaf_nodes=max(leaves, 2),
        max_depth=depth,
        min_samples_leaf=fewest,
        l2_regularization=float(chosen["l2_regularization"]),
        subsample=float(chosen["subsample"]),
        columns_tried=math.ceil(chosen["max_features"] * columns),
        random_cuts=float(chosen["random_cuts"]),
        level_discount=float(chosen["level_discount"]),
    )
    patience = chosen.get("n_iter_no_change") or min(max(round(2 / rate), 10), 200)
    return Settings(chosen["max_iter"], rate, patience, chosen["max_bins"], rules)


def validation_folds(
    context: Context, y: Array, early_stopping: bool | str, share: float
) -> list[Fold]:
    """No fold, one that holds out `share` of the rows, or the inner folds."""
    rows, classes = len(y), y if y.dtype.kind == "i" else None
    if early_stopping is False:
        return []
    if early_stopping is True or rows > MOST_ROWS_FOR_FOLDS or context.splitter.times is not None:
        fold = context.splitter.hold_out(rows, share, context.seed, classes)
        if len(fold.fit) and len(fold.held):
            return [fold]
    return context.inner_folds(rows, classes)
