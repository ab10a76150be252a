"""Parse a piece with pandas' C reader, declining any that it might read differently from csv."""

import io
from typing import Any

import numpy as np
import pandas as pd

from mlcli.core.arrays import Bools, Floats
from mlcli.data.sources.cells import Cells
from mlcli.data.sources.csv.parsing import Parsed, Request
from mlcli.data.sources.csv.pieces import quotes_are_regular
from mlcli.data.sources.csv.records import SPACES


def parse_with_pandas(data: bytes, request: Request) -> Parsed | None:
    layout = request.layout
    if b'"' in data and not quotes_are_regular(data, layout.delimiter):
        return None
    if layout.delimiter == SPACES:
        data = data.replace(b"\t", b" ")
    frame = _read(data, request)
    if frame is None or frame.shape[1] != layout.width:
        return None
    text = {position: _cells(frame[position]) for position in request.text}
    if _has_odd_rows(frame, text, data, request):
        return None
    kinds = [dtype.kind for dtype in frame.dtypes]
    unread = {at: frame[at] for at in request.numeric if kinds[at] not in "fiu"}
    for position in unread:
        frame[position] = 0.0
    parsed = Parsed(_numbers(frame, request.numeric, writable=bool(unread)), text)
    for position, column in unread.items():
        texts = column.fillna("").astype(str).tolist()
        parsed.convert(request.numeric.index(position), texts, request)
    if not np.isfinite(parsed.numbers).all():
        if np.isinf(parsed.numbers).any() and not parsed.spoiled:
            return None
        parsed.gaps.add("")
    return parsed


def _read(data: bytes, request: Request) -> pd.DataFrame | None:
    layout = request.layout
    gaps: dict[Any, list[str]] = dict.fromkeys(request.numeric, sorted(request.gaps))
    try:
        frame: pd.DataFrame = pd.read_csv(
            io.BytesIO(data),
            sep=r"\s+" if layout.delimiter == SPACES else layout.delimiter,
            decimal=layout.style.mark,
            header=None,
            skipinitialspace=b" " in data,  # it costs a fifth of the time
            dtype=dict.fromkeys(request.text, object) or None,
            keep_default_na=False,
            na_values=gaps,
            low_memory=False,
            engine="c",
        )
    except ValueError, OverflowError:  # such as a long row, which csv will name
        return None
    return frame


def _numbers(frame: pd.DataFrame, positions: list[int], *, writable: bool) -> Floats:
    every = positions == list(range(frame.shape[1]))
    return (frame if every else frame[positions]).to_numpy(np.float64, copy=writable)


def _has_odd_rows(
    frame: pd.DataFrame, text: dict[int, Cells], data: bytes, request: Request
) -> bool:
    """Look for short rows, which pandas pads, and rows of bare delimiters, which it keeps."""
    delimiter, width = request.layout.delimiter, request.layout.width
    suspects = _blank(frame[width - 1], text.get(width - 1))  # both leave the last column empty
    if not suspects.any():
        return False
    unquoted = b"".join(data.split(b'"')[::2])
    if delimiter == SPACES:
        if len(unquoted.split()) != len(frame) * width or b'"' in data:
            return True
    elif unquoted.count(delimiter.encode()) != len(frame) * (width - 1):
        return True
    for position in range(width - 1):
        suspects &= _blank(frame[position], text.get(position))
        if not suspects.any():
            return False
    return True


def _blank(column: pd.Series[float], cells: Cells | None) -> Bools:
    if column.dtype.kind in "fiub":
        return np.array(column.isna())
    cells = cells or _cells(column.fillna("").astype(str))
    return cells.among({""})[cells.codes]


def _cells(column: pd.Series[str]) -> Cells:
    codes, spellings = pd.factorize(np.asarray(column, dtype=object))
    if codes.min() < 0:
        return _cells(column.fillna(""))
    return Cells.coded(spellings.tolist(), codes)
