"""Arrow's typed columns as the numbers and cells that their text in a CSV file would give.

`to_numpy` is avoided: it loads pandas, which takes longer than reading most files.
"""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy from pandas import NaT, PeriodDtype, arrays

from mlcli.core.arrays import Array
from mlcli.data.sources.cells import Cells

PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def plain_values(column: Any, pandas_type: str) -> Any:
    """A column as one array of numbers, decimals, booleans or text."""
    values = column.combine_chunks() if column.num_chunks != 1 else column.chunk(0)
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if values.type == pa.uuid():
        return pa.array([each and str(each) for each in values.to_pylist()], pa.string())
    values = getattr(values, "storage", values)
    kind = values.type
    if pandas_type.startswith("period["):  # stored as a count of periods since 1970
        counts = values.fill_null(NaT.value).to_numpy()
        periods = arrays.PeriodArray(counts, dtype=PeriodDtype(pandas_type))
        return pa.array([None if each is NaT else str(each) for each in periods], pa.string())
    if pa.types.is_duration(kind):
        return pc.divide(
            values.cast("int64").cast("float64", safe=False), 3600 * PER_SECOND[kind.unit]
        )
    if pa.types.is_timestamp(kind):
        values = values.cast(pa.timestamp(kind.unit))  # which is UTC, if it had a zone
    if pa.types.is_temporal(kind):
        return pc.replace_substring_regex(values.cast("string"), r"( 00:00:00)?(\.0+)?$", "")
    if pa.types.is_float32(kind):  # its 0.1 is written 0.1, but would widen to 0.10000000149
        return values.cast("string").cast("float64")
    if pa.types.is_float16(kind):
        return values.cast("float64")
    return values


def numbers_of(values: Any) -> Array | None:
    """With NaN for gaps. None, unless the column's type is a number's."""
    if pa.types.is_decimal(values.type):  # a direct cast is not correctly rounded
        values = values.cast("string").cast("float64")
    if not (pa.types.is_integer(values.type) or pa.types.is_floating(values.type)):
        return None
    if values.null_count == len(values):
        return None
    if not values.null_count:
        return np.from_dlpack(values)
    numbers = np.full(len(values), np.nan)
    numbers[np.from_dlpack(values.is_valid().cast("uint8")) > 0] = np.from_dlpack(
        values.drop_null()
    )
    return numbers


def cells_of(values: Any) -> Cells:
    if pa.types.is_decimal(values.type) or pa.types.is_null(values.type):
        values = values.cast("string")
    encoded = values.dictionary_encode(null_encoding="encode")
    spelled = Cells.of(list(map(_spelled, encoded.dictionary.to_pylist())))
    places: Array = np.from_dlpack(encoded.indices)
    return Cells(spelled.values, spelled.codes[places])


def _spelled(value: object) -> str:
    if isinstance(value, bytes):  # older writers do not mark their text as such
        return value.decode(errors="backslashreplace")
    return "" if value is None or value != value else str(value)
