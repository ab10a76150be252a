"""Find a saved run, and read its JSON files."""

import json
from pathlib import Path
from typing import Any

from mlcli.core.errors import UserError, unknown
from mlcli.output.folder import OUTPUTS, finish_interrupted

FORMAT = 1
METRICS_FILE = "metrics.json"


def is_run(given: str) -> bool:
    return Path(given).is_dir() or Path(given).name == METRICS_FILE


def find_run(given: str) -> Path:
    """The folder of a run, given by its path or by its name under outputs/."""
    path = Path(given).parent if Path(given).name == METRICS_FILE else Path(given)
    for folder in (path, OUTPUTS / path):
        finish_interrupted(folder)
        if (folder / METRICS_FILE).is_file():
            return folder
    if path.exists():
        raise UserError(f"{given} is not a run's folder: it has no {METRICS_FILE}.")
    runs = [str(found.parent) for found in sorted(OUTPUTS.glob(f"[!.]*/{METRICS_FILE}"))]
    raise UserError(unknown("run", given, runs))


def read_json(folder: Path, name: str) -> dict[str, Any]:
    try:
        document = json.loads((folder / name).read_bytes())
    except FileNotFoundError:
        raise damaged(folder, f"{name} is missing") from None
    except (ValueError, RecursionError):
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


def damaged(folder: Path, problem: str) -> UserError:
    return UserError(
        f"the run in {folder} is damaged: {problem}. Run its config.yaml to remake it."
    )
