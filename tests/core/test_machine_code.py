import os
import subprocess
import sys
from pathlib import Path

import pytest

from mlcli.core.compiled import WORTH_COMPILING, WORTH_NUMBA

LOOP = """
import sys
from mlcli.core.compiled import compiled, on_compile
from part import scale
from constants import SHIFT
@compiled
def loop(x): return scale(x) + SHIFT
on_compile.append(lambda: print("compiling"))
run = loop.sized(float(sys.argv[1]))
print(run(3), run(3.0), "machine" if hasattr(run, "py_func") else "python")
"""
PART = "from mlcli.core.compiled import helper\n@helper\ndef scale(x): return {} * x\n"


@pytest.fixture
def run(tmp_path):
    def run(*, factor=2, shift=0, steps=WORTH_COMPILING, cache=tmp_path / "cache"):
        (tmp_path / "loop.py").write_text(LOOP)
        (tmp_path / "part.py").write_text(PART.format(factor))
        (tmp_path / "constants.py").write_text(f"SHIFT = {shift}\n")
        env = {"NUMBA_CACHE_DIR": str(cache), "PYTHONPATH": str(Path(__file__).parents[2])}
        command = [sys.executable, "-B", tmp_path / "loop.py", str(steps)]
        return " ".join(subprocess.check_output(command, env=os.environ | env, text=True).split())

    return run


def test_a_loop_is_compiled_once_and_again_when_a_helper_or_constant_changes(run):
    assert run() == "compiling 6 6.0 machine"
    assert run() == "6 6.0 machine"
    assert run(factor=50) == "compiling 150 150.0 machine"
    assert run(shift=1) == "compiling 7 7.0 machine"


def test_middling_work_is_worth_stored_code_but_not_a_compile(run):
    assert run(steps=2 * WORTH_NUMBA) == "6 6.0 python"
    run()
    assert run(steps=2 * WORTH_NUMBA) == "6 6.0 machine"


def test_damaged_code_is_compiled_again_and_mended(run, tmp_path):
    run()
    cut, flipped = sorted((tmp_path / "cache").iterdir())
    cut.write_bytes(cut.read_bytes()[:100])
    damaged = bytearray(flipped.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    flipped.write_bytes(damaged)
    assert [run(), run()] == ["compiling 6 6.0 machine", "6 6.0 machine"]


def test_nowhere_to_store_code_costs_only_time(run, tmp_path):
    assert run(cache=tmp_path / "loop.py" / "cache") == "compiling 6 6.0 machine"
