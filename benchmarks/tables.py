"""Seeded tables for the benchmarks, written as CSV once and kept."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn import datasets, decomposition

DATASETS = Path(__file__).parent.parent / "datasets"


class Data(NamedTuple):
    kind: str  # a maker below, or a bundled data set
    rows: int = 0
    columns: int = 0
    classes: int = 2

    def __str__(self):
        return f"{self.kind}, {self.rows:,} x {self.columns}" if self.rows else self.kind

    def path(self, folder):
        if not self.rows:
            return DATASETS / f"{self.kind}.csv"
        path = folder / f"{self.kind}-{self.rows}-{self.columns}-{self.classes}.csv"
        if not path.exists():
            draft = path.with_suffix(".part")
            digits = None if self.kind == "17 digits" else "%.6g"
            MAKERS[self.kind](self).to_csv(draft, index=False, float_format=digits)
            draft.rename(path)
        return path


def _table(X, y=None):
    table = pd.DataFrame(X, columns=[f"x{column + 1}" for column in range(X.shape[1])])
    return table if y is None else table.assign(y=y)


def classes(data):
    informative = max(min(data.columns // 2, 30), 2)
    return _table(
        *datasets.make_classification(
            data.rows,
            data.columns,
            n_informative=informative,
            n_redundant=0,
            n_classes=data.classes,
            random_state=0,
        )
    )


def line(data):
    return _table(*datasets.make_regression(data.rows, data.columns, noise=50, random_state=0))


def curve(data):
    return _table(*datasets.make_friedman1(data.rows, data.columns, noise=1, random_state=0))


def blobs(data):
    X, _ = datasets.make_blobs(
        data.rows, data.columns, centers=data.classes, cluster_std=3, random_state=0
    )
    return _table(X)


def crowd(data):
    """A blob for each of very many classes, named, as so many numbers would pass for amounts."""
    X, y = datasets.make_blobs(
        data.rows, data.columns, centers=data.classes, cluster_std=5, random_state=0
    )
    return _table(X, [f"kind-{number}" for number in y])


def images(data):
    """Mostly blank 28 x 28 pictures: the bundled digits, enlarged, shifted and speckled."""
    random = np.random.default_rng(0)
    digits = pd.read_csv(DATASETS / "digits.csv").sample(data.rows, replace=True, random_state=0)
    small = digits.to_numpy()[:, :64].reshape(-1, 8, 8)
    pictures = np.zeros((data.rows, 28, 28))
    for picture, source, (top, left) in zip(
        pictures, small, random.integers(0, 5, (data.rows, 2)), strict=True
    ):
        picture[top : top + 24, left : left + 24] = np.kron(source, np.ones((3, 3)))
    pictures *= random.uniform(8, 16, pictures.shape)
    return _table(pictures.reshape(data.rows, -1).astype(int), digits["digit"].to_numpy())


def components(data):
    """The leading principal components of the pictures."""
    pictures = images(data)
    y = pictures.pop("y")
    return _table(decomposition.PCA(data.columns, random_state=0).fit_transform(pictures), y)


def survey(data):
    """Half small whole numbers with gaps, half text with eight values."""
    table, random = classes(data), np.random.default_rng(0)
    for place, name in enumerate(table.columns[:-1]):
        level = pd.qcut(table[name], 8, labels=False)
        if place % 2:
            table[name] = np.array(list("abcdefgh"), dtype=object)[level] + "-type"
        else:
            table[name] = level.astype("Int64").mask(random.random(data.rows) < 0.05)
    return table.assign(y=np.array(["no", "yes", "maybe"])[table["y"]])


def shops(data):
    """Numbers, and a text column of 15,000 values that each shift the target."""
    table, random = line(data), np.random.default_rng(0)
    shop = random.integers(15_000, size=data.rows)
    y = table.pop("y") + random.normal(0, 100, 15_000)[shop]
    return table.assign(shop=[f"shop-{number}" for number in shop], y=y)


def quoted(data):
    """Labels with a comma, which the writer must quote."""
    table = classes(data)
    return table.assign(y=np.array(["no, never", "yes, often"])[table["y"]])


def in_order(data):
    return classes(data).sort_values(["y", "x1"])


MAKERS = {
    "classes": classes,
    "line": line,
    "17 digits": line,
    "curve": curve,
    "blobs": blobs,
    "crowd": crowd,
    "images": images,
    "components": components,
    "survey": survey,
    "shops": shops,
    "quoted": quoted,
    "sorted": in_order,
}
