"""What a first-time user meets: notes, tables and refusals that must say the right thing."""

from pathlib import Path

import openpyxl
import pytest

from tests.cli_support import mlcli, records, write


@pytest.mark.parametrize("task", ["regress", "cluster", "reduce"])
def test_one_row_is_not_fitted(task):
    write("one.csv", "x,y\n1,2\n")
    assert "only 1 row" in mlcli(f"{task} one.csv", code=2).err


def test_folds_leave_two_rows_to_fit():
    write("two.csv", "x,y\n1,2\n2,5\n")
    assert "single row" in mlcli("regress two.csv --cv 2", code=2).err


def test_a_picture_of_the_data_imputes_nothing():
    notes = mlcli("plot penguins --plot histograms").err
    assert "8 missing numbers" in notes and "impute" not in notes


def test_a_preview_starts_from_the_cells_as_written():
    write("d.csv", "size,n,price\nM,1,2.5\nL,3,4\n")
    write("c.yaml", "task: prepare\ndata: {source: d.csv, ordinal: {size: {M: 1, L: 2}}}")
    lines = [line.split() for line in mlcli("prepare c.yaml").out.splitlines()]
    assert lines.index(["L", "3", "4.0000"]) < lines.index(["2", "3", "4.0000"])


def test_an_error_on_a_cover_page_names_the_other_sheets():
    book = openpyxl.Workbook()
    book.active.append(["Quarterly report"])
    book.create_sheet("Sales").append(["x", "y"])
    book.save("d.xlsx")
    assert "not 'Sales' (--sheet)" in mlcli("regress d.xlsx -t y", code=2).err


def test_a_requirement_on_a_named_model_says_which():
    flags = "--require 'models[\"knn\"].rank >= 1' --require 'models[-1].rank >= 1'"
    ended = mlcli(f"classify iris -m knn -m tree --no-plots --format json {flags}")
    assert [each["model"] for each in ended.json["requirements"]] == ["knn", "tree"]


def test_divergence_is_traced_to_an_unscaled_feature():
    command = "regress housing -m gradient-descent -p learning_rate=5 --no-plots"
    assert "'area' reaches 4478" in mlcli(f"{command} --scale none", code=3).err
    assert "unscaled" not in mlcli(command, code=3).err


def test_a_slow_config_is_stopped_and_the_next_runs():
    slow = "{name: gradient-descent, params: {learning_rate: 1e-12, max_iter: 10000000, tol: 0}}"
    write("all/a.yaml", f"task: regress\ndata: housing\nrepeats: 100\nmodels: [{slow}]")
    write("all/b.yaml", "task: classify\ndata: iris\nname: a")
    rows = records(
        mlcli("run all --no-plots -j 1 --timeout 3 --format csv --junit j.xml", code=3).out
    )
    assert [(row["run"], row["status"]) for row in rows] == [("a", "failed"), ("b: a", "passed")]
    assert "--timeout" in rows[0]["problems"]
    assert 'a.yaml" time="3.000"' in Path("j.xml").read_text()


def test_a_totals_row_is_neither_predicted_nor_scored():
    rows = "".join(f"{grade},{x},{2 * x}\n" for x, grade in enumerate(["poor", "average"] * 4))
    write("d.csv", f"grade,x,y\n{rows}")
    mlcli("regress d.csv --no-plots -o run")
    for last, predicted in (("Total,6,99", 3), ("average,4,8", 4)):
        write("new.csv", f"grade,x,y\npoor,1,2\npoor,2,4\npoor,3,6\n{last}\n")
        ended = mlcli("predict run new.csv")
        assert len(records(ended.out)) == predicted
        assert ("Skipped the last row" in ended.err) == (predicted == 3)


def test_a_model_option_given_as_a_flag_is_pointed_to_param():
    assert "-p learning_rate=" in mlcli("regress housing --learning-rate 0.1", code=2).err
    assert "--seed" in mlcli("regress housing --sead 1", code=2).err


def test_notes_and_regions_follow_the_chosen_metric():
    rows = "".join(f"{n % 7},{n % 5},{'rare' if n % 12 == 0 else 'usual'}\n" for n in range(120))
    write("d.csv", "a,b,y\n" + rows)
    assert "accuracy flatters" in mlcli("classify d.csv --no-plots").err
    notes = mlcli(
        "classify d.csv --metric balanced_accuracy --plot regions --image-format svg -o run"
    ).err
    assert "imbalanced" in notes and "accuracy flatters" not in notes
    assert "CV balanced accuracy 0.500" in next(Path("run").glob("regions*.svg")).read_text()
