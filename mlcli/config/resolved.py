"""An experiment with every default spelled out, so that it repeats from any folder.

Only checked values are written. The user's own text would lose its meaning: `null` and `'null'`
differ in YAML, and `1,10` is a list only on the command line.
"""

from pathlib import Path
from typing import Any

from mlcli.config.experiment import Experiment
from mlcli.config.recipes import plain
from mlcli.config.sources import generator_options
lazy from mlcli.config.functions import function_options

PIPED_FILE = "input.csv"


def resolved_config(experiment: Experiment, models: list[dict[str, Any]]) -> dict[str, Any]:
    config: dict[str, Any] = plain(experiment)
    if experiment.function is not None:
        config["function"]["params"] = plain(function_options(experiment.function))
        return {key: config[key] for key in ("task", "name", "description", "function", "require")}
    data, split = config["data"], config["split"]
    data["params"] = plain(generator_options(experiment.data) or {})
    data["source"], split["test"] = _from_anywhere(data["source"]), _from_anywhere(split["test"])
    config |= {"models": models, "data": _without_blanks(data), "split": _without_blanks(split)}
    return _without_blanks(config) | ({"plots": []} if experiment.plots == () else {})


def _from_anywhere(source: str | None) -> str | None:
    if source == "-":
        return PIPED_FILE
    return str(Path(source).absolute()) if source and Path(source).is_file() else source


def _without_blanks(section: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in section.items() if value not in (None, "", [], {})}
