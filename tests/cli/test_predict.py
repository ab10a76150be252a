import gc
import io
import re
import weakref
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from mlcli.pipeline.pipeline import Pipeline
from tests.cli_support import files_in, mlcli, records, write


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 60)).round(3)
    frame = pd.DataFrame({"id": [f"{at:04}" for at in range(60)], "a": a, "b": b})
    frame["town"] = rng.choice(["north", "south"], 60)
    frame["y"] = (2 * a - b + rng.normal(size=60)).round(3)
    frame.to_csv("old.csv", index=False)
    mlcli("regress old.csv -m linear -m tree --no-plots -o run")
    return frame


def predicted(text, *flags):
    ended = mlcli(["predict", "run", "-", *flags], stdin=text)
    return pd.read_csv(io.StringIO(ended.out), dtype={"id": str}), ended.err


def scores(note):
    return {name: float(at) for name, at in re.findall(r"(\w+) ([-\d.]+)[,.]\s", note)}


def test_columns_match_by_name_and_rows_keep_their_order_and_identifiers(table):
    design = np.c_[np.ones(60), table.a, table.b, table.town == "north"]
    expected = design @ np.linalg.lstsq(design, table.y)[0]
    shuffled = table.sample(frac=1, random_state=0).assign(extra="x")
    new = shuffled[["extra", "town", "b", "id", "a"]].rename(columns={"a": " A "})
    output, notes = predicted(new.to_csv(index=False, sep=";"))
    assert list(output) == ["row", "predicted", "id"]
    assert output.id.tolist() == shuffled.id.tolist()
    assert output.predicted.to_numpy() == pytest.approx(expected[shuffled.index])
    assert "r2" not in notes


def test_a_missing_column_is_named(table):
    ended = mlcli("predict run -", stdin=table.drop(columns="town").to_csv(index=False), code=2)
    assert "'town'" in ended.err
    assert ended.out == ""


def test_another_model_can_be_chosen(table):
    output, _ = predicted(table.to_csv(index=False), "-m", "tree")
    assert output.predicted.to_numpy() == pytest.approx(table.y)  # a full tree knows its rows
    assert "'tree'" in mlcli("predict run old.csv -m tre", code=2).err


def test_a_model_needs_only_its_own_features(table):
    write("own.yaml", "data: old.csv\nmodels: [{name: linear, features: [b]}, tree]")
    mlcli("regress own.yaml --no-plots -o run")
    output, _ = predicted("b\n0\n1\n", "-m", "linear")
    slope, intercept = np.polyfit(table.b, table.y, 1)
    assert output.predicted.tolist() == pytest.approx([intercept, intercept + slope])


def test_a_long_file_is_read_in_chunks_and_scored_as_a_whole(table, monkeypatch):
    sizes, predict = [], Pipeline.predict
    monkeypatch.setattr("mlcli.data.sources.csv.source.PIECES_IN_A_CHUNK", 1)
    monkeypatch.setattr(Pipeline, "predict", lambda at, X: sizes.append(len(X)) or predict(at, X))
    once, _ = predicted(table.to_csv(index=False))
    long = pd.concat([table] * 500).assign(padding="x" * 300).reset_index(drop=True)
    long.loc[::7, "y"] = np.nan
    output, note = predicted(long.to_csv(index=False))
    assert len(sizes) > 2
    assert output.row.tolist() == list(range(1, 30_001))
    assert output.predicted.to_numpy() == pytest.approx(np.tile(once.predicted, 500), rel=1e-12)
    known = output.dropna()
    assert f"on {len(known):,} rows" in note
    assert scores(note) == pytest.approx(
        {
            "r2": metrics.r2_score(known.actual, known.predicted),
            "rmse": metrics.root_mean_squared_error(known.actual, known.predicted),
            "mae": metrics.mean_absolute_error(known.actual, known.predicted),
        },
        abs=5e-5,
    )


def test_earlier_chunks_are_let_go(table, monkeypatch):
    chunks, held, predict = [], [], Pipeline.predict

    def watch(pipeline, X):
        chunks.append(weakref.ref(X if X.base is None else X.base))
        held.append(sum(chunk() is not None for chunk in chunks))
        return predict(pipeline, X)

    monkeypatch.setattr("mlcli.data.sources.csv.source.PIECES_IN_A_CHUNK", 1)
    monkeypatch.setattr(Pipeline, "predict", watch)
    text = pd.concat([table] * 400).assign(padding="x" * 1000).to_csv(index=False)
    gc.disable()  # as it nearly is in the real process
    try:
        predicted(text)
    finally:
        gc.enable()
    assert len(chunks) > 4
    assert max(held) <= 2


def test_classes_are_scored_with_one_that_training_never_had(table):
    table["y"] = np.where(table.y > 1, "high", "low")
    table.to_csv("old.csv", index=False)
    mlcli("classify old.csv --no-plots -o run")
    table.loc[:4, "y"] = "unheard"
    output, note = predicted(table.to_csv(index=False))
    assert output.actual.tolist() == table.y.tolist()
    assert (output.p_high + output.p_low).to_numpy() == pytest.approx(1, abs=1e-6)
    precision = metrics.precision_score(output.actual == "high", output.predicted == "high")
    assert scores(note)["precision"] == pytest.approx(precision, abs=5e-5)
    assert scores(note)["errors"] == (output.actual != output.predicted).sum()


def test_out_needs_force_and_never_replaces_the_input(table):
    printed = mlcli("predict run old.csv").out
    assert mlcli("predict run old.csv --out new/p.csv -q") == (0, "", "")
    assert Path("new/p.csv").read_text() == printed
    write("new/p.csv", "mine").chmod(0o600)
    private = Path("new/p.csv").stat().st_mode
    write("bad.csv", "a,b,town\n1,2,north\n3,oops,south\n")
    before = files_in(".")
    assert "--force" in mlcli("predict run old.csv --out new/p.csv", code=2).err
    assert "input" in mlcli("predict run old.csv --out new/../old.csv --force", code=2).err
    assert "oops" in mlcli("predict run bad.csv --out new/p.csv --force", code=2).err
    assert files_in(".") == before
    mlcli("predict run old.csv --out new/p.csv --force")
    assert Path("new/p.csv").read_text() == printed
    assert Path("new/p.csv").stat().st_mode == private


def test_a_prepared_run_transforms_new_rows(table):
    mlcli("prepare old.csv -t y -o run")
    ended = mlcli("predict run -", stdin="a,b,town\n1,,south\n")
    assert "1 missing value" in ended.err
    row = records(ended.out)[0]
    assert float(row["a"]) == pytest.approx((1 - table.a.mean()) / table.a.std(ddof=0))
    assert float(row["b"]) == pytest.approx(0, abs=1e-12)


def test_a_misspelt_run_gets_a_suggestion():
    mlcli("regress housing -m tree --no-plots")
    assert str(Path("outputs/housing")) in mlcli("predict outputs/housng housing", code=2).err
    assert "not a run" in mlcli("predict . housing", code=2).err
