"""What a model learned, typed for tables and figures. Each `record` is its part of metrics.json.

Values are in the user's units, unless they are called `scaled`: those are as the model saw them.
"""

from typing import Any

import numpy as np
from msgspec import Struct, structs

from mlcli.core.arrays import Floats, Ints

Record = dict[str, Any]
RECORDED_DEPTH = 3


class Test(Struct):
    """How sure one coefficient is."""

    std_error: float | None
    t_value: float | None  # or z, for log odds
    p_value: float | None
    confidence_interval: list[float] | None


class Line(Struct):
    """One weighted sum. Each list has the intercept, and then a value for each feature."""

    values: list[float]
    scaled: list[float] = []  # empty for a model that is exact in any units
    towards: str | None = None  # the class that it scores
    against: str | None = None  # if it is for one pair of several classes
    tests: list[Test] = []
    vif: list[float | None] = []
    odds_ratios: list[float | None] = []  # only if the values are log odds, and are tested
    bootstrap_errors: list[float] = []

    @property
    def statistic(self) -> str:
        return "z" if self.odds_ratios else "t"


class Coefficients(Struct):
    features: list[str]
    lines: list[Line]

    @property
    def by_pair(self) -> bool:
        return self.lines[0].against is not None

    def record(self) -> Record:
        if len(self.lines) == 1:
            return self._of_line(self.lines[0])
        if self.by_pair:
            pairs: Record = {}
            for line in self.lines:
                pairs.setdefault(str(line.against), {})[line.towards] = self._of_line(line)
            return {"pairs": pairs}
        terms = range(1 + len(self.features))
        intercept, *rest = ({line.towards: line.values[at] for line in self.lines} for at in terms)
        weights = {line.towards: line.scaled for line in self.lines}
        return {"intercept": intercept, "coefficients": self._named(rest), "weights": weights}

    def _of_line(self, line: Line) -> Record:
        record: Record = {"intercept": line.values[0], "coefficients": self._named(line.values[1:])}
        if line.tests:
            names = "std_error", f"{line.statistic}_value", "p_value", "confidence_interval"
            first, *others = (
                dict(zip(names, structs.astuple(at), strict=True)) for at in line.tests
            )
            record |= {f"{name}s": self._named([test[name] for test in others]) for name in names}
            record["intercept_stats"] = first
        for key, values in ("vif", line.vif), ("odds_ratios", line.odds_ratios):
            if values:
                record[key] = self._named(values[1:])
        if line.bootstrap_errors:
            record["bootstrap_std_errors"] = self._named(line.bootstrap_errors[1:])
            record["intercept_stats"]["bootstrap_std_error"] = line.bootstrap_errors[0]
        return record | _present(weights=line.scaled or None, towards=line.towards)

    def _named(self, values: list[Any]) -> Record:
        return dict(zip(self.features, values, strict=True))


class Influence(Struct):
    """For each training row. What a row's leverage of 1 or an exact fit leaves undefined is NaN."""

    leverage: Floats
    studentised: Floats
    cooks_distance: Floats
    terms: int

    def record(self) -> Record:
        record: Record = {}
        names = "leverage", "studentised_residual", "cooks_distance"
        for name, values in zip(
            names, (self.leverage, self.studentised, self.cooks_distance), strict=True
        ):
            if not np.isnan(values).all():
                at = int(np.nanargmax(np.abs(values)))
                record[f"largest_{name}"] = float(values[at])
                record[f"largest_{name}_training_row"] = at + 1
        return record


class Criteria(Struct):
    """Scores of the subset that a search finds at each size. Lower is better."""

    sizes: list[int]
    cp: list[float]
    bic: list[float]

    def record(self) -> Record:
        scores = {"cp": self.cp, "bic": self.bic}
        best = {f"size_by_{name}": self.sizes[np.argmin(at)] for name, at in scores.items()}
        return {"criteria": {"sizes": self.sizes} | scores} | best


