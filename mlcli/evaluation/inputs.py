"""Read everything that an experiment names."""

import re
from typing import NamedTuple

import numpy as np
from msgspec import structs
lazy from pandas import DataFrame

from mlcli.config.experiment import Experiment
from mlcli.config.sources import generator_options
from mlcli.core.arrays import Floats, Ints
from mlcli.core.errors import UserError
from mlcli.data.columns.roles import rows_in_range
from mlcli.data.dataset import Dataset, without_gaps
from mlcli.data.load import load_dataset, load_test, open_test
from mlcli.data.sources.opening import open_source
from mlcli.data.sources.source import Source
from mlcli.data.spec import DataSpec
from mlcli.evaluation.tasks.task import Task
lazy from mlcli.data.derived import rows_where
lazy from mlcli.data.new_rows import encode_rows


class Inputs(NamedTuple):
    data: Dataset
    test: Dataset | None
    unused: Dataset | None  # the columns that the user left out of a clustering
    new_rows: Floats | None
    test_rows: Ints | None  # places in the file
    piped: bytes | None  # a source that cannot be read again


def read_inputs(task: Task, experiment: Experiment, frame: DataFrame | None) -> Inputs:
    spec, split = experiment.data, experiment.split
    source = open_source(spec, frame, generator=generator_options(spec))
    data = load_dataset(source, spec, task.target, split.group, split.time, task.name == "prepare")
    if experiment.preprocess.gaps == "drop":
        data = without_gaps(data)
    test_rows = (
        None if split.test_rows is None else _rows_named(split.test_rows, source, spec, data)
    )
    unused = _unused_columns(source, spec, data) if task.name == "cluster" else None
    piped, test, new_rows = source.piped, None, None
    del source  # which may hold the whole text
    if split.test is not None:
        source = open_test(split.test, spec, data.schema)
        test = load_test(source, spec, data, split.group, task.supervised)
        piped = piped or source.piped
        test = without_gaps(test) if experiment.preprocess.gaps == "drop" else test
    if experiment.predict:
        new_rows, texts = encode_rows(experiment.predict, data.schema)
        data.documents += texts
    return Inputs(data, test, unused, new_rows, test_rows, piped)


def _rows_named(text: str, source: Source, spec: DataSpec, data: Dataset) -> Ints:
    if re.fullmatch(r"[\d\s.,-]+", text):
        return 1 + np.flatnonzero(rows_in_range(text, data.rows_read, "--test-rows"))
    return rows_where(source, text, spec.date_format)


def _unused_columns(source: Source, spec: DataSpec, data: Dataset) -> Dataset | None:
    if not (spec.features or spec.ignore):
        return None
    others = structs.replace(spec, features=(), ignore=tuple(data.schema.names))
    try:
        unused = load_dataset(source, others, "optional")
    except UserError:  # there are none, or they were left out for good reason
        return None
    return unused if np.array_equal(unused.rows, data.rows) else None
