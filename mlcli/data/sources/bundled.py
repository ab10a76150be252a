"""The data sets and generators that can be asked for by name."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from mlcli.core.options import Count, NonNegative, Options, Seed, about

MOST_ROWS = 10_000_000

Size = Annotated[int, Meta(ge=4, le=MOST_ROWS), about("Number of rows")]
Noise = Annotated[NonNegative, about("Standard deviation of the noise added to each point")]
PointSeed = Annotated[Seed, about("Seed of the random points")]


class BlobsOptions(Options, frozen=True):
    size: Size = 500
    noise: Noise = 0.5
    seed: PointSeed = 0
    centers: Annotated[Count, about("Number of blobs")] = 5


class MoonsOptions(Options, frozen=True):
    size: Size = 100
    noise: Noise = 0.0
    seed: PointSeed = 123


class CirclesOptions(Options, frozen=True):
    size: Size = 1000
    noise: Noise = 0.1
    seed: PointSeed = 123


class XorOptions(Options, frozen=True):
    size: Size = 200
    noise: Noise = 0.0
    seed: PointSeed = 0


class SpiralOptions(Options, frozen=True):
    size: Size = 200
    noise: Noise = 0.0
    seed: PointSeed = 0
    reference: Annotated[bool, about("Draw the classic points, whatever the seed")] = False


@dataclass(frozen=True)
class Bundled:
    summary: str
    target: str
    task: str  # the command that suits it
    options: type[Options] | None = None  # a generator's; the others are files in datasets/


BUNDLED = {
    "iris": Bundled("150 flowers of 3 species, 4 measurements", "species", "classify"),
    "wine": Bundled("178 wines of 3 cultivars, 13 measurements", "class", "classify"),
    "cancer": Bundled("569 breast tumours, 30 measurements", "diagnosis", "classify"),
    "digits": Bundled("1,797 handwritten digits, 8 x 8 pixels", "digit", "classify"),
    "penguins": Bundled("344 penguins of 3 species, with text and gaps", "species", "classify"),
    "housing": Bundled("47 house prices by area and bedrooms", "price", "regress"),
    "profit": Bundled("97 food-truck profits by city population", "profit", "regress"),
    "blobs": Bundled("Round clusters of points", "class", "cluster", BlobsOptions),
    "moons": Bundled("Two interleaved half circles", "class", "classify", MoonsOptions),
    "circles": Bundled("One ring inside another", "class", "classify", CirclesOptions),
    "xor": Bundled("Opposite quadrants share a class", "class", "classify", XorOptions),
    "spiral": Bundled("Two arms wound round each other", "class", "classify", SpiralOptions),
}
