"""Hold BLAS at one thread while mlcli computes, because its sums change with the thread count."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

lazy from threadpoolctl import threadpool_limits

from mlcli.core import process

_lock = threading.Lock()
_limits = ExitStack()
_holders = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Covers the libraries loaded so far. The host's settings return with the last holder."""
    global _holders
    if process.owned:  # every BLAS started with one thread
        yield
        return
    with _lock:
        _limits.enter_context(threadpool_limits(1, "blas"))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limits.close()
