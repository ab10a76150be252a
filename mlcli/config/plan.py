"""What to fit: a checked entry for each line of the results table. No data is read for this."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from msgspec import structs

from mlcli.algorithms.model import Recipe
from mlcli.config import lineup
from mlcli.config.convert import update
from mlcli.config.experiment import CrossValidation, Experiment, ModelSpec, Written
from mlcli.config.grids import cell_labels, check_size, combinations, values_to_try
from mlcli.config.recipes import (
    NESTING,
    build_recipe,
    option_names,
    option_value,
    plain,
    preprocess_key,
    refuse_repeats,
    written_out,
)
from mlcli.config.settings import fault
from mlcli.config.threshold import ThresholdRule, parse_threshold
from mlcli.pipeline.options import Preprocess
lazy from mlcli.config.tuning import with_own_grid


@dataclass(frozen=True)
class Candidate:
    """One thing to fit."""

    recipe: Recipe
    preprocess: Preprocess
    features: tuple[str, ...]  # empty for all
    values: dict[str, Any]  # what sets it apart in its grid
    optional: bool = False  # `-m all` skips a model that refuses the data
    threshold: ThresholdRule | None = None
    log_target: bool = False

    @property
    def takes(self) -> tuple[bool, bool, int | None]:
        """Whether gaps, and categories, reach the model: if no step was asked to see to them.

        Also the most words that it can have, or None for all of them, in sparse rows.
        """
        model, steps = self.recipe.model, self.preprocess
        plain = steps.degree == 1 and not steps.reduce and steps.encode in ("auto", "target")
        plain &= steps.gaps == "mark" and steps.scale == "none"
        sparse = model.takes_sparse(self.recipe.options) and not steps.reduce
        words = None if sparse else model.most_words
        return model.takes_gaps and plain, model.takes_categories and plain, words

    @property
    def preparation(self) -> object:
        """Equal for candidates that see the same columns."""
        return self.features, self.preprocess, self.takes

    def having(self, **options: Any) -> Candidate:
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
    chosen_by: str | None = None  # the metric that picks a candidate, if not the run's
    halving: bool = False  # its search may drop poor cells early, and skip any that cannot fit

    @property
    def tuned(self) -> bool:
        return len(self.candidates) > 1


class Analyses(NamedTuple):
    """Work that is done only on request. Figures ask for it, and evaluation knows no figure."""

    learning_curve: bool = False
    validation_curve: bool = False  # which needs the folds' training scores
    voronoi_sites: bool = False
    importance: bool = False  # from a few shuffles, as a model of trees gets unasked
    dependence: bool = False
    explanation: bool = False  # both, and from more rows and shuffles

    @property
    def explains(self) -> bool:
        return self.importance or self.dependence or self.explanation


@dataclass(frozen=True)
class Plan:
    entries: list[Entry]
    analyses: Analyses
    settings: list[dict[str, Any]]  # the models, written out in full


def make_plan(task: str, experiment: Experiment) -> Plan:
    specs = lineup.named(task, experiment.models)
    if experiment.tune:
        specs = [with_own_grid(task, spec) for spec in specs]
    check_size(specs)
    models = [
        _Model(task, spec, experiment) for spec in lineup.with_references(lineup.labelled(specs))
    ]
    entries = [*model.entries() for model in models]
    labels = Counter(entry.label for entry in entries)
    if repeated := [label for label, times in labels.items() if times > 1]:
        raise fault(repeated[0], f"two models are both labelled '{repeated[0]}'.")
    asked = experiment.plots or ()
    figures = ("learning-curve", "validation-curve", "voronoi", "importances", "dependence")
    analyses = Analyses._make([*(kind in asked for kind in figures), experiment.explain])
    return Plan(entries, analyses, [model.settings() for model in models])


class _Model:
    """One of a config's models, which its sweep and grids turn into entries and candidates."""

    def __init__(self, task: str, spec: ModelSpec, experiment: Experiment) -> None:
        self.options = option_names(task, spec)
        for grid in spec.grid or [{}]:
            refuse_repeats(task, spec, [*spec.sweep, *grid])
        rule = self.rule = (
            None if experiment.threshold is None else parse_threshold(experiment.threshold)
        )
        wants_chances = {"probabilities", "calibration"} & {*(experiment.plots or ())} or (
            rule and not rule.metric
        )
        if wants_chances and "probability" in self.options:
            spec = structs.replace(spec, params={"probability": True} | spec.params)
        self.task, self.spec, self.experiment = task, spec, experiment
        self.preprocess = update(experiment.preprocess, spec.preprocess)
        self.cv = update(experiment.cv, spec.cv)
        self.repeats = spec.repeats or experiment.repeats
        self.cells = [cell for grid in spec.grid or [{}] for cell in combinations(grid)]
        self.sweep = combinations(spec.sweep)

    def entries(self) -> list[Entry]:
        name, family, require = str(self.spec.name), self.spec.label or "", self.spec.require
        swept = [self._candidate(each, self.cells[0]).values for each in self.sweep]
        return [
            Entry(
                name=name,
                label=f"{family} {suffix}" if suffix else family,
                candidates=tuple(self._candidate(cell, written) for cell in self.cells),
                cv=self.cv,
                repeats=self.repeats,
                require=require,
                family=family,
                swept=values,
                halving=self.experiment.tune,
            )
            for written, values, suffix in zip(self.sweep, swept, cell_labels(swept), strict=True)
        ]

    def settings(self) -> dict[str, Any]:
        """The model as config settings, in checked values and with every option spelled out."""
        spec = self.spec
        own = {
            "grid": [self._checked(grid, self.sweep[0]) for grid in spec.grid],
            "sweep": self._checked(spec.sweep, self.cells[0]),
            "features": spec.features,
            "preprocess": {key: getattr(self.preprocess, key) for key in spec.preprocess},
            "cv": {key: getattr(self.cv, key) for key in spec.cv},
            "repeats": spec.repeats,
            "require": spec.require,
            "optional": spec.optional,
        }
        given = {key: plain(value) for key, value in own.items() if value}
        return written_out(build_recipe(self.task, spec)) | given

    def _checked(self, grid: Written, fixed: Written) -> dict[str, list[Any]]:
        tried = values_to_try(grid)
        fixed = fixed | {key: values[0] for key, values in tried.items()}

        def checked(key: str, value: Any) -> Any:
            candidate = self._candidate({key: value}, fixed)
            return (written_out(candidate.recipe) if key in NESTING else candidate.values)[key]

        return {key: [checked(key, value) for value in values] for key, values in tried.items()}

    def _candidate(self, varied: Written, fixed: Written) -> Candidate:
        changes = fixed | varied
        steps = {key: step for key in changes if (step := preprocess_key(key, self.options))}
        options = {key: value for key, value in changes.items() if key not in steps}
        recipe = build_recipe(self.task, self.spec, options)
        preprocess = update(self.preprocess, {step: changes[key] for key, step in steps.items()})
        values = {
            str(key): getattr(preprocess, steps[key]) if key in steps else option_value(recipe, key)
            for key in varied
        }
        if preprocess.scale == "auto":
            scaled = recipe.needs_scaling or preprocess.reduce is not None
            preprocess = structs.replace(preprocess, scale="standard" if scaled else "none")
        spec, stages = self.spec, (self.rule, self.experiment.log_target)
        return Candidate(recipe, preprocess, spec.features, values, spec.optional, *stages)
