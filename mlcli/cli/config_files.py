"""Find the configs that a batch is given, and name them."""

from collections import Counter
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from mlcli.config.sources import CONFIG_SUFFIXES, exercises
from mlcli.core.errors import UserError, unknown
from mlcli.core.shipped import shipped_folder
from mlcli.output.folder import METRICS_FILE


class Config(NamedTuple):
    path: Path
    name: str


def find_configs(given: list[str]) -> list[Config]:
    """Each is named by its stem, after as much of its path as tells namesakes apart."""
    found = {path.resolve(): path for name in given for path in _paths(name)}
    stems = Counter(path.stem for path in found.values())
    namesakes = [place.parent.parts for place, path in found.items() if stems[path.stem] > 1]
    shared = len([*takewhile(lambda level: len({*level}) == 1, zip(*namesakes, strict=False))])
    configs = []
    for place, path in found.items():
        folders = place.parent.parts[shared:] if stems[path.stem] > 1 else ()
        configs.append(
            Config(path, "-".join([*(each.rstrip(":\\") for each in folders), path.stem]))
        )
    return configs


def _paths(name: str) -> list[Path]:
    path = Path(name)
    if not path.exists():
        if path == Path("configs"):
            return _configs_under(shipped_folder("configs"))
        if name in exercises():
            return [exercises()[name]]
        if not path.suffix:  # a missing file is only one failure of the batch
            raise UserError(unknown("config, folder or exercise", name, exercises()))
    return _configs_under(path) if path.is_dir() else [path]


def _configs_under(folder: Path) -> list[Path]:
    def wanted(path: Path) -> bool:
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        of_saved_run = path.parent != folder and (path.parent / METRICS_FILE).exists()
        return path.suffix.lower() in CONFIG_SUFFIXES and not hidden and not of_saved_run

    found = sorted(filter(wanted, folder.rglob("*")))
    if not found:
        raise UserError(f"{folder} holds no .yaml configs.")
    return found
