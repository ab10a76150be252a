import hashlib
import subprocess
import sys

import numpy as np
import pytest
from sklearn import datasets

from mlcli.core.errors import UserError
from mlcli.core.notes import texts
from mlcli.core.shipped import shipped_folder
from mlcli.data.sources import bundled
from mlcli.data.spec import DataSpec
from tests.reading import load_dataset

USES = {"classify": "classes", "regress": "number", "cluster": "optional"}


def named(name, options=None, **spec):
    use = USES[bundled.BUNDLED[name].task]
    return load_dataset(DataSpec(source=name, **spec), use, generator_options=options)


@pytest.mark.parametrize(
    ("name", "reference", "labels"),
    [
        ("iris", datasets.load_iris, ["setosa", "versicolor", "virginica"]),
        ("wine", datasets.load_wine, ["1", "2", "3"]),
        ("cancer", datasets.load_breast_cancer, ["malignant", "benign"]),
        ("digits", datasets.load_digits, list("0123456789")),
    ],
)
def test_tables_equal_scikit_learns(name, reference, labels):
    data, (X, y) = named(name), reference(return_X_y=True)
    assert np.array_equal(data.X, X)
    assert [data.schema.classes[code] for code in data.y] == [labels[code] for code in y]
    assert texts(data.notes) == []


def test_regression_tables_have_their_published_sums():
    housing, profit = named("housing"), named("profit")
    assert [*housing.X.sum(axis=0), housing.y.sum()] == [94032, 149, 15999395]
    assert [profit.X.sum(), profit.y.sum()] == pytest.approx([791.5006, 566.3961], abs=1e-4)
    file = shipped_folder("datasets") / "housing.csv"
    assert housing.digest == hashlib.sha256(file.read_bytes()).hexdigest()


def test_penguins_keep_every_row_and_their_year():
    data = named("penguins")
    assert data.X.shape == (344, 7)
    assert np.isnan(data.X).sum(axis=0).tolist() == [0, 2, 2, 2, 2, 11, 0]
    assert data.schema.features[5].levels == ("female", "male")


@pytest.mark.parametrize(
    ("name", "options", "reference"),
    [
        ("blobs", None, datasets.make_blobs(500, centers=5, cluster_std=0.5, random_state=0)),
        ("moons", None, datasets.make_moons(100, random_state=123)),
        ("circles", None, datasets.make_circles(1000, noise=0.1, factor=0.2, random_state=123)),
        (
            "blobs",
            bundled.BlobsOptions(size=101, noise=2, seed=4, centers=3),
            datasets.make_blobs(101, centers=3, cluster_std=2, random_state=4),
        ),
        (
            "moons",
            bundled.MoonsOptions(size=51, noise=0.2, seed=1),
            datasets.make_moons(51, noise=0.2, random_state=1),
        ),
    ],
)
def test_generators_equal_scikit_learns(name, options, reference):
    data = named(name, options)
    np.testing.assert_allclose(data.X, reference[0], rtol=0, atol=1e-15)
    assert np.array_equal(data.y, reference[1])
    assert texts(data.notes) == []


def test_xor_and_the_classic_spiral():
    xor = named("xor")
    assert np.array_equal(xor.X, np.random.RandomState(0).randn(200, 2))
    assert np.array_equal(xor.y, xor.X.prod(axis=1) < 0)
    spiral = named("spiral", bundled.SpiralOptions(reference=True))
    ends = [[0.306063, -1.016977], [-2.228687, -1.703484]]
    np.testing.assert_allclose(spiral.X[[0, -1]], ends, atol=1e-6)
    assert spiral.y.tolist() == [0] * 100 + [1] * 100


def test_a_file_wins_over_a_name_and_a_slip_gets_a_suggestion(save, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("a,b\n1,x\n2,y\n", "iris")
    save("", "sales.csv")
    assert named("iris").schema.names == ["a"]
    for slip, meant in [("pengins", "penguins"), ("sale.csv", "sales.csv")]:
        with pytest.raises(UserError, match=f"Did you mean '{meant}'"):
            load_dataset(DataSpec(source=slip), "classes")
    with pytest.raises(UserError, match=r"Did you mean .*sales\.csv"):
        load_dataset(DataSpec(source=str(tmp_path / "sale.csv")), "classes")


def test_small_sources_load_no_heavy_library():
    script = """
import sys
from mlcli.data.sources.bundled import BUNDLED
assert "numpy" not in sys.modules
from mlcli.data.spec import DataSpec
from tests.reading import load_dataset
for name in BUNDLED:
    load_dataset(DataSpec(source=name), "optional")
assert not {"pandas", "numba", "scipy", "openpyxl"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
