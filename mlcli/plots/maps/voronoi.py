"""Voronoi cells: the places nearest to each training row, which make up a 1-neighbour rule."""

import numpy as np
from matplotlib.collections import PolyCollection
lazy from scipy.spatial import Voronoi

from mlcli.core.arrays import Floats
from mlcli.core.errors import count
from mlcli.plots.drawing import style
from mlcli.plots.drawing.canvas import Panel
from mlcli.plots.maps.columns import Variable, sample_of, target_column
from mlcli.plots.maps.marks import Marks, group_numbers
from mlcli.plots.maps.plane import plane_for
from mlcli.result.result import ModelResult, Result

MIXED = "#d5d9de"


def voronoi(panel: Panel, result: Result, models: list[ModelResult]) -> None:
    model = min(models, key=lambda model: model.rank or 0)  # which lends its features and scaling
    target = target_column(result)
    assert target is not None and target.levels is not None
    plane = plane_for(result, model, spare=target)
    marks = Marks(panel, result, plane.x, plane.y, among=~sample_of(result).is_test)
    classes = group_numbers(target.values)
    places = plane.places[marks.shown]
    if plane.y is target:  # the classes only keep the rows apart, and add no distance
        places[:, 1] = np.mean(target.limits)
    sites, site_of_row = np.unique(places, axis=0, return_inverse=True)
    votes = np.zeros((len(sites), len(target.levels)), bool)
    votes[site_of_row, classes[marks.shown]] = True
    mixed = votes.sum(axis=1) > 1

    units = np.array([_unit(column, result, model) for column in (plane.x, plane.y)])
    corners = np.array([plane.x.limits, plane.y.limits]).T
    cells = [cell * units for cell in voronoi_cells(sites / units, corners / units)]
    fills = [
        MIXED if is_mixed else style.tint(style.color(number), 0.28)
        for number, is_mixed in zip(votes.argmax(axis=1), mixed, strict=True)
    ]
    edges = style.tint(style.MUTED, 0.6)
    drawn = PolyCollection(cells, facecolors=fills, edgecolors=edges, linewidths=marks.size / 14)
    panel.ax.add_collection(drawn, autolim=False)
    marks.size *= 0.8
    marks.by_group(classes, target.levels, target.name)
    marks.note_gaps()

    panel.frame, panel.title = "box", "Voronoi cells of the training rows"
    panel.subtitle = count(len(sites), "distinct site")
    if mixed.any():
        panel.subtitle += f", {mixed.sum():,} with more than one class"
        panel.legend([style.Key("several classes", MIXED)])
    if plane.caption:
        panel.footnote("Distances are measured within the plane that is drawn.")
    elif (units != 1).any():
        panel.footnote("Distances are measured between scaled features.")


def voronoi_cells(sites: Floats, corners: Floats) -> list[Floats]:
    """A polygon for each site, true within the box that has these two opposite corners."""
    middle, reach = corners.mean(axis=0), np.linalg.norm(corners[1] - corners[0])
    # Four distant sites close the outer cells, and are nearest to no place in the box.
    distant = 4.0 * np.array([[-1, -1], [-1, 1], [1, 1], [1, -1]])
    diagram = Voronoi(np.vstack([(sites - middle) / reach, distant]))
    cells = (diagram.vertices[diagram.regions[region]] for region in diagram.point_region[:-4])
    return [cell * reach + middle for cell in cells]


def _unit(column: Variable, result: Result, model: ModelResult) -> float:
    """What counts as a distance of 1 along a column: what the model takes it to be, if it cares."""
    assert model.pipeline is not None
    fitted = model.pipeline.model
    context = fitted.context
    if column.levels is not None or column.name not in model.features:
        return 1.0
    if fitted.needs_scaling and column.name in context.features:
        scales = np.broadcast_to(context.scale, len(context.features))
        return float(scales[context.features.index(column.name)])
    return float(np.nan_to_num(np.nanstd(column.values[~sample_of(result).is_test]))) or 1.0
