"""Keep other mlcli processes out of a folder, and respect files that other programs have open."""

import hashlib
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
lazy import fcntl
lazy import tempfile

lazy from filelock import FileLock

from mlcli.core.errors import UserError, listing

OPEN_FILES_BLOCK = sys.platform == "win32"  # such a file cannot be moved, replaced or removed
PAUSES = (0.01, 0.05, 0.1, 0.3, 0.5)  # seconds; a virus scanner holds a new file for a moment


class InUse(UserError):
    pass


@contextmanager
def locked(folder: Path, *, wait: bool = True) -> Iterator[bool]:
    """Yields whether the lock was had. It ends with its process, however that ends."""
    with ExitStack() as stack:
        held = False
        with suppress(OSError):
            if sys.platform == "win32":
                # A folder cannot be locked, and an open file inside would stop its renaming.
                key = hashlib.sha256(os.fsencode(os.path.normcase(folder.resolve()))).hexdigest()
                file = Path(tempfile.gettempdir(), f"mlcli-{key[:32]}.lock")
                stack.enter_context(FileLock(file, blocking=wait))
            else:  # the folder itself can be, which leaves no file behind and spares an import
                handle = os.open(folder, os.O_RDONLY)
                stack.callback(os.close, handle)
                fcntl.flock(handle, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
                stack.callback(fcntl.flock, handle, fcntl.LOCK_UN)  # a forked child shares it
            held = True
        yield held


def patiently(change: Callable[..., object], *arguments: object) -> None:
    """Move or remove a file, outlasting a program that has it open only briefly."""
    for pause in PAUSES if OPEN_FILES_BLOCK else ():
        try:
            change(*arguments)
            return
        except PermissionError:
            time.sleep(pause)
    change(*arguments)


def refuse_open_files(folder: Path, names: Iterable[str]) -> None:
    if OPEN_FILES_BLOCK and (
        held := [name for name in sorted({*names}) if _is_open(folder / name)]
    ):
        raise InUse(
            f"cannot replace {listing(held)} in {folder}, which is open in another program or "
            "read-only. Close it, or choose another --out."
        )


def _is_open(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        patiently(path.rename, path)  # needs the same right as replacing, and changes nothing
    except PermissionError:
        return True
    return not os.access(path, os.W_OK)
