"""Colours, markers and type sizes. A class or a model looks the same in every figure."""

from typing import NamedTuple

INK, MUTED, RULE, FAINT = "#1f2328", "#59636e", "#8c959f", "#e6e9ed"
# Okabe and Ito's colours, then some of Paul Tol's. Both sets were made for colour-blind readers.
COLORS = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00",
    "#332288", "#ddcc33", "#882255", "#99ddcc", "#665522", "#444444",
)  # fmt: skip
BLUE, ORANGE, GREEN, RED = COLORS[0], COLORS[1], COLORS[2], COLORS[5]
# One fewer than the colours, so that a pair repeats only after 132 classes.
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<", ">", "p", "*")
MARKER_SCALES = {"s": 0.9, "D": 0.82, "*": 1.5} | dict.fromkeys("^v<>PXp", 1.12)  # to look alike
DASHES = ("-", "--", "-.", ":")

TITLE, HEADING, LABEL, SMALL = 12.5, 10.5, 10.0, 9.0  # points


class Key(NamedTuple):
    """A line of the legend: a marker, a line, both, or with neither a patch of colour."""

    label: str
    color: str = INK
    marker: str | None = None
    line: str | None = None
    hollow: bool = False


def color(number: int) -> str:
    """The colour of a class, cluster or series. Number -1 is noise, or a gap."""
    return RULE if number < 0 else COLORS[number % len(COLORS)]


def marker(number: int) -> str:
    return "." if number < 0 else MARKERS[number % len(MARKERS)]


def dash(number: int) -> str:
    """A line style that tells apart the series that share a colour."""
    return DASHES[number // len(COLORS) % len(DASHES)]


def tint(shade: str, strength: float) -> str:
    """A colour mixed with white: 0 is white, and 1 the colour itself."""
    parts = (round(255 - (255 - part) * strength) for part in bytes.fromhex(shade[1:]))
    return "#" + bytes(parts).hex()
