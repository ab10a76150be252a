"""A Parquet file as a source: read as the same table in CSV would be, and only where wanted."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mlcli.core.errors import UserError, count
from mlcli.core.limits import require_memory
from mlcli.core.parallel import jobs, parallel_map
from mlcli.data.names import quoted, tidy
from mlcli.data.sources.arrow import cells_of, numbers_of, plain_values
from mlcli.data.sources.cells import Cells
from mlcli.data.sources.csv.text import TextFile, name_of
from mlcli.data.sources.frame import typed_heading, typed_table
from mlcli.data.sources.source import Source
from mlcli.data.sources.table import Column, RawTable, Wanted, number_repeats, sample_size
from mlcli.data.spec import DataSpec

CHUNK_CELLS = 2**22
BUFFER_BYTES = 2**16  # with no buffer, the first rows of a column cost a read of all of it


class _Stored(NamedTuple):
    """Where the file keeps a column."""

    name: str | None
    twin: int = 0  # how many earlier fields have that name
    pandas_type: str = ""
    counter: range | None = None  # an index that pandas saved only as its first value and step


class ParquetSource(Source):
    def __init__(self, file: TextFile, spec: DataSpec) -> None:
        self.name, self.piped, self._file = name_of(str(spec.source)), file.piped, file
        self._metadata: Any = None
        with self._opened() as parquet:
            self._metadata, schema = parquet.metadata, parquet.schema_arrow
            if not (self._metadata.num_rows and schema.names):
                raise UserError(f"{file.label} has no rows, or no columns.")
            self._stored = _columns(schema, self._metadata.num_rows)
            nested = {field.name for field in schema if field.type.num_fields}
            self.unreadable = {
                column: "holds lists or records, not single values"
                for column, stored in self._stored.items()
                if stored.name in nested
            }
            readable = [column for column in self._stored if column not in self.unreadable]
            first = next(self._batches(parquet, readable, sample_size(len(self._stored))))
            sample = dict.fromkeys(self._stored, Cells.of([""]))
            sample |= {at: cells_of(self._values(first, at, 0)) for at in readable}
        self.heading = typed_heading(file.label, sample, spec)

    def read(self, wanted: Wanted) -> RawTable:
        columns, rows = self._asked(wanted), self._metadata.num_rows
        require_memory(
            16 * rows * len(columns),  # as Arrow holds them, and in the matrix
            f"reading {count(rows, 'row')} of {count(len(columns), 'column')}",
            "Choose fewer columns with --features, or use a sample of the rows.",
        )

        def read() -> RawTable:
            with self._opened() as parquet:
                whole = parquet.read(self._names(columns), use_threads=jobs() > 1)
                return self._table(whole, wanted, 0)

        table, digest = parallel_map(lambda work: work(), (read, self._file.digest))
        assert isinstance(table, RawTable) and isinstance(digest, str)
        table.digest = digest
        pa.default_memory_pool().release_unused()
        return table

    def chunks(self, wanted: Wanted, labels: Collection[str]) -> Iterator[RawTable]:
        columns, done = self._asked(wanted), 0
        with self._opened() as parquet:
            for batch in self._batches(parquet, columns, 1 + CHUNK_CELLS // len(columns)):
                yield self._table(batch, wanted, done)
                done += batch.num_rows

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        held = self._file.text
        try:
            with pq.ParquetFile(
                pa.BufferReader(held) if isinstance(held, bytes) else pa.OSFile(str(held)),
                metadata=self._metadata,
                buffer_size=BUFFER_BYTES,
                pre_buffer=False,
                page_checksum_verification=True,
            ) as parquet:
                yield parquet
        except (pa.ArrowException, OSError, UnicodeError) as error:
            cause = str(error).partition("\n")[0].rstrip(". ")
            raise UserError(
                f"{self._file.label} is damaged, cut off or encrypted Parquet: {cause}."
            ) from error

    def _asked(self, wanted: Wanted) -> list[Column]:
        columns = [*wanted.features, *wanted.others]
        for column in filter(self.unreadable.__contains__, columns):
            raise UserError(
                f"{self._file.label}: {quoted(column.name)} {self.unreadable[column]}. "
                "Flatten it, or leave it out with --ignore."
            )
        return columns

    def _names(self, columns: Sequence[Column]) -> list[str]:
        names = (self._stored[column].name for column in columns)
        return list(dict.fromkeys(name for name in names if name is not None))

    def _batches(self, parquet: Any, columns: Sequence[Column], rows: int) -> Iterator[Any]:
        """At least `rows` at a time. Arrow gives fewer where a dictionary changes."""
        waiting, held = [], 0
        for batch in parquet.iter_batches(
            rows, columns=self._names(columns), use_threads=jobs() > 1
        ):
            waiting.append(batch)
            if (held := held + batch.num_rows) >= rows:
                yield pa.Table.from_batches(waiting)
                waiting, held = [], 0
        if held:
            yield pa.Table.from_batches(waiting)

    def _values(self, part: Any, column: Column, done: int) -> Any:
        name, twin, pandas_type, counter = self._stored[column]
        if counter is not None:
            return pa.array(counter[done : done + part.num_rows])
        return plain_values(part.column(part.schema.get_all_field_indices(name)[twin]), pandas_type)

    def _table(self, part: Any, wanted: Wanted, done: int) -> RawTable:
        """From the rows that follow the first `done`."""

        def convert(column: Column) -> Any:
            values = self._values(part, column, done)
            numbers = None if column in wanted.as_text else numbers_of(values)
            if numbers is None or np.isinf(numbers).any():  # text shows the cell
                return cells_of(values)
            return numbers

        columns = self._asked(wanted)
        numbers = dict(zip(columns, parallel_map(convert, columns), strict=True))
        text = {at: numbers.pop(at) for at in columns if isinstance(numbers[at], Cells)}
        table = typed_table(self.heading, wanted, part.num_rows, numbers, text, done)
        table.notes += self.heading.notes()
        if any(pa.types.is_duration(field.type) for field in part.schema):
            table.notes.remark("durations", "Durations are read as numbers of hours.")
        return table


def _columns(schema: Any, rows: int) -> dict[Column, _Stored]:
    """pandas stores its index last, where it would pass for the target. In CSV it comes first."""
    saved, names = schema.pandas_metadata or {}, schema.names
    described = {each.get("field_name"): each for each in saved.get("columns", ())}
    index = saved.get("index_columns", ())
    found: list[tuple[str, _Stored]] = []
    for each in index:
        if isinstance(each, dict) and each["name"] is not None:
            counter = range(each["start"], each["stop"], each["step"])
            if len(counter) == rows and each["name"] not in names:
                found.append((str(each["name"]), _Stored(None, counter=counter)))
    for place, name in sorted(enumerate(names), key=lambda field: field[1] not in index):
        about = described.get(name, {})
        twin = schema.get_all_field_indices(name).index(place)
        title = (about.get("name") or "") if name in index else name
        found.append((str(title), _Stored(name, twin, about.get("numpy_type", ""))))
    titles = [tidy(title).replace("\n", " ") for title, _ in found]
    columns = [Column(name or f"column {at + 1}", at, bool(name)) for at, name in enumerate(titles)]
    return dict(zip(number_repeats(columns), (stored for _, stored in found), strict=True))
