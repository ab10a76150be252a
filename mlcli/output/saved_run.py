"""Find a saved run, and read its JSON files."""

import json
from pathlib import Path
from typing import Any

lazy import yaml

from mlcli.core.errors import UserError, unknown
from mlcli.output.folder import LATEST, METRICS_FILE, OUTPUTS, finish_interrupted, nearby

FORMAT = 2
CONFIG_FILE = "config.yaml"


def is_run(given: str) -> bool:
    path = Path(given)
    return (
        path.is_dir() or path.name == METRICS_FILE or (path.parent == OUTPUTS and not path.exists())
    )


def find_run(given: str) -> Path:
    """The folder of a run, given by its path or by its name under outputs/."""
    path = Path(given).parent if Path(given).name == METRICS_FILE else Path(given)
    for folder in (path, OUTPUTS / path):
        if folder.name == LATEST and folder.is_symlink():  # it will soon point elsewhere
            folder = nearby(folder)
        finish_interrupted(folder)
        if (folder / METRICS_FILE).is_file():
            return folder
    if path.exists():
        raise UserError(f"{given} is not a run's folder: it has no {METRICS_FILE}.")
    runs = [str(found.parent) for found in sorted(OUTPUTS.glob(f"[!.]*/{METRICS_FILE}"))]
    raise UserError(unknown("run", given, runs))


def short_names(folders: list[Path]) -> list[str]:
    """The shortest kind of name that tells the runs apart."""
    for names in ([folder.resolve().name for folder in folders], list(map(str, folders))):
        if len(set(names)) == len(folders):
            return names
    return [f"{folder} ({place})" for place, folder in enumerate(folders, start=1)]


def read_json(folder: Path, name: str) -> dict[str, Any]:
    try:
        document = json.loads((folder / name).read_bytes())
    except FileNotFoundError:
        raise damaged(folder, f"{name} is missing") from None
    except OSError as error:
        raise UserError(f"cannot read {folder / name}: {error.strerror}.") from None
    except ValueError, RecursionError:
        raise damaged(folder, f"{name} is not valid JSON") from None
    version = document.get("format") if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise damaged(folder, f"{name} has no format number")
    if version > FORMAT:
        raise UserError(
            f"{folder} was saved by a newer mlcli, in format {version}; this one reads up to "
            f"format {FORMAT}. Upgrade mlcli."
        )
    return dict(document)


def json_text(document: Any) -> str:
    text = json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False)
    return text.encode(errors="backslashreplace").decode() + "\n"


def config_text(config: dict[str, Any]) -> str:
    return yaml.safe_dump(
        config, sort_keys=False, allow_unicode=True, default_flow_style=None, width=100
    )


def damaged(folder: Path, problem: str) -> UserError:
    return UserError(
        f"the run in {folder} is damaged: {problem}. Run its config.yaml to remake it."
    )
