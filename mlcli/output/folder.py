"""Publish a draft as a run's folder: whole or not at all, and harming nothing else.

A new folder is one rename. An existing one may hold the user's files too, so its contents are
replaced instead: the finished draft is renamed into it as a pending change, and then applied file
by file. If that is cut short, the next command to open the folder completes it. While it holds
files of two different runs it has no metrics.json, so that no script takes them for one.

A manifest lists the files that mlcli wrote, with checksums. One edited since is the user's.
"""

import itertools
import json
import os
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from mlcli.core.errors import RunError, UserError, listing
from mlcli.output.draft import Draft, checksum, publishing
from mlcli.output.locks import InUse, locked, patiently, refuse_open_files

OUTPUTS = Path("outputs")
LATEST = "latest"
INDEX_FILE = "index.html"
METRICS_FILE = "metrics.json"
MANIFEST = ".mlcli.json"
PENDING = ".mlcli-pending"


class Manifest(NamedTuple):
    identity: str = ""  # of the experiment and its data
    files: dict[str, str] = {}
    obsolete: tuple[str, ...] = ()  # an earlier run's files, to remove


@dataclass(frozen=True)
class Destination:
    folder: Path
    numbered: bool = False  # if the folder is another run's, take the next free `folder-N`
    adding: bool = False  # keep what mlcli wrote there before
    inputs: tuple[Path, ...] = ()

    def new_draft(self) -> Draft:
        inside = self.folder.is_dir() and not self.numbered
        return Draft(self.folder if inside else self.folder.parent)

    def check(self, names: list[str]) -> None:
        """Refuse now, before the work, what publishing would refuse after it."""
        check_writable(self.folder.parent if self.numbered else self.folder)
        if not self.numbered:
            with self.lock():
                _apply_pending(self.folder)
                self.refuse_clashes(self.folder, names)

    def lock(self) -> AbstractContextManager[bool]:
        """The folder itself may not exist yet, so it is its parent that is locked."""
        return locked(self.folder.parent if self.numbered else self.folder.resolve().parent)

    def own_files(self, folder: Path) -> dict[str, str]:
        """The files in `folder` that mlcli wrote, unchanged, and that are not being read now."""
        inputs = {path.resolve() for path in self.inputs}
        return {
            name: written
            for name, written in read_manifest(folder).files.items()
            if (path := folder / name).is_file() and not path.is_symlink()
            if path.resolve() not in inputs and checksum(path) == written
        }

    def clashes(self, folder: Path, names: list[str]) -> list[str]:
        """The user's files that are in the way. Raises `InUse` for any that cannot be moved."""
        dropped = () if self.adding or self.numbered else read_manifest(folder).files
        refuse_open_files(folder, [*names, *dropped, MANIFEST])
        present = [name for name in names if os.path.lexists(folder / name)]
        own = self.own_files(folder) if present else {}
        return [name for name in present if name not in own]

    def refuse_clashes(self, folder: Path, names: list[str]) -> None:
        if theirs := self.clashes(folder, names):
            raise UserError(
                f"this would overwrite {listing(theirs)} in {folder}, which is an input, was "
                "edited, or was not written by mlcli. Move it, or choose another --out."
            )


def check_writable(folder: Path) -> None:
    existing = next(filter(os.path.lexists, (folder, *folder.parents)), None)
    if existing is None:
        raise UserError(f"cannot write to {folder}: there is no drive {folder.anchor}.")
    if not existing.is_dir():
        raise UserError(f"cannot write to {folder}: {existing} is not a folder.")
    if not os.access(existing, os.W_OK | os.X_OK):
        raise RunError(
            f"cannot write to {existing.resolve()}: it is read-only. Choose another --out."
        )


