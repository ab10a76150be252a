"""Faults of real tables, each as a small file of the same kind, through the command line."""

import json
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from tests.cli_support import mlcli, records, write

A, B, NOISE = np.random.default_rng(0).normal(size=(3, 80)).round(2)
PASSED = A + 0.7 * NOISE > 0
PRICE = (50 + 9 * A + NOISE).round(2)
STEPS = np.arange(80)


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name="t.csv", **columns):
    pd.DataFrame(columns).to_csv(name, index=False)


def run(command):
    """The record of a run, which is saved as `run`, and all that it printed."""
    ended = mlcli(f"{command} --no-plots -o run")
    return json.loads(Path("run/metrics.json").read_text()), ended.out + ended.err


def refusal(command, stdin=""):
    return " ".join(mlcli(command, stdin=stdin, code=2).err.split())


def predicted(text, flags=""):
    return [
        float(row["predicted"]) for row in records(mlcli(f"predict run - {flags}", stdin=text).out)
    ]


def r2_in(printed):
    return float(printed.split(" r2 ", 1)[1].split()[0])


def test_day_first_dates_give_the_trend_and_the_weekday():
    days = [date(2021, 3, 1) + timedelta(n) for n in range(160)]
    sales = [0.05 * n + 12 * (day.weekday() > 4) for n, day in enumerate(days)]
    save(day=[f"{day:%d/%m/%y}" for day in days], sales=sales + np.append(A, B))
    assert r2_in(run("regress t.csv")[1]) > 0.9  # the noise is 3% of the variance


def test_day_first_dates_order_a_walk():
    days = [f"{date(2021, 3, 1) + timedelta(n):%d/%m/%y}" for n in range(80)]
    save(day=days, oil=B.cumsum(), price=A.cumsum())
    record, printed = run("regress t.csv")
    assert record["data"]["time"] == "day" and record["data"]["features"] == ["day", "oil"]
    assert "--time none" in " ".join(printed.split())
    assert predicted("day,oil\n02/03/21,0\n") == predicted("day,oil\n2021-03-02,0\n")
    printed = run("regress t.csv -m forest")[1]
    last_known = float(printed.split("last known ", 1)[1].split(")")[0])
    assert r2_in(printed) < last_known  # nothing forecasts a walk better, but shuffling seems to
    record, printed = run("regress t.csv -m forest --time none")
    assert record["data"]["time"] is None and r2_in(printed) > last_known


@pytest.mark.parametrize(
    ("command", "copy", "y"),
    [
        ("classify", np.where(PASSED, "pass", "fail"), PASSED),
        ("classify", np.where(PASSED, B, np.nan), PASSED),
        ("regress", PRICE * 100, PRICE),
        ("regress", PRICE * 1.8 + 32, PRICE),
        ("regress", np.log(PRICE).round(6), PRICE),
    ],
)
def test_a_copy_of_the_target_is_left_out(command, copy, y):
    save(score=A, outcome=copy, y=y)
    assert run(f"{command} t.csv")[0]["data"]["ignored"] == {"outcome": "copy of the target"}
    assert run(f"{command} t.csv --features score,outcome")[0]["data"]["ignored"] == {}


@pytest.mark.parametrize(
    ("command", "x", "y"),
    [
        ("regress", A, 2 * A + 1),
        ("classify", A, A > 0),
        ("classify", np.where(PASSED ^ (STEPS % 8 == 0), A, np.nan), PASSED),
    ],
)
def test_a_strong_feature_is_no_copy(command, x, y):
    save(x=x, b=B, y=y)
    assert run(f"{command} t.csv")[0]["data"]["features"] == ["x", "b"]


def test_a_test_file_of_training_rows():
    frame = pd.DataFrame({"a": A, "b": B, "y": PASSED})
    frame[:60].to_csv("t.csv", index=False)
    frame[25::-1].to_csv("copy.csv", index=False)
    frame[55:].to_csv("some.csv", index=False)
    assert "26 of the 26 test rows" in refusal("classify t.csv --test copy.csv")
    assert "5 of the 25 test rows" in run("classify t.csv --test some.csv")[1]
    pd.concat([frame, frame]).to_csv("twice.csv", index=False)
    assert "26 of the 26 test rows" in refusal("classify twice.csv --test copy.csv")


def test_rows_of_a_few_categories_repeat_by_chance():
    frame = pd.DataFrame(
        np.random.default_rng(0).choice(["p", "q"], (300, 7)), columns=[*"abcdefy"]
    )
    frame[:200].to_csv("t.csv", index=False)
    frame[200:].to_csv("fresh.csv", index=False)
    assert "training row" not in run("classify t.csv --test fresh.csv")[1]
    assert "200 of the 200" in refusal("classify t.csv --test t.csv")


def test_labels_match_between_files_or_are_refused():
    save(score=A, passed=PASSED)
    save("upper.csv", score=[9, -9], passed=["TRUE", "FALSE"])
    save("dotted.csv", score=[9, -9], passed=["True.", "False."])
    run("classify t.csv")
    assert "accuracy 1" in mlcli("predict run upper.csv").err
    message = refusal("classify t.csv --test dotted.csv")
    assert "'False.', 'True.'" in message and "'False', 'True'" in message


