"""Lay the command line over an experiment. A flag beats whatever in the config would undo it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from msgspec import structs

from mlcli.config import lineup
from mlcli.config.convert import is_position, update
from mlcli.config.experiment import Experiment, ModelSpec, Written
from mlcli.config.recipes import (
    NESTING,
    meaning,
    option_names,
    preprocess_key,
    renamed,
    unknown_option,
)
from mlcli.config.settings import Text, fault
from mlcli.core.declarations import fields
from mlcli.core.errors import UserError, unknown
from mlcli.core.options import Options

Change = Callable[[ModelSpec], ModelSpec]

# Giving one of a set withdraws the config's others.
RIVALS = ({"split.test", "split.test_size", "split.test_rows"}, {"data.source", "data.table"})


@dataclass
class Overrides:
    settings: list[tuple[Text, Any]] = field(default_factory=list)  # dotted path and value
    models: list[Text] = field(default_factory=list)
    options: list[tuple[str, Text, Any]] = field(default_factory=list)  # params, grid or sweep
    require: list[Text] = field(default_factory=list)


def apply_overrides(experiment: Experiment, task: str | None, flags: Overrides) -> Experiment:
    """`task` is the command's, or None to take the config's."""
    experiment = update(experiment, {"task": _task(experiment, task)})
    task = str(experiment.task)
    specs = _chosen(experiment.models, flags.models) if flags.models else experiment.models
    named = tuple(lineup.named(task, specs))
    experiment = structs.replace(experiment, models=named)
    by_flags = {key for path, value in flags.settings for key in _keys(_nested(path, value))}
    for key in (key for rivals in RIVALS if rivals & by_flags for key in rivals - by_flags):
        experiment = update(experiment, _nested(Text(key), None))
    for key in by_flags:
        yielding = partial(_yielding, task, key)
        experiment = _change(experiment, dict.fromkeys(range(len(experiment.models)), yielding))
    for path, value in flags.settings:
        experiment = _set(experiment, path, value)
    for section, option, value in flags.options:
        experiment = _set_option(experiment, section, option, value)
    if experiment.task != task:
        raise UserError(f"--set cannot change the task, which here is {task}.")
    if experiment.function is not None and task != "plot":
        raise UserError(f"only plot draws a function, and this is {task}.")
    if not specs and experiment.models == named:
        experiment = structs.replace(experiment, models=())  # the data may yet have a say
    return structs.replace(experiment, require=(*experiment.require, *flags.require))


def _task(experiment: Experiment, command: str | None) -> str:
    name, task = experiment.name, command or experiment.task
    if task is None:
        raise UserError(f"config '{name}' has no task. Add a line such as 'task: classify'.")
    if experiment.task not in (None, task):
        raise UserError(
            f"'{name}' is a {experiment.task} experiment. Use 'mlcli {experiment.task}'."
        )
    return task


def _chosen(specs: tuple[ModelSpec, ...], names: list[Text]) -> list[ModelSpec]:
    """The models named by -m, with their settings if the config has them."""
    configured = [spec for spec in lineup.with_references(specs) if spec.name != "all"]
    chosen = []
    for name in dict.fromkeys(names):
        matching = [spec for spec in configured if name in (spec.label, spec.name, "all")]
        configured = [spec for spec in configured if spec not in matching]
        if name == "all":
            chosen += [
                *(structs.replace(spec, optional=True) for spec in matching),
                ModelSpec(name),
            ]
        elif matching or not any(name in (spec.label, spec.name) for spec in chosen):
            chosen += matching or [ModelSpec(name)]
    return chosen


def _steps(path: Text) -> list[Text]:
    return [path.like(step) for step in path.replace("[", ".").replace("]", "").split(".")]


def _nested(path: Text, value: Any) -> Written:
    """`a.b=c` as the settings {a: {b: c}}."""
    *outer, last = _steps(path)
    settings: Written = {last: value}
    for step in reversed(outer):
        settings = {step: settings}
    return settings


def _keys(settings: Written) -> list[str]:
    """The keys that some settings give, two levels deep: `seed`, `cv.folds`."""
    ((section, inner),) = settings.items()
    declared = fields(Experiment).get(section)
    if declared is None or not isinstance(declared.default, Options):
        return [section]
    names = inner if isinstance(inner, dict) else declared.default.__struct_fields__[:1]
    return [f"{section}.{name.replace('-', '_')}" for name in names]


def _spelled_out(experiment: Experiment) -> list[ModelSpec]:
    return lineup.with_references(lineup.labelled(experiment.models))


def _change(experiment: Experiment, changes: dict[int, Change]) -> Experiment:
    """Change some models. Their references stay references, so the order of flags is no matter."""
    specs, spelled_out = list(experiment.models), _spelled_out(experiment)
    for place, change in changes.items():
        before, after = spelled_out[place], change(spelled_out[place])
        same = [key for key in ("label", *NESTING) if getattr(after, key) == getattr(before, key)]
        specs[place] = structs.replace(after, **{key: getattr(specs[place], key) for key in same})
    return structs.replace(experiment, models=tuple(specs))


def _yielding(task: str, key: str, spec: ModelSpec) -> ModelSpec:
    """`spec` without its own version of the experiment's setting `key`."""
    if key == "repeats":
        return structs.replace(spec, repeats=None)
    if key == "data.features":
        return structs.replace(spec, features=())
    section, _, name = key.partition(".")
    if section not in ("preprocess", "cv"):
        return spec
    own = {other: at for other, at in getattr(spec, section).items() if other != name}
    return _forgetting(task, structs.replace(spec, **{section: own}), key)


