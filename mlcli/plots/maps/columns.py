"""The sample's columns as things to draw along an axis, and which of them are worth drawing."""

from typing import NamedTuple

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.documents import split_words
from mlcli.plots.drawing.canvas import Axis
from mlcli.result.result import Result, Sample

MARGIN = 0.06  # of the range, at each end
JITTER = 0.3  # of the distance between categories, each way
MOST_ORDINAL_TICKS = 12


class Variable(NamedTuple):
    name: str
    values: Floats  # for the sample's rows, NaN for a gap
    levels: tuple[str, ...] | None = None  # if the values are category numbers
    ordinal: dict[str, float] | None = None
    date: bool = False  # the values are days since 1970

    @property
    def known(self) -> Floats:
        return self.values[np.isfinite(self.values)]

    @property
    def varies(self) -> bool:
        return len(known := self.known) > 0 and bool(known.min() < known.max())

    @property
    def limits(self) -> tuple[float, float]:
        if self.levels is not None:
            return -0.5, max(len(self.levels), 1) - 0.5
        two_valued = len(set(self.known.tolist())) == 2  # all its rows would sit on the frame
        return pad(self.known, 0.3 if two_valued else MARGIN)

    @property
    def axis(self) -> Axis:
        if self.ordinal and len(self.ordinal) <= MOST_ORDINAL_TICKS:
            names = {value: name for name, value in reversed(self.ordinal.items())}
            return Axis(self.name, sorted(names), [names[value] for value in sorted(names)])
        whole = self.varies and bool((self.known % 1 == 0).all())
        return Axis(self.name, names=self.levels, whole=whole, date=self.date)

    def spread(self, seed: int) -> Floats:
        """Where to draw the rows. Those of a category are shaken apart, or they would coincide."""
        if self.levels is None:
            return self.values
        return self.values + np.random.default_rng(seed).uniform(-JITTER, JITTER, len(self.values))


def pad(values: Floats, margin: float = MARGIN) -> tuple[float, float]:
    """Limits with some room around the values, even if they are all alike."""
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    room = (high - low) * margin or abs(low) * margin or 1.0
    room = max(room, 1e-12 * abs(low))  # matplotlib widens anything narrower
    return low - room, high + room


def commonest(values: Floats) -> Floats:
    """The distinct values, the commonest first."""
    found, counts = np.unique(values, return_counts=True)
    return found[np.argsort(-counts, kind="stable")]


def sample_of(result: Result) -> Sample:
    assert result.sample is not None
    return result.sample


def feature_columns(result: Result) -> list[Variable]:
    assert result.schema is not None
    columns = []
    for feature, values in zip(result.schema.features, sample_of(result).X.T, strict=True):
        if feature.text:
            lengths = map(len, split_words(sample_of(result).documents.at(values)))
            columns.append(Variable(f"words in {feature.name}", np.fromiter(lengths, float)))
        elif feature.levels is None:
            columns.append(Variable(feature.name, values, None, feature.ordinal, feature.date))
        else:
            known = np.where(values < 0, np.nan, values)
            columns.append(Variable(feature.name, known, tuple(feature.levels)))
    return columns


def target_column(result: Result) -> Variable | None:
    schema, y = result.schema, sample_of(result).y
    if schema is None or y is None:
        return None
    if schema.classes:
        return Variable(str(schema.target), np.where(y < 0, np.nan, y), tuple(schema.classes))
    return Variable(str(schema.target), y)


def most_telling(columns: list[Variable], target: Variable | None, most: int) -> list[Variable]:
    """At most so many columns, in their own order: those most related to the target, if any."""
    if len(columns) <= most:
        return columns
    worth = [
        -1.0 if not column.varies else association(column, target) if target else 0.0
        for column in columns
    ]
    return [columns[place] for place in sorted(np.argsort(-np.array(worth), kind="stable")[:most])]


def association(first: Variable, second: Variable) -> float:
    """From 0 to 1: r² for two numbers, Cramér's V² for two categories, and otherwise the share of
    the number's variance that lies between the categories."""
    both = np.isfinite(first.values) & np.isfinite(second.values)
    if first.levels is None:
        first, second = second, first
    a, b = first.values[both], second.values[both]
    if not both.any() or np.ptp(a) == 0 or np.ptp(b) == 0:
        return 0.0
    if first.levels is None:
        return float(np.nan_to_num(np.corrcoef(a, b)[0, 1]) ** 2)
    groups = np.unique_inverse(a).inverse_indices
    if second.levels is None:
        b = b - b.mean()
        between = np.bincount(groups, b) ** 2 / np.bincount(groups)
        return float(np.nan_to_num(between.sum() / (b @ b)))
    others = np.unique_inverse(b).inverse_indices
    table = np.zeros((groups.max() + 1, others.max() + 1))
    np.add.at(table, (groups, others), 1)
    phi_squared = (table**2 / np.outer(table.sum(axis=1), table.sum(axis=0))).sum() - 1
    return float(phi_squared / (min(table.shape) - 1))
