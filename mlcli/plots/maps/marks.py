"""Put rows on a panel, and say truthfully which rows they are."""

from collections.abc import Sequence

import numpy as np

from mlcli.core.arrays import Array, Bools, Floats
from mlcli.core.errors import count
from mlcli.plots.drawing import style
from mlcli.plots.drawing.canvas import Panel
from mlcli.plots.drawing.style import Key
from mlcli.plots.maps.columns import Variable, sample_of
from mlcli.result.result import Result


class Marks:
    """The rows of the sample, at their places along two columns."""

    def __init__(
        self, panel: Panel, result: Result, x: Variable, y: Variable, among: Bools | None = None
    ) -> None:
        self.panel, self.is_test = panel, sample_of(result).is_test
        self.x, self.y = x.spread(0), y.spread(1)
        placed = np.isfinite(self.x) & np.isfinite(self.y)
        wanted = np.ones_like(placed) if among is None else among
        self.shown: Bools = placed & wanted
        crowding = self.shown.sum() / (panel.size[0] * panel.size[1])  # rows to the square inch
        self.size = float(np.clip(10.5 * max(crowding, 1) ** -0.25, 2.2, 7.0))

        panel.x, panel.y = x.axis, y.axis
        panel.ax.set_xlim(x.limits)
        panel.ax.set_ylim(y.limits)
        note_sample(panel, result)
        self.gaps = int((wanted & ~placed).sum())

    def note_gaps(self) -> None:
        if self.gaps:
            self.panel.footnote(f"Not drawn: {count(self.gaps, 'row')} with a gap.")

    def dots(self, rows: Bools, color: str, marker: str = "o", label: str = "") -> None:
        self.panel.ax.plot(
            self.x[rows & self.shown],
            self.y[rows & self.shown],
            linestyle="none",
            marker=marker,
            markersize=self.size * style.MARKER_SCALES.get(marker, 1.0),
            color=color,
            markeredgecolor="white",
            markeredgewidth=self.size / 12,
            alpha=0.9 if self.size > 4 else 0.75,
            label=label,
        )

    def by_group(
        self, groups: Array, names: Sequence[str], title: str, other: str = "unknown"
    ) -> None:
        """Each group in its colour and marker. Number -1 belongs to none."""
        present, sizes = np.unique(groups[self.shown], return_counts=True)
        keys = {}
        for group in present[np.argsort(-sizes, kind="stable")].tolist():  # the rarest on top
            name = other if group < 0 else names[group]
            keys[group] = key = Key(name, style.color(group), style.marker(group))
            self.dots(groups == group, key.color, style.marker(group), name)
        self.panel.legend((keys[group] for group in sorted(keys, key=lambda n: (n < 0, n))), title)

    def by_target(self, target: Variable | None) -> None:
        """By class, or shaded by a continuous target, or all alike if there is neither."""
        if target is None or not len(target.known):
            self.dots(self.shown, style.BLUE)
        elif target.levels is not None:
            self.by_group(group_numbers(target.values), target.levels, target.name)
        else:
            self._shaded(target)

    def ring_test_rows(self) -> None:
        rows = self.is_test & self.shown
        if rows.any():
            self.panel.ax.plot(
                self.x[rows],
                self.y[rows],
                "o",
                markersize=self.size * 1.75,
                markerfacecolor="none",
                markeredgecolor=style.INK,
                markeredgewidth=self.size / 9,
                alpha=1.0 if self.size > 4 else 0.35,  # among many, rings would bury the rows
                label="test row",
            )
            self.panel.legend([Key("test row", style.INK, "o", hollow=True)])

    def _shaded(self, target: Variable) -> None:
        known = np.isfinite(target.values)
        if (self.shown & ~known).any():
            self.dots(~known, style.RULE, style.marker(-1))
            self.panel.legend([Key("unknown", style.RULE, style.marker(-1))], target.name)
        rows = self.shown & known
        dots = self.panel.ax.scatter(
            self.x[rows], self.y[rows], self.size**2, target.values[rows], linewidths=0, zorder=3
        )
        dots.set_clim(None if target.varies else target.limits)
        self.panel.colorbar = dots, target.name


def group_numbers(values: Floats) -> Array:
    return np.nan_to_num(values, nan=-1).astype(np.int64)


def note_sample(panel: Panel, result: Result) -> None:
    assert result.data is not None
    drawn, total = len(sample_of(result).X), result.data.rows
    if drawn < total:
        panel.footnote(f"Drawn from a sample of {drawn:,} of the {total:,} rows.")
