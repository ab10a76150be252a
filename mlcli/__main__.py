"""The entry point of `mlcli` and `python -m mlcli`."""

import gc
import os
import sys
from contextlib import suppress

INTERRUPTED = 130


def main() -> None:
    # A run makes few reference cycles, and looking for them costs a tenth of a small run.
    gc.set_threshold(1_000_000)
    try:
        from mlcli.core.process import take_over

        take_over()
        from mlcli.cli.app import run_command_line

        code = run_command_line(sys.argv[1:])
    except KeyboardInterrupt:
        code = INTERRUPTED
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError, AttributeError):
            stream.flush()
    os._exit(code)  # every file is closed; tearing the libraries down would only take time


if __name__ == "__main__":
    main()
