"""What a Result says of its data: a summary, a sample for figures, and hashes of the splits."""

import hashlib
from collections.abc import Sequence

import numpy as np

from mlcli.algorithms.splitter import sample_rows
from mlcli.config.plan import Entry
from mlcli.config.settings import fault
from mlcli.core.arrays import Ints
from mlcli.core.documents import Documents
from mlcli.data.dataset import Schema
from mlcli.data.names import match_column
from mlcli.evaluation.problem import Problem
from mlcli.result.result import FIRST_ROWS, DataSummary, Sample

SAMPLE_ROWS = 2000


def summarise_data(problem: Problem) -> DataSummary:
    data, schema = problem.data, problem.data.schema
    return DataSummary(
        name=data.name,
        rows=len(data.X),
        target=schema.target,
        features=schema.names,
        ignored=data.ignored,
        classes=list(schema.classes),
        positive=None if problem.positive is None else schema.classes[problem.positive],
        train_rows=len(problem.train),
        test_rows=0 if problem.test is None else len(problem.test),
        sha256=data.digest,
        time=data.time,
    )


def draw_sample(problem: Problem, wanted: list[int]) -> tuple[Ints, Sample]:
    """The rows that figures show: the first, some at random, some of each class, the `wanted`."""
    data, chosen = problem.data, []
    parts = [rows for rows in (problem.train, problem.test) if rows is not None]
    for rows in parts:
        kept = np.isin(rows, wanted)
        kept[:FIRST_ROWS] = True
        kept[sample_rows(len(rows), SAMPLE_ROWS * len(rows) // len(data.X) + 1)] = True
        if problem.classes and not kept.all():
            classes = problem.y[rows]
            least = max(SAMPLE_ROWS // 20 // len(problem.classes), 1)
            sizes = np.bincount(classes[kept & (classes >= 0)], minlength=len(problem.classes))
            for rare in np.flatnonzero(sizes < least):
                own = np.flatnonzero(classes == rare)
                kept[own[sample_rows(len(own), least)]] = True
        chosen.append(rows[kept])
    rows = np.concatenate(chosen)
    y = None if data.y is None else data.y[rows]
    sample = Sample(data.X[rows], y, data.rows[rows], np.arange(len(rows)) >= len(chosen[0]))
    sample.times = None if data.times is None else data.times[rows]
    named = (at for name, at in data.identifiers.items() if data.ignored.get(name) == "identifier")
    sample.names = next((cells[rows].tolist() for cells in named), list[str]())
    texts = data.documents.at(sample.X[:, data.schema.text_columns].ravel())
    sample.documents = Documents(list(dict.fromkeys(texts)))
    return rows, sample


def plane_features(given: Sequence[str], schema: Schema) -> list[str]:
    if list(given) == ["principal"]:
        return ["principal"]
    plane = [schema.names[match_column(name, schema.names)] for name in given]
    if plane and not len(plane) == len(set(plane)) == 2:
        raise fault(given[0], "a plane is two different features.")
    if any(schema.names[at] in plane for at in schema.text_columns):
        raise fault(given[0], "a column of words cannot be a side of a plane.")
    return plane


def split_hashes(
    problem: Problem, entries: list[Entry], seed: int, test_digest: str | None
) -> dict[str, str]:
    def short_hash(parts: list[Ints]) -> str:
        return hashlib.sha256(b"|".join(rows.tobytes() for rows in parts)).hexdigest()[:16]

    hashes = {}
    if problem.test is not None:
        hashes["test"] = test_digest or short_hash([np.sort(problem.test)])
    if cv := next((entry.cv for entry in entries if entry.cv.folds), None):
        hashes["cv"] = short_hash([held for _, held in problem.folds(problem.train, cv, seed)])
    return hashes
