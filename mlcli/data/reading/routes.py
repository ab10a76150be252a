"""Give each piece to the fastest parser that is worth loading and can vouch for it."""

from mlcli.data.reading.parsing import Parsed, Request, parse_with_csv
from mlcli.data.reading.pieces import Piece
from mlcli.data.reading.records import decode, unix_lines

# The sizes of source, in bytes, at which a faster parser repays the time that it takes to load.
WORTH_PANDAS = 2 * 2**20
WORTH_KERNEL = 96 * 2**20


def parse_piece(piece: Piece, request: Request, source_size: int) -> Parsed:
    data = unix_lines(piece.read())
    if not data.isascii() or b"\0" in data:
        decode(data, request.layout.label, piece.first_line)
    parsed = None
    if source_size > WORTH_KERNEL:
        from mlcli.data.reading.with_kernel import parse_with_kernel

        parsed = parse_with_kernel(data, piece.lines, request)
    if parsed is None and source_size > WORTH_PANDAS:
        from mlcli.data.reading.with_pandas import parse_with_pandas

        parsed = parse_with_pandas(data, request)
    return parsed or parse_with_csv(data, piece.first_line, request)
