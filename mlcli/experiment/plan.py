"""What to fit: a checked entry for each line of the results table. No data is read for this."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from msgspec import structs

from mlcli.algorithms.catalogue import MODELS
from mlcli.algorithms.model import Recipe
from mlcli.algorithms.preprocessing.options import Preprocess
from mlcli.experiment.config import CrossValidation, Experiment, ModelSpec, Written
from mlcli.experiment.convert import update
from mlcli.experiment.grids import MOST_CELLS, MOST_SWEPT, cell_label, combinations
from mlcli.experiment.recipes import (
    build_recipe,
    name_of,
    option_names,
    option_value,
    plain,
    preprocess_key,
    written_out,
)
from mlcli.experiment.settings import fault


@dataclass(frozen=True)
class Candidate:
    """One thing to fit."""

    recipe: Recipe
    preprocess: Preprocess
    features: tuple[str, ...]  # empty for all
    values: dict[str, Any]  # what sets it apart in its grid
    optional: bool = False  # `-m all` skips a model that refuses the data

    def having(self, **options: Any) -> "Candidate":
        recipe = replace(self.recipe, options=structs.replace(self.recipe.options, **options))
        return replace(self, recipe=recipe, values=self.values | options)


@dataclass(frozen=True)
class Entry:
    name: str
    label: str
    candidates: tuple[Candidate, ...]  # several if it is tuned
    cv: CrossValidation
    repeats: int
    require: tuple[str, ...]
    family: str  # the label that the entries of a sweep share
    swept: dict[str, Any]

    @property
    def tuned(self) -> bool:
        return len(self.candidates) > 1


@dataclass(frozen=True)
class Plan:
    entries: list[Entry]
    settings: list[dict[str, Any]]  # the models, written out in full


def model_specs(task: str, specs: tuple[ModelSpec, ...]) -> list[ModelSpec]:
    """The models to fit, with the default and `all` spelled out."""
    if task not in MODELS:
        return []
    named = {spec.name for spec in specs}
    return [
        structs.replace(spec, name=name, optional=spec.optional or spec.name == "all")
        for spec in specs or [ModelSpec()]
        for name in (MODELS[task] if spec.name == "all" else [name_of(task, spec)])
        if spec.name != "all" or name not in named
    ]


def make_plan(task: str, experiment: Experiment) -> Plan:
    specs = _labelled(model_specs(task, experiment.models))
    plan = Plan([], [])
    for spec in specs:
        spec = with_siblings(spec, specs)
        if "probabilities" in (experiment.plots or ()) and "probability" in option_names(
            task, spec
        ):
            spec = structs.replace(spec, params={"probability": True} | spec.params)
        _add_model(plan, task, spec, experiment)
    labels = Counter(entry.label for entry in plan.entries)
    if repeated := [label for label, times in labels.items() if times > 1]:
        raise fault(repeated[0], f"two models are both labelled '{repeated[0]}'.")
    return plan


def _add_model(plan: Plan, task: str, spec: ModelSpec, experiment: Experiment) -> None:
    preprocess = update(experiment.preprocess, spec.preprocess)
    cv = update(experiment.cv, spec.cv)
    options = option_names(task, spec)

    def candidate(changes: Written, varied: Written) -> Candidate:
        steps = {key: step for key in changes if (step := preprocess_key(key, options))}
        recipe = build_recipe(
            task, spec, {key: changes[key] for key in changes if key not in steps}
        )
        prepared = update(preprocess, {step: changes[key] for key, step in steps.items()})
        values = {
            str(key): getattr(prepared, steps[key]) if key in steps else option_value(recipe, key)
            for key in varied
        }
        if prepared.scale == "auto":
            scaled = recipe.needs_scaling or prepared.reduce is not None
            prepared = structs.replace(prepared, scale="standard" if scaled else "none")
        return Candidate(recipe, prepared, spec.features, values, spec.optional)

    cells = [cell for grid in spec.grid for cell in combinations(grid, MOST_CELLS)] or [{}]
    family, repeats = str(spec.label), spec.repeats or experiment.repeats
    for swept in combinations(spec.sweep, min(MOST_SWEPT, MOST_CELLS // len(cells))):
        candidates = tuple(candidate(swept | cell, cell) for cell in cells)
        values = candidate(swept | cells[0], swept).values
        label = f"{family} {cell_label(values)}" if values else family
        entry = Entry(
            name_of(task, spec), label, candidates, cv, repeats, spec.require, family, values
        )
        plan.entries.append(entry)

    own = {key: plain(getattr(spec, key)) for key in _OWN_SETTINGS if getattr(spec, key)}
    plan.settings.append(written_out(build_recipe(task, spec)) | own)


_OWN_SETTINGS = ("grid", "sweep", "features", "preprocess", "cv", "repeats", "require", "optional")


def _labelled(specs: list[ModelSpec]) -> list[ModelSpec]:
    """Label each model by its name, numbering the namesakes."""
    seen: Counter[str | None] = Counter()
    labelled = []
    for spec in specs:
        if spec.label is None:
            seen[spec.name] += 1
            label = spec.name if seen[spec.name] == 1 else f"{spec.name}-{seen[spec.name]}"
            spec = structs.replace(spec, label=label)
        labelled.append(spec)
    return labelled


def with_siblings(spec: ModelSpec, siblings: list[ModelSpec]) -> ModelSpec:
    """Let a nested model that is only a label stand for the model with that label."""

    def resolve(member: ModelSpec) -> ModelSpec:
        for other in siblings[: siblings.index(spec)]:
            if member == ModelSpec(other.label or other.name):
                other = with_siblings(other, siblings)
                return ModelSpec(
                    other.name, other.label, other.params, base=other.base, members=other.members
                )
        return member

    base = resolve(spec.base) if spec.base else None
    return structs.replace(spec, base=base, members=tuple(map(resolve, spec.members)))
