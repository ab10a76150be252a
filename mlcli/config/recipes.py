"""From a model's written settings to a checked recipe, nested models included."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from msgspec import Struct, structs

from mlcli.algorithms.catalogue import MODELS, find_model, identify
from mlcli.algorithms.model import Model, Recipe
from mlcli.config.convert import update
from mlcli.config.experiment import ModelSpec, Written
from mlcli.config.settings import Text, fault
from mlcli.core.declarations import fields
from mlcli.core.errors import UserError, unknown
from mlcli.core.options import Options
from mlcli.pipeline.options import Preprocess

NESTING = ("base", "members")
DEEPEST_NESTING = 3


def name_of(task: str, spec: ModelSpec) -> str:
    return spec.name or next(iter(MODELS[task]))


def model_of(task: str, spec: ModelSpec) -> type[Model]:
    try:
        return find_model(task, name_of(task, spec))
    except UserError as error:
        raise fault(spec.name, str(error)) from None


def members_of(task: str, spec: ModelSpec, depth: int = 0) -> list[ModelSpec]:
    """The nested models: those given, or else the ensemble's usual ones."""
    model = model_of(task, spec)
    if model.nests and depth >= DEEPEST_NESTING:
        raise fault(spec.name, f"ensembles nest at most {DEEPEST_NESTING} deep.")
    for key in NESTING:
        if getattr(spec, key) and model.nests != key:
            raise fault(spec.name, f"{name_of(task, spec)} takes no '{key}'.")
    given = [spec.base] if spec.base else list(spec.members)
    return given or list(map(_as_spec, model.default_members))


def _as_spec(recipe: Recipe) -> ModelSpec:
    declared, options = fields(type(recipe.options)), structs.asdict(recipe.options)
    changed = {key: value for key, value in options.items() if value != declared[key].default}
    return ModelSpec(identify(recipe.model)[1], params=changed)


def option_names(task: str, spec: ModelSpec, depth: int = 0) -> list[str]:
    """Every key that this model's params, grid or sweep may hold."""
    model, options = model_of(task, spec), _options_type(task, name_of(task, spec))
    names = [*fields(options), *model.aliases, *filter(None, [model.nests])]
    for member in members_of(task, spec, depth):
        inner = option_names(task, member, depth + 1)
        names += [f"{prefix}.{name}" for prefix in _prefixes(member, model) for name in inner]
    return names


def preprocess_key(key: str, options: Iterable[str]) -> str | None:
    """The preprocessing option that `key` means, if it is not one of the model's `options`."""
    name = key.removeprefix("preprocess.")
    return renamed(key, name) if name in fields(Preprocess) and key not in options else None


def meaning(task: str, spec: ModelSpec, key: str) -> str:
    """One name for all the spellings of an option: `k` and `n_neighbors`, `base.C` and `svm.C`."""
    model = model_of(task, spec)
    for place, member in enumerate(members_of(task, spec)):
        if inner := _within(key, member, model):
            return f"{place}.{meaning(task, member, inner)}"
    step = preprocess_key(key, fields(_options_type(task, name_of(task, spec))))
    return f"preprocess.{step}" if step else model.aliases.get(key, key)


def refuse_repeats(task: str, spec: ModelSpec, keys: Iterable[str]) -> None:
    spellings: dict[str, str] = {}
    for key in keys:
        name = meaning(task, spec, key)
        if name in spellings:
            other = "" if spellings[name] == key else f", also as '{spellings[name]}'"
            raise fault(key, f"'{key}' is given twice{other}.")
        spellings[name] = key


def unknown_option(kind: str, key: str, known: Iterable[str]) -> UserError:
    if key in fields(Preprocess):
        return fault(key, f"'{key}' belongs under 'preprocess', as in --set preprocess.{key}=...")
    return fault(key, unknown(kind, key, known))


def build_recipe(
    task: str, spec: ModelSpec, changes: Written | None = None, depth: int = 0
) -> Recipe:
    """The model with `changes` laid over its params."""
    model, name = model_of(task, spec), name_of(task, spec)
    params = {
        renamed(key, model.aliases.get(key, key)): value
        for key, value in [*spec.params.items(), *(changes or {}).items()]
    }
    nested: Written = {key: params.pop(key) for key in list(params) if key == model.nests}
    if nested:
        spec = update(structs.replace(spec, base=None, members=()), nested)
    known = option_names(task, spec, depth)
    for key in params:
        if key not in known:
            raise unknown_option(f"{name} option", key, known)
    refuse_repeats(task, spec, spec.params)

    members = []
    for member in members_of(task, spec, depth):
        _check_nestable(member)
        its = {inner: params[key] for key in params if (inner := _within(key, member, model))}
        members.append(build_recipe(task, member, its, depth + 1))
    own = {key: value for key, value in params.items() if "." not in key}
    options = update(_options_type(task, name)(), own)
    return Recipe(model, options, tuple(members), spec.label or name)


def option_value(recipe: Recipe, key: str) -> Any:
    """The checked value behind a key such as `C` or `svm.C`."""
    if key in NESTING:
        return " ".join(member.label for member in recipe.members)
    for member in recipe.members:
        for prefix in (member.label, identify(member.model)[1], "base"):
            if key.startswith(f"{prefix}."):
                return option_value(member, key.removeprefix(f"{prefix}."))
    return plain(getattr(recipe.options, recipe.model.aliases.get(key, key)))


def written_out(recipe: Recipe) -> dict[str, Any]:
    """A recipe as config settings, with every default spelled out."""
    settings = {
        "name": identify(recipe.model)[1],
        "label": str(recipe.label),
        "params": plain(recipe.options),
    }
    members = [written_out(member) for member in recipe.members]
    if recipe.model.nests:
        settings[recipe.model.nests] = members if recipe.model.nests == "members" else members[0]
    return settings


def plain(value: Any) -> Any:
    """Options and settings as plain dicts, lists, numbers and text."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return plain(structs.asdict(value)) if isinstance(value, Struct) else value


def renamed(key: str, name: str) -> str:
    return key.like(name) if isinstance(key, Text) else name


@cache
def _options_type(task: str, name: str) -> type[Options]:
    return find_model(task, name).options_type()  # slow enough to matter in a large grid


def _prefixes(member: ModelSpec, ensemble: type[Model]) -> list[str]:
    names = [member.label, member.name, "base" if ensemble.nests == "base" else None]
    return list(dict.fromkeys(filter(None, names)))


def _within(key: str, member: ModelSpec, ensemble: type[Model]) -> str | None:
    """The member's own name for the ensemble's option `key`: `C` for `svm.C`."""
    for prefix in _prefixes(member, ensemble):
        if key.startswith(f"{prefix}."):
            return renamed(key, key.removeprefix(f"{prefix}."))
    return None


def _check_nestable(member: ModelSpec) -> None:
    for key, declared in fields(ModelSpec).items():
        allowed = key in ("name", "label", "params", *NESTING)
        if not allowed and getattr(member, key) != declared.default:
            raise fault(member.name, f"a nested model has no '{key}'. Give it to the ensemble.")
