"""Read a source from start to end, for the commands that hold all of its rows."""

from collections.abc import Collection
from contextlib import suppress

from msgspec.structs import replace

from mlcli.core.errors import UserError
from mlcli.core.parallel import parallel_map
from mlcli.data.sources.csv.filling import Wanted, read_table
from mlcli.data.sources.csv.footer import find_end
from mlcli.data.sources.csv.layout import Layout, find_layout, read_head
from mlcli.data.sources.csv.pieces import cut_source
from mlcli.data.sources.csv.routes import choose_route
from mlcli.data.sources.csv.text import Source
from mlcli.data.sources.table import RawTable
from mlcli.data.spec import DataSpec


def layout_of(source: Source, spec: DataSpec, expected: Collection[str] = ()) -> Layout:
    if source.bundled:
        spec = DataSpec(delimiter=",", decimal=".", header=True, skip_rows=0, missing=spec.missing)
    elif spec.table is not None:
        spec = replace(spec, delimiter=",")
    head, complete = read_head(source.blocks(), spec)
    return find_layout(head, complete, spec, source.label, expected)


def read_whole(
    source: Source, layout: Layout, wanted: Wanted, compiled: bool = False
) -> tuple[RawTable, str]:
    """The table, with notes on what was guessed, and the source's digest."""
    end, footer_notes = find_end(source, layout)

    def read() -> RawTable:
        route = choose_route(source.size, compiled)
        with suppress(UserError):  # following quotes takes as long as parsing, and seldom matters
            pieces = cut_source(source, layout, end, mind_quotes=False)
            return read_table(layout, pieces, wanted, route)
        return read_table(layout, cut_source(source, layout, end, mind_quotes=True), wanted, route)

    table, digest = parallel_map(lambda work: work(), (read, source.digest))
    assert isinstance(table, RawTable) and isinstance(digest, str)
    if not len(table.rows):
        raise UserError(f"{layout.label} has a header but no rows.")
    table.notes += [*source.notes, *layout.notes(), *footer_notes]
    if table.lost_blank_lines():
        table.notes.append(f"Blank lines are not rows, which leaves {len(table.rows):,}.")
    return table, digest
