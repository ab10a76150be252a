"""`tune`: a grid for each model, from the ranges that it declares beside its options."""

import itertools
import random

from msgspec import structs

from mlcli.config.experiment import ModelSpec
from mlcli.config.recipes import meaning, model_of
from mlcli.config.settings import as_written
from mlcli.core.declarations import fields

MOST_CELLS = 36


def with_own_grid(task: str, spec: ModelSpec) -> ModelSpec:
    """A grid that was given stands, and so does any option that was set or is swept."""
    fixed = {meaning(task, spec, key) for key in (*spec.params, *spec.sweep)}
    declared = fields(model_of(task, spec).options_type()).items()
    ranges = {name: each.search for name, each in declared if each.search and name not in fixed}
    if spec.grid or not ranges:
        return spec
    first, *others = itertools.product(*ranges.values())  # the first has every default
    if len(others) < MOST_CELLS:
        return structs.replace(spec, grid=(as_written(ranges),))
    cells = [first, *random.Random(0).sample(others, MOST_CELLS - 1)]
    grids = ({name: [value] for name, value in zip(ranges, cell, strict=True)} for cell in cells)
    return structs.replace(spec, grid=tuple(map(as_written, grids)))
