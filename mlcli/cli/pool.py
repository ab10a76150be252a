"""Independent jobs on a pool of processes, where one job's crash spares the rest.

Each worker has a pipe of its own, so the pool knows which job a dead worker had. The standard
library's executor does not, and gives up every job when one worker dies.
"""

import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from typing import Any

from mlcli.cli.supervisor import INTERRUPTIONS, on_interrupt
from mlcli.cli.terminal import progress_bar
from mlcli.core.limits import Crowded, share_memory
from mlcli.core.parallel import jobs, set_jobs
from mlcli.output.draft import abandon_writing

GRACE = 1.0  # seconds that the workers have to tidy up
MOST_WORKERS = 60 if os.name == "nt" else 1024  # Windows waits on at most 63 pipes


class Pool[Item, Outcome]:
    """`crashed` gives the outcome of an item whose process dies, told whether its time ran out.

    The processes have equal shares of the memory. An item that needs more is run last, by itself.
    """

    def __init__(
        self,
        job: Callable[[Item], Outcome],
        items: Sequence[Item],
        crashed: Callable[[Item, bool], Outcome],
        timeout: float | None,
        size: int,
        fork: bool,
    ) -> None:
        self._job, self._items, self._crashed, self._timeout = job, items, crashed, timeout
        self._size = min(size, len(items), MOST_WORKERS)
        self._context: Any = multiprocessing.get_context("fork" if fork else "spawn")
        self._waiting = deque(range(len(items)))
        self._crowded: list[int] = []
        self._done: dict[int, Outcome] = {}
        self._busy: dict[Any, int] = {}  # each worker's pipe, and the place of its item
        self._processes: list[multiprocessing.process.BaseProcess] = []
        self._stop_signal, self._stopper = multiprocessing.Pipe(duplex=False)
        on_interrupt.append(self.close)

    def run(self) -> list[Outcome]:
        self._drain()
        self._size, self._waiting = 1, deque(self._crowded)
        self._drain()
        return [self._done[place] for place in range(len(self._items))]

    def _drain(self) -> None:
        while self._waiting or self._busy:
            progress_bar.report("Running", len(self._done), len(self._items))
            while self._waiting and len(self._busy) < self._size:
                self._assign(self._start_worker())
            for pipe in wait(list(self._busy)):
                if self._stop_signal.poll():  # the workers were told to end; none crashed
                    raise KeyboardInterrupt
                self._collect(pipe, self._busy.pop(pipe))

    def close(self) -> None:
        self._stopper.send_bytes(b".")  # all see it, but on Windows waiting uses up an empty one
        deadline = time.monotonic() + GRACE
        for process in list(self._processes):
            process.join(max(deadline - time.monotonic(), 0))
            process.kill()

    def _start_worker(self) -> Connection:
        ours, theirs = multiprocessing.Pipe()
        arguments = (self._job, theirs, self._stop_signal, jobs(), self._size, self._timeout)
        process = self._context.Process(target=_work, args=arguments)
        process.start()
        self._processes.append(process)
        theirs.close()
        return ours

    def _assign(self, pipe: Any) -> None:
        place = self._busy[pipe] = self._waiting.popleft()
        with suppress(ConnectionError):  # `_collect` reports it
            pipe.send(self._items[place])

    def _collect(self, pipe: Any, place: int) -> None:
        try:
            outcome: Outcome | Crowded | None = pipe.recv()
        except EOFError, OSError:
            self._done[place] = self._crashed(self._items[place], False)
            return
        if outcome is None:
            self._done[place] = self._crashed(self._items[place], True)
            return
        if isinstance(outcome, Crowded):
            self._crowded.append(place)
        else:
            self._done[place] = outcome
        if self._waiting:
            self._assign(pipe)
        else:
            with suppress(ConnectionError):
                pipe.send(None)  # it ends, and frees its memory


def _work(
    job: Callable[[Any], Any],
    pipe: Connection,
    stop: Connection,
    cores: int,
    processes: int,
    timeout: float | None,
) -> None:
    for interruption in INTERRUPTIONS:  # the parent hears these, and says stop
        signal.signal(interruption, signal.SIG_IGN)
    set_jobs(max(cores // processes, 1))
    share_memory(processes)
    threading.Thread(target=_end_when_told, args=(stop,), daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while (item := pipe.recv()) is not None:
            with _time_limit(timeout, pipe):
                try:
                    outcome = job(item)
                except Crowded:
                    outcome = Crowded()
            pipe.send(outcome)


@contextmanager
def _time_limit(seconds: float | None, pipe: Connection) -> Iterator[None]:
    """When the time is up, answer None and end this process."""
    if seconds is None:
        yield
        return

    def give_up() -> None:
        try:
            abandon_writing()
            pipe.send(None)
        finally:
            os._exit(0)

    timer = threading.Timer(seconds, give_up)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()  # if it has just fired, its answer must be the only one


def _end_when_told(stop: Connection) -> None:
    """On a thread of its own, since a compiled loop notices nothing."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    wait([stop, parent.sentinel])
    abandon_writing()
    os._exit(0)
