"""A hidden folder in which a run's files are written, before any of them is published."""

import os
import shutil
import sys
import threading
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Self

PREFIX = ".mlcli-draft-"
ABANDONED_AFTER = 60  # seconds, and only if its process has gone too

publishing = threading.Lock()  # Ctrl-C waits for this
_open_drafts: set[Path] = set()


class Draft:
    def __init__(self, parent: Path) -> None:
        self.path = parent / f"{PREFIX}{os.urandom(6).hex()}"
        self.checksums: dict[str, str] = {}
        self._held = ExitStack()

    def __enter__(self) -> Self:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        _remove_abandoned(self.path.parent)
        with publishing:
            self.path.mkdir()
            _open_drafts.add(self.path)
        self._held.enter_context(locked(self.path))
        return self

    def __exit__(self, *error: object) -> None:
        self._held.close()
        shutil.rmtree(self.path, ignore_errors=True)
        _open_drafts.discard(self.path)

    def write(self, name: str, content: bytes | Iterable[bytes]) -> None:
        with (self.path / name).open("wb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
        self.adopt(name)

    def adopt(self, name: str) -> None:
        """Count in a file that was written straight into the folder."""
        self.checksums[name] = checksum(self.path / name)

    def release(self) -> None:
        """Let go of the folder's lock, before the folder is renamed."""
        self._held.close()


def abandon_writing() -> None:
    """Let any publishing finish, allow no more, and remove the drafts."""
    publishing.acquire()
    for path in list(_open_drafts):
        with suppress(OSError):  # renamed first, so that no more files arrive in it
            shutil.rmtree(path.rename(f"{path}-abandoned"))


def checksum(path: Path) -> str:
    total = 0
    with path.open("rb") as file:
        while block := file.read(1 << 18):
            total = zlib.crc32(block, total)
        return f"{file.tell()}:{total:08x}"


@contextmanager
def locked(folder: Path, *, wait: bool = True) -> Iterator[bool]:
    """Keep other mlcli processes out of a folder, where the system can. Yields whether it did."""
    with ExitStack() as stack:
        held = False
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                handle = os.open(folder, os.O_RDONLY)
                stack.callback(os.close, handle)
                fcntl.flock(handle, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
                stack.callback(fcntl.flock, handle, fcntl.LOCK_UN)  # a forked child shares it
                held = True
        yield held


def _remove_abandoned(parent: Path) -> None:
    for draft in parent.glob(f"{PREFIX}*"):
        with suppress(OSError), locked(draft, wait=False) as held:
            if held and time.time() - draft.stat().st_mtime > ABANDONED_AFTER:
                shutil.rmtree(draft)


def write_whole(path: Path, content: bytes | Iterable[bytes]) -> None:
    if path.exists() and not path.is_file():  # a device or a pipe must stay one
        with path.open("wb") as stream:
            stream.writelines([content] if isinstance(content, bytes) else content)
        return
    path = path.resolve()
    with Draft(path.parent) as draft:
        draft.write(path.name, content)
        if path.exists():  # a private file stays private
            shutil.copymode(path, draft.path / path.name)
        (draft.path / path.name).replace(path)
