"""Terminals, pipes, Ctrl-C and read-only places. These need processes of their own."""

import os
import re
import select
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.cli_support import REPOSITORY, UNPRIVILEGED, finish, mlcli, mlcli_process, start, write

if sys.platform != "linux":
    pytest.skip("uses /proc, POSIX signals and pseudo-terminals", allow_module_level=True)

PLAIN = {"TERM": "xterm-256color", "NO_COLOR": None, "FORCE_COLOR": None, "TTY_COMPATIBLE": None}
COLOUR = re.compile(r"\x1b\[(\d+;)*(3[0-8]|9[0-7])[;m]")
TABLE = "x,y\n" + "".join(f"{at % 7},{at}\n" for at in range(30))

# A fit that, like a compiled loop, lets other threads run but never returns to Python.
ENDLESS_FIT = """
import ctypes, os, pathlib
from mlcli.algorithms.model import Supervised
def train(*arguments, **keywords):
    pathlib.Path(f"fitting-{os.getpid()}").touch()
    lock = ctypes.create_string_buffer(64)
    for _ in range(2):
        ctypes.CDLL(None).pthread_mutex_lock(lock)
Supervised.train = train
"""
ENDLESS_DRAWING = """
import os, pathlib, time
import mlcli.plots.render
def draw(*arguments, **keywords):
    pathlib.Path(f"drawing-{os.getpid()}").touch()
    time.sleep(600)
mlcli.plots.render.draw = draw
"""


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def living(session):
    members = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, _, _, its_session = path.read_text().rpartition(")")[2].split()[:4]
            members += [path] if int(its_session) == session and state != "Z" else []
    return members


def on_terminal(command, env, until=b"", prelude=""):
    """All that a terminal receives. The table is held back until `until` has been shown."""
    screen, device = os.openpty()
    process = start(command, stdout=device, stderr=device, env=PLAIN | env, prelude=prelude)
    os.close(device)
    shown = b""
    while until not in shown:
        assert select.select([screen], [], [], 60)[0]
        shown += os.read(screen, 4096)
    process.stdin.write(TABLE.encode())
    process.stdin.close()
    with suppress(OSError):
        while more := os.read(screen, 4096):
            shown += more
    os.close(screen)
    assert process.wait() == 0
    return shown.decode()


def test_a_terminal_is_told_of_compiling_once():
    nothing_stored = (
        "import pathlib; from mlcli.core import compiled, machine_code\n"
        "machine_code.BUILT = pathlib.Path('none')\n"
        "compiled.WORTH_LOADING = compiled.WORTH_NUMBA = compiled.WORTH_COMPILING = 0"
    )
    command, env = "classify iris -m perceptron --no-plots", {"NUMBA_CACHE_DIR": "cache"}
    shown = [on_terminal(command, env, prelude=nothing_stored) for _ in range(2)]
    assert [each.count("Compiling") for each in shown] == [1, 0]


def test_a_terminal_gets_colour_and_a_progress_bar_that_clears():
    shown = on_terminal("regress - -m tree --no-plots", {}, until=b"Reading")
    assert COLOUR.search(shown)
    bar, _, results = shown.rpartition("\x1b[2K")
    assert bar.rfind("\x1b[?25h") > bar.rfind("\x1b[?25l") >= 0  # the cursor is back
    assert "tree: r2" in results
    assert "Reading" not in results


def test_no_color_is_obeyed():
    shown = on_terminal("regress - -m tree --no-plots", {"NO_COLOR": "1"}, until=b"Reading")
    assert "note:" in shown
    assert not COLOUR.search(shown)


def test_pipes_get_no_escape_codes_or_progress():
    prelude = "import mlcli.cli.supervisor as supervisor; supervisor.PATIENCE = 0"
    ended = mlcli_process("regress - -m tree --no-plots", stdin=TABLE, env=PLAIN, prelude=prelude)
    assert not re.search("[\x1b\r]|Reading|Fitting", ended.out + ended.err)


def test_a_narrow_encoding_does_not_break_the_output():
    ended = mlcli_process("show -", stdin="北京,y\n1,2\n3,5\n", env={"PYTHONIOENCODING": "ascii"})
    assert r"\u5317\u4eac" in ended.out


