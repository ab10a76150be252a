"""Draw a run's figures in other processes, while this one fits the models and writes the tables."""

import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
lazy import shutil

from mlcli.cli.arguments import CommandOptions
from mlcli.core.forks import CAN_FORK, Forked, Receive, forked_map
from mlcli.core.parallel import jobs
from mlcli.plots.render import Drawn, FigureJob, draw, draw_all, preload
from mlcli.result.result import Result

SMALL_RUN = 20_000  # rows; a larger run's models are too bulky to send through a pipe


class FigureDrawer:
    """Opening one starts to load matplotlib, which takes longer than the rest of a small run."""

    def __init__(self, options: CommandOptions) -> None:
        self._options = options
        self._forks = CAN_FORK and jobs() > 1 and not options.no_plots
        self._child = Forked(self._load_and_wait) if self._forks else None

    def start(self, result: Result, kinds: Sequence[str] | None) -> Callable[[], Drawn]:
        """Start drawing. The function returned waits for the files."""
        if self._options.no_plots:
            return lambda: Drawn({}, [])
        if self._child is None:
            return partial(self._draw_all, result, kinds)
        if result.data is None or result.data.rows <= SMALL_RUN:
            self._child.send((result, kinds))
        else:  # a new copy of this process has the rows without sending them
            self._child.close()
            self._child = Forked(lambda _: self._draw_all(result, kinds))
        return self._child.result

    def close(self) -> None:
        if self._child is not None:
            self._child.close()

    def _load_and_wait(self, receive: Receive) -> Drawn:
        load_matplotlib()
        return self._draw_all(*receive())

    def _draw_all(self, result: Result, kinds: Sequence[str] | None) -> Drawn:
        return draw_all(result, kinds, self._draw_each)

    def _draw_each(self, figures: list[FigureJob]) -> list[Drawn]:
        if figures:
            load_matplotlib()
        draw_one = partial(draw, image_format=self._options.image_format, dpi=self._options.dpi)
        return forked_map(draw_one, figures, jobs() if self._forks else 1)


def load_matplotlib() -> None:
    if "matplotlib" in sys.modules:
        return
    chosen = os.environ.get("MPLCONFIGDIR")
    preload()
    # With a read-only home it makes a temporary folder, for an exit handler that never runs here.
    if os.environ.get("MPLCONFIGDIR") != chosen:
        shutil.rmtree(os.environ["MPLCONFIGDIR"], ignore_errors=True)
