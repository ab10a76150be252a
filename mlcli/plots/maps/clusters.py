"""Rows by cluster, with the centres and whatever else gives the clusters their shape."""

from collections.abc import Callable

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.errors import count
from mlcli.plots.drawing import style
from mlcli.plots.drawing.canvas import Panel
from mlcli.plots.drawing.style import INK, Key
from mlcli.plots.maps.columns import Variable, pad, sample_of
from mlcli.plots.maps.marks import Marks
from mlcli.plots.maps.plane import Plane, named_features, plane_for
from mlcli.plots.maps.region_map import paint
from mlcli.plots.maps.regions import agreement_phrase
from mlcli.plots.maps.space import least_squares
from mlcli.plots.words import drawn_scores, joined
from mlcli.result.result import ModelResult, Result

FAITHFUL = 0.9  # borders that misplace more of the rows than this allows are left out
ELLIPSE_SDS = 2


def clusters(panel: Panel, result: Result, model: ModelResult) -> None:
    labels = model.sample_fitted
    found, gaussians = model.findings.clusters, model.findings.gaussians
    assert labels is not None and found is not None
    centers = np.empty(0) if found.scaled_centers is None else found.scaled_centers
    names = [f"{number}" for number in range(max(len(centers), labels.max() + 1))]
    spare = Variable("cluster", np.where(labels < 0, len(names), labels).astype(float))
    spare = spare._replace(levels=(*names, *["noise"] * bool((labels < 0).any())))
    plane = plane_for(result, model, spare)
    strays = np.isin(sample_of(result).rows, model.strays)
    marks = Marks(panel, result, plane.x, plane.y, ~strays)
    if strays.any():  # or the clusters would shrink to a dot in a corner
        panel.ax.set(xlim=pad(marks.x[~strays]), ylim=pad(marks.y[~strays]))
        panel.footnote(f"Not drawn: {count(len(model.strays), 'stray row')}, far from the rest.")
    marks.by_group(labels, names, "cluster", other="noise")
    marks.ring_test_rows()
    marks.note_gaps()

    panel.title, panel.frame = "Clusters", "box"
    silhouette = drawn_scores(model, "train").get("silhouette")
    panel.subtitle = joined(
        count(len(names), "cluster"), "" if silhouette is None else f"silhouette {silhouette:.2f}"
    )
    if len(centers) and marks.shown.any():
        matrix, place = _projection(result, model, plane, marks)
        places = place(centers)
        if plane.y is spare:
            places[:, 1] = np.arange(len(places))
        elif gaussians:
            _draw_ellipses(panel, places, matrix.T @ gaussians.scaled_covariances @ matrix)
        if found.scaled_paths is not None and plane.y is not spare:
            _draw_paths(panel, place(found.scaled_paths))
        _draw_centers(panel, places)
    bordered = found.nearest and _draw_borders(panel, model, plane, marks)
    if plane.caption and (bordered or not named_features(result)):
        panel.footnote(plane.caption)


def _projection(
    result: Result, model: ModelResult, plane: Plane, marks: Marks
) -> tuple[Floats, Callable[[Floats], Floats]]:
    """The linear map from what the model saw to the plane, recovered from the rows' two images."""
    assert model.pipeline is not None
    seen = model.pipeline.preparation.apply(sample_of(result).X)[marks.shown]
    places = plane.places[marks.shown]
    mean, origin, scale = seen.mean(axis=0), places.mean(axis=0), np.ptp(seen, axis=0)
    scale[scale == 0] = 1.0
    matrix = least_squares((seen - mean) / scale, places - origin) / scale[:, None]
    return matrix, lambda points: (points - mean) @ matrix + origin


def _draw_centers(panel: Panel, places: Floats) -> None:
    size = 11 if len(places) <= 12 and panel.size[0] > 3 else 8
    panel.ax.plot(*places.T, "X", color=INK, ms=size, mec="white", zorder=4, label="centre")
    panel.legend([Key("centre", INK, "X")])


def _draw_paths(panel: Panel, paths: Floats) -> None:
    limits = np.array([panel.ax.get_xlim(), panel.ax.get_ylim()]).T
    for path in paths:
        panel.ax.plot(*path.T, ".-", color=INK, linewidth=1.1, zorder=3.5, label="path")
    panel.ax.plot(*paths[:, 0].T, "s", color=INK, mec="white", ms=7, zorder=3.6, label="start")
    xs, ys = np.vstack([limits, *paths]).T
    panel.ax.set(xlim=pad(xs, 0.02), ylim=pad(ys, 0.02))
    panel.legend([Key("start", INK, "s"), Key("path", INK, line="-")])


def _draw_ellipses(panel: Panel, means: Floats, covariances: Floats) -> None:
    angles = np.linspace(0, 2 * np.pi, 97)
    circle = ELLIPSE_SDS * np.column_stack([np.cos(angles), np.sin(angles)])
    reached = [np.array([panel.ax.get_xlim(), panel.ax.get_ylim()]).T]
    for number, (mean, covariance) in enumerate(zip(means, covariances, strict=True)):
        variances, axes = np.linalg.eigh(covariance)
        ellipse = mean + circle * np.sqrt(variances.clip(0)) @ axes.T
        shade = style.color(number)
        panel.ax.fill(*ellipse.T, facecolor=shade + "22", edgecolor=shade, linewidth=1.3)
        reached.append(ellipse)
    xs, ys = np.vstack(reached).T
    panel.ax.set(xlim=pad(xs, 0.01), ylim=pad(ys, 0.01))
    panel.legend([Key(f"{ELLIPSE_SDS} sd", style.MUTED, line="-")])


def _draw_borders(panel: Panel, model: ModelResult, plane: Plane, marks: Marks) -> bool:
    """The Voronoi cells of the centres, unless the plane would misrepresent them."""
    assert model.sample_fitted is not None
    agreement = plane.agreement(model.sample_fitted, marks.shown) if plane.caption else 1.0
    if agreement < FAITHFUL:
        return False
    paint(panel, plane, marks.shown, strength=0.12)
    if plane.caption:
        panel.subtitle = joined(panel.subtitle, agreement_phrase(agreement))
    return True
