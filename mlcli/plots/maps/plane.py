"""The flat view through which a figure looks at rows, however many features they have.

A plane gives each row a place, and takes any place back to a row that a model can predict. So a map
drawn on it shows the real model, not a second one fitted to two columns.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from mlcli.algorithms.model import Prediction
from mlcli.core.arrays import Bools, Floats, Ints
from mlcli.core.errors import count, listing
from mlcli.core.text import date_label
from mlcli.pipeline.pipeline import Pipeline
from mlcli.plots.maps.columns import Variable, commonest, feature_columns, sample_of
from mlcli.plots.maps.space import Space, principal_axes
from mlcli.plots.words import rounded
from mlcli.result.result import ModelResult, Result

BLOCK = 2_000_000  # numbers handed to the model at once


@dataclass(frozen=True)
class Plane:
    x: Variable
    y: Variable
    lift: Callable[[Floats], Floats]  # from places to the rows that `predict` takes
    predict: Callable[[Floats], Prediction]
    caption: str = ""  # what it does with the other features; empty if there are none

    @property
    def places(self) -> Floats:
        return np.column_stack([self.x.values, self.y.values])

    def classify(self, x: Floats, y: Floats) -> Ints:
        places = np.column_stack([x, y])
        step = max(BLOCK // self.lift(np.zeros((1, 2))).size, 1)
        blocks = (places[start : start + step] for start in range(0, len(x), step))
        found = [self.predict(self.lift(block)).values for block in blocks]
        return np.concatenate(found) if found else np.zeros(0, np.int64)

    def agreement(self, predicted: Ints, rows: Bools) -> float:
        """The share of rows whose place has the class that the model gives them.

        It is the mean over those classes, or a picture of the commonest alone would do well.
        """
        predicted, pictured = predicted[rows], self.classify(*self.places[rows].T)
        shares = [np.mean(pictured[predicted == each] == each) for each in np.unique(predicted)]
        return float(np.mean(shares or 1.0))


def predictor(pipeline: Pipeline) -> Callable[[Floats], Prediction]:
    """The model and its stages, for rows that are already prepared."""
    return lambda rows: pipeline.finish(pipeline.model.predict(rows))


def named_features(result: Result) -> list[str]:
    return [] if result.plane == ["principal"] else result.plane


def plane_for(result: Result, model: ModelResult, spare: Variable) -> Plane:
    """The model's two features, or the two named, or else the principal plane.

    With only one feature, `spare` goes up the page to keep the rows apart.
    """
    pipeline = model.pipeline
    assert pipeline is not None
    if pipeline.preparation.words or (len(model.features) > 2 and not named_features(result)):
        return _principal_plane(Space(result, pipeline), pipeline, spare)
    columns = feature_columns(result)
    training = ~sample_of(result).is_test
    typical = np.array([_typical(column, column.values[training]) for column in columns])
    number_of = {column.name: number for number, column in enumerate(columns)}
    used = [number_of[name] for name in model.features]
    # A named plane would hide a model that has a plane of its own.
    named = [number_of[name] for name in named_features(result)]
    shown = named if named and (len(used) > 2 or set(used) <= set(named)) else used
    held = [_held(columns[number], typical[number]) for number in used if number not in shown]

    def lift(places: Floats) -> Floats:
        rows = np.tile(typical, (len(places), 1))
        for number, along in zip(shown, places.T, strict=False):
            levels = columns[number].levels
            rows[:, number] = along if levels is None else np.rint(along).clip(0, len(levels) - 1)
        return pipeline.preparation.apply(rows)

    caption = f"Held at typical values: {listing(held, most=4)}." if held else ""
    x, y = columns[shown[0]], columns[shown[1]] if shown[1:] else spare
    return Plane(x, y, lift, predictor(pipeline), caption)


def _principal_plane(space: Space, pipeline: Pipeline, spare: Variable) -> Plane:
    axes, shares = principal_axes(space.points[space.training], min(len(space.names), 2))
    shares = [] if space.reduced else shares  # they would be of only the variance that was kept
    along = enumerate(axes @ space.points.T)
    x, y, *_ = [*(Variable(component_label(at, shares), values) for at, values in along), spare]

    def lift(places: Floats) -> Floats:
        return space.rows_at(places[:, : len(axes)] @ axes)

    features = count(len(pipeline.preparation.sources), "standardised feature")
    if words := pipeline.model.context.words:
        features = f"the features, which include {count(words, 'word')}"
    return Plane(x, y, lift, predictor(pipeline), f"Seen on the principal plane of {features}.")


def component_label(number: int, shares: Sequence[float | None]) -> str:
    share = shares[number] if number < len(shares) else None
    return f"component {number + 1}" + ("" if share is None else f" ({share:.0%} of variance)")


def _typical(column: Variable, values: Floats) -> float:
    """The mean of a number, and the commonest of a text or an ordinal."""
    known = values[np.isfinite(values)]
    if len(known) == 0:
        return 0.0
    if column.levels is not None or column.ordinal:
        return float(commonest(known)[0])
    return float(known.mean())


def _held(column: Variable, value: float) -> str:
    names = dict(enumerate(column.levels or ())) | {
        number: name for name, number in (column.ordinal or {}).items()
    }
    return f"{column.name} {date_label(value) if column.date else names.get(value, rounded(value))}"