def test_labels_typed_by_hand_are_merged():
    meals = ["Dinner", "lunch", "DINNER", "Lunch", "dinner", "LUNCH"] * 10
    save(meal=meals, bill=np.tile([35, 15], 30) + NOISE[:60])
    run("regress t.csv")
    means = [35 + NOISE[:60:2].mean(), 15 + NOISE[1:60:2].mean()]
    assert predicted("meal\nDINNER\nLunch\n") == pytest.approx(means)
    save(a=A, y=["1", "no", "1.0", "No", "1", "no", "1", "no"] * 10)
    assert run("classify t.csv")[0]["data"]["classes"] == ["1", "no"]


@pytest.mark.parametrize(("unit", "other"), [("%", ""), (" kg", " g"), ("€", "$"), ("", "%")])
def test_new_rows_keep_to_the_unit(unit, other):
    save(x=[f"{n}{unit}" for n in STEPS], y=[f"{2 * n + 1}{unit}" for n in STEPS])
    run("regress t.csv")
    assert predicted(f"x\n50{unit}\n") == pytest.approx([1.01 if unit == "%" else 101])
    assert "another unit" in refusal("predict run -", f"x\n50{other}\n")
    assert "column 'y'" in refusal("predict run -", f"x,y\n50{unit},9{other}\n")


@pytest.mark.parametrize("grams", [STEPS % 2 == 1, STEPS > 60])
def test_a_mix_of_units_is_refused(grams):
    save(mass=[f"{n} {'g' if small else 'kg'}" for n, small in enumerate(grams)], y=A)
    assert "is not a number of kg" in refusal("regress t.csv")


def test_number_style_is_settled_on_all_rows_and_saved():
    rows = [f"{n % 5};{n % 900};{n % 7}\n" for n in range(1099)] + ["1;1.101;3\n"]
    for order in (rows, rows[::-1]):
        write("t.csv", "rooms;price;y\n" + "".join(order))
        assert "'1.101' may have a decimal mark" in refusal("regress t.csv")
    write("t.csv", "x;y\n" + "".join(f"{n}.000,5;{n}\n" for n in range(1, 30)))
    run("regress t.csv")
    assert predicted("x\n7.000\n") == pytest.approx([6.9995])


def test_a_cell_too_large_is_named():
    marker = "-1.7976931348623157e308"
    save("clean.csv", a=A, y=PRICE)
    run("regress clean.csv")
    for column, cells in (
        ("y", {"a": A, "y": [marker, *B[1:]]}),
        ("a", {"a": [marker, *A[1:]], "y": B}),
    ):
        save(**cells)
        for command in ("regress t.csv", "regress clean.csv --test t.csv", "predict run t.csv"):
            assert f"line 2, column '{column}': '{marker}'" in refusal(command)
    assert run(f"regress t.csv --missing={marker}")[0]["data"]["rows"] == 80


def test_a_workbook_as_people_lay_it_out():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append(["Sales by region"])
    sheet.merge_cells("A1:D1")
    sheet.append(["region", "took", "sum", "sales"])
    for row in range(30):
        region = None if row % 10 else ["north", "south", "west"][row // 10]
        sheet.append([region, timedelta(hours=row % 7 * 6), "=1+1", row // 10 * 100 + row % 7 * 6])
    for top in (3, 13, 23):
        sheet.merge_cells(f"A{top}:A{top + 9}")
    sheet.row_dimensions[5].hidden = sheet.column_dimensions["B"].hidden = True
    book.save("t.xlsx")
    printed = " ".join(run("regress t.xlsx")[1].split())
    assert predicted("region,took\nsouth,30\n") == pytest.approx([130])
    assert "column B, row 5" in printed and "no saved value are gaps: C3, C4" in printed


def test_repeated_names_are_numbered():
    rows = "".join(f"{a},{b},{a + 10 * b:.2f}\n" for a, b in zip(A, B, strict=True))
    write("t.csv", "length,length,y\n" + rows)
    record, printed = run("regress t.csv")
    assert record["data"]["features"] == ["length", "length_2"] and "numbered" in printed
    assert predicted("length,length\n1,2\n") == pytest.approx([21])
    write("t.csv", "length,width,y\n" + rows)
    run("regress t.csv")
    assert "several columns" in refusal("predict run -", "length,width,length\n1,2,3\n")


def test_predict_reads_one_column_with_spaces_in_the_trained_encoding():
    Path("t.csv").write_bytes(("home town,y\n" + "São Paulo,1\nNew York,3\n" * 9).encode("cp1252"))
    run("regress t.csv --encoding cp1252")
    new = "home town\nSão Paulo\nNew York\n"
    assert predicted(new.encode("cp1252")) == pytest.approx([1, 3])
    assert "seems to be UTF-8" in refusal("predict run -", new)
    assert predicted(new, "--encoding utf-8") == pytest.approx([1, 3])


def test_text_with_many_levels_is_a_category(load):
    rows = "".join(f"shop {n * 7 % 1500},{n % 13}\n" for n in range(10_000))
    assert len(load("shop,y\n" + rows, "number").schema.features[0].levels) == 1500
