"""The list of models, with `all`, labels and references to earlier models spelled out."""

from collections import Counter
from collections.abc import Iterable

from msgspec import structs

from mlcli.algorithms.catalogue import MODELS
from mlcli.config.experiment import ModelSpec
from mlcli.config.grids import MOST_MODELS
from mlcli.config.recipes import name_of
from mlcli.config.settings import fault

NOT_IN_ALL = ("auto",)  # it is made of the others
MOST_NESTED = 100  # references multiply: ten votes of ten votes of ten are a thousand models


def named(task: str, specs: Iterable[ModelSpec]) -> list[ModelSpec]:
    """Give each model a name. `all` stands for those of the task that are not listed."""
    if task not in MODELS:
        return []
    given = list(specs) or [ModelSpec()]
    if len(given) > MOST_MODELS:
        raise fault(
            given[-1].name, f"that is {len(given):,} models, and the limit is {MOST_MODELS}."
        )
    listed = {spec.name for spec in given}
    models = []
    for spec in given:
        if spec.name == "all":
            others = (name for name in MODELS[task] if name not in (*listed, *NOT_IN_ALL))
            models += [structs.replace(spec, name=name, optional=True) for name in others]
        else:
            models.append(structs.replace(spec, name=name_of(task, spec)))
    return models


def labelled(specs: Iterable[ModelSpec]) -> list[ModelSpec]:
    """Label each model by its name, numbering the namesakes."""
    seen: Counter[str | None] = Counter()
    models = []
    for spec in specs:
        if spec.label is None:
            seen[spec.name] += 1
            label = spec.name if seen[spec.name] == 1 else f"{spec.name}-{seen[spec.name]}"
            spec = structs.replace(spec, label=label)
        models.append(spec)
    return models


def with_references(specs: Iterable[ModelSpec]) -> list[ModelSpec]:
    """Let a nested model that is only a label stand for the earlier model with that label."""
    earlier: dict[str | None, ModelSpec] = {}

    def fill_in(spec: ModelSpec) -> ModelSpec:
        base = look_up(spec.base) if spec.base else None
        return structs.replace(spec, base=base, members=tuple(map(look_up, spec.members)))

    def look_up(member: ModelSpec) -> ModelSpec:
        is_reference = member.name in earlier and member == ModelSpec(member.name)
        return earlier[member.name] if is_reference else fill_in(member)

    models = []
    for spec in map(fill_in, specs):
        if _count_nested(spec) > MOST_NESTED:
            raise fault(spec.name, f"that nests more than {MOST_NESTED} models. Use fewer members.")
        nestable = ModelSpec(
            spec.name, spec.label, spec.params, base=spec.base, members=spec.members
        )
        earlier.setdefault(spec.label or spec.name, nestable)
        models.append(spec)
    return models


def _count_nested(spec: ModelSpec) -> int:
    return sum(1 + _count_nested(member) for member in (spec.base, *spec.members) if member)
