"""Classic two-dimensional point sets. Blobs, moons and circles match scikit-learn's rows."""

from collections.abc import Callable
from typing import Any

import msgspec
import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.errors import UserError
from mlcli.core.options import Options
from mlcli.data.sources import bundled

Points = tuple[Floats, Ints]


def blobs(options: bundled.BlobsOptions) -> Points:
    if options.centers > options.size:
        raise UserError(f"{options.size:,} rows cannot make {options.centers:,} blobs.")
    random = np.random.RandomState(options.seed)
    centres = random.uniform(-10, 10, (options.centers, 2))
    sizes = np.full(options.centers, options.size // options.centers)
    sizes[: options.size % options.centers] += 1
    labels = np.repeat(np.arange(options.centers), sizes)
    points = random.normal(centres[labels], options.noise)
    order = random.permutation(options.size)
    return points[order], labels[order]


def moons(options: bundled.MoonsOptions) -> Points:
    upper, lower = (_on_circle(np.linspace(0, np.pi, size)) for size in _halves(options.size))
    return _shuffled(upper, np.array([1, 0.5]) - lower, options)


def circles(options: bundled.CirclesOptions) -> Points:
    outer, inner = (
        _on_circle(np.linspace(0, 2 * np.pi, size, endpoint=False))
        for size in _halves(options.size)
    )
    return _shuffled(outer, 0.2 * inner, options)


def xor(options: bundled.XorOptions) -> Points:
    random = np.random.RandomState(options.seed)
    points = random.standard_normal((options.size, 2))
    labels = ((points[:, 0] > 0) != (points[:, 1] > 0)).astype(np.int64)
    return random.normal(points, options.noise), labels


def spiral(options: bundled.SpiralOptions) -> Points:
    random = np.random.RandomState(options.seed)
    sizes = _halves(options.size)
    if options.reference:
        along = np.concatenate([_classic_uniform(1, sizes[0]), _classic_uniform(4, sizes[1])])
    else:
        along = random.uniform(size=options.size)
    labels = np.repeat([0, 1], sizes)
    points = 4 * along[:, None] * _on_circle(6 * np.pi * along + labels * np.pi)
    return random.normal(points, options.noise), labels


GENERATORS: dict[str, Callable[[Any], Points]] = {
    generator.__name__: generator for generator in (blobs, moons, circles, xor, spiral)
}


def generate_csv(name: str, options: Options) -> bytes:
    """The points as exact CSV, so that they take the same road as any file."""
    points, labels = GENERATORS[name](options)
    if not np.isfinite(points).all():
        raise UserError(f"the noise of '{name}' is too large.")
    rows = msgspec.json.encode(list(zip(*points.T.tolist(), labels.tolist(), strict=True)))
    return b"x1,x2,class\n" + rows[2:-2].replace(b"],[", b"\n") + b"\n"


def _halves(size: int) -> tuple[int, int]:
    return size // 2, size - size // 2


def _on_circle(angles: Floats) -> Floats:
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _shuffled(
    first: Floats, second: Floats, options: bundled.MoonsOptions | bundled.CirclesOptions
) -> Points:
    random = np.random.RandomState(options.seed)
    order = random.permutation(options.size)
    points = np.vstack([first, second])[order]
    return random.normal(points, options.noise), (order >= len(first)).astype(np.int64)


def _classic_uniform(state: int, size: int) -> Floats:
    """Uniform numbers from a Mersenne Twister whose key a congruential generator fills."""
    sequence = []
    for _ in range(51 + 624):
        state = (69069 * state + 1) % 2**32
        sequence.append(state)
    random = np.random.RandomState()
    random.set_state(("MT19937", np.array(sequence[51:], dtype=np.uint32), 624, 0, 0.0))
    return random.randint(0, 2**32, size, dtype=np.uint32) / 2**32
