"""The rules of a run's folder: what it holds, when it is reused, and what it never harms."""

import json
import os
from pathlib import Path

import pytest

from tests.cli_support import REPOSITORY, can_link, files_in, finish, mlcli, records, start, write

HOUSING = (REPOSITORY / "datasets/housing.csv").read_text()
TREE = "regress housing -m tree --no-plots -q"
needs_links = pytest.mark.skipif(not can_link(), reason="needs symbolic links")


def test_the_folder_holds_what_metrics_json_lists():
    ended = mlcli("classify iris --no-plots --format json")
    folder = Path(ended.json["out"])
    assert (folder / "metrics.json").read_text() == ended.out
    assert ended.json["files"] == sorted(path.name for path in folder.glob("[!.]*"))
    assert {"metrics.csv", "config.yaml", "predictions.csv", "history.csv"} < {*ended.json["files"]}
    rows = records((folder / "predictions.csv").read_text())
    assert [int(row["row"]) for row in rows] == list(range(1, 151))
    errors = sum(row["actual"] != row["predicted"] for row in rows)
    assert errors == ended.json["models"][0]["metrics"]["cv"]["errors"] > 0


def test_the_same_experiment_reuses_its_folder_and_another_takes_the_next():
    commands = [TREE, f"{TREE} --seed 1", f"{TREE} -j 1", f"{TREE} --seed 2", f"{TREE} --seed 1"]
    names = [mlcli(command).folder.name for command in commands]
    assert names == ["housing", "housing-2", "housing", "housing-3", "housing-2"]


@needs_links
def test_latest_links_to_the_newest_run():
    for seed in (0, 1, 0):
        folder = mlcli(f"{TREE} --seed {seed}").folder
        assert Path("outputs/latest").resolve() == folder.resolve()


def test_changed_data_takes_a_new_folder():
    write("h.csv", HOUSING)
    first = mlcli("regress h.csv -m tree --no-plots").folder
    write("h.csv", HOUSING + "1000,2,200000\n")
    assert mlcli("regress h.csv -m tree --no-plots").folder != first


def test_a_folder_of_the_users_or_an_edited_run_is_passed_over():
    write("outputs/housing/notes.txt", "mine")
    write(mlcli(TREE).folder / "predictions.csv", "edited")
    before = files_in("outputs/housing"), files_in("outputs/housing-2")
    assert mlcli(TREE).folder.name == "housing-3"
    assert (files_in("outputs/housing"), files_in("outputs/housing-2")) == before


@pytest.mark.parametrize("name", ["latest", "Latest", "index.html"])
def test_a_run_cannot_take_a_reserved_name(name):
    assert mlcli(f"{TREE} --set name={name}").folder.name == f"{name}-2"


def test_out_replaces_the_earlier_run_and_nothing_else():
    mlcli("classify iris --no-plots -o mine")
    write("mine/notes.txt", "notes")
    write("mine/drafts/a.csv", "a")
    write("mine/classes.csv", "edited, so now the user's")
    listed = mlcli(f"{TREE} -o mine --format json").json["files"]
    theirs = {"notes.txt", "drafts/a.csv", "classes.csv"}
    assert set(files_in("mine")) == {*listed, ".mlcli.json", *theirs}
    assert Path("mine/classes.csv").read_text() == "edited, so now the user's"


@pytest.mark.parametrize("name", ["metrics.json", "config.yaml", "predictions.csv", "folds.csv"])
def test_out_refuses_to_overwrite_a_file_of_the_users(name):
    write(f"mine/{name}", "mine")
    assert name in mlcli(f"{TREE} -o mine", code=2).err
    assert files_in("mine") == {name: b"mine"}


@needs_links
def test_out_does_not_write_through_a_link():
    mlcli(f"{TREE} -o run")
    target = Path("run/predictions.csv").rename("kept.csv")
    Path("run/predictions.csv").symlink_to(target.resolve())
    before = files_in(".")
    mlcli(f"{TREE} --seed 1 -o run", code=2)
    assert files_in(".") == before


def test_out_spares_an_input_even_if_mlcli_wrote_it():
    mlcli("prepare housing --test-size 0.3 -o work")
    inputs = {name: Path("work", name).read_bytes() for name in ("train.csv", "test.csv")}
    assert "input" in mlcli("prepare work/train.csv --test-size 0.3 -o work", code=2).err
    mlcli("regress work/train.csv --test work/test.csv -m tree --no-plots -o work")
    mlcli(f"{TREE} -o work")
    assert inputs.items() < files_in("work").items()


def test_out_may_be_the_working_folder_but_not_a_file():
    write("h.csv", HOUSING)
    for seed in (0, 1):
        mlcli(f"regress h.csv -m tree --no-plots -o . --seed {seed}")
    assert "not a folder" in mlcli(f"{TREE} -o h.csv", code=2).err
    assert Path("h.csv").read_text() == HOUSING


def test_a_manifest_cannot_reach_outside_its_folder():
    mlcli(f"{TREE} -o run")
    outside = write("precious.txt", "precious")
    change = {"identity": "x", "files": {}, "obsolete": ["../precious.txt", str(outside.resolve())]}
    write("run/.mlcli-pending/.mlcli.json", json.dumps(change))
    mlcli("predict run housing")
    assert outside.read_text() == "precious"


def test_six_runs_started_together_get_six_folders():
    processes = [start(f"{TREE} --seed {seed}") for seed in range(6)]
    folders = [finish(process).folder for process in processes]
    expected = {"housing", *(f"housing-{number}" for number in range(2, 7))}
    assert {folder.name for folder in folders} == expected
    assert set(os.listdir("outputs")) - {"latest"} == expected  # noqa: PTH208
    for seed, folder in enumerate(folders):
        saved = json.loads((folder / "metrics.json").read_text())
        assert (saved["config"]["seed"], saved["out"]) == (seed, str(folder))
