"""Target encoding: a text column of many values becomes the mean target of each value's rows.

A value with n rows is believed only so far, since its mean is partly noise:

    code = mean + n / (n + σ²/τ²) · (the value's mean − mean)

σ² is the target's variance within the values, and τ² that of their true means, from an analysis of
variance. If that finds no more between the values than chance would, the code is the mean alone.
With classes, each has a column for its share of the rows; of two, only the positive.

A training row's own target would leak into its code. So the training rows are cross-fitted: each
gets the code learned from the other inner folds.

Reference: Micci-Barreca, A preprocessing scheme for high-cardinality categorical attributes, SIGKDD
Explorations 3 (2001).
"""

import numpy as np

from mlcli.core.arrays import Array, Floats, Ints
from mlcli.core.errors import UserError
from mlcli.pipeline.steps.impute import GAP_LEVEL
from mlcli.pipeline.steps.step import MANY_LEVELS, Column, Learned, Step, Training, places_of

CHANCE = 2.5  # standard deviations of the F ratio when the values mean nothing
THIN_ROWS = 14  # of a value: after boosting's inner folds and sampling, too few to rank it
THIN_SHARE = 0.25


class TargetEncode(Step, tag="target"):
    sources: list[int]  # the text columns, whose codes follow the other columns
    codes: list[Floats]  # for each, (levels + 2, targets): then a gap's, and an unseen value's

    outcome = "target encoded"

    @classmethod
    def learn(cls, X: Floats, columns: list[Column], training: Training) -> Learned | None:
        encode, sources = training.options.encode, places_of(columns, "category")
        if encode == "target" and not len(training.y):
            raise UserError("preprocess.encode=target is for regress and classify.")
        sources = [
            at
            for at in sources
            if encode == "target"
            or has_many_levels(columns[at], encode)
            or (training.keep_categories and _is_thin(X[:, at]))
        ]
        if not sources or not len(training.y):
            return None
        targets = _targets(training)
        sizes = {at: len(columns[at].levels) + 2 for at in sources}
        codes = [
            np.column_stack(
                [y.mean() + _effects(_rows_of(X[:, at], size), y, size) for y in targets.values()]
            )
            for at, size in sizes.items()
        ]
        kept = [column for at, column in enumerate(columns) if at not in sizes]
        made = [
            Column(f"{columns[at].name} ({name})", "number", columns[at].source)
            for at in sources
            for name in targets
        ]
        return cls(sources, codes), kept + made

    def apply(self, X: Floats, *, overwrite: bool) -> Floats:
        pairs = zip(self.sources, self.codes, strict=True)
        coded = (codes[_rows_of(X[:, at], len(codes))] for at, codes in pairs)
        return np.hstack([np.delete(X, self.sources, axis=1), *coded])

    def apply_to_training(self, X: Floats, training: Training, *, overwrite: bool) -> Floats:
        encoded, targets = self.apply(X, overwrite=False), _targets(training).values()
        folds = training.context.inner_folds(len(X))
        coded = iter(encoded[:, X.shape[1] - len(self.sources) :].T)
        for at, codes in zip(self.sources, self.codes, strict=True):
            levels = _rows_of(X[:, at], len(codes))
            for y, learned, column in zip(targets, codes.T, coded, strict=False):
                # One mean for all folds, or the code would tell which fold a row is in.
                column[:] = learned[-1]
                for fit, held in folds if np.ptp(learned) else ():
                    column[held] += _effects(levels[fit], y[fit], len(codes))[levels[held]]
        return encoded


def has_many_levels(column: Column, encode: str) -> bool:
    values = len(column.levels) - (GAP_LEVEL in column.levels[-1:])  # which `Impute` adds
    return encode == "auto" and values > MANY_LEVELS


def _is_thin(values: Floats) -> bool:
    """Whether many rows have a value too rare for a model that takes categories as they are."""
    counts = np.bincount(values[~np.isnan(values)].astype(np.int64))
    return bool(counts[counts < THIN_ROWS].sum() > THIN_SHARE * len(values))


def _targets(training: Training) -> dict[str, Array]:
    y, context = training.y, training.context
    if not context.classes:
        return {"mean target": y}
    wanted = [context.positive] if len(context.classes) == 2 else range(len(context.classes))
    return {f"share of {context.classes[at]}": y == at for at in wanted}


def _rows_of(values: Floats, size: int) -> Ints:
    """Each value's row in a table of codes. An unseen value, -1, takes the last."""
    return np.where(np.isnan(values), size - 2, values).astype(np.int64)


def _effects(levels: Ints, y: Array, size: int) -> Floats:
    """Each level's shrunken departure from the mean."""
    deviations = y - y.mean()
    counts, sums = np.bincount(levels, None, size), np.bincount(levels, deviations, size)
    rows, seen = len(y), np.count_nonzero(counts)
    if not 1 < seen < rows:
        return np.zeros(size)
    explained = float((sums**2 / np.maximum(counts, 1)).sum())
    between = explained / (seen - 1)
    within = max(float(deviations @ deviations) - explained, 0.0) / (rows - seen)
    if between <= within * (1 + CHANCE * np.sqrt(2 / (seen - 1) + 2 / (rows - seen))):
        return np.zeros(size)
    typical_count = (rows - counts @ counts / rows) / (seen - 1)
    prior_rows = within * typical_count / (between - within)  # σ²/τ²
    effects: Floats = sums / np.maximum(counts + prior_rows, 1)
    return effects
