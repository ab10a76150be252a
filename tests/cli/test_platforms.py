"""What differs between systems: shells, encodings, pipes, drives and names. See .ci/windows."""

import codecs
import html
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
import pytest

from mlcli.cli.commands.catalogue import COMMANDS
from mlcli.cli.supervisor import explain
from mlcli.output.draft import write_whole
from tests.cli_support import REPOSITORY, files_in, finish, mlcli, mlcli_process, start, write

TREE = "task: classify\ndata: iris\nmodels: [tree]\n"
BIRDS = "bill,kind\n" + "".join(f"{at},{'Adélie' if at < 10 else '北京'}\n" for at in range(20))
windows_only = pytest.mark.skipif(sys.platform != "win32", reason="only Windows has this")


def run_names(command):
    return [run["name"] for run in mlcli(f"{command} --no-plots --format json").json["runs"]]


def test_wildcards_are_expanded_in_paths_and_not_in_options():
    for name in ("subs[1]/b.yaml", "subs[1]/a.yaml", "subs[1]/notes.txt", "name=expanded"):
        write(name, TREE)
    assert run_names("run subs[1]/*.yaml") == ["a", "b"]
    assert len(mlcli("compare outputs/? --format json").json["runs"]) == 2
    assert run_names("run subs[1]/a.y?ml --set name=*") == ["a: *"]
    assert "*.yml" in mlcli("run *.yml", code=2).err


def test_examples_use_the_quotes_that_cmd_knows_too():
    pages = [path.read_text("utf-8") for path in (REPOSITORY / "docs").glob("*.md")]
    helps = [mlcli(f"{name} --help").out for name in COMMANDS]
    assert re.findall(r"(?<![\w-])--?[a-z][a-z-]* '.*", "\n".join(pages + helps)) == []


def test_the_systems_shell_can_run_the_reports_command():
    mlcli("classify iris -m tree --plot confusion --dpi 30 -o 'R&D runs'")
    page = Path("R&D runs/report.html").read_text("utf-8")
    typed = html.unescape(re.search(r"<pre>(mlcli .*)</pre>", page)[1])
    environment = os.environ | {"PYTHONPATH": str(REPOSITORY)}
    line = f'"{sys.executable}" -m {typed} --no-plots -o again'
    subprocess.run(line, shell=True, env=environment, check=True, capture_output=True)
    assert files_in("again")["metrics.csv"] == files_in("R&D runs")["metrics.csv"]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-8"])
def test_a_config_with_a_byte_order_mark_is_read(encoding):
    text = f"{TREE}name: Adélie\n".replace("\n", "\r\n")
    Path("c.yaml").write_bytes(f"\ufeff{text}".encode(encoding))
    assert run_names("run c.yaml") == ["c: Adélie"]
    assert mlcli("show c.yaml").out == text


def test_a_config_cut_off_within_a_letter_is_refused():
    Path("c.yaml").write_bytes(TREE.encode("utf-16")[:-1])
    assert "Save it as UTF-8" in mlcli("classify c.yaml", code=2).err


def test_only_saved_tables_with_letters_beyond_ascii_are_marked_for_excel():
    write("birds.csv", BIRDS)
    folder = mlcli("classify birds.csv -m tree --no-plots").folder
    mlcli("predict birds birds.csv -o new.csv")
    printed = mlcli("predict birds birds.csv").out
    assert printed.startswith("row,")
    assert Path("new.csv").read_bytes() == printed.encode("utf-8-sig")
    assert (folder / "metrics.csv").read_bytes().isascii()
    for name, content in files_in(folder).items():
        marked = name.endswith(".csv") and not content.removeprefix(codecs.BOM_UTF8).isascii()
        assert content.startswith(codecs.BOM_UTF8) == marked
    saved = pd.read_csv(folder / "predictions.csv")
    assert (saved.columns[0], set(saved["actual"])) == ("row", {"Adélie", "北京"})
    assert mlcli("show new.csv --format json").json["columns"][0]["column"] == "row"


def test_a_letter_late_in_a_long_table_marks_its_start():
    pieces = [b"name\n", b"", b"Gentoo\n", "Adélie\n".encode(), b"Chinstrap\n"]
    write_whole(Path("names.csv"), iter(pieces), csv=True)
    assert files_in(".") == {"names.csv": codecs.BOM_UTF8 + b"".join(pieces)}


