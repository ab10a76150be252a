"""The products of every column with every other, for a table too large to be copied."""

from collections.abc import Callable

from mlcli.core.arrays import Floats
from mlcli.core.limits import require_memory
from mlcli.core.parallel import map_blocks


def block_rows(columns: int) -> int:
    """Few enough rows to stay in cache, yet more than the columns."""
    return max(2048, 3 * columns)


def gram_matrix(table: Callable[[slice], Floats], rows: int, columns: int) -> Floats:
    """T'T, for a table T that is built one block of rows at a time."""
    work = f"comparing each of {columns:,} columns with every other"
    block = min(rows, block_rows(columns))
    summing, factoring = block + columns * -(-rows // max(block, 1)), 6 * columns
    require_memory(8 * columns * max(summing, factoring), work, "Choose fewer --features.")

    def square(block: slice) -> Floats:
        part = table(block)
        return part.T @ part

    first, *others = map_blocks(square, rows, block_rows(columns))
    for other in others:
        first += other
    return first
