"""Run a command on a thread of its own, and turn whatever ends it into an exit code.

A compiled loop does not notice Ctrl-C. The main thread, which only waits and draws progress, does.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable

from mlcli.cli.terminal import complain, progress_bar
from mlcli.core.errors import RunError, UserError

INTERRUPTED = 130
PATIENCE = 1.0  # seconds before a progress bar appears

on_interrupt: list[Callable[[], None]] = []


def supervise(command: Callable[[], int], quiet: bool | None) -> int:
    codes = []

    def work() -> None:
        try:
            codes.append(command())
        except BaseException as error:
            code, message = explain(error)
            codes.append(code)
            if message:
                complain(message)

    worker = threading.Thread(target=work, daemon=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        worker.start()
        worker.join(PATIENCE)
        if worker.is_alive() and not quiet:
            progress_bar.show_while(worker)
        while worker.is_alive():
            worker.join(0.2)
    except KeyboardInterrupt:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        _clean_up()
        complain("interrupted.")
        return INTERRUPTED
    return codes[0] if codes else RunError.exit_code


def explain(error: BaseException) -> tuple[int, str]:
    """The exit code and the message for an error."""
    match error:
        case UserError() | RunError():
            return error.exit_code, str(error)
        case BrokenPipeError():
            return 0, ""
        case MemoryError():
            return RunError.exit_code, "out of memory. Try fewer rows, features or --jobs."
        case OSError() if error.strerror:
            place = str(error.filename or "").partition(".mlcli-")[0]
            return RunError.exit_code, f"{error.strerror}{f': {place}' if place else ''}."
    if os.environ.get("MLCLI_DEBUG"):
        import traceback

        traceback.print_exception(error)
    fault = f"{type(error).__name__}: {error}"
    return RunError.exit_code, f"a bug in mlcli ({fault}). MLCLI_DEBUG=1 shows where."


def _clean_up() -> None:
    from mlcli.core.forks import stop_children

    stop_children()
    for action in on_interrupt:
        action()
    if "mlcli.output.folder" in sys.modules:
        from mlcli.output.folder import abandon_writing

        abandon_writing()
