"""Shortcuts that change the whole process, so that only the command's own may take them."""

import os
import sys
import warnings
lazy import ctypes
lazy from resource import RLIM_INFINITY, RLIMIT_AS, RLIMIT_DATA, getrlimit

M_ARENA_MAX = -8

owned = False  # if not, mlcli is a guest in another program


def take_over() -> None:
    """Call this before NumPy is imported, which then starts no threads that would go unused."""
    global owned
    owned = True
    for library in ("OPENBLAS_NUM", "OMP_NUM", "MKL_NUM", "VECLIB_MAXIMUM"):
        os.environ[f"{library}_THREADS"] = "1"
    # At a fork, the only other thread is the one that waits for Ctrl-C.
    warnings.filterwarnings("ignore", "This process .* is multi-threaded", DeprecationWarning)
    # pandas loads pyarrow wherever it is installed, which takes a third longer and gains nothing.
    sys.modules.setdefault("pyarrow", None)  # type: ignore[arg-type]
    if "vms" in ulimits() and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(M_ARENA_MAX, 1)  # glibc would set 64 MB of the addresses aside for each thread


def ulimits() -> dict[str, int]:
    """Any `ulimit -v` and `-d`, which only Linux enforces, by psutil's names for what they cap."""
    caps: dict[str, int] = {}
    if sys.platform == "linux":
        for measure, kind in (("vms", RLIMIT_AS), ("data", RLIMIT_DATA)):
            if (cap := getrlimit(kind)[0]) != RLIM_INFINITY:
                caps[measure] = cap
    return caps


def allow_pyarrow() -> None:
    if owned and sys.modules.get("pyarrow") is None:
        sys.modules.pop("pyarrow", None)
