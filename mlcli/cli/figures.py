"""Draw a run's figures in other processes, while this one fits the models and writes the tables."""

import os
import shutil
import sys
from collections.abc import Callable, Sequence
from functools import partial

from mlcli.cli.arguments import CommandOptions
from mlcli.core.forks import CAN_FORK, Forked, Receive, forked_map
from mlcli.core.parallel import jobs
from mlcli.core.progress import progress
from mlcli.plots import backend
from mlcli.plots.render import Drawn, draw, plan_figures, preload
from mlcli.result.result import Result

SMALL_RUN = 20_000  # rows; a larger run's models are too bulky to send through a pipe


class FigureDrawer:
    """Opening one starts to load matplotlib, which takes longer than the rest of a small run."""

    def __init__(self, options: CommandOptions) -> None:
        self._manner = options
        self._forks = CAN_FORK and jobs() > 1 and not options.no_plots
        self._child = Forked(self._load_and_wait) if self._forks else None

    def start(self, result: Result, kinds: Sequence[str] | None) -> Callable[[], Drawn]:
        """Start drawing. The function returned waits for the files."""
        if self._manner.no_plots:
            return lambda: Drawn({}, [])
        if self._child is None:
            return partial(self._draw_all, result, kinds)
        small = result.data is None or result.data.rows <= SMALL_RUN
        if small and "numba" not in sys.modules:
            self._child.send((result, kinds))
        else:  # a new copy of this process has the models, and their compiled loops
            self._child.close()
            self._child = Forked(lambda _: self._draw_all(result, kinds))
        return partial(_wait_for, self._child)

    def close(self) -> None:
        if self._child is not None:
            self._child.close()

    def _load_and_wait(self, receive: Receive) -> Drawn:
        load_matplotlib()
        return self._draw_all(*receive())

    def _draw_all(self, result: Result, kinds: Sequence[str] | None) -> Drawn:
        progress.begin("Drawing")
        figures, notes = plan_figures(result, kinds)
        if figures:
            load_matplotlib()
        draw_one = partial(draw, image_format=self._manner.image_format, dpi=self._manner.dpi)
        done = forked_map(draw_one, figures, jobs() if self._forks else 1)
        files = {name: content for drawn in done for name, content in drawn.files.items()}
        notes += [note for drawn in done for note in drawn.notes]
        return Drawn(files, list(dict.fromkeys(notes)))


def load_matplotlib() -> None:
    if "matplotlib" in sys.modules:
        return
    chosen = os.environ.get("MPLCONFIGDIR")
    backend.start()
    # With a read-only home it makes a temporary folder, for an exit handler that never runs here.
    if os.environ.get("MPLCONFIGDIR") != chosen:
        shutil.rmtree(os.environ["MPLCONFIGDIR"], ignore_errors=True)
    preload()


def _wait_for(child: Forked[Drawn]) -> Drawn:
    progress.begin("Drawing")
    return child.result()
