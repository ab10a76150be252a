"""From what the user named (a config, an exercise, a data file or a bundled set) to experiments."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import structs

from mlcli.config.convert import update
from mlcli.config.experiment import Experiment
from mlcli.config.settings import as_written, fault, read_settings
from mlcli.core.errors import UserError, unknown
from mlcli.core.options import Options
from mlcli.core.shipped import shipped_folder
from mlcli.data.sources.bundled import BUNDLED
from mlcli.data.sources.textbooks import is_textbook_table
from mlcli.data.spec import DataSpec
lazy from mlcli.data.sources.csv.text import name_of

CONFIG_SUFFIXES = (".yaml", ".yml")
MOST_VARIANTS = 100


def exercises() -> dict[str, Path]:
    return {path.stem: path for path in sorted(shipped_folder("configs").glob("*.yaml"))}


def find_config(source: str) -> Path | None:
    """The config that `source` names, or None if it names data. An existing file comes first."""
    path = Path(source)
    if path.suffix.lower() in CONFIG_SUFFIXES:
        return path
    if (
        source == "-"
        or source in BUNDLED
        or is_textbook_table(source)
        or (path.exists() and not path.is_dir())
    ):
        return None
    if source in exercises():
        return exercises()[source]
    if not path.suffix and len(path.parts) == 1 and not path.is_dir():
        raise UserError(unknown("file, data set or exercise", source, [*BUNDLED, *exercises()]))
    return None


def experiments_from(source: str) -> list[Experiment]:
    """One experiment, or one for each of a config's variants."""
    path = find_config(source)
    if path is None:
        name = source.partition("::")[2] if is_textbook_table(source) else name_of(source)
        return [Experiment(name=name, data=DataSpec(source))]
    return experiments_in(path, path.stem)


def experiments_of(config: str | Mapping[str, Any], *, has_frame: bool) -> list[Experiment]:
    """For a program's call. Paths in a dict are relative to the working folder."""
    if isinstance(config, Mapping):
        settings, folder, name = as_written(config), Path(), "run"
    elif path := find_config(config):
        settings, folder, name = read_settings(path), path.parent, path.stem
    else:
        raise UserError(
            f"'{config}' is data, not a config. Use {{'task': ..., 'data': '{config}'}}."
        )
    experiments = _variants(settings, name)
    if has_frame:  # like a pipe, it cannot be read again, so a run's folder gets a copy
        piped = {"data": {"source": "-", "table": None}}
        experiments = [update(each, piped) for each in experiments]
    return [_beside(folder, each, "the config") for each in experiments]


def experiments_in(path: Path, name: str) -> list[Experiment]:
    """`name` is the run's unless the config gives one."""
    return [_beside(path.parent, each, str(path)) for each in _variants(read_settings(path), name)]


def _variants(settings: dict[str, Any], name: str) -> list[Experiment]:
    base = update(Experiment(), settings)
    name = base.name or name
    if len(base.variants) > MOST_VARIANTS:
        first = next(iter(base.variants))
        raise fault(first, f"a config has at most {MOST_VARIANTS} variants. Use a sweep.")
    variants = [
        update(structs.replace(base, name=f"{name}-{label}", variants={}), _adding(base, changes))
        for label, changes in base.variants.items()
    ]
    return variants or [structs.replace(base, name=name)]


def _adding(base: Experiment, changes: dict[str, Any]) -> dict[str, Any]:
    """A variant's requirements add to the config's own."""
    if "variants" in changes:
        raise fault(next(iter(changes)), "a variant cannot have variants.")
    own = changes.get("require", [])
    return changes | {"require": [*base.require, *(own if isinstance(own, list) else [own])]}


def _beside(folder: Path, experiment: Experiment, config: str) -> Experiment:
    """Make the experiment's paths relative to its config's folder."""

    def locate(given: str | None) -> str | None:
        if given is None or given == "-" or is_textbook_table(given):
            return given
        if not given.isprintable():
            raise fault(given, "that path holds a control character. Put it in single quotes.")
        try:
            path = folder / Path(given).expanduser()
        except RuntimeError:
            raise fault(given, f"'{given}' starts with no user's home folder.") from None
        return given if given in BUNDLED and not path.is_file() else str(path)

    data = structs.replace(experiment.data, source=locate(experiment.data.source))
    split = structs.replace(experiment.split, test=locate(experiment.split.test))
    if data.source is None and data.table is None and experiment.function is None:
        raise UserError(f"{config} names no data. Add a line such as 'data: iris'.")
    return structs.replace(experiment, data=data, split=split)


def generator_options(spec: DataSpec) -> Options | None:
    bundled = BUNDLED.get(spec.source or "")
    if bundled is not None and bundled.options is not None:
        return update(bundled.options(), spec.params)
    if spec.params:
        raise fault(next(iter(spec.params)), "data.params is for generators, such as moons.")
    return None
