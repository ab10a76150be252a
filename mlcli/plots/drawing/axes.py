"""An Axes that holds data and nothing else.

The layout draws frames and ticks itself. A stock Axes would still build its own, and spend longer
on that than on drawing a thousand rows.
"""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import XAxis, YAxis
from matplotlib.figure import Figure


class _Tickless:
    """Ignores the requests with which a new Axes would bring its ticks into being."""

    def set_clip_path(self, *arguments: Any, **options: Any) -> None:
        pass

    def set_tick_params(self, *arguments: Any, **options: Any) -> None:
        pass


class _XAxis(_Tickless, XAxis):
    pass


class _YAxis(_Tickless, YAxis):
    pass


class BareAxes(Axes):
    def __init__(self, figure: Figure) -> None:
        super().__init__(figure, (0, 0, 1, 1))
        self.set_axis_off()
        figure.add_axes(self)

    # These two are the hooks that matplotlib's custom projections use.
    def _init_axis(self) -> None:
        self.xaxis, self.yaxis = _XAxis(self, clear=False), _YAxis(self, clear=False)

    def _gen_axes_spines(self) -> dict[str, Any]:
        return {}
