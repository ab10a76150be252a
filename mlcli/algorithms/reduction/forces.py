"""The two sums in t-SNE's gradient, done quickly. Places are (components, rows).

Attraction is a sum over the pairs of neighbours. Repulsion is one over all pairs, but both of its
parts come from one smooth field, which a grid can hold:

    φ(y) = Σ_j w(y - y_j),      Z = Σ_i (φ(y_i) - 1),      Σ_j w² (y - y_j) = -½ ∇φ(y)

Spread each row over the nodes around it by a cubic B-spline, convolve with w by FFT, and read φ and
its slope back through the same spline. That is the smooth particle mesh of Essmann and others
(1995), and its forces are right to a few per cent. Linderman and others (2019) brought grids to
t-SNE.
"""

from collections.abc import Callable
from functools import lru_cache, partial, reduce
from itertools import pairwise

import numpy as np
lazy from scipy import fft

from mlcli.core.arrays import Array, Floats, Ints
from mlcli.core.parallel import map_blocks, parallel_map

Field = Callable[[Array], tuple[Array, Array]]  # from places to φ and the repulsion there

PAIRS_AT_ONCE = 65_536  # which stay in the processor's cache
FEW_ROWS = 500  # for which a grid takes longer than measuring every pair
SPACING = 0.5  # between nodes at most, where w falls to a half in 1
SPECK = 0.02  # the width of a map that has not yet begun to spread
FEWEST_NODES, MOST_NODES = 32, 2048  # along an axis
# Weights of four nodes in a row, as polynomials in the way from the second to the third.
SPLINE = np.array([[1, -3, 3, -1], [4, 0, -6, 3], [1, 3, 3, -3], [0, 0, 0, 1]], np.float32) / 6
SLOPE = SPLINE[:, 1:] * np.array([1, 2, 3], np.float32)


def student(gaps: Array) -> Array:
    """w = 1 / (1 + |gap|²), with the components along the first axis."""
    w: Array = np.einsum("i...,i...->...", gaps, gaps)
    w += 1
    return np.reciprocal(w, out=w)


class Pairs:
    """The affinity p between `rows` and `others`, sorted by row. Every row has some."""

    def __init__(self, rows: Ints, others: Ints, p: Floats) -> None:
        self.others, self.p = others, p.astype(np.float32)
        self.p[self.p < 1e-20] = 0  # arithmetic is slow on numbers that are about to underflow
        self.p_log_p = float(p[p > 0] @ np.log(p[p > 0]))
        self.starts = np.append(0, np.bincount(rows).cumsum())
        edges = sorted({*rows[::PAIRS_AT_ONCE].tolist(), len(self.starts) - 1})
        self.blocks = list(pairwise(edges))

    def attraction(self, Y: Array, first: int, last: int) -> tuple[float, Array]:
        """Σ p log w, and Σ_j p w (y_i - y_j) for the rows from `first` up to `last`."""
        starts = self.starts[first : last + 1]
        own = slice(starts[0], starts[-1])
        gaps = Y[:, first:last].repeat(np.diff(starts), axis=1)
        gaps -= Y.take(self.others[own], axis=1, mode="wrap")
        w = student(gaps)
        p_log_w = float(self.p[own] @ np.log(w))
        w *= self.p[own]
        gaps *= w
        return p_log_w, np.add.reduceat(gaps, starts[:-1] - starts[0], axis=1)


def forces(Y: Array, pairs: Pairs) -> tuple[float, Array, float, Array]:
    """Σ p log w, the attraction, Z and the repulsion."""
    n, width = Y.shape[1], float(np.ptp(Y))

    def repel() -> tuple[float, Array]:
        if width < SPECK:  # every w is 1, and a grid's slope would be lost to rounding
            return n * (n - 1), n * (Y - Y.mean(axis=1, keepdims=True))
        phi, repulsion = field_of(Y)(Y)
        least = n * (n - 1) / (1 + len(Y) * width**2)  # a grid may err by more, if rows fly apart
        return max(float(phi.sum(dtype=np.float64)) - n, least), repulsion

    def part(block: tuple[int, int] | None) -> tuple[float, Array]:
        return pairs.attraction(Y, *block) if block else repel()

    each = parallel_map if n > FEW_ROWS else map
    (Z, repulsion), *blocks = each(part, [None, *pairs.blocks])
    sums, attractions = zip(*blocks, strict=True)
    return sum(sums), np.hstack(attractions), Z, repulsion


