"""Choose the reader for what the user named."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from mlcli.core.options import Options
from mlcli.data.sources.csv.source import CsvSource, CsvStream
from mlcli.data.sources.frame import FrameSource
from mlcli.data.sources.source import Source
from mlcli.data.sources.textbooks import is_textbook_table, open_textbook_table
from mlcli.data.spec import DataSpec

if TYPE_CHECKING:
    from pandas import DataFrame


def open_source(
    spec: DataSpec,
    frame: "DataFrame | None" = None,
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
    else:
        source = CsvStream(spec, expected) if streamed else CsvSource(spec, generator, expected)
    if not spec.derive:
        return source
    from mlcli.data.derived import DerivedSource

    return DerivedSource(source, spec, training=not expected)