def publish(
    draft: Draft,
    destination: Destination,
    identity: str | None,
    finish: Callable[[Path, list[str]], None] = lambda folder, kept: None,
    late_names: tuple[str, ...] = (),
) -> Path:
    """Move the draft into place. `finish` first adds `late_names`, which mention the folder."""
    with destination.lock(), publishing:
        names = [*draft.checksums, *late_names]
        folder = _choose_folder(destination, identity, names)
        exists = folder.is_dir()  # if it appears later, it is another run's and the rename fails
        manifest = _what_remains(destination, folder, names)
        finish(folder, list(manifest.files))
        manifest = Manifest(
            identity or manifest.identity, manifest.files | draft.checksums, manifest.obsolete
        )
        (draft.path / MANIFEST).write_text(json.dumps(manifest._asdict()))
        draft.release()
        patiently(draft.path.rename, folder / PENDING if exists else folder)
        _apply_pending(folder)
    return folder


def _what_remains(destination: Destination, folder: Path, names: list[str]) -> Manifest:
    """What becomes of the files that mlcli wrote earlier and that `names` do not replace."""
    before = read_manifest(folder)
    others = {name: at for name, at in before.files.items() if name not in names}
    if destination.adding or destination.numbered:  # the run is the same, so they still hold
        kept = {name: at for name, at in others.items() if (folder / name).is_file()}
        return Manifest(before.identity, kept)
    return Manifest(
        obsolete=tuple(name for name in destination.own_files(folder) if name in others)
    )


def read_manifest(folder: Path) -> Manifest:
    try:
        saved = json.loads((folder / MANIFEST).read_bytes())
        files = {name: at for name, at in saved["files"].items() if Path(name).name == name}
        obsolete = tuple(name for name in saved["obsolete"] if Path(name).name == name)
        return Manifest(saved["identity"], files, obsolete)
    except OSError, ValueError, LookupError, TypeError, AttributeError:
        return Manifest()


def finish_interrupted(folder: Path) -> None:
    if (folder / PENDING).is_dir():
        with Destination(folder).lock():
            try:
                _apply_pending(folder)
            except InUse:
                if not (folder / METRICS_FILE).is_file():  # else the earlier run is whole
                    raise


def nearby(path: Path, start: Path = Path()) -> Path:
    """The way to `path` from `start`, or the whole path if it is on another drive."""
    try:
        return Path(os.path.relpath(path.resolve(), start.resolve()))
    except ValueError:
        return path.resolve()


def link_latest(folder: Path) -> None:
    """Point outputs/latest at a run, if there is an outputs/ and the system allows links."""
    latest, link = OUTPUTS / LATEST, OUTPUTS / f".{LATEST}-{os.urandom(6).hex()}"
    if latest.is_symlink() or not latest.exists():
        with suppress(OSError), publishing:
            link.symlink_to(nearby(folder, OUTPUTS), True)
            try:
                if sys.platform == "win32":  # which cannot rename over a link to a folder
                    latest.unlink(missing_ok=True)
                link.replace(latest)
            finally:
                link.unlink(missing_ok=True)


def _choose_folder(destination: Destination, identity: str | None, names: list[str]) -> Path:
    wanted = destination.folder
    if not destination.numbered:
        _apply_pending(wanted)
        destination.refuse_clashes(wanted, names)
        return wanted
    numbered = (wanted.with_name(f"{wanted.name}-{number}") for number in itertools.count(2))
    for folder in itertools.chain([wanted], numbered):
        if folder.name.lower() in (LATEST, INDEX_FILE) or folder.is_symlink():
            continue
        with suppress(InUse):
            _apply_pending(folder)
            if not folder.exists():
                break
            same = read_manifest(folder).identity == identity
            if same and not destination.clashes(folder, names):
                break
    return folder


def _apply_pending(folder: Path) -> None:
    pending = folder / PENDING
    if pending.is_symlink() or not pending.is_dir():
        return
    names = [path.name for path in pending.iterdir()]
    change = read_manifest(pending)
    refuse_open_files(folder, [*names, *change.obsolete])
    if METRICS_FILE in names and change.identity not in ("", read_manifest(folder).identity):
        patiently((folder / METRICS_FILE).unlink, True)
    for name in change.obsolete:
        patiently((folder / name).unlink, True)
    for name in sorted(names, key=lambda name: (name == METRICS_FILE, name == MANIFEST)):
        patiently((pending / name).replace, folder / name)
    patiently(pending.rmdir)
