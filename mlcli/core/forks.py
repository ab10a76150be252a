"""Run a function in a copy of this process, for work that holds the interpreter's lock."""

import os
import pickle
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Generic, TypeVar

from mlcli.core.errors import RunError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

CAN_FORK = sys.platform == "linux"  # elsewhere, system libraries may not survive a fork

_children: set[int] = set()


class Forked(Generic[Outcome]):
    """`function` starts at once. It is given a function that waits for what `send` sends."""

    def __init__(self, function: Callable[[Callable[[], Any]], Outcome]) -> None:
        down, up = os.pipe(), os.pipe()
        self._process = os.fork()
        if self._process == 0:
            _serve(function, down, up)
        _children.add(self._process)
        os.close(down[0])
        os.close(up[1])
        self._outbox, self._inbox = os.fdopen(down[1], "wb"), os.fdopen(up[0], "rb")

    def send(self, value: object) -> None:
        with suppress(BrokenPipeError):  # `result` reports it
            pickle.dump(value, self._outbox, pickle.HIGHEST_PROTOCOL)
            self._outbox.flush()

    def result(self) -> Outcome:
        try:
            outcome: Outcome | Exception = pickle.load(self._inbox)
        except (EOFError, pickle.UnpicklingError):
            raise RunError("a worker process ended without an answer.") from None
        finally:
            self.stop()
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def stop(self) -> None:
        if self._process in _children:
            _children.discard(self._process)
            os.kill(self._process, signal.SIGKILL)
        for pipe in (self._outbox, self._inbox):
            with suppress(OSError):
                pipe.close()


def forked_map(
    function: Callable[[Item], Outcome], items: Sequence[Item], processes: int
) -> list[Outcome]:
    """Apply `function` to each item, here and in copies of this process, keeping the order."""
    if min(processes, len(items)) < 2 or len(items) > 256:
        return [function(item) for item in items]
    tickets, dispenser = os.pipe()  # whoever is free takes the next byte
    os.write(dispenser, bytes(range(len(items))))
    os.close(dispenser)

    def work(_: object = None) -> dict[int, Outcome]:
        drawn = iter(lambda: os.read(tickets, 1), b"")
        return {ticket[0]: function(items[ticket[0]]) for ticket in drawn}

    others = [Forked(work) for _ in range(min(processes, len(items)) - 1)]
    done = work()
    os.close(tickets)
    for other in others:
        done |= other.result()
    return [done[place] for place in range(len(items))]


def stop_children() -> None:
    for process in list(_children):
        with suppress(ProcessLookupError):
            os.kill(process, signal.SIGKILL)


def _serve(
    function: Callable[[Callable[[], Any]], object], down: tuple[int, int], up: tuple[int, int]
) -> None:
    try:
        _children.clear()
        # The user's pipes must close when the command ends, not when this process does.
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(nowhere, stream)
        os.close(down[1])
        os.close(up[0])
        with os.fdopen(down[0], "rb") as inbox, os.fdopen(up[1], "wb") as outbox:
            try:
                outcome = function(lambda: pickle.load(inbox))
            except Exception as error:
                outcome = error
            pickle.dump(outcome, outbox, pickle.HIGHEST_PROTOCOL)
    finally:
        os._exit(0)
