"""Refuse work that cannot fit in memory, before it is allocated.

Work that would fit by itself is never refused for the work that runs beside it. It is `Crowded`
out, and whoever started it tries again with fewer at once.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from mlcli.core.errors import UserError
from mlcli.core.machine import free_memory

MIB, GIB = 2**20, 2**30
WORTH_CHECKING = 16 * MIB

_claims: dict[int, int] = {}  # for each thread in `in_company`, the bytes that it was granted
_lock = threading.Lock()
_processes = 1


class Crowded(MemoryError):
    """There may be room once the other work has ended."""


def share_memory(processes: int) -> None:
    """Keep this process to its share, as one of so many."""
    global _processes
    _processes = processes


@contextmanager
def in_company() -> Iterator[None]:
    """Around work that may have company, and that can be begun again if it is `Crowded`."""
    thread = threading.get_ident()
    outer = _claims.get(thread)
    _claims[thread] = outer or 0
    try:
        yield
    finally:
        if outer is None:
            del _claims[thread]
        else:
            _claims[thread] = outer


def is_ample(size: int) -> bool:
    """Whether even this worst case fits, so that no closer estimate is needed."""
    return size < WORTH_CHECKING or size <= free_memory(_processes)


def require_memory(size: int, work: str, alternative: str) -> None:
    """Refuse `work` if, at its peak, it adds more bytes than are free, and say what to do."""
    if size < WORTH_CHECKING:
        return
    with _lock:
        others, thread = _claims.copy(), threading.get_ident()
        claimed = others.pop(thread, None)
        if size + sum(others.values()) <= free_memory(_processes):
            if claimed is not None:
                _claims[thread] = max(claimed, size)
            return
    free = free_memory()
    if (others and claimed is not None) or (_processes > 1 and size <= free):
        raise Crowded
    if size > free:
        raise UserError(
            f"{work} needs {_amount(size)} of memory, and only {_amount(free)} is free here. "
            f"{alternative}"
        )


def _amount(size: int) -> str:
    if size < GIB:
        return f"{size // MIB:,} MiB"
    return f"{size / GIB:.2f} GiB" if size < 100 * GIB else f"{size // GIB:,} GiB"
