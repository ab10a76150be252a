"""An experiment with every default spelled out, so that it repeats from any folder."""

import re
from pathlib import Path
from typing import Any

from mlcli.experiment.config import Experiment
from mlcli.experiment.inputs import generator_options
from mlcli.experiment.recipes import plain

PIPED_FILE = "input.csv"


def resolved_config(experiment: Experiment, models: list[dict[str, Any]]) -> dict[str, Any]:
    config: dict[str, Any] = plain(experiment)
    config["models"] = _numbers_as_numbers(models)
    data, split = config["data"], config["split"]
    data["params"] = plain(generator_options(experiment.data) or {})
    for section, key in ((data, "source"), (split, "test")):
        if section[key] == "-":
            section[key] = PIPED_FILE
        elif section[key] and Path(section[key]).is_file():
            section[key] = str(Path(section[key]).absolute())
    if experiment.function is not None:
        keys = ("task", "name", "description", "function", "require")
        return _numbers_as_numbers({key: config[key] for key in keys})  # type: ignore[no-any-return]
    config["data"], config["split"] = _without_blanks(data), _without_blanks(split)
    return _without_blanks(config) | ({"plots": []} if experiment.plots == () else {})


def _without_blanks(section: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in section.items() if value not in (None, "", [], {})}


def _numbers_as_numbers(value: Any, written: bool = False) -> Any:
    """Unquote the numbers in grids and the like, which were kept as the user's text."""
    if isinstance(value, dict):
        return {
            key: _numbers_as_numbers(item, written or key in ("grid", "sweep", "cv", "preprocess"))
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_numbers_as_numbers(item, written) for item in value]
    if written and isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]{1,15})?", value):
        return float(value) if "." in value else int(value)
    return value
