"""What sets each cluster apart, in the user's units, and how clusters fall among known classes."""

from collections.abc import Iterator
from itertools import groupby, islice

import numpy as np

from mlcli.core.arrays import Array, Floats, Ints
from mlcli.core.parallel import parallel_map
from mlcli.data.dataset import Dataset, Feature
from mlcli.evaluation.problem import Problem
from mlcli.pipeline.steps.step import MANY_LEVELS
from mlcli.result.result import Trait

TRAITS = 3  # for each cluster, among the columns that made it, and again among the others
PROFILED_WORDS = 500  # the commonest
LEAST_GAP = 0.25  # standard deviations of the column
BEYOND_CHANCE = 3.0  # standard errors


def profile(problem: Problem, rows: Ints, labels: Ints, used: list[str]) -> list[Trait]:
    """`labels` are the clusters of `rows`, which the columns `used` made."""
    rows, labels = rows[labels >= 0], labels[labels >= 0]

    def traits_in(data: Dataset) -> list[Trait]:
        def of_source(at: int) -> list[Trait]:
            is_used = data.schema.features[at].name in used
            return [*_traits(*column, labels, is_used) for column in _columns(data, at, rows)]

        return [*traits for traits in parallel_map(of_source, range(len(data.schema.features)))]

    found = traits_in(problem.data)
    if problem.data.y is not None and not problem.classes:
        found += _traits(Feature(str(problem.data.schema.target)), problem.y[rows], labels, False)
    if problem.unused:
        found += traits_in(problem.unused)
    found.sort(key=lambda trait: (trait.cluster, not trait.used, -abs(trait.gap)))
    groups = groupby(found, key=lambda trait: (trait.cluster, trait.used))
    return [trait for _, traits in groups for trait in islice(traits, TRAITS)]


def cross_table(problem: Problem, rows: Ints, labels: Ints) -> dict[str, list[int]]:
    """For each cluster, its rows of each class."""
    known = problem.y[rows] >= 0
    return {
        str(cluster): np.bincount(
            problem.y[rows][known & (labels == cluster)], minlength=len(problem.classes)
        ).tolist()
        for cluster in (np.flatnonzero(np.bincount(labels + 1)) - 1).tolist()
    }


def _columns(data: Dataset, at: int, rows: Ints) -> Iterator[tuple[Feature, Floats]]:
    """The source column itself or, of a text, a 0/1 column for each common word."""
    feature, cells = data.schema.features[at], data.X[:, at][rows]
    if not feature.text:
        yield feature, cells
        return
    words, counts = data.documents.counts()
    has, spelled = (counts[data.documents.places(cells)] > 0).tocsc(), list(words)
    for word in np.argsort(-np.diff(has.indptr)[:-1], kind="stable")[:PROFILED_WORDS].tolist():
        values = np.zeros(len(rows))
        values[has.indices[has.indptr[word] : has.indptr[word + 1]]] = 1
        yield Feature(f"{feature.name} has {spelled[word]}"), values


def _traits(feature: Feature, values: Floats, labels: Ints, used: bool) -> Iterator[Trait]:
    """A number's mean in each cluster or, of a category, the share of its most telling value."""
    known, levels = ~np.isnan(values), feature.levels or ()
    if feature.date or len(levels) > MANY_LEVELS or not known.any():
        return
    if not known.all():
        values, labels = values[known], labels[known]
    sizes = np.bincount(labels)
    sums: Array
    if levels:
        pairs = labels * len(levels) + values.astype(np.int64)
        sums = np.bincount(pairs, minlength=len(sizes) * len(levels)).reshape(len(sizes), -1)
    else:
        sums = np.bincount(labels, values)[:, None]
    overall = sums.sum(axis=0) / len(values)
    spread = np.sqrt(overall * (1 - overall)) if levels else values.std()
    means = sums / sizes[:, None]
    gaps = np.nan_to_num((means - overall) / spread, posinf=0, neginf=0)
    for cluster, at in enumerate(gaps.argmax(axis=1).tolist()):
        gap, others = float(gaps[cluster, at]), 1 - sizes[cluster] / len(values)
        if abs(gap) > LEAST_GAP and (used or gap**2 * sizes[cluster] > BEYOND_CHANCE**2 * others):
            value, mean = levels[at] if levels else None, float(means[cluster, at])
            yield Trait(cluster, feature.name, value, mean, float(overall[at]), gap, used)
