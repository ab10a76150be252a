"""The view in which a classifier of many features separates the classes.

A linear model is fitted to what the real one says of the rows. The two leading directions of its
centred class scores span the plane; two classes have only one, and the other axis is the first
principal direction of what is left. Least squares takes a place on the plane back to a row, so the
regions are the real model's. For a linear model of two or three classes nothing is lost.

A model may bend too much for any plane. Of many classes, the most confused pair is then drawn. Of
two or three, the rows are placed by the model's own scores, which is exact but hides its shape.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mlcli.algorithms.linear.logistic import LogisticOptions, LogisticRegression
from mlcli.algorithms.model import Prediction
from mlcli.core.arrays import Bools, Floats, Ints
from mlcli.pipeline.stages import Threshold
from mlcli.plots.maps.columns import Variable, sample_of, target_column
from mlcli.plots.maps.plane import Plane, predictor
from mlcli.plots.maps.space import Space, least_squares, principal_axes
from mlcli.result.result import ModelResult, Result

EXACT, FAITHFUL, FAITHFUL_FOR_MANY = 0.995, 0.95, 0.9  # shares of agreement
TIE = 1e-9  # a row that is level with a threshold has reached it
MOST_WEIGHTS = 1000  # of a logistic model, which would otherwise take longer than the figure


class View(NamedTuple):
    plane: Plane
    rows: Bools  # those of the sample that it shows
    predicted: Ints  # the class that the model gives to each row
    agreement: float
    held_out: bool = False  # a row's place and class come from a fit that left it out
    pair: str = ""  # the two classes drawn, if it is not all of them


def separating_view(result: Result, model: ModelResult) -> View:
    separation = _Separation(result, model)
    names, predicted = separation.names, separation.said.values
    scores, rows = separation.said.scores, np.ones(len(predicted), bool)
    # A class with no training rows has no finite score, and no region.
    classes = [at for at in range(len(names)) if scores is None or np.isfinite(scores[:, at]).all()]
    classes = classes if classes[1:] else list(range(len(names)))
    view, pair = separation.best_plane(classes, rows), ""
    if len(classes) > 3 and view.agreement < FAITHFUL_FOR_MANY:
        actual = np.asarray(sample_of(result).y)
        classes = _most_confused(np.array(model.confusion), predicted[predicted == actual])
        if len(classes) < 2:
            return view
        rows = np.isin(actual, classes) & np.isin(predicted, classes)
        pair = " and ".join(names[each] for each in classes)
        view = separation.best_plane(classes, rows)
    if len(classes) <= 3 and view.agreement < FAITHFUL and scores is not None:
        by_scores = _by_scores(separation.said, names, classes, view, model)
        view = max(view, by_scores, key=lambda each: each.agreement)
    return view._replace(pair=pair)


def _most_confused(confusion: Ints, got_right: Ints) -> list[int]:
    """The pair with the most rows taken for each other, among classes that have a region."""
    drawable = np.unique(got_right)
    if len(drawable) < 2:
        return []
    swaps = (confusion + confusion.T)[np.ix_(drawable, drawable)]
    np.fill_diagonal(swaps, -1)
    return sorted(drawable[list(divmod(swaps.argmax(), len(swaps)))].tolist())


class _Separation:
    def __init__(self, result: Result, model: ModelResult) -> None:
        target = target_column(result)
        assert model.pipeline and target and target.levels
        self.target, self.names = target, target.levels
        self.space, self.predict = Space(result, model.pipeline), predictor(model.pipeline)
        self.said = self.predict(self.space.rows)

    def best_plane(self, classes: list[int], rows: Bools) -> View:
        views = []
        for weights in self._linear_likenesses(classes, rows):
            plane = self._plane(self._axes(weights, rows), rows)
            agreement = plane.agreement(self.said.values, rows)
            views.append(View(plane, rows, self.said.values, agreement))
            if views[-1].agreement >= EXACT:
                break
        return max(views, key=lambda view: view.agreement)

    def _linear_likenesses(self, classes: list[int], rows: Bools) -> Iterator[Floats]:
        """Weights, (columns, classes), whose sums may rank the classes as the model does."""
        free, said = self.space.free, self.said.take(rows)
        points = self.space.points[rows][:, free]
        points = points - points.mean(axis=0)

        def widened(weights: Floats) -> Floats:
            wide = np.zeros((len(free), weights.shape[1]))
            wide[free] = weights
            return wide

        # A softmax is linear in the logarithms of its probabilities.
        chances = said.probabilities
        if chances is not None and (chances[:, classes] > 0).all():
            yield widened(least_squares(points, np.log(chances[:, classes])))
        votes = said.values[:, None] == classes
        scores = votes if said.scores is None else said.scores[:, classes]
        yield widened(least_squares(points, np.where(np.isfinite(scores), scores, 0.0)))
        given = votes[:, votes.any(axis=0)]
        if 1 < given.shape[1] <= MOST_WEIGHTS / points.shape[1]:
            options = LogisticOptions(C=10.0, class_weight="balanced", max_iter=50, tol=1e-3)
            weights = LogisticRegression(options).fit(points, given.argmax(axis=1)).weights_[:, 1:]
            yield widened(np.vstack([-weights, weights]).T if len(weights) == 1 else weights.T)

    def _axes(self, weights: Floats, rows: Bools) -> list[Floats]:
        """The weights of each axis: two, unless the rows lie along a line."""
        points = self.space.points[rows] - self.space.points[rows].mean(axis=0)
        weights = weights - weights.mean(axis=1, keepdims=True)
        _, sizes, mixtures = np.linalg.svd(points @ weights, full_matrices=False)
        # The later classes go to the right and the second goes up, so that models look alike.
        towards = np.arange(len(mixtures.T)), np.arange(len(mixtures.T)) == 1
        for mixture, wanted in zip(mixtures, towards, strict=False):
            mixture *= -1 if mixture @ wanted < 0 else 1
        axes = list((weights @ mixtures[sizes > 1e-6 * sizes[0]].T).T[:2])
        while len(axes) < 2 and (axis := self._widest_beside(axes, points)) is not None:
            axes.append(axis)
        axes = axes or [np.zeros(len(weights))]
        return [axis / (np.linalg.norm(self.space.standard(axis)) or 1.0) for axis in axes]

    def _widest_beside(self, axes: list[Floats], points: Floats) -> Floats | None:
        """The first principal direction of what `axes` leave unexplained, if they leave any."""
        free = self.space.free
        basis = np.reshape(axes, (len(axes), len(free))).T
        places = points @ basis
        explained = least_squares(places, points * free) if axes else basis.T
        left = points * free - places @ explained
        if np.square(left).sum() <= 1e-12 * np.square(points).sum():
            return None
        (direction,), _ = principal_axes(left, 1)
        axis: Floats = direction - basis @ (explained @ direction)
        return axis

    def _plane(self, axes: list[Floats], rows: Bools) -> Plane:
        space = self.space
        places = space.points @ np.transpose(axes)
        middle, centre = places[rows].mean(axis=0), space.points[rows].mean(axis=0)
        spread = places[rows].std(axis=0) + 1e-300
        slopes = least_squares((places[rows] - middle) / spread, space.points[rows] - centre)

        def lift(places: Floats) -> Floats:
            return space.rows_at(centre + (places[:, : len(axes)] - middle) / spread @ slopes)

        along = [Variable(space.formula(axis), space.points @ axis) for axis in axes]
        caption = (
            "Each axis is a weighted sum of the standardised features, chosen to show where the "
            "model separates the classes."
        )
        return Plane(along[0], [*along, self.target][1], lift, self.predict, caption)


def _by_scores(
    said: Prediction, names: Sequence[str], classes: list[int], flat: View, model: ModelResult
) -> View:
    """The model's scores as the axes, in place of the best plane, `flat`.

    A model that bends so much knows its training rows by heart, so held-out scores place them.
    """
    assert said.scores is not None and model.pipeline
    rows, predicted, own = flat.rows, said.values, said.scores[:, classes]
    by_chance = np.array_equal(said.scores, np.asarray(said.probabilities))
    measure = "probability" if by_chance else "score"
    first, second, *third = (f"{measure} of {names[each]}" for each in classes)
    total = own.sum(axis=1)
    if len(names) == 2 and np.allclose(total, total[0]):  # one score tells the other
        even, axes = round(total[0], 6) / 2, {second: [0.0, 1.0]}
    else:
        even, axes = 0.0, {f"{second} − {first}": [-1.0, 1.0, 0.0][: len(classes)]}
    if third:
        axes[f"{third[0]} − mean of the other two"] = [-0.5, -0.5, 1.0]
    for stage in model.pipeline.stages:
        if isinstance(stage, Threshold):  # which moves the border from the point of even odds
            judged, along = stage.score(said), own @ next(iter(axes.values()))
            order = judged.argsort()
            even = float(np.interp(stage.cut - TIE, judged[order], along[order]))

    def lift(places: Floats) -> Floats:
        """Scores that rank the classes as at these places."""
        lead = (places[:, 0] - even) / 2
        return np.column_stack([-lead, lead, places[:, 1]][: len(classes)])

    def predict(scores: Floats) -> Prediction:
        return Prediction(np.take(classes, scores.argmax(axis=1)))

    def plane_of(scores: Floats, source: str) -> Plane:
        x, y, *_ = [*(Variable(name, scores @ axis) for name, axis in axes.items()), flat.plane.y]
        caption = (
            f"Where a model bends too much for any plane, a row is placed by {source}, so that "
            "its region is the class that it was given."
        )
        return Plane(x, y, lift, predict, caption)

    plane = plane_of(own, "the model's own scores")
    view = View(plane, rows, predicted, plane.agreement(predicted, rows))
    held_out = model.sample_held_out
    if held_out is None or not (known := rows & ~np.isnan(held_out[:, 0])).any():
        return view
    # A fold that never met a class scores it as minus infinity.
    scores = np.nan_to_num(held_out[:, classes], neginf=own.min())
    plane = plane_of(scores, "its scores from a fit that left it out")
    return View(plane, known, plane.classify(*plane.places.T), view.agreement, held_out=True)
