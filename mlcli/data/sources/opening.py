"""Choose the reader for what the user named."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from mlcli.core.options import Options
from mlcli.data.sources.csv.source import CsvSource, CsvStream
from mlcli.data.sources.frame import FrameSource
from mlcli.data.sources.source import Source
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
    if frame is not None:
        return FrameSource(frame, spec)
    return CsvStream(spec, expected) if streamed else CsvSource(spec, generator, expected)