def field_of(Y: Array) -> Field:
    return Grid(Y) if Y.shape[1] > FEW_ROWS and len(Y) < 3 else partial(exact_field, Y)


def exact_field(Y: Array, places: Array) -> tuple[Array, Array]:
    def of_block(block: slice) -> tuple[Array, Array]:
        gaps = places[:, block, None] - Y[:, None, :]
        w = student(gaps)
        return w.sum(axis=1, dtype=np.float64), np.vecdot(gaps, w * w)

    rows = 4 * PAIRS_AT_ONCE // Y.shape[1] + 1
    phi, repulsion = zip(*map_blocks(of_block, places.shape[1], rows), strict=True)
    return np.concatenate(phi), np.hstack(repulsion)


class Grid:
    """The field of the rows at Y, on a line or a plane. Beyond the grid it is as at the edge."""

    def __init__(self, Y: Array) -> None:
        low, high = Y.min(axis=1, keepdims=True), Y.max(axis=1, keepdims=True)
        # Spacings and sizes go in steps, so that a kernel serves for many iterations.
        width = max(float((high - low).max()), 1.0)
        finer, coarser = width / FEWEST_NODES / SPACING, width / MOST_NODES / SPACING
        self.spacing = SPACING * 2.0 ** int(np.floor(np.log2(min(finer, max(2 * coarser, 1)))))
        self.shape = tuple(_quick_size(span / self.spacing + 8) for span in (high - low).ravel())
        self.last = np.array(self.shape, Y.dtype)[:, None] - 1
        self.origin = (low + high - self.spacing * self.last) / 2
        nodes, weights, _ = self._stencil(Y)
        shares = reduce(lambda a, b: a[:, None] * b, weights)
        rows = np.bincount(nodes.ravel(), shares.ravel(), np.prod(self.shape))
        self.phi = self._convolve(rows.astype(np.float32).reshape(self.shape)).ravel()

    def __call__(self, places: Array) -> tuple[Array, Array]:
        nodes, weights, slopes = self._stencil(places)
        phi, gradient = self.phi.take(nodes), list[Array]()
        for weight, slope in zip(weights, slopes, strict=True):  # sum out one axis at a time
            along = partial(np.einsum, "an,a...n->...n")
            gradient = [*(along(weight, each) for each in gradient), along(slope, phi)]
            phi = along(weight, phi)
        return phi, np.array(gradient) / (-2 * self.spacing)

    def _stencil(self, places: Array) -> tuple[Ints, Array, Array]:
        """The four nodes each way around each place, and by axis their weights and slopes."""
        at = ((places - self.origin) / self.spacing).clip(1, self.last - 2)
        whole = np.floor(at)
        t = at - whole
        powers = np.stack([np.ones_like(t), t, t * t, t * t * t], axis=1)
        by_axis = whole.astype(np.int64)[:, None] + np.arange(-1, 3)[:, None]
        nodes = reduce(lambda a, b: a[:, None] * self.shape[-1] + b, by_axis)
        return nodes, SPLINE @ powers, SLOPE @ powers[:, :3]

    def _convolve(self, rows: Array) -> Array:
        """Zeros double each axis, so that nothing wraps round. Those lines need no transform."""
        *height, width = self.shape
        spectrum = fft.rfft(rows, 2 * width)
        for size in height:
            spectrum = fft.fft(spectrum, 2 * size, axis=0)
        spectrum *= _kernel_spectrum(self.shape, self.spacing)
        for size in height:
            spectrum = fft.ifft(spectrum, axis=0, overwrite_x=True)[:size]
        return fft.irfft(spectrum)[..., :width]


def _quick_size(least: float) -> int:
    """FFTs are quickest on sizes with small factors."""
    power = 1 << max(int(np.log2(least)) - 4, 0)
    return next(size * power for size in (16, 18, 20, 24, 25, 27, 30, 32) if size * power >= least)


@lru_cache(maxsize=4)
def _kernel_spectrum(shape: tuple[int, ...], spacing: float) -> Array:
    """That of w, sharpened to undo the blur of going through the spline twice."""
    turns = np.array(np.meshgrid(*(np.fft.fftfreq(2 * size) for size in shape), indexing="ij"))
    w = student((turns.T * shape).T * 2 * spacing)
    blur = ((2 + np.cos(2 * np.pi * turns)) / 3).prod(axis=0)[..., : shape[-1] + 1]
    spectrum: Array = (np.fft.rfftn(w).real / blur**2).astype(np.float32)
    return spectrum
