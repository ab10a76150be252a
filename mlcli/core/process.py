"""Shortcuts that change the whole process, so that only the command's own may take them."""

import os

owned = False  # if not, mlcli is a guest in another program


def take_over() -> None:
    """Call this before NumPy is imported, which then starts no threads that would go unused."""
    global owned
    owned = True
    for library in ("OPENBLAS_NUM", "OMP_NUM", "MKL_NUM", "VECLIB_MAXIMUM"):
        os.environ[f"{library}_THREADS"] = "1"
