"""Decision regions: the class that the fitted model gives to every place on a plane."""

import math

import numpy as np

from mlcli.core.arrays import Bools, Ints
from mlcli.plots.drawing.canvas import Panel
from mlcli.plots.maps.columns import target_column
from mlcli.plots.maps.marks import Marks, group_numbers
from mlcli.plots.maps.plane import Plane, plane_for
from mlcli.plots.maps.region_map import classifier_on, map_regions, paint
from mlcli.plots.words import SHARES, joined, score
from mlcli.result.result import ModelResult, Result

POOR_AGREEMENT = 0.8


def regions(panel: Panel, result: Result, model: ModelResult) -> None:
    target = target_column(result)
    assert target is not None and target.levels is not None
    plane = plane_for(result, model, spare=target)
    marks = Marks(panel, result, plane.x, plane.y)
    pictured, agreement = picture_rows(plane, model, marks.shown)
    limits = plane.x.limits, plane.y.limits
    landmarks = plane.places[marks.shown]
    paint(panel, map_regions(classifier_on(plane, model), *limits, landmarks, pictured))
    marks.by_group(group_numbers(target.values), target.levels, target.name)
    marks.ring_test_rows()
    marks.note_gaps()

    panel.title = "Decision regions"
    panel.subtitle = score(model, result.metric if result.metric in SHARES else "accuracy")
    if plane.caption:
        panel.subtitle = joined(panel.subtitle, agreement_phrase(agreement))
        panel.footnote(plane.caption)
    if plane.caption and agreement < POOR_AGREEMENT:
        panel.footnote("A row may lie far from this plane, in another region.")


def picture_rows(plane: Plane, model: ModelResult, rows: Bools) -> tuple[Ints, float]:
    """The class at each row's place, and the share of rows to which the model gives that class."""
    assert model.sample_fitted is not None
    if not plane.caption or not rows.any():
        return model.sample_fitted[rows], 1.0
    pictured = classifier_on(plane, model)(plane.x.values[rows], plane.y.values[rows])
    return pictured, float(np.mean(pictured == model.sample_fitted[rows]))


def agreement_phrase(share: float) -> str:
    percent = math.floor(100 * share + 1e-9)  # so that 100% means every row
    return f"the picture agrees with the model on {percent}% of rows"
