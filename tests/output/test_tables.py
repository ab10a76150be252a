"""The tables of a run hold what the models learned, under the right headings."""

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from mlcli.output.table import Table
from tests.cli_support import mlcli, records, write

X, y = load_iris(return_X_y=True)


def table(command, name):
    return records((mlcli(f"{command} --no-plots").folder / f"{name}.csv").read_text())


@pytest.mark.parametrize(
    ("model", "heading", "reference", "sign"),
    [
        ("logistic", "virginica", LogisticRegression(tol=1e-8), 1),
        ("svm -p kernel=linear", "virginica against versicolor", SVC(kernel="linear"), -1),
    ],
)
def test_weights_are_those_of_the_scaled_features(model, heading, reference, sign):
    rows = table(f"classify iris --cv 0 -m {model}", "weights")
    reference.fit(scale(X), y)
    expected = sign * np.r_[reference.intercept_[2], reference.coef_[2]]
    assert [float(row[heading]) for row in rows] == pytest.approx(expected, abs=0.01)


def test_covariances_are_in_the_users_units():
    rows = table("cluster iris -m gmm -p n_clusters=1", "covariances")
    found = [[float(cell) for cell in list(row.values())[2:]] for row in rows]
    assert found == pytest.approx(np.cov(X.T, bias=True), abs=1e-4)


def test_one_models_range_stays_beside_the_metric():
    write("two.yaml", "data: iris\nmodels: [logistic, {name: tree, repeats: 2}]\n")
    lines = mlcli("classify two.yaml --no-plots").out.splitlines()
    header = next(line for line in lines if line.startswith("model"))
    assert header.split()[:5] == ["model", "accuracy", "sd", "lowest", "highest"]


def test_large_numbers_beside_small_ones_get_two_decimals():
    table = Table("t", "", ["coefficient"], [[89597.909542], [0.123456], [-8738.019112]])
    assert table.shown_rows() == [["89597.91"], ["0.1235"], ["-8738.02"]]