@pytest.mark.parametrize(
    ("command", "prelude", "busy", "send", "number"),
    [
        ("classify iris -m tree --cv 0", ENDLESS_FIT, 1, os.killpg, signal.SIGINT),
        ("classify iris -m tree -j 2", ENDLESS_DRAWING, 2, os.kill, signal.SIGTERM),
        ("run . -j 2 --no-plots", ENDLESS_FIT, 2, os.killpg, signal.SIGINT),
        ("run . -j 2", ENDLESS_DRAWING, 2, os.killpg, signal.SIGTERM),
        ("run . -j 2", ENDLESS_DRAWING, 2, os.kill, signal.SIGKILL),
    ],
    ids=["fit", "drawing", "batch fit", "batch drawing", "batch killed"],
)
def test_an_interruption_leaves_no_process_and_no_draft(command, prelude, busy, send, number):
    for name in "abc":
        write(f"{name}.yaml", "task: classify\ndata: iris\nmodels: [tree]\n")
    process = start(command, prelude=prelude, start_new_session=True)
    try:
        eventually(lambda: len(list(Path().glob("*ing-*"))) >= busy or process.poll() is not None)
        send(process.pid, number)
        ended = finish(process, code=None, timeout=30)
        eventually(lambda: not living(process.pid))
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    if number != signal.SIGKILL:
        assert ended == (130, "", "error: interrupted.\n")
    assert not list(Path("outputs").glob("*"))


@pytest.mark.parametrize("stream", [0, 1, 2])
def test_a_closed_standard_stream_does_not_stop_a_run(stream):
    mlcli_process("prepare iris -j 2", preexec_fn=lambda: os.close(stream))
    assert Path("outputs/iris/prepared.csv").is_file()


def test_ctrl_c_ends_a_command_whose_reader_has_stalled():
    mlcli("regress - -m tree --no-plots", stdin=TABLE)
    write("many.csv", "x\n" + "1\n2\n" * 50_000)
    with start("predict stdin many.csv -q") as process:
        process.stdout.read(5000)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130


def test_a_fork_waits_for_the_progress_bar_to_finish_importing():
    """Or the child would wait for ever for a module that it half has."""
    write("slow.py", "import time\ntime.sleep(0.5)\n")
    program = """
import sys, threading, time
from mlcli.cli import terminal
from mlcli.core.forks import Forked
sys.path.insert(0, ".")
terminal._can_style = lambda: True
terminal.progress_bar._redraw = lambda: __import__("slow")
def work():
    while "slow" not in sys.modules:
        time.sleep(0.01)
    print(Forked(lambda _: __import__("slow").__name__).result())
worker = threading.Thread(target=work)
worker.start()
terminal.progress_bar.show_while(worker)
"""
    environment = os.environ | {"PYTHONPATH": str(REPOSITORY)}
    printed = subprocess.check_output([sys.executable, "-c", program], env=environment, timeout=30)
    assert printed == b"slow\n"


def test_a_read_only_home_and_install_cost_nothing_but_time():
    for name in ("mlcli", "datasets"):
        shutil.copytree(REPOSITORY / name, f"install/{name}", ignore=lambda *_: ["__pycache__"])
    for name in ("home", "temporary"):
        Path(name).mkdir()
    shutil.rmtree("install/mlcli/core/built", ignore_errors=True)
    for folder in (Path("home"), *Path("install").glob("**/")):
        folder.chmod(0o555)
    places = {"HOME": "home", "TMPDIR": "temporary", "PYTHONPATH": "install"}
    unset = ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "MPLCONFIGDIR", "NUMBA_CACHE_DIR")
    env = {name: str(Path(at).resolve()) for name, at in places.items()} | dict.fromkeys(unset)
    compiling = (
        "import mlcli.core.compiled as kernel; kernel.WORTH_NUMBA = kernel.WORTH_COMPILING = 0"
    )
    command = "classify iris -m perceptron --cv 0 --plot cost --dpi 30 -q"
    ended = mlcli_process(command, prelude=UNPRIVILEGED + compiling, env=env)
    assert ((ended.folder / "cost.png").is_file(), ended.err) == (True, "")
    assert not [*Path("temporary").iterdir(), *Path("install").rglob("__pycache__")]
