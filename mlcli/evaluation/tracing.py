"""Work out the curves of a function that is plotted with no data."""

import numpy as np

from mlcli.config.experiment import FunctionSpec
from mlcli.config.functions import FUNCTIONS, function_options
from mlcli.result.result import Curve, FunctionPlot


def trace(spec: FunctionSpec) -> FunctionPlot:
    options, function = function_options(spec), FUNCTIONS[spec.name]
    grid = np.linspace(*function.domain, 1401)
    points = np.array(spec.at) if spec.at else np.linspace(*function.domain, 5)
    with np.errstate(all="ignore"):
        drawn, listed = function.curves(grid, options), function.curves(points, options)
    table = {"x": points} | listed
    return FunctionPlot(
        str(spec.name),
        function.title,
        function.x_label,
        function.y_label,
        [Curve(label, function.drawn_against(grid), y) for label, y in drawn.items()],
        [{name: float(column[at]) for name, column in table.items()} for at in range(len(points))],
        [Curve(function.diagonal, grid[[0, -1]], grid[[0, -1]])] if function.diagonal else [],
    )
