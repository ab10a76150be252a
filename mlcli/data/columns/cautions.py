"""What a careful analyst would point out about a data set before fitting anything to it."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from mlcli.core.arrays import Array, Floats, Ints
from mlcli.core.errors import count, listing
from mlcli.core.notes import Note, Notes, remark, warning
from mlcli.core.parallel import map_blocks
from mlcli.data.columns.screening import ENOUGH_ROWS
from mlcli.data.dataset import Dataset
from mlcli.data.names import quoted, quoted_list
from mlcli.data.sources.numbers import GAPS, is_failed_sum, plain_numbers

IMBALANCE = 9  # rows of the commonest class for each of the rarest
SAMPLE_ROWS = 256


def add_cautions(dataset: Dataset, supervised: bool) -> None:
    schema, notes, y = dataset.schema, dataset.notes, dataset.y
    notes += gap_notes(dataset)
    for feature in schema.features:
        _lookalikes(feature.name, feature.levels or (), notes)
    if y is None or schema.target is None:
        return
    _lookalikes(schema.target, schema.classes, notes)
    if odd := [label for label in schema.classes if label.lower() in GAPS or is_failed_sum(label)]:
        text = f"The classes include {quoted_list(odd)}. If that means no label, use --missing."
        notes.warn("odd-classes", text)
    if supervised:
        notes += _copies(dataset, y)
    if supervised and schema.classes:
        _imbalance(schema.classes, y, notes)
        _cut_label(schema.classes, y, notes)


def gap_notes(dataset: Dataset) -> list[Note]:
    X, features = dataset.X, dataset.schema.features
    gaps = np.sum(map_blocks(lambda rows: _gaps_by_column(X[rows]), len(X)), axis=0)
    notes = []
    for noun, textual in (("missing number", False), ("missing text value", True)):
        found = {
            feature.name: int(number)
            for feature, number in zip(features, gaps, strict=True)
            if number and (feature.levels is not None) == textual
        }
        if found:
            columns = listing(map(quoted, found), most=4)
            notes.append(remark("gaps", f"{count(sum(found.values()), noun)}, in {columns}."))
    return notes


def repeated_rows(test: Dataset, training: Dataset) -> list[Note]:
    repeats = int(np.isin(fingerprints(test), fingerprints(training)).sum())
    if not repeats:
        return []
    verb = "is also a training row" if repeats == 1 else "are also training rows"
    text = f"{repeats:,} of the {len(test.X):,} test rows {verb}, which flatters the test score."
    return [warning("test-overlap", text)]


def _gaps_by_column(block: Floats) -> Ints:
    gaps = np.isnan(block)
    return gaps.sum(axis=0) if gaps.any() else np.zeros(block.shape[1], dtype=np.int64)


def fingerprints(dataset: Dataset) -> Array:
    """A 64-bit hash of each row, with its target."""
    X, y = dataset.X, dataset.y
    weights = np.random.default_rng(0).integers(0, 2**64, X.shape[1] + 1, dtype=np.uint64) | 1

    def of_block(rows: slice) -> Array:
        target = np.zeros(len(X[rows])) if y is None else y[rows]
        bits = (np.column_stack([X[rows], target]) + 0.0).view(np.uint64)  # -0.0 becomes 0.0
        mixed = (bits ^ (bits >> 32)) * weights
        hashes: Array = (mixed ^ (mixed >> 29)).sum(axis=1)
        return hashes

    return np.concatenate(map_blocks(of_block, len(X)))


def _lookalikes(column: str, labels: Sequence[str], notes: Notes) -> None:
    numbers = plain_numbers(labels)
    keys = [label.casefold() for label in labels] if numbers is None else numbers.tolist()
    groups = defaultdict(list)
    for key, label in zip(keys, labels, strict=True):
        groups[key].append(quoted(label))
    alike = [" and ".join(group[:3]) for group in groups.values() if len(group) > 1]
    if alike:
        how = "case" if numbers is None else "spelling"
        text = f"In {quoted(column)}, labels that differ only by {how} are kept apart"
        notes.warn("similar-labels", f"{text}: {listing(alike, most=3)}.")


def _imbalance(classes: Sequence[str], y: Ints, notes: Notes) -> None:
    counts = np.bincount(y, minlength=len(classes))
    common, rare = int(counts.argmax()), int(counts.argmin())
    if counts[common] >= IMBALANCE * counts[rare]:
        notes.remark(
            "imbalance",
            f"The classes are imbalanced: {quoted(classes[common])} has {counts[common]:,} rows "
            f"and {quoted(classes[rare])} {counts[rare]:,}.",
        )
        advice = "A class is rare, so judge by balanced_accuracy or f1, not accuracy (--metric)."
        notes.warn("accuracy-misleads", advice)


def _cut_label(classes: Sequence[str], y: Ints, notes: Notes) -> None:
    last = classes[y[-1]]
    longer = [label for label in classes if label.startswith(last) and label != last]
    if longer and np.count_nonzero(y == y[-1]) == 1:
        notes.warn(
            "cut-off",
            f"Only the last row has the class {quoted(last)}. If the file is cut off, it should be "
            f"{quoted(longer[0])}.",
        )


def _copies(dataset: Dataset, y: Array) -> list[Note]:
    """Name the features that restate the target. A sample of rows clears most of them."""
    X, schema = dataset.X, dataset.schema
    if len(y) < ENOUGH_ROWS:
        return []
    restates = _relabels if schema.classes else _rescales
    step = max(1, len(y) // SAMPLE_ROWS)
    copies = [
        feature.name
        for place, feature in enumerate(schema.features)
        if restates(X[::step, place], y[::step]) and restates(X[:, place], y)
    ]
    if not copies or (not schema.classes and X.shape[1] == 1 and not (X[:, 0] == y).all()):
        return []  # points on one straight line are an exercise, not a leak
    return [
        warning(
            "target-copy",
            f"{quoted_list(copies)} {'copies' if len(copies) == 1 else 'copy'} the target, which "
            "makes the scores meaningless. Use --ignore unless it is known before the target is.",
        )
    ]


def _relabels(values: Floats, y: Ints) -> bool:
    """Whether each class has one value, and a value of its own."""
    known = ~np.isnan(values)
    values, y = values[known], y[known]
    if 2 * len(y) < len(known):
        return False
    of_class = np.full(y.max() + 1, np.nan)
    of_class[y] = values
    if not (of_class[y] == values).all():
        return False
    taken = of_class[~np.isnan(of_class)].tolist()
    return len(set(taken)) == len(taken) > 1


def _rescales(values: Floats, y: Floats) -> bool:
    """Whether the values are the target in other units."""
    known = ~np.isnan(values)
    if 2 * known.sum() < len(known):
        return False
    with np.errstate(all="ignore"):
        a, b = values[known] - values[known].mean(), y[known] - y[known].mean()
        return bool((a @ b) ** 2 > (1 - 1e-9) * (a @ a) * (b @ b))
