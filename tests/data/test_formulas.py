"""Derived columns, rows held out by a condition, and textbook tables."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.cli_support import mlcli, records, write


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.uniform(1, 9, (40, 3)), columns=["a", "log.b", "unit price"])
    table["kind"], table["day"] = list("PQRS") * 10, pd.date_range("2024-01-01", periods=40)
    table["y"] = np.log(table.a) + random.normal(size=40)
    table.to_csv("d.csv", index=False)
    return table


def run(flags, task="regress", source="d.csv"):
    return mlcli(f"{task} {source} {flags} --no-plots --format json").json


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("log(a) - 2^2 * sqrt(log.b)", lambda t: np.log(t.a) - 4 * t["log.b"] ** 0.5),
        (
            "abs(-a) / exp(`unit price` % 2) + 1e-1",
            lambda t: t.a / np.exp(t["unit price"] % 2) + 0.1,
        ),
        ("a * (kind = 'Q' or not a > 3)", lambda t: t.a * ((t.kind == "Q") | (t.a <= 3))),
        ("a * (day >= '2024-01-20')", lambda t: t.a * (t.day >= "2024-01-20")),
    ],
)
def test_a_derived_feature_is_fitted_and_derived_again_by_predict(table, formula, expected):
    run(f'--derive "z={formula}" --derive w=z+1 --features w')
    table.drop(columns="y").to_csv("new.csv", index=False)
    X = expected(table).to_frame()
    predicted = [float(row["predicted"]) for row in records(mlcli("predict outputs/d new.csv").out)]
    np.testing.assert_allclose(predicted, LinearRegression().fit(X, table.y).predict(X))
    write("other.csv", "b\n1\n")
    assert "w=z+1" in mlcli("predict outputs/d other.csv", code=2).err


def test_a_derived_target_takes_its_inputs_out_of_the_features(table):
    data = run("--derive high=y>1 --derive twice=2*y -t high --ignore day", "classify")["data"]
    assert pd.read_csv("outputs/d/predictions.csv").actual.tolist() == (table.y > 1).tolist()
    assert data["features"] == ["a", "log.b", "unit price", "kind"]
    table.drop(columns="y").to_csv("new.csv", index=False)
    assert len(records(mlcli("predict outputs/d new.csv").out)) == 40
    assert run("", "classify", "outputs/d/config.yaml")["data"] == data


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("z=__import__('os').getcwd()", "not a formula"),
        ("z=[a for a in a]", "not a formula"),
        ("z=log(a, 2)", "not a formula"),
        ("z=1 < a < 2", "not a formula"),
        ("z='x' * a", "not a formula"),
        ("z=" + "-" * 400 + "a", "not a formula"),
        ("z=9^9^9^9 + a", "undefined"),
        ("z=log(a - 100)", "line 2: 'log(a - 100)' is undefined"),
        ("z=kind + 1", "'P' is not a number"),
        ("z=kind > 'P'", "no order"),
        ("z=aa", "unknown column"),
        ("a=a+1", "new name"),
        ("a>=1", "NAME=FORMULA"),
    ],
)
def test_bad_formulas(table, written, message):
    assert message in mlcli(["regress", "d.csv", "--derive", written], code=2).err


@pytest.mark.parametrize("rows", ["31..", "day > '2024-01-30'"])
def test_test_rows(table, rows):
    (model,) = run(f'--features a --test-rows "{rows}"')["models"]
    X, y = table[["a"]], table.y
    expected = LinearRegression().fit(X[:30], y[:30]).score(X[30:], y[30:])
    assert model["metrics"]["test"]["r2"] == pytest.approx(expected)
    assert "both sides" in mlcli(f'regress d.csv --test-rows "{rows}" --group kind', code=2).err


def test_a_range_of_test_rows_may_end_in_a_row_that_is_dropped(table):
    table.assign(y=table.y[:39]).to_csv("d.csv", index=False)
    data = run("--features a --test-rows 31..40")["data"]
    assert (data["train_rows"], data["test_rows"]) == (30, 9)
    assert "the rows are 1..40" in mlcli("regress d.csv --test-rows 31..41", code=2).err


def test_dropped_gaps_and_dummies(table):
    table.loc[[3, 8], "a"] = np.nan
    table.to_csv("d.csv", index=False)
    settings = "--set preprocess.gaps=drop --set preprocess.encode=dummy"
    document = run(f"--features a,kind -m ridge -p alpha=20 {settings}")
    whole = table.dropna()
    X = pd.get_dummies(whole[["a", "kind"]], drop_first=True)
    expected = make_pipeline(StandardScaler(), Ridge(20)).fit(X, whole.y).score(X, whole.y)
    assert document["models"][0]["metrics"]["train"]["r2"] == pytest.approx(expected)
    assert "Dropped 2 rows of d with a gap." in document["notes"]


def test_a_textbook_table(table):
    flags = "-t mpg --derive 'x=log(horsepower)' --features x"
    fitted = run(flags, source="ISLR::Auto")["models"][0]["fitted"]
    line = fitted["intercept"], fitted["coefficients"]["x"]
    assert line == pytest.approx((108.6997, -18.58218), rel=1e-6)  # statsmodels' values
    assert run("", source="outputs/Auto/config.yaml")["models"][0]["fitted"] == fitted
    assert "Did you mean 'Auto'" in mlcli("regress ISLR::Autos", code=2).err
