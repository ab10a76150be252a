"""Give each piece to the fastest parser that is worth loading and can vouch for it."""

from typing import Literal

from mlcli.data.sources.csv.parsing import Parsed, Request, parse_with_csv
from mlcli.data.sources.csv.pieces import Piece
from mlcli.data.sources.csv.records import decode, unix_lines

Route = Literal["csv", "pandas", "kernel"]  # the first parser to try

# The sizes of source, in bytes, at which a faster parser repays the time that it takes to load.
WORTH_PANDAS = 2 * 2**20
WORTH_KERNEL = 64 * 2**20


def choose_route(size: int, compiled: bool = False) -> Route:
    """`compiled` says that the run will load Numba anyway."""
    if size <= WORTH_PANDAS:
        return "csv"
    return "kernel" if compiled or size > WORTH_KERNEL else "pandas"


def parse_piece(piece: Piece, request: Request, route: Route) -> Parsed:
    data = unix_lines(piece.read())
    if not data.isascii() or b"\0" in data:
        decode(data, request.layout.label, piece.first_line)
    parsed = None
    if route == "kernel":
        from mlcli.data.sources.csv.with_kernel import parse_with_kernel

        parsed = parse_with_kernel(data, piece.lines, request)
    if parsed is None and route != "csv":
        from mlcli.data.sources.csv.with_pandas import parse_with_pandas

        parsed = parse_with_pandas(data, request)
    return parsed or parse_with_csv(data, piece.first_line, request)
