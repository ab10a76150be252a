"""From a model's written settings to a checked recipe, nested models included."""

from collections.abc import Iterable
from typing import Any

from msgspec import structs, to_builtins

from mlcli.algorithms.catalogue import MODELS, find_model, identify
from mlcli.algorithms.model import Model, Recipe
from mlcli.algorithms.preprocessing.options import Preprocess
from mlcli.core.declarations import fields
from mlcli.core.errors import UserError, unknown
from mlcli.experiment.config import ModelSpec, Written
from mlcli.experiment.convert import update
from mlcli.experiment.settings import Text, fault

NESTING = ("base", "members")


def name_of(task: str, spec: ModelSpec) -> str:
    return spec.name or next(iter(MODELS[task]))


def model_of(task: str, spec: ModelSpec) -> type[Model]:
    try:
        return find_model(task, name_of(task, spec))
    except UserError as error:
        raise fault(spec.name, str(error)) from None


def members_of(task: str, spec: ModelSpec) -> list[ModelSpec]:
    """The nested models: those given, or else the ensemble's usual ones."""
    model = model_of(task, spec)
    for key in NESTING:
        if getattr(spec, key) and model.nests != key:
            raise fault(spec.name, f"{name_of(task, spec)} takes no '{key}'.")
    given = [spec.base] if spec.base else list(spec.members)
    return given or [
        ModelSpec(each.name, params=dict(each.params)) for each in model.default_members
    ]


def option_names(task: str, spec: ModelSpec) -> list[str]:
    """Every key that this model's params, grid or sweep may hold."""
    model = model_of(task, spec)
    names = [*fields(model.options_type()), *model.aliases, *filter(None, [model.nests])]
    for member in members_of(task, spec):
        inner = option_names(task, member)
        names += [f"{prefix}.{name}" for prefix in _prefixes(member, model) for name in inner]
    return names


def preprocess_key(key: str, options: Iterable[str]) -> str | None:
    """The preprocessing option that `key` means, if it is not one of the model's `options`."""
    name = key.removeprefix("preprocess.")
    return renamed(key, name) if name in fields(Preprocess) and key not in options else None


def build_recipe(task: str, spec: ModelSpec, changes: Written | None = None) -> Recipe:
    model, name = model_of(task, spec), name_of(task, spec)
    params = {renamed(key, model.aliases.get(key, key)): at for key, at in spec.params.items()}
    params |= {renamed(key, model.aliases.get(key, key)): at for key, at in (changes or {}).items()}
    if model.nests in params:
        nested: Written = {key: value for key, value in params.items() if key == model.nests}
        spec = update(structs.replace(spec, base=None, members=()), nested)
        del params[model.nests]
    known = option_names(task, spec)
    for key in params:
        if key not in known:
            raise fault(key, unknown(f"{name} option", key, known))

    members = []
    for member in members_of(task, spec):
        _check_nestable(member)
        inner = {
            renamed(key, key.removeprefix(f"{prefix}.")): value
            for key, value in params.items()
            for prefix in _prefixes(member, model)
            if key.startswith(f"{prefix}.")
        }
        members.append(build_recipe(task, member, inner))
    own = {key: value for key, value in params.items() if "." not in key}
    options = update(model.options_type()(), own)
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
    return (
        plain(structs.asdict(value)) if hasattr(value, "__struct_fields__") else to_builtins(value)
    )


def renamed(key: str, name: str) -> str:
    return key.like(name) if isinstance(key, Text) else name


def _prefixes(member: ModelSpec, model: type[Model]) -> set[str]:
    return set(filter(None, [member.label, member.name, "base" if model.nests == "base" else None]))


def _check_nestable(member: ModelSpec) -> None:
    for key, declared in fields(ModelSpec).items():
        if (
            key not in ("name", "label", "params", *NESTING)
            and getattr(member, key) != declared.default
        ):
            raise fault(member.name, f"a nested model has no '{key}'. Give it to the ensemble.")