def test_redirected_tables_and_messages_are_utf8():
    write("birds.csv", BIRDS)
    usual = {"PYTHONIOENCODING": None, "PYTHONUTF8": None}
    printed = mlcli_process("classify birds.csv -m tree --no-plots", env=usual).out
    assert all(text in printed for text in ("Adélie", "北京", "───"))
    assert "\r" not in printed
    assert "北京" in mlcli_process("classify birds.csv -t 北京", env=usual, code=2).err


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("predict housing housing", 0),
        ("list", 0),
        ("classify --help", 0),
        ("regress housing -m tree --no-plots --require 'cv.r2 > 1'", 1),
    ],
)
def test_a_closed_pipe_ends_quietly_and_keeps_the_exit_code(command, code):
    mlcli("regress housing -m tree --no-plots")
    reader, writer = os.pipe()
    os.close(reader)
    ended = mlcli_process(command, stdout=writer, code=code)
    os.close(writer)
    assert not re.search("error|Traceback|Broken", ended.err)


def test_ctrl_c_while_writing_leaves_no_draft():
    prelude = """
import _thread, time, mlcli.output.save as save
def interrupt(*arguments):
    _thread.interrupt_main()
    time.sleep(600)
save._write_models = interrupt
"""
    ended = mlcli_process("classify iris -m tree --no-plots", prelude=prelude, code=130)
    assert (ended.err.strip(), list(Path("outputs").iterdir())) == ("error: interrupted.", [])


@pytest.fixture
def other_drive():
    if REPOSITORY.drive == Path.cwd().drive:
        pytest.skip("needs the repository and the temporary folder on two drives")
    with tempfile.TemporaryDirectory(dir=REPOSITORY / "outputs") as folder:
        yield Path(folder).as_posix()


def test_a_run_and_its_configs_may_be_on_other_drives(other_drive):
    Path("outputs").mkdir()
    mlcli(f"classify iris -m tree --no-plots -o '{other_drive}/run'")
    assert mlcli(f"predict '{other_drive}/run' iris").out.count("\n") == 151
    for folder in (other_drive, "."):
        write(f"{folder}/a.yaml", TREE)
    assert len({*run_names(f"run a.yaml '{other_drive}/a.yaml' -o '{other_drive}/batch'")}) == 2


@windows_only
def test_out_on_a_missing_drive_is_refused():
    letter = next(each for each in "QRSTUVW" if not Path(f"{each}:/").exists())
    assert "no drive" in mlcli(f"classify iris -o {letter}:/run", code=2).err


@pytest.mark.parametrize("name", ["nul", "CON", "aux.v2", "com1"])
def test_a_run_may_have_the_name_of_a_device(name):
    folder = mlcli(f"classify iris -m tree --no-plots --set name={name}").folder
    assert (folder / "metrics.json").is_file()
    assert not os.path.isreserved(folder) if sys.platform == "win32" else folder.name == name


@pytest.mark.parametrize("command", ["classify iris", "run iris-tree wine-pca --no-plots"])
def test_a_job_that_makes_warnings_errors_can_run_it(command):
    ended = mlcli_process(f"{command} -q", env={"PYTHONWARNINGS": "error"})
    assert ended.out and not ended.err


@windows_only
def test_too_long_a_path_is_named_as_the_cause():
    for depth, blamed in ((1, False), (130, True)):
        error = FileNotFoundError(2, "No such file or directory", "a/" * depth)
        assert ("too long" in explain(error)[1]) == blamed


@windows_only
def test_a_classic_console_is_told_to_obey_colour_codes():
    prelude = """
import ctypes, msvcrt, os, sys
sys.stdout = open("CONOUT$", "w")
def record(code, leave=os._exit):
    mode, handle = ctypes.c_ulong(), ctypes.c_void_p(msvcrt.get_osfhandle(sys.stdout.fileno()))
    ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(mode))
    leave(mode.value & 4)
os._exit = record
"""
    with start("--version", prelude=prelude, creationflags=subprocess.CREATE_NO_WINDOW) as process:
        finish(process, code=4)
