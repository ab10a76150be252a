"""Put rows on a panel, and say truthfully which rows they are."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mlcli.core.arrays import Array, Bools, Floats
from mlcli.core.errors import count
from mlcli.plots.drawing import style
from mlcli.plots.drawing.canvas import Panel
from mlcli.plots.drawing.style import Key
from mlcli.plots.maps.columns import Variable, pad, sample_of
from mlcli.result.result import Result

FEW = 25  # rows that can be crossed out boldly
RARE = 0.1  # the share of the rows under which a group is drawn large, however crowded
STRAY = 1.0  # in spans of the bulk of the rows, from its middle
TEST_ROW = Key("test row", style.INK, "o", hollow=True)
WRONG = Key("misclassified", style.INK, "x", hollow=True)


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
        rows = rows & self.shown
        rare = rows.sum() <= RARE * self.shown.sum()
        size = max(self.size, 4.6) if rare else self.size
        self.panel.ax.plot(
            self.x[rows],
            self.y[rows],
            linestyle="none",
            marker=marker,
            markersize=size * style.MARKER_SCALES.get(marker, 1.0),
            color=color,
            markeredgecolor="white",
            markeredgewidth=size / 12,
            alpha=0.9 if size > 4 else 0.75,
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
        self.ring(self.is_test, TEST_ROW)

    def ring(self, rows: Bools, key: Key) -> None:
        alpha = 1.0 if self.size > 4 else 0.35  # among many, rings would bury the rows
        self._flag(rows, key, ms=self.size * 1.75, mew=self.size / 9, alpha=alpha)

    def cross_out(self, rows: Bools) -> None:
        """The cross lies under a row's own mark, which still shows its class."""
        few = (rows & self.shown).sum() <= FEW
        size, width = (max(2.2 * self.size, 9.5), 1.1) if few else (max(1.8 * self.size, 6), 0.5)
        self._flag(rows, WRONG, ms=size, mew=width, zorder=1.9)

    def leave_out_strays(self, groups: Array) -> None:
        """Narrow the frame, if a few distant rows would squeeze the rest into a corner.

        The bulk of every group stays, however few its rows and however far away.
        """
        members = [self.shown & (groups == each) for each in np.unique(groups[self.shown])]
        inside = self.shown.copy()
        for values, set_limits in (
            (self.x, self.panel.ax.set_xlim),
            (self.y, self.panel.ax.set_ylim),
        ):
            bulks = np.array([np.quantile(values[rows], [0.02, 0.98]) for rows in members])
            low, high = bulks.min(), bulks.max()
            near = self.shown & (np.abs(values - (low + high) / 2) <= STRAY * (high - low))
            if high > low and (near != self.shown).any():
                set_limits(pad(values[near]))
                inside &= near
        if strays := int((self.shown & ~inside).sum()):
            alone = len(self.panel.sheet.panels) == 1
            which = count(strays, "distant row") if alone else "a few distant rows"
            self.panel.footnote(f"Beyond the frame: {which}.")
        self.shown = inside

    def _flag(self, rows: Bools, key: Key, **look: Any) -> None:
        if (rows := rows & self.shown).any():
            look |= {"marker": key.marker, "color": key.color, "mfc": "none", "label": key.label}
            self.panel.ax.plot(self.x[rows], self.y[rows], linestyle="none", **look)
            self.panel.legend([key])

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
