"""Use any classifier as a member of an ensemble."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from mlcli.algorithms.model import Context, Model, Prediction, Recipe, Status
from mlcli.core.arrays import Array, Floats, Ints
from mlcli.core.notes import Note


def build_member(recipe: Recipe, context: Context, random: np.random.Generator) -> Model:
    """Build a model with a seed of its own."""
    return recipe.build(replace(context, seed=int(random.integers(2**32))))


def with_probabilities(recipe: Recipe) -> Recipe:
    """Ask for probabilities, from a model that computes them only on request."""
    if not hasattr(recipe.options, "probability"):
        return recipe
    return replace(recipe, options=structs.replace(recipe.options, probability=True))


def with_every_class(rows: Ints, y: Array, random: np.random.Generator) -> Ints:
    """Add to the drawn rows one of each class that they miss, since models expect them all."""
    missed = np.flatnonzero(np.bincount(y[rows], minlength=y.max() + 1) == 0)
    extra = [random.choice(np.flatnonzero(y == label)) for label in missed]
    return np.append(rows, np.array(extra, np.int64))


def ballots(prediction: Prediction, classes: int) -> Floats:
    """(rows, classes): 1 for the predicted class."""
    votes: Floats = np.equal.outer(prediction.values, np.arange(classes)).astype(np.float64)
    return votes


def beliefs(prediction: Prediction, classes: int) -> Floats:
    """(rows, classes): the probabilities, or the ballots of a model that has none."""
    if prediction.probabilities is None:
        return ballots(prediction, classes)
    return prediction.probabilities


def worst_status(models: Sequence[Model]) -> tuple[Status, list[Note]]:
    """The status and notes of the member whose fit went worst."""
    order = ("converged", "stopped", "diverged")
    worst = max(models, key=lambda model: order.index(model.status_))
    return worst.status_, list(worst.notes_)
