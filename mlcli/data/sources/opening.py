"""Choose the reader for what the user named."""

import re
from collections.abc import Collection
from pathlib import Path

lazy from pandas import DataFrame

from mlcli.core.errors import UserError
from mlcli.core.notes import Note
from mlcli.core.options import Options
from mlcli.core.process import allow_pyarrow
from mlcli.data.sources.csv.source import CsvSource, CsvStream
from mlcli.data.sources.csv.text import (
    BLOCK_BYTES,
    PARQUET,
    TextFile,
    gather,
    label_of,
    open_text,
    peek,
    stream_text,
)
from mlcli.data.sources.source import Source
from mlcli.data.sources.textbooks import is_textbook_table, open_textbook_table
from mlcli.data.spec import DataSpec
lazy from mlcli.data.derived import DerivedSource
lazy from mlcli.data.sources.arff import ArffSource
lazy from mlcli.data.sources.frame import FrameSource

_ARFF = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|%[^\r\n]*+)*+@relation\s", re.IGNORECASE)


def open_source(
    spec: DataSpec,
    frame: DataFrame | None = None,
    *,
    generator: Options | None = None,
    expected: Collection[str] = (),
    streamed: bool = False,
) -> Source:
    """`frame` stands in for the spec's source. `expected` names help to spot a header."""
    source: Source
    if frame is not None:
        source = FrameSource(frame, spec)
    elif is_textbook_table(spec.source):
        source = open_textbook_table(spec)
    elif streamed:
        source = _open_stream(spec, expected)
    else:
        source = _open_whole(open_text(spec, generator), spec, expected)
    if not spec.derive:
        return source
    return DerivedSource(source, spec, training=not expected)


def _open_whole(text: TextFile, spec: DataSpec, expected: Collection[str]) -> Source:
    """A format is known by its first bytes, since a pipe has no name."""
    start = text.read(0, BLOCK_BYTES)
    if start.startswith(PARQUET):
        allow_pyarrow()
        try:
            from mlcli.data.sources.parquet import ParquetSource
        except ImportError:
            raise UserError(
                f'{text.label} is Parquet, which needs the parquet extra: pip install ".[parquet]"'
            ) from None
        return ParquetSource(text, spec)
    if _ARFF.match(start):
        return ArffSource(text, spec, expected)
    return CsvSource(text, spec, expected)


def _open_stream(spec: DataSpec, expected: Collection[str]) -> Source:
    given = str(spec.source)
    notes: list[Note] = []
    start, blocks = peek(stream_text(given, spec, notes))
    if not (start.startswith(PARQUET) or _ARFF.match(start)):
        return CsvStream(blocks, notes, spec, expected)
    if given != "-" and Path(given).is_file():
        return _open_whole(open_text(spec), spec, expected)
    whole = gather(blocks, label_of(given))
    return _open_whole(TextFile(label_of(given), whole, whole), spec, expected)
