"""A DataFrame as CSV, many times faster than its `to_csv`."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from pandas import DataFrame, Series

from mlcli.output.csv_text import CsvWriter
from mlcli.result.rows import OutputColumn


def frame_csv(frame: DataFrame) -> Iterator[bytes]:
    writer = CsvWriter(guard_formulas=False)
    columns = [_column(str(name), series) for name, series in frame.items()]
    yield writer.rows([[column.name for column in columns]])
    yield from writer.columns(columns, header=False)


def _column(name: str, series: Series[Any]) -> OutputColumn:
    numeric = isinstance(series.dtype, np.dtype) and series.dtype.kind in "fiu"
    if numeric and not np.isinf(series).any():  # the writer would leave infinity blank
        return OutputColumn(name, series.to_numpy())
    codes, distinct = series.factorize()
    return OutputColumn(name, codes, [*distinct.astype(str).tolist(), ""])
