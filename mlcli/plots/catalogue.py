"""Every kind of figure. A new one is a function and a line here.

A kind's scope says what its function is given:

    panel   f(panel, result, model)    several models share a sheet, a panel each
    file    f(panel, result, model)    each model gets a file of its own
    run     f(panel, result, models)   one panel for all the models, or for the data alone
    sheet   f(sheet, result, models)   the same, but it asks the sheet for its own panels

`needs(result, model)` says why a model cannot have the figure, or gives None if it can. Only the
models that can are drawn. In a run without models it is asked once, with None for the model.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from mlcli.core.errors import unknown
from mlcli.experiment.settings import fault
from mlcli.plots import needs
from mlcli.plots.needs import Need


class Kind(NamedTuple):
    function: str  # within mlcli.plots; imported only to draw
    scope: Literal["panel", "file", "run", "sheet"]
    tasks: tuple[str, ...]
    needs: Need
    summary: str


REGRESS, CLASSIFY, CLUSTER, REDUCE = ("regress",), ("classify",), ("cluster",), ("reduce",)
SUPERVISED = REGRESS + CLASSIFY
FITTED = SUPERVISED + CLUSTER + REDUCE
EVERY = (*FITTED, "prepare", "plot")

# fmt: off
FIGURES: dict[str, Kind] = {
    # Rows in space
    "regions": Kind("regions.regions", "panel", CLASSIFY, needs.fit,
        "The class that the model gives to every place, under the rows"),
    "voronoi": Kind("voronoi.voronoi", "run", CLASSIFY, needs.fit,
        "The places nearest to each training row, coloured by its class"),
    "clusters": Kind("clusters.clusters", "panel", CLUSTER, needs.fit,
        "Rows by cluster, with centres, borders or ellipses"),
    "embedding": Kind("embedding.embedding", "panel", REDUCE, needs.fit,
        "Rows on the first two components"),
    "strip": Kind("embedding.strip", "panel", REDUCE, needs.fit,
        "Rows along the first component"),
    "fit": Kind("regression.fit", "panel", REGRESS, needs.fit,
        "The fitted curve, or with several features predicted against actual"),
    "residuals": Kind("regression.residuals", "panel", REGRESS, needs.fit,
        "Each row's error against its prediction"),
    "scatter": Kind("overview.scatter", "run", EVERY, needs.two_columns,
        "The rows on two columns"),
    "pairs": Kind("overview.pairs", "sheet", EVERY, needs.two_features,
        "The rows on every pair of columns"),
    "histograms": Kind("overview.histograms", "sheet", EVERY, needs.rows,
        "How each column's values are spread"),
    "correlations": Kind("overview.correlations", "run", EVERY, needs.two_numbers,
        "Pearson's r between the numeric columns"),
    # Charts
}
# fmt: on


def check_kinds(kinds: Sequence[str], task: str) -> None:
    """Refuse a kind that is unknown, or that no run of this task can have."""
    possible = [name for name, kind in FIGURES.items() if task in kind.tasks]
    for name in kinds:
        if name not in FIGURES:
            raise fault(name, unknown("figure", name, possible))
        if name not in possible:
            raise fault(
                name,
                f"the '{name}' figure is for {' or '.join(FIGURES[name].tasks)}, not {task}. "
                f"Choose from: {', '.join(possible)}.",
            )