class TreeNode(Struct):
    rows: int
    impurity: float
    value: float | None = None  # the mean, in a regression
    label: str | None = None  # or else the class, with the rows of each
    counts: list[int] | None = None
    weighted_counts: list[float] | None = None
    feature: str | None = None
    threshold: float | None = None
    scaled_threshold: float | None = None
    children: list[TreeNode] = []  # left and right
    more: bool = False  # a branch whose children are cut off

    def record(self, levels: int) -> Record:
        record = _present(
            rows=self.rows, impurity=self.impurity, value=self.value, counts=self.counts
        )
        record |= _present(**{"class": self.label}, weighted_counts=self.weighted_counts)
        if not (self.children and levels):
            return record | ({"more": True} if self.more or self.children else {})
        left, right = (child.record(levels - 1) for child in self.children)
        cut = {name: getattr(self, name) for name in ("feature", "threshold", "scaled_threshold")}
        return record | cut | {"left": left, "right": right}


class Tree(Struct):
    root: TreeNode
    depth: int
    leaves: int
    criterion: str

    def record(self) -> Record:
        return {
            "depth": self.depth,
            "leaves": self.leaves,
            "root": self.root.record(RECORDED_DEPTH),
        }


class Clusters(Struct):
    sizes: list[int]
    centers: Floats | None = None
    scaled_centers: Floats | None = None
    nearest: bool = False  # each training row is in the cluster with the nearest centre
    paths: Floats | None = None  # (centres as given, 1 + rounds, features)
    scaled_paths: Floats | None = None

    def record(self) -> Record:
        centers, paths = (None if at is None else at.tolist() for at in (self.centers, self.paths))
        return _present(n_clusters=len(self.sizes), centers=centers, sizes=self.sizes, paths=paths)


class Gaussians(Struct):
    shares: list[float]
    covariances: Floats
    scaled_covariances: Floats
    log_likelihood: float
    bic: float

    def record(self) -> Record:
        shapes = {"weights": self.shares, "covariances": self.covariances.tolist()}
        return shapes | {"log_likelihood": self.log_likelihood, "bic": self.bic}


class Dendrogram(Struct):
    """The last merges as a tree of their own, in which a leaf stands for a group of rows."""

    merges: Floats  # two nodes, the height and the leaves joined
    leaf_sizes: Ints
    leaf_clusters: Ints
    cut: float
    heights: list[float]
    leaf_rows: list[int] = []  # each leaf's place among the training rows, if each is one row

    def record(self) -> Record:
        return {"heights": self.heights}


class Components(Struct):
    kept: int
    eigenvalues: list[float]
    shares: list[float]  # of the variance
    cumulative: list[float]
    loadings: dict[str, list[float]] | None = None  # by feature

    def record(self) -> Record:
        return _present(
            n_components=self.kept,
            eigenvalues=self.eigenvalues,
            explained_variance_ratio=self.shares,
            cumulative_variance_ratio=self.cumulative,
            loadings=self.loadings,
        )


class DescentPath(Struct):
    """The weights at some steps, and their cost: ½ w'·gram·w - moment'·w + constant."""

    features: list[str]
    scaled: bool
    weights: Floats
    gram: Floats
    moment: Floats
    constant: float


class Stopping(Struct):
    """How rows that were held out of an iterative fit decided where it stopped."""

    held_out: list[float]  # their cost at each step of `history_`
    kept: int  # the steps that the model keeps


class Findings(Struct):
    facts: Record = {}  # plain values that are reported, and that no code reads
    coefficients: Coefficients | None = None
    importances: dict[str, float] | None = None
    tree: Tree | None = None
    clusters: Clusters | None = None
    gaussians: Gaussians | None = None
    dendrogram: Dendrogram | None = None
    components: Components | None = None
    descent: DescentPath | None = None
    stopping: Stopping | None = None
    blend: dict[str, float] | None = None  # each member's weight
    out_of_bag: Floats | None = None  # the mean loss of the first 1, 2, ... members
    influence: Influence | None = None
    criteria: Criteria | None = None
    divergence: float | None = None  # of a map's affinities from those of the rows

    def plus(self, facts: Record | None = None, **parts: Any) -> Findings:
        return structs.replace(self, facts=self.facts | (facts or {}), **parts)

    def record(self) -> Record:
        parts = self.coefficients, self.tree, self.clusters, self.gaussians, self.dendrogram
        others = self.components, self.influence, self.criteria
        records = [part.record() for part in (*parts, *others) if part]
        records += [self.facts, _present(importances=self.importances, blend=self.blend)]
        return {key: value for record in records for key, value in record.items()}


def _present(**values: Any) -> Record:
    return {key: value for key, value in values.items() if value is not None}
