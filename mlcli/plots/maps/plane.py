"""The flat view through which a figure looks at rows, however many features they have.

A plane gives each row a place, and takes any place back to a row that a model can predict. So a map
drawn on it shows the real model, not a second one fitted to two columns.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.errors import count, listing
from mlcli.plots.maps.columns import Variable, feature_columns, sample_of
from mlcli.plots.words import rounded
from mlcli.result.result import ModelResult, Result

MOST_LEVELS = 20  # of one text feature, that can shape the principal plane


@dataclass(frozen=True)
class Plane:
    x: Variable
    y: Variable
    lift: Callable[[Floats, Floats], Floats]  # from places to rows of source columns
    caption: str = ""  # what it does with the other features; empty if there are none

    @property
    def places(self) -> Floats:
        return np.column_stack([self.x.values, self.y.values])


def plane_for(result: Result, model: ModelResult, spare: Variable) -> Plane:
    """The model's two features, or the two named, or else the principal plane.

    With only one feature, `spare` goes up the page to keep the rows apart.
    """
    columns = feature_columns(result)
    training = ~sample_of(result).is_test
    typical = np.array([_typical(column, column.values[training]) for column in columns])
    number_of = {column.name: number for number, column in enumerate(columns)}
    used = [number_of[name] for name in model.features]
    if len(used) > 2 and not result.plane:
        return _principal_plane(columns, used, typical, np.flatnonzero(training))
    # A named plane would hide a model that has a plane of its own.
    named = [number_of[name] for name in result.plane]
    shown = named if named and (len(used) > 2 or set(used) <= set(named)) else used
    held = [_held(columns[number], typical[number]) for number in used if number not in shown]

    def lift(*places: Floats) -> Floats:
        rows = np.tile(typical, (len(places[0]), 1))
        for number, along in zip(shown, places, strict=False):
            levels = columns[number].levels
            rows[:, number] = along if levels is None else np.rint(along).clip(0, len(levels) - 1)
        return rows

    caption = f"Held at typical values: {listing(held, most=4)}." if held else ""
    return Plane(columns[shown[0]], columns[shown[1]] if shown[1:] else spare, lift, caption)


def _principal_plane(
    columns: list[Variable], used: Sequence[int], typical: Floats, training: Ints
) -> Plane:
    """Numbers are standardised and text is one-hot. A place takes each text's likeliest value."""
    numbers = [number for number in used if columns[number].levels is None]
    filled = {n: np.where(np.isnan(columns[n].values), typical[n], columns[n].values) for n in used}
    levels = {n: _commonest(filled[n][training]) for n in used if columns[n].levels is not None}
    table = np.column_stack(
        [filled[number] for number in numbers]
        + [filled[number][:, None] == values for number, values in levels.items()]
    ).astype(float)
    mean, scale = table[training].mean(axis=0), table[training].std(axis=0)
    scale[np.ptp(table[training], axis=0) == 0] = 1.0
    scale[len(numbers) :] = 1.0
    table = (table - mean) / scale
    axes, shares = _leading_axes(table[training])

    def lift(x: Floats, y: Floats) -> Floats:
        encoded = np.column_stack([x, y]) @ (axes * scale) + mean
        rows = np.tile(typical, (len(x), 1))
        rows[:, numbers], start = encoded[:, : len(numbers)], len(numbers)
        for number, values in levels.items():
            rows[:, number] = values[encoded[:, start : start + len(values)].argmax(axis=1)]
            start += len(values)
        return rows

    x, y = (
        Variable(component_label(number, shares), table @ axis) for number, axis in enumerate(axes)
    )
    caption = f"Seen on the principal plane of {count(len(used), 'standardised feature')}"
    return Plane(x, y, lift, caption + ", with text at its likeliest values" * bool(levels) + ".")


def component_label(number: int, shares: Sequence[float | None]) -> str:
    share = shares[number] if number < len(shares) else None
    return f"component {number + 1}" + ("" if share is None else f" ({share:.0%} of variance)")


def _leading_axes(table: Floats) -> tuple[Floats, list[float]]:
    from mlcli.algorithms.reduction.pca import Pca, PcaOptions

    pca = Pca(PcaOptions(n_components=2)).fit(table)
    total = np.square(table).sum()
    shares = np.square(table @ pca.components_.T).sum(axis=0) / (total or 1.0)
    # An axis along which no row moves would magnify rounding errors.
    return pca.components_ * (shares > 1e-20)[:, None], shares.tolist()


def _commonest(values: Floats) -> Floats:
    found, counts = np.unique(values, return_counts=True)
    return found[np.argsort(-counts, kind="stable")[:MOST_LEVELS]]


def _typical(column: Variable, values: Floats) -> float:
    """The mean of a number, and the commonest of a text or an ordinal."""
    known = values[np.isfinite(values)]
    if len(known) == 0:
        return 0.0
    if column.levels is not None or column.ordinal:
        return float(_commonest(known)[0])
    return float(known.mean())


def _held(column: Variable, value: float) -> str:
    names = dict(enumerate(column.levels or ())) | {
        number: name for name, number in (column.ordinal or {}).items()
    }
    return f"{column.name} {names.get(value, rounded(value))}"
