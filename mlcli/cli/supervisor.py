"""Run a command on a thread of its own, and turn whatever ends it into an exit code.

A compiled loop does not notice Ctrl-C. The main thread, which only waits and draws progress, does.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn
lazy import traceback

from mlcli.cli.terminal import complain, progress_bar, say_compiling
from mlcli.core.compiled import on_compile
from mlcli.core.errors import RunError, UserError
from mlcli.core.process import ulimits
from mlcli.output.draft import PREFIX, abandon_writing

INTERRUPTED = 130
INTERRUPTIONS = (signal.SIGINT, signal.SIGTERM)
PATIENCE = 1.0  # seconds before a progress bar appears
LONGEST_WINDOWS_PATH = 247  # of a folder; a file's may have 12 more

on_interrupt: list[Callable[[], None]] = []


class _Worker(threading.Thread):
    def __init__(self, command: Callable[[], int]) -> None:
        super().__init__(daemon=True)
        self._command = command
        self.code, self.complaint = RunError.exit_code, ""

    def run(self) -> None:
        if hasattr(signal, "pthread_sigmask"):  # the processes that it starts inherit this
            signal.pthread_sigmask(signal.SIG_BLOCK, INTERRUPTIONS)
        try:
            self.code = self._command()
        except BaseException as error:
            self.code, self.complaint = explain(error)


def supervise(command: Callable[[], int], quiet: bool | None) -> int:
    worker = _Worker(command)
    on_interrupt.clear()
    on_compile[:] = [] if quiet else [say_compiling]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        worker.start()
        worker.join(PATIENCE)
        if worker.is_alive() and not quiet:
            progress_bar.show_while(worker)
        while worker.is_alive():
            worker.join(0.2)
    except KeyboardInterrupt:
        _end_at_once()
    if worker.complaint:
        complain(worker.complaint)
    return worker.code


def explain(error: BaseException) -> tuple[int, str]:
    """The exit code and the message for an error."""
    match error:
        case UserError() | RunError():
            return error.exit_code, str(error)
        case BrokenPipeError():
            return 0, ""
        case KeyboardInterrupt():
            return INTERRUPTED, ""
        case MemoryError():
            return RunError.exit_code, "out of memory. Try fewer rows, features or --jobs."
        case FileNotFoundError() if _is_too_long(error.filename2 or error.filename):
            return RunError.exit_code, "a path is too long for Windows. Choose a shorter --out."
        case ImportError() | SystemError() | OSError(errno=None) if ulimits():
            cause = str(error).strip().splitlines()[-1:] or [type(error).__name__]
            return RunError.exit_code, f"out of memory under this ulimit, it seems ({cause[0]})."
        case OSError() if error.strerror:
            place = str(error.filename or "").partition(PREFIX)[0]
            return RunError.exit_code, f"{error.strerror}{f': {place}' if place else ''}."
    if os.environ.get("MLCLI_DEBUG"):
        traceback.print_exception(error)
    fault = f"{type(error).__name__}: {error}"
    return RunError.exit_code, f"a bug in mlcli ({fault}). MLCLI_DEBUG=1 shows where."


def _is_too_long(path: object) -> bool:
    return sys.platform == "win32" and len(str(Path(str(path)).absolute())) > LONGEST_WINDOWS_PATH


def _end_at_once() -> NoReturn:
    for interruption in INTERRUPTIONS:
        signal.signal(interruption, signal.SIG_IGN)
    try:
        for action in on_interrupt:
            action()
        abandon_writing()
        complain("interrupted.")
    finally:
        os._exit(INTERRUPTED)  # with no flush: the command may be stuck writing to a full pipe