def _set(experiment: Experiment, path: Text, value: Any) -> Experiment:
    first, *rest = _steps(path)
    if first != "models" or not rest:
        return update(experiment, _nested(path, value))
    task, specs = str(experiment.task), _spelled_out(experiment)
    place = _place_of(rest[0], specs)
    section, key = rest[1] if rest[1:] else "", path.like(".".join(rest[2:]))
    if section in ("params", "grid", "sweep") and _takes(task, specs[place], section, key):
        return _change(experiment, {place: partial(_with_option, task, section, key, value)})
    return update(experiment, _nested(path.like(".".join([first, str(place), *rest[1:]])), value))


def _place_of(model: Text, specs: list[ModelSpec]) -> int:
    labels = [str(spec.label) for spec in specs]
    if model in labels:
        return labels.index(model)
    if is_position(model) and int(model) < len(specs):
        return int(model)
    raise fault(model, unknown("model", model, labels))


def _set_option(experiment: Experiment, section: str, key: Text, value: Any) -> Experiment:
    """Give an option to every model that has it, or to the one that `key` names."""
    if experiment.function is not None:
        if section != "params":
            raise fault(key, "a function plot has no grid or sweep. Use -p.")
        return update(experiment, {"function": {"params": {key: value}}})
    task, specs = str(experiment.task), _spelled_out(experiment)
    addressed = {
        place: renamed(key, key.removeprefix(f"{name}."))
        for place, spec in enumerate(specs)
        for name in (spec.name, spec.label)
        if key.startswith(f"{name}.")
    }
    offered = addressed or dict.fromkeys(range(len(specs)), key)
    changes: dict[int, Change] = {
        place: partial(_with_option, task, section, name, value)
        for place, name in offered.items()
        if _takes(task, specs[place], section, name)
    }
    if not changes:
        known = [*option_names(task, specs[place]) for place in offered]
        raise unknown_option("option", next(iter(offered.values()), key), known)
    return _change(experiment, changes)


def _takes(task: str, spec: ModelSpec, section: str, key: str) -> bool:
    options = option_names(task, spec)
    return key in options or (section != "params" and preprocess_key(key, options) is not None)


def _with_option(task: str, section: str, key: str, value: Any, spec: ModelSpec) -> ModelSpec:
    spec = _forgetting(task, spec, key)
    if key in NESTING:
        spec = structs.replace(spec, base=None, members=())
        if section == "params":
            return update(spec, {key: value})
    if section == "grid":
        return structs.replace(spec, grid=tuple(grid | {key: value} for grid in spec.grid or [{}]))
    return structs.replace(spec, **{section: getattr(spec, section) | {key: value}})


def _forgetting(task: str, spec: ModelSpec, key: str) -> ModelSpec:
    """`spec` without the option `key`, by any of its names, in its params, grids and sweep."""
    unwanted = meaning(task, spec, key)

    def others(settings: Written) -> Written:
        return {name: at for name, at in settings.items() if meaning(task, spec, name) != unwanted}

    grids = {repr(grid): grid for grid in map(others, spec.grid)}  # some may now be alike
    kept = tuple(grids.values()) if any(grids.values()) else ()
    return structs.replace(spec, params=others(spec.params), sweep=others(spec.sweep), grid=kept)
