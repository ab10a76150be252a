"""What a careful analyst would point out about a data set before fitting anything to it."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.errors import count, listing
from mlcli.core.notes import Note, Notes, remark
from mlcli.core.parallel import map_rows
from mlcli.data.dataset import Dataset
from mlcli.data.names import quoted, quoted_list
from mlcli.data.sources.numbers import GAPS, is_failed_sum, plain_numbers

IMBALANCE = 9  # rows of the commonest class for each of the rarest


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
    if supervised and schema.classes:
        _imbalance(schema.classes, y, notes)
        _cut_label(schema.classes, y, notes)


def gap_notes(dataset: Dataset) -> list[Note]:
    X, features = dataset.X, dataset.schema.features
    gaps = np.sum(map_rows(lambda rows: _gaps_by_column(X[rows]), X), axis=0)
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


def _gaps_by_column(block: Floats) -> Ints:
    gaps = np.isnan(block)
    return gaps.sum(axis=0) if gaps.any() else np.zeros(block.shape[1], dtype=np.int64)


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
        advice = "--threshold f1 finds more of it" if len(classes) == 2 else "try --metric f1"
        notes.warn("accuracy-misleads", f"A class is rare, so accuracy flatters: {advice}.")


def _cut_label(classes: Sequence[str], y: Ints, notes: Notes) -> None:
    last = classes[y[-1]]
    longer = [label for label in classes if label.startswith(last) and label != last]
    if longer and np.count_nonzero(y == y[-1]) == 1:
        notes.warn(
            "cut-off",
            f"Only the last row has the class {quoted(last)}. If the file is cut off, it should be "
            f"{quoted(longer[0])}.",
        )
