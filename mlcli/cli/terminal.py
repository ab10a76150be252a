"""What goes to standard error: notes, errors and the progress bar."""

import os
import shutil
import sys
import textwrap
import threading
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from mlcli.core.progress import progress
from mlcli.core.text import printable

LONGEST_MESSAGE = 1200


class _ProgressBar:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._bar: Any = None
        self._over = False

    def show_while(self, worker: threading.Thread) -> None:
        if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
            return
        from rich import progress as parts
        from rich.console import Console

        columns = (parts.TextColumn("{task.description}"), parts.BarColumn())
        bar = parts.Progress(
            *(*columns, parts.TaskProgressColumn(), parts.TimeElapsedColumn()),
            console=Console(stderr=True),
            transient=True,
            auto_refresh=False,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        task = bar.add_task("", total=None)
        while worker.is_alive():
            with self._lock:
                if self._over:
                    return
                bar.tasks[0].total = progress.total if progress.done else None
                bar.update(task, description=progress.stage, completed=progress.done)
                if self._bar is None:
                    self._bar = bar
                    bar.start()
                bar.refresh()
            worker.join(0.1)

    def finish(self) -> None:
        """Clear the bar for good, before anything else is printed."""
        with self._lock:
            self._over = True
            if self._bar is not None:
                self._bar.stop()
                self._bar = None


progress_bar = _ProgressBar()


def tell(notes: Iterable[str]) -> None:
    for note in notes:
        _say("note", "33", note)


def complain(message: str, kind: str = "error") -> None:
    if len(message) > LONGEST_MESSAGE:
        message = f"{message[: LONGEST_MESSAGE // 2]} ... {message[-LONGEST_MESSAGE // 2 :]}"
    _say(kind, "1;31", message)


def _say(kind: str, colour: str, message: str) -> None:
    progress_bar.finish()
    text = f"{kind}: {printable(message)}"
    if sys.stderr.isatty():  # a log keeps each message on one line, for grep
        width = shutil.get_terminal_size().columns
        text = textwrap.fill(
            text, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
        )
        if not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb":
            text = f"\x1b[{colour}m{kind}:\x1b[0m{text[len(kind) + 1 :]}"
    with suppress(BrokenPipeError):
        print(text, file=sys.stderr, flush=True)
