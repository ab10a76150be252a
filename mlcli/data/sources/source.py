"""A source of rows, in any format."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager

from mlcli.core.errors import UserError
from mlcli.core.notes import Note, texts
from mlcli.data.sources.bundled import Bundled
from mlcli.data.sources.table import Column, Heading, RawTable, Wanted


class Source:
    name: str
    heading: Heading
    bundled: Bundled | None = None
    piped: bytes | None = None  # standard input, which cannot be read twice
    notes: Sequence[Note] = ()  # on what was guessed in opening it, which may explain an error
    unreadable: Mapping[Column, str] = {}  # columns that cannot be asked for, and why

    def read(self, wanted: Wanted) -> RawTable:
        """Every row, with notes on what was guessed."""
        raise NotImplementedError

    def chunks(self, wanted: Wanted, labels: Collection[str]) -> Iterator[RawTable]:
        """The rows, a part at a time where the format allows. `labels` are known values of text."""
        yield self.read(wanted)


@contextmanager
def owning_up(source: Source) -> Iterator[None]:
    """Add to an error which sheet was guessed, since it may be a cover page."""
    try:
        yield
    except UserError as error:
        if not source.notes:
            raise
        raise UserError(" ".join([str(error), *texts(source.notes)])) from error
