"""Run mlcli as a user would: in this process, which is quick, or in one of its own."""

import csv
import io
import json
import os
import shlex
import subprocess
import sys
import tempfile
from contextlib import chdir, redirect_stderr, redirect_stdout, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from mlcli.cli.app import run_command_line
from mlcli.core.parallel import jobs, set_jobs

REPOSITORY = Path(__file__).parent.parent
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
# A prelude for `start`. Root may write anywhere until it gives up its capabilities.
UNPRIVILEGED = """
import ctypes, os
if os.geteuid() == 0:
    header, none = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    assert ctypes.CDLL(None).capset(header, none) == 0
"""


class Ended(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def folder(self):
        """The last line printed, which for a run is its folder."""
        return Path(self.out.splitlines()[-1])


def mlcli(command, *, stdin=b"", cwd=".", code=0):
    """Run a command in this process, and check its exit code unless `code` is None.

    `command` is a list of words, or a line to split as a shell would.
    """
    out, err, typed = (io.TextIOWrapper(io.BytesIO(each), "utf-8") for each in _streams(stdin))
    cores = jobs()
    with (
        chdir(cwd),
        redirect_stdout(out),
        redirect_stderr(err),
        mock.patch.object(sys, "stdin", typed),
        mock.patch.dict(os.environ, COLUMNS="80", MLCLI_DEBUG="1"),
    ):
        try:
            returned = run_command_line(_words(command))
        finally:
            set_jobs(cores)
    printed = (stream.detach().getvalue().decode() for stream in (out, err))
    return _checked(Ended(returned, *printed), code)


def mlcli_process(command, *, stdin=b"", code=0, **options):
    """Like `mlcli`, in a process of its own. The options are those of `start`."""
    with start(command, **options) as process:
        return finish(process, stdin=stdin, code=code)


def start(command, *, prelude="", env=None, **options):
    """Start a command, after the Python code `prelude`. Other options go to `Popen`."""
    program = f"{prelude}\nfrom mlcli.__main__ import main\nmain()"
    environment = os.environ | {"PYTHONPATH": str(REPOSITORY), "COLUMNS": "80"} | (env or {})
    return subprocess.Popen(
        [sys.executable, *(["-c", program] if prelude else ["-m", "mlcli"]), *_words(command)],
        env={name: value for name, value in environment.items() if value is not None},
        **PIPES | options,
    )


def finish(process, *, stdin=b"", code=0, timeout=120):
    try:
        printed = process.communicate(_streams(stdin)[2], timeout)
    finally:
        process.kill()
    return _checked(Ended(process.returncode, *((each or b"").decode() for each in printed)), code)


def files_in(folder):
    """Every file under a folder, hidden ones too, with its bytes."""
    paths = (path for path in sorted(Path(folder).rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


@cache
def can_link():
    """Windows allows symbolic links only in its developer mode, and Wine only pretends to."""
    with tempfile.TemporaryDirectory() as folder, suppress(OSError):
        Path(folder, "link").symlink_to(folder, True)
        return Path(folder, "link").is_symlink()
    return False


def records(csv_text):
    return list(csv.DictReader(io.StringIO(csv_text, newline="")))


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def _words(command):
    if not isinstance(command, str):
        return list(map(str, command))
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters, words.escape = True, "", ""  # for Windows' paths
    return list(words)


def _streams(stdin):
    return b"", b"", stdin.encode() if isinstance(stdin, str) else stdin


def _checked(ended, code):
    assert code is None or ended.code == code, f"exit {ended.code}\n{ended.out}\n{ended.err}"
    return ended
