"""Write one file that the user named, whole or not at all."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from mlcli.output.draft import Draft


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
