"""Lay the command line over an experiment."""

from dataclasses import dataclass, field
from typing import Any

from msgspec import structs

from mlcli.core.errors import UserError, unknown
from mlcli.experiment.config import Experiment, ModelSpec, Written
from mlcli.experiment.convert import update
from mlcli.experiment.plan import model_specs, with_siblings
from mlcli.experiment.recipes import option_names, preprocess_key, renamed
from mlcli.experiment.settings import Text, fault

# Giving one of these withdraws the config's other.
RIVALS = {"split.test": "test_size", "split.test_size": "test"}


@dataclass
class Overrides:
    settings: list[tuple[Text, Any]] = field(default_factory=list)  # dotted path and value
    models: list[Text] = field(default_factory=list)
    options: list[tuple[str, Text, Any]] = field(default_factory=list)  # params, grid or sweep
    require: list[Text] = field(default_factory=list)


def apply_overrides(experiment: Experiment, task: str | None, flags: Overrides) -> Experiment:
    """`task` is the command's, or None to take the config's."""
    if task is None and experiment.task is None:
        raise UserError(
            f"config '{experiment.name}' has no task. Add a line such as 'task: classify'."
        )
    if task is not None and experiment.task not in (None, task):
        raise UserError(
            f"'{experiment.name}' is a {experiment.task} experiment. Use 'mlcli {experiment.task}'."
        )
    task = task or str(experiment.task)
    specs = _chosen(experiment.models, flags.models) if flags.models else experiment.models
    experiment = update(
        structs.replace(experiment, models=tuple(model_specs(task, specs))), {"task": task}
    )
    given = {str(path) for path, _ in flags.settings}
    for path, value in flags.settings:
        if path in RIVALS and f"split.{RIVALS[path]}" not in given:
            experiment = update(experiment, {"split": {RIVALS[path]: None}})
        experiment = _set(experiment, path, value)
    for section, key, value in flags.options:
        experiment = _set_option(experiment, section, key, value)
    if experiment.function is not None and task != "plot":
        raise UserError(f"only plot draws a function, and this is {task}.")
    return structs.replace(experiment, require=(*experiment.require, *flags.require))


def _chosen(specs: tuple[ModelSpec, ...], names: list[Text]) -> tuple[ModelSpec, ...]:
    """The models named by -m, with their settings if the config has them."""
    specs = tuple(with_siblings(spec, list(specs)) for spec in specs)
    return tuple(
        spec
        for name in dict.fromkeys(names)
        for spec in [each for each in specs if name in (each.label, each.name)] or [ModelSpec(name)]
    )


def _set(experiment: Experiment, path: Text, value: Any) -> Experiment:
    steps = [path.like(step) for step in path.replace("[", ".").replace("]", "").split(".")]
    if steps[0] == "models" and len(steps) > 1:
        names = [spec.label or spec.name for spec in experiment.models]
        steps[1] = path.like(str(names.index(steps[1]))) if steps[1] in names else steps[1]
    for step in reversed(steps):
        value = {step: value}
    if steps[0] in ("preprocess", "cv") and len(steps) == 2:  # a flag beats a model's own setting
        own = [
            structs.replace(spec, **{steps[0]: _without(getattr(spec, steps[0]), steps[1])})
            for spec in experiment.models
        ]
        experiment = structs.replace(experiment, models=tuple(own))
    return update(experiment, value)


def _set_option(experiment: Experiment, section: str, key: Text, value: Any) -> Experiment:
    """Give an option to every model that has it, or to the one that `key` names."""
    if experiment.function is not None:
        return update(experiment, {"function": {"params": {key: value}}})
    task, specs, known = str(experiment.task), list(experiment.models), []
    prefixes = {f"{name}." for spec in specs for name in (spec.label, spec.name) if name}
    addressed = any(key.startswith(prefix) for prefix in prefixes)
    taken = False
    for place, spec in enumerate(specs):
        options = option_names(task, spec)
        known += options + [f"{spec.label or spec.name}.{name}" for name in options]
        own = [
            f"{name}." for name in (spec.label, spec.name) if name and key.startswith(f"{name}.")
        ]
        name = renamed(key, key.removeprefix(own[0])) if own else key
        if addressed and not own:
            continue
        if name in options or (section != "params" and preprocess_key(name, options)):
            specs[place], taken = _with_option(spec, section, name, value), True
    if not taken:
        raise fault(key, unknown("option", key, sorted(known, key=lambda name: "." in name)))
    return structs.replace(experiment, models=tuple(specs))


def _with_option(spec: ModelSpec, section: str, key: str, value: Any) -> ModelSpec:
    params, sweep = _without(spec.params, key), _without(spec.sweep, key)
    grids = [grid if section == "grid" else _without(grid, key) for grid in spec.grid]
    if section == "grid":
        grids = [grid | {key: value} for grid in grids or [{}]]
    else:
        (params if section == "params" else sweep)[key] = value
    if key in ("base", "members"):
        spec = structs.replace(spec, base=None, members=())
        if section == "params":
            return update(spec, {key: value})
    return structs.replace(spec, params=params, sweep=sweep, grid=tuple(filter(None, grids)))


def _without(settings: Written, key: str) -> Written:
    return {name: value for name, value in settings.items() if name != key}
