"""The tables of a run hold what the models learned, under the right headings."""

import re

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.linear_model import LinearRegression, LogisticRegression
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


def write_table(header, columns):
    np.savetxt("data.csv", np.column_stack(columns), "%.6f", ",", header=header, comments="")


def test_a_target_named_value_leaves_the_dependence_its_values():
    write_table("length,value", [X[:, 2], X[:, 3]])
    rows = table("regress data.csv -t value -m linear --explain", "dependence")
    assert list(rows[0]) == ["column", "value", "value_"]
    lengths = [[float(row["value"])] for row in rows]
    expected = LinearRegression().fit(X[:, [2]], X[:, 3]).predict(lengths)
    assert [float(row["value_"]) for row in rows] == pytest.approx(expected)


def test_new_rows_keep_features_named_like_the_added_columns():
    write_table("model,predicted,width", X[:, 1:].T)
    write("new.yaml", "data: data.csv\npredict: [{model: 3.5, predicted: 4.5}]\n")
    linear, _ = table("regress new.yaml -t width -m linear -m tree", "new-rows")
    assert (linear["model"], linear["model_"], linear["predicted"]) == ("linear", "3.5", "4.5")
    (expected,) = LinearRegression().fit(X[:, 1:3], X[:, 3]).predict([[3.5, 4.5]])
    assert float(linear["predicted_"]) == pytest.approx(expected)


def test_only_p_values_are_shown_as_too_small_to_write():
    line = np.linspace(-3, -1, 2000)
    write_table("p,q", [line, 2 * line + np.resize([0.01, -0.01], len(line))])
    centres = mlcli("cluster data.csv -p n_clusters=1 --no-plots --format markdown").out
    assert "| 0 | 2000 | -2.0000 | -4.0000 |" in centres
    assert "<1e-300" in mlcli("regress data.csv -t q -m linear --no-plots").out


def test_the_report_cuts_a_wide_table_and_names_the_file_that_is_whole():
    names = [f"c{number}" for number in range(70)]
    write_table(",".join(names), np.random.default_rng(0).normal(size=(70, 100)))
    folder = mlcli("cluster data.csv -p n_clusters=2 --plot silhouette --dpi 30").folder
    page = (folder / "report.html").read_text(encoding="utf-8")
    section = page.partition("<h2>Cluster centres</h2>")[2].partition("</section>")[0]
    header = ["cluster", "rows", *names]
    assert re.findall(r"<th [^>]*>([^<]*)", section) == header[:50]
    assert section.count("<td ") == 2 * 50
    assert '<p class="quiet">The other columns are in centers.csv.</p>' in section
    assert list(records((folder / "centers.csv").read_text())[0]) == header
