"""Draw a run's figures in other processes, while this one fits the models and writes the tables."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

from mlcli.cli.given import Manner
from mlcli.core.forks import CAN_FORK, Forked, forked_map
from mlcli.core.parallel import jobs
from mlcli.core.progress import progress
from mlcli.experiment.result import Result
from mlcli.output.save import Figures
from mlcli.plots.render import draw, plan_figures, preload

SMALL_RUN = 20_000  # rows; a larger run's models are too bulky to send through a pipe


class Studio:
    """Opening one starts to load matplotlib, which takes longer than the rest of a small run."""

    def __init__(self, manner: Manner) -> None:
        self._manner = manner
        self._forks = CAN_FORK and jobs() > 1 and not manner.no_plots
        self._waiting = Forked(self._load_and_wait) if self._forks else None

    def commission(self, result: Result, kinds: Sequence[str] | None) -> Callable[[], Figures]:
        """Start drawing. The function returned waits for the files, and adds any notes."""
        if self._manner.no_plots:
            return dict
        child = self._waiting
        small = result.data is None or result.data.rows <= SMALL_RUN
        if child is not None and small and "numba" not in sys.modules:
            child.send((result, kinds))
        elif self._forks:  # a new copy of this process has the models, and their compiled loops
            self.close()
            child = self._waiting = Forked(lambda _: self._draw_all(result, kinds))

        def collect() -> Figures:
            progress.begin("Drawing")
            files, notes = child.result() if child else self._draw_all(result, kinds)
            result.notes += [note for note in notes if note not in result.notes]
            return files

        return collect

    def close(self) -> None:
        if self._waiting is not None:
            self._waiting.stop()

    def _load_and_wait(self, receive: Callable[[], Any]) -> tuple[Figures, list[str]]:
        preload()
        return self._draw_all(*receive())

    def _draw_all(self, result: Result, kinds: Sequence[str] | None) -> tuple[Figures, list[str]]:
        figures, notes = plan_figures(result, kinds)
        if figures:
            preload()
        workers = jobs() if self._forks else 1
        manner = self._manner
        done = forked_map(lambda job: draw(job, manner.image_format, manner.dpi), figures, workers)
        files = {name: content for drawn in done for name, content in drawn.files.items()}
        return files, list(
            dict.fromkeys([*notes, *(note for drawn in done for note in drawn.notes)])
        )
