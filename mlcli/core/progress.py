"""How far the work has come, told to whoever asks."""

import threading
from collections.abc import Callable

Report = Callable[[str, int, int | None], None]  # the stage, the units done, and their total


class Progress:
    def __init__(self, report: Report | None = None) -> None:
        self._report, self._lock = report, threading.Lock()
        self._stage, self._done = "", 0
        self._total: int | None = None

    def begin(self, stage: str, total: int | None = None) -> None:
        self._stage, self._done, self._total = stage, 0, total
        self.advance(0)

    def advance(self, units: int = 1) -> None:
        with self._lock:
            self._done += units
            if self._report:
                self._report(self._stage, self._done, self._total)
