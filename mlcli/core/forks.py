"""Run a function in a copy of this process, for work that holds the interpreter's lock.

A copy has only the thread that made it, and any lock that another thread held stays held there.
So fork between the stages of a run, when no other thread is at work.
"""

import ctypes
import os
import pickle
import signal
import sys
import traceback
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from typing import Any, NoReturn

from mlcli.core.errors import RunError

Receive = Callable[[], Any]

CAN_FORK = sys.platform == "linux"  # elsewhere, system libraries may not survive a fork
PR_SET_PDEATHSIG = 1
MOST_TICKETS = 256  # a ticket is one byte


class Forked[Outcome]:
    """`function` starts at once. It is given a function that waits for what `send` sends."""

    def __init__(self, function: Callable[[Receive], Outcome]) -> None:
        (their_inbox, outbox), (inbox, their_outbox) = os.pipe(), os.pipe()
        parent = os.getpid()
        self._process = os.fork()
        if self._process == 0:
            _serve(function, parent, their_inbox, their_outbox)
        os.close(their_inbox)
        os.close(their_outbox)
        self._outbox, self._inbox = os.fdopen(outbox, "wb"), os.fdopen(inbox, "rb")

    def send(self, value: object) -> None:
        with suppress(BrokenPipeError):  # `result` reports it
            pickle.dump(value, self._outbox, pickle.HIGHEST_PROTOCOL)
            self._outbox.flush()

    def result(self) -> Outcome:
        try:
            outcome: Outcome | Exception = pickle.load(self._inbox)
        except EOFError, pickle.UnpicklingError:
            raise RunError("a worker process was killed, perhaps for lack of memory.") from None
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def close(self) -> None:
        if self._inbox.closed:
            return
        with suppress(ProcessLookupError, ChildProcessError):
            os.kill(self._process, signal.SIGKILL)
            os.waitpid(self._process, 0)
        self._inbox.close()
        with suppress(BrokenPipeError):
            self._outbox.close()


def forked_map[Item, Outcome](
    function: Callable[[Item], Outcome], items: Sequence[Item], processes: int
) -> list[Outcome]:
    """Apply `function` to each item, here and in copies of this process, keeping the order."""
    copies = min(processes, len(items)) - 1
    if copies < 1 or len(items) > MOST_TICKETS:
        return [function(item) for item in items]
    tickets, dispenser = os.pipe()  # whoever is free takes the next byte
    os.write(dispenser, bytes(range(len(items))))
    os.close(dispenser)

    def work(_: object = None) -> dict[int, Outcome]:
        drawn = iter(lambda: os.read(tickets, 1), b"")
        return {ticket[0]: function(items[ticket[0]]) for ticket in drawn}

    with ExitStack() as stack:
        stack.callback(os.close, tickets)
        others = [stack.enter_context(closing(Forked(work))) for _ in range(copies)]
        done = work()
        for other in others:
            done |= other.result()
    return [done[place] for place in range(len(items))]


def _serve(function: Callable[[Receive], object], parent: int, inbox: int, outbox: int) -> NoReturn:
    try:
        _depend_on(parent)
        with os.fdopen(inbox, "rb") as received, os.fdopen(outbox, "wb") as answer:
            try:
                outcome = function(lambda: pickle.load(received))
            except Exception as error:
                error.add_note(traceback.format_exc())  # which pickling would drop
                outcome = error
            pickle.dump(outcome, answer, pickle.HIGHEST_PROTOCOL)
    finally:
        os._exit(0)


def _depend_on(parent: int) -> None:
    """Have the system kill this process when its parent ends, however that happens."""
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if os.getppid() != parent:
        os._exit(0)
