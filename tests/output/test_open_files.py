"""Files that another program has open, as Excel has a CSV file, and folders that a run holds."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from mlcli.output.draft import Draft
from mlcli.output.locks import locked
from tests.cli_support import files_in, mlcli, mlcli_process, write

TREE = "regress housing -m tree --no-plots -q"
windows_only = pytest.mark.skipif(sys.platform != "win32", reason="open files can be replaced")


def test_a_lock_keeps_others_out_until_it_is_let_go():
    Path("shared").mkdir()
    with locked(Path("shared")) as first, locked(Path("shared").resolve(), wait=False) as second:
        assert (first, second) == (True, False)
    with locked(Path("shared"), wait=False) as third:
        assert third
    assert files_in(".") == {}


def test_an_old_draft_is_removed_unless_its_run_is_alive():
    old, fresh = (write(f"outputs/.mlcli-draft-{name}/a.csv", "a").parent for name in "ab")
    with Draft(Path("outputs")) as alive:
        for folder in (old, alive.path):
            os.utime(folder, (0, 0))
        mlcli_process(TREE)
        assert (old.exists(), fresh.exists(), alive.path.exists()) == (False, True, True)


@windows_only
def test_a_rerun_passes_over_a_folder_with_an_open_file():
    folder = mlcli(TREE).folder
    before = files_in(folder)
    with (folder / "predictions.csv").open():
        assert mlcli(TREE).folder.name == "housing-2"
        assert mlcli("predict housing housing").out.count("\n") == 48
    assert files_in(folder) == before
    assert mlcli(TREE).folder == folder


@windows_only
@pytest.mark.parametrize("name", ["predictions.csv", "classes.csv"], ids=["replaced", "removed"])
def test_out_changes_nothing_while_a_file_is_open(name):
    mlcli("classify iris -m tree --no-plots -o run")
    before = files_in(".")
    with Path("run", name).open():
        complaint = mlcli(f"{TREE} -o run", code=2).err
    assert name in complaint
    assert "open in another program" in complaint
    assert files_in(".") == before


@windows_only
def test_predict_names_the_open_file_that_it_cannot_replace():
    mlcli(TREE)
    with write("new.csv", "mine").open():
        assert "new.csv" in mlcli("predict housing housing -o new.csv --force", code=2).err
    assert Path("new.csv").read_text() == "mine"


@windows_only
def test_a_file_that_is_open_only_briefly_is_waited_for():
    mlcli(f"{TREE} -o run")
    with Path("run/predictions.csv").open() as file, pytest.MonkeyPatch.context() as patch:
        patch.setattr("mlcli.output.locks.time.sleep", lambda seconds: file.close())
        mlcli(f"{TREE} --seed 1 -o run")
        assert file.closed


@windows_only
def test_a_replacement_that_an_open_file_holds_up_blocks_no_command():
    folder = mlcli(TREE).folder
    earlier = mlcli("predict housing housing").out
    later = files_in(mlcli("regress housing -m knn --no-plots -q -o later").folder)
    shutil.copytree("later", folder / ".mlcli-pending")
    with (folder / "predictions.csv").open():
        assert mlcli("predict housing housing").out == earlier
        assert mlcli(f"{TREE} --seed 1").folder.name == "housing-2"
    assert mlcli("predict housing housing").out != earlier
    assert later.items() <= files_in(folder).items()
