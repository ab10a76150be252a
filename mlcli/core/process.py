"""Shortcuts that change the whole process, so that only the command's own may take them."""

import os
import sys

owned = False  # if not, mlcli is a guest in another program


def take_over() -> None:
    """Call this before NumPy is imported, which then starts no threads that would go unused."""
    global owned
    owned = True
    for library in ("OPENBLAS_NUM", "OMP_NUM", "MKL_NUM", "VECLIB_MAXIMUM"):
        os.environ[f"{library}_THREADS"] = "1"
    # pandas loads pyarrow wherever it is installed, which takes a third longer and gains nothing.
    sys.modules.setdefault("pyarrow", None)  # type: ignore[arg-type]


def allow_pyarrow() -> None:
    if owned and sys.modules.get("pyarrow") is None:
        sys.modules.pop("pyarrow", None)
