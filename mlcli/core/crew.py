"""Threads that stay for many short steps, where `parallel_map` would start new ones for each."""

from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue

from mlcli.core.parallel import parallel_map

Task = Callable[[], object]


class Crew:
    def __init__(self, size: int) -> None:
        self.size = size
        self._waiting: SimpleQueue[Task | None] = SimpleQueue()
        self._done: SimpleQueue[None] = SimpleQueue()

    def assist(self, leader: Task) -> None:
        """Run `leader` on this thread, while any idle cores stand by for its calls of `share`."""

        def lead() -> None:
            try:
                leader()
            finally:
                for _ in range(self.size - 1):
                    self._waiting.put(None)

        def stand_by() -> None:
            while task := self._waiting.get():
                self._run(task)

        parallel_map(lambda role: role(), [lead, *[stand_by] * (self.size - 1)])

    def share(self, tasks: list[Task]) -> None:
        """Return when all are done. The leader does those that no one else has taken."""
        for task in tasks:
            self._waiting.put(task)
        with suppress(Empty):
            while taken := self._waiting.get_nowait():
                self._run(taken)
        for _ in tasks:
            self._done.get()

    def _run(self, task: Task) -> None:
        try:
            task()
        finally:
            self._done.put(None)
