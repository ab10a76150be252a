"""Threads over NumPy calls and compiled loops, with results that do not depend on their number.

BLAS is held at one thread (`blas.py`). Large products are cut into row blocks of a fixed size
instead, and the blocks are added in order.
"""

import contextvars
import threading
from collections import deque
from collections.abc import Callable, Iterable

from mlcli.core.arrays import Array
from mlcli.core.limits import Crowded, in_company
from mlcli.core.machine import available_cores

BLOCK_ROWS = 8192
CACHED_CELLS = 2**17


class _Cores:
    """The idle cores, which nested maps share: a forest inside a fold uses what folds leave."""

    def __init__(self) -> None:
        self.jobs = available_cores()
        self.idle = self.jobs - 1
        self._lock = threading.Lock()

    def claim(self) -> bool:
        with self._lock:
            if self.idle <= 0:
                return False
            self.idle -= 1
            return True

    def add(self, cores: int) -> None:
        with self._lock:
            self.idle += cores


_cores = _Cores()


def set_jobs(jobs: int) -> None:
    _cores.add(jobs - _cores.jobs)
    _cores.jobs = jobs


def jobs() -> int:
    return _cores.jobs


class _Map[Item, Outcome]:
    """One call of `parallel_map`. Closures would form a cycle, and keep its arrays alive."""

    def __init__(self, function: Callable[[Item], Outcome], items: Iterable[Item]) -> None:
        self.function = function
        self.waiting = deque(enumerate(items))
        self.outcomes: dict[int, Outcome] = {}
        self.failures: dict[int, BaseException] = {}
        self.threads: list[threading.Thread] = []
        self.crowded = False

    def drain(self) -> None:
        while not self.failures:
            try:
                position, item = self.waiting.popleft()
            except IndexError:
                return
            if self.waiting and not self.crowded and _cores.claim():
                self._recruit()
            try:
                with in_company():
                    self.outcomes[position] = self.function(item)
            except Crowded:  # memory allows one thread fewer
                self.crowded = True
                self.waiting.appendleft((position, item))
                return
            except BaseException as failure:
                self.failures[position] = failure

    def _recruit(self) -> None:
        run = contextvars.copy_context().run
        thread = threading.Thread(target=run, args=(self._assist,), daemon=True)
        try:
            thread.start()
            self.threads.append(thread)
        except RuntimeError:  # a limit on threads or memory, which costs time only
            _cores.add(1)

    def _assist(self) -> None:
        self.drain()
        _cores.add(1)


def parallel_map[Item, Outcome](
    function: Callable[[Item], Outcome], items: Iterable[Item]
) -> list[Outcome]:
    """Apply `function` to each item, on this thread and any idle cores, keeping the order."""
    work = _Map(function, items)
    work.drain()
    if work.threads:
        _cores.add(1)  # lend this core while waiting
        for thread in work.threads:
            thread.join()
        _cores.add(-1)
    if work.failures:
        raise work.failures[min(work.failures)]
    work.outcomes |= {position: function(item) for position, item in work.waiting}  # crowded out
    return [work.outcomes[position] for position in range(len(work.outcomes))]


def map_blocks[Outcome](
    function: Callable[[slice], Outcome], rows: int, block_rows: int = BLOCK_ROWS
) -> list[Outcome]:
    """Apply `function` to each block of rows. The blocks are the same whatever the thread count."""
    starts = range(0, max(rows, 1), block_rows)
    return parallel_map(function, (slice(at, min(at + block_rows, rows)) for at in starts))


def cached_rows(width: int, fewest: int = 64) -> int:
    """As many rows as stay in the processor's cache from one step of a block's work to the next."""
    return min(max(CACHED_CELLS // max(width, 1), fewest), BLOCK_ROWS)


def map_rows[Outcome](function: Callable[[slice], Outcome], table: Array) -> list[Outcome]:
    """`map_blocks`, with blocks that suit the table's width."""
    return map_blocks(function, len(table), cached_rows(table.shape[1]))
