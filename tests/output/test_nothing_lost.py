"""A run that is killed, or cannot write, leaves earlier results whole and no half-written run."""

import errno
import itertools
import os
import shutil
import signal
import sys
from pathlib import Path

import pytest

from tests.cli_support import UNPRIVILEGED, files_in, mlcli, mlcli_process, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="forks, and sets Linux limits")

EARLIER = "regress profit -m tree --cv 0 --no-plots -q --set name=run"
LATER = "regress housing -m knn --cv 0 --no-plots -q --set name=run"
CHANGES = ("os.mkdir", "os.rename", "os.remove", "os.rmdir", "os.symlink")


def visible(folder):
    files = files_in(folder).items()
    return {name: at for name, at in files if not any(part[0] == "." for part in name.split("/"))}


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def fill_disk():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def run_until(step, mishap, command):
    """The exit code of a copy of this process, or None if it made fewer changes to the disk."""
    if (child := os.fork()) == 0:
        steps = itertools.count()

        def watch(event, arguments):
            writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
            if (writes or event in CHANGES) and next(steps) == step:
                mishap()

        try:
            sys.dont_write_bytecode = True
            sys.addaudithook(watch)
            code = mlcli(command, code=None).code
            os._exit(code if next(steps) > step else 99)
        finally:
            os._exit(98)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return None if code == 99 else code


def every_stage(mishap, command):
    """Yield the exit code and the files before and after a full run, for each step that fails."""
    mlcli(EARLIER)
    write("outputs/run/notes.txt", "mine")
    shutil.copytree("outputs", "pristine", symlinks=True)
    before = visible("outputs")
    mlcli(command)
    after = visible("outputs")
    for step in itertools.count():
        shutil.rmtree("outputs")
        shutil.copytree("pristine", "outputs", symlinks=True)
        if (code := run_until(step, mishap, command)) is None:
            assert step > 10
            return
        yield code, before, after


@pytest.mark.parametrize("command", [LATER, EARLIER], ids=["new folder", "reused folder"])
def test_a_run_killed_at_any_stage_appears_whole_or_not_at_all(command):
    for code, before, after in every_stage(kill, command):
        assert code == -signal.SIGKILL
        assert visible("outputs") in (before, after)


def test_a_replacement_killed_at_any_stage_leaves_one_whole_run():
    outcomes = set()
    for _, before, after in every_stage(kill, f"{LATER} -o outputs/run"):
        left = visible("outputs")
        assert left in (before, after) or "run/metrics.json" not in left
        mlcli("compare run run")  # any command that opens it
        outcomes.add([before, after].index(visible("outputs")))
    assert outcomes == {0, 1}


def test_a_disk_that_fills_at_any_stage_loses_nothing():
    for code, before, after in every_stage(fill_disk, LATER):
        assert (code, visible("outputs")) in ((3, before), (0, after))
        assert code == 0 or not list(Path("outputs").glob(".mlcli-*"))


@pytest.mark.parametrize("out", ["", "-o outputs/run"])
def test_a_write_that_the_system_refuses_is_explained(out):
    mlcli(EARLIER)
    before = files_in("outputs")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))"
    ended = mlcli_process(f"{LATER} {out}", prelude=limit, code=3)
    assert ended.err == "error: File too large.\n"
    assert files_in("outputs") == before


def test_a_read_only_folder_is_refused_and_its_runs_still_work():
    mlcli(EARLIER)
    before = files_in("outputs")
    for folder in ("outputs", "outputs/run"):
        Path(folder).chmod(0o555)
    for command in (LATER, f"{LATER} -o outputs/run"):
        assert "read-only" in mlcli_process(command, prelude=UNPRIVILEGED, code=3).err
    assert mlcli_process("predict run profit", prelude=UNPRIVILEGED).out.count("\n") == 98
    assert files_in("outputs") == before
