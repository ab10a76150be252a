"""How far the work has come. The work writes it, and the terminal reads it."""

from dataclasses import dataclass


@dataclass
class Progress:
    stage: str = "Starting"
    done: int = 0
    total: int | None = None

    def begin(self, stage: str, total: int | None = None) -> None:
        self.stage, self.done, self.total = stage, 0, total


progress = Progress()
