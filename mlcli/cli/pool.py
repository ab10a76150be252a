"""Independent jobs on a pool of processes, where one job's crash spares the rest."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import TypeVar

from mlcli.cli.supervisor import on_interrupt
from mlcli.core.forks import CAN_FORK
from mlcli.core.parallel import jobs, set_jobs
from mlcli.core.progress import progress
from mlcli.output.folder import abandon_writing

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

GRACE = 1.0  # seconds that a worker has to tidy up


def map_in_processes(
    job: Callable[[Item], Outcome], items: Sequence[Item], crashed: Callable[[Item], Outcome]
) -> list[Outcome]:
    """`crashed` gives the outcome of an item whose process dies."""
    progress.begin("Running", len(items))
    on_interrupt.append(_stop_workers)
    done = _attempt(job, dict(enumerate(items)))
    for place, item in enumerate(items):
        if place not in done:  # a crash ends its whole pool, so try each of the rest alone
            done |= _attempt(job, {place: item}) or {place: crashed(item)}
    return [done[place] for place in range(len(items))]


def _attempt(job: Callable[[Item], Outcome], items: dict[int, Item]) -> dict[int, Outcome]:
    workers = min(jobs(), len(items))
    context = multiprocessing.get_context("fork" if CAN_FORK else "spawn")
    done = {}
    with ProcessPoolExecutor(workers, context, _start_worker, (jobs() // workers,)) as pool:
        places = {}
        with suppress(BrokenProcessPool):
            for place, item in items.items():
                places[pool.submit(job, item)] = place
        for future in as_completed(places):
            with suppress(BrokenProcessPool):
                done[places[future]] = future.result()
                progress.done += 1
    return done


def _start_worker(threads: int) -> None:
    set_jobs(threads)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    wake, waker = multiprocessing.Pipe(duplex=False)
    # The signal's number is written here even while a compiled loop keeps its handler waiting.
    signal.signal(signal.SIGTERM, lambda *_: None)
    if CAN_FORK:
        os.set_blocking(waker.fileno(), False)
        signal.set_wakeup_fd(waker.fileno())
    threading.Thread(target=_end_with_parent, args=(wake, waker), daemon=True).start()


def _end_with_parent(wake: Connection, waker: Connection) -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    wait([wake, parent.sentinel])
    abandon_writing()
    os._exit(1)


def _stop_workers() -> None:
    workers = multiprocessing.active_children()
    for worker in workers:
        worker.terminate()
    for worker in workers:
        worker.join(GRACE)
        worker.kill()
