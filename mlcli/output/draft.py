"""A hidden folder in which a run's files are written, before any of them is published."""

import codecs
import os
import threading
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import chain
from pathlib import Path
from typing import Self
lazy import shutil

from mlcli.output.locks import locked, patiently, refuse_open_files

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
            file.writelines(_pieces(content))
        self.adopt(name)

    def write_csv(self, name: str, content: bytes | Iterable[bytes]) -> None:
        """Excel takes text for UTF-8 only after a byte-order mark. Plain ASCII needs none."""
        path = self.path / name
        pieces = _pieces(content)
        with path.open("wb") as file:
            while (piece := next(pieces, None)) is not None and piece.isascii():
                file.write(piece)
        if piece is not None:
            start = self.path / PREFIX
            patiently(path.rename, start)
            with start.open("rb") as earlier, path.open("wb") as file:
                file.write(codecs.BOM_UTF8)
                shutil.copyfileobj(earlier, file)
                file.writelines(chain([piece], pieces))
            patiently(start.unlink)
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


def _pieces(content: bytes | Iterable[bytes]) -> Iterator[bytes]:
    return iter([content] if isinstance(content, bytes) else content)


def _remove_abandoned(parent: Path) -> None:
    for draft in parent.glob(f"{PREFIX}*"):
        with suppress(OSError), locked(draft, wait=False) as held:
            if held and time.time() - draft.stat().st_mtime > ABANDONED_AFTER:
                shutil.rmtree(draft)


def write_whole(path: Path, content: bytes | Iterable[bytes], *, csv: bool = False) -> None:
    if path.exists() and not path.is_file():  # a device or a pipe must stay one
        with path.open("wb") as stream:
            stream.writelines(_pieces(content))
        return
    path = path.resolve()
    refuse_open_files(path.parent, [path.name])
    with Draft(path.parent) as draft:
        (draft.write_csv if csv else draft.write)(path.name, content)
        if path.exists():  # a private file stays private
            shutil.copymode(path, draft.path / path.name)
        patiently((draft.path / path.name).replace, path)
