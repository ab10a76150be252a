"""What goes to standard error: notes, errors and the progress bar."""

import errno
import os
import shutil
import sys
import textwrap
import threading
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, TextIO
lazy import ctypes
lazy import msvcrt

lazy from rich import progress as parts
lazy from rich.console import Console

from mlcli.core.notes import Note
from mlcli.core.text import printable

LONGEST_MESSAGE = 1200
VIRTUAL_TERMINAL_PROCESSING = 4


class _ProgressBar:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._bar: Any = None
        self._over = False
        self._state: tuple[str, int, int | None] = ("Starting", 0, None)
        # A process forked in the middle of an import would wait for that import for ever.
        if hasattr(os, "register_at_fork"):
            hold, release = self._lock.acquire, self._lock.release
            os.register_at_fork(before=hold, after_in_parent=release, after_in_child=release)

    def report(self, stage: str, done: int = 0, total: int | None = None) -> None:
        self._state = stage, done, total

    def show_while(self, worker: threading.Thread) -> None:
        while _can_style() and worker.is_alive():
            with self._lock:
                if self._over:
                    return
                self._redraw()
            worker.join(0.1)

    def _redraw(self) -> None:
        bar = self._bar = self._bar or _new_bar()
        task, (stage, done, total) = bar.tasks[0], self._state
        task.total = total if done else None
        bar.update(task.id, description=stage, completed=done)
        bar.start()
        bar.refresh()

    def interject(self, line: str) -> None:
        """Print above the bar, which goes on."""
        with self._lock, suppress(OSError):
            if self._bar is None:
                print(line, file=sys.stderr, flush=True)
            else:
                self._bar.console.out(line, highlight=False)

    def finish(self) -> None:
        """Clear the bar for good, before anything else is printed."""
        with self._lock:
            self._over = True
            if self._bar is not None:
                self._bar.stop()
                self._bar = None


progress_bar = _ProgressBar()


def _new_bar() -> Any:
    bar = parts.Progress(
        parts.TextColumn("{task.description}"),
        parts.BarColumn(),
        parts.TaskProgressColumn(),
        parts.TimeElapsedColumn(),
        console=Console(stderr=True, legacy_windows=False),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    bar.add_task("", total=None)
    return bar


def reader_has_gone(error: OSError) -> bool:
    """Of a failed write to standard output. Windows calls a closed pipe an invalid argument."""
    return error.errno == errno.EPIPE or (sys.platform == "win32" and error.errno == errno.EINVAL)


def allow_escape_codes(stream: TextIO) -> None:
    """Windows' classic console prints colour codes as text until it is told to obey them."""
    if sys.platform == "win32" and stream.isatty():
        system, mode = ctypes.windll.kernel32, ctypes.c_ulong()
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        if system.GetConsoleMode(handle, ctypes.byref(mode)):
            system.SetConsoleMode(handle, mode.value | VIRTUAL_TERMINAL_PROCESSING)


def _can_style() -> bool:
    return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


def tell(notes: Iterable[Note]) -> None:
    for note in notes:
        _say(*(("warning", "1;33") if note.level == "warning" else ("note", "36")), note.text)


def say_compiling() -> None:
    if sys.stderr.isatty():
        progress_bar.interject("Compiling for this machine, which later runs will not need to do.")


def complain(message: str, *, unmet: bool = False) -> None:
    if len(message) > LONGEST_MESSAGE:
        message = f"{message[: LONGEST_MESSAGE // 2]} ... {message[-LONGEST_MESSAGE // 2 :]}"
    _say("unmet" if unmet else "error", "1;31", message)


def _say(kind: str, colour: str, message: str) -> None:
    progress_bar.finish()
    text = f"{kind}: {printable(message)}"
    if sys.stderr.isatty():  # a log keeps each message on one line, for grep
        width = shutil.get_terminal_size().columns
        text = textwrap.fill(
            text, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
        )
    if _can_style() and not os.environ.get("NO_COLOR"):
        text = f"\x1b[{colour}m{kind}:\x1b[0m{text[len(kind) + 1 :]}"
    with suppress(OSError):  # there is nowhere else to say it
        print(text, file=sys.stderr, flush=True)
