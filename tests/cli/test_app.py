"""Help, completion, list and show."""

import re
import shlex

import pytest

from mlcli import __version__
from mlcli.algorithms.catalogue import MODELS
from mlcli.cli.commands.catalogue import COMMANDS, LISTS
from mlcli.config.sources import exercises
from tests.cli_support import mlcli, mlcli_process, records, write


def test_version_and_overview():
    assert mlcli("--version").out == f"mlcli {__version__}\n"
    overview = mlcli("").out
    assert all(command.summary in overview for command in COMMANDS.values())


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_every_flag_and_examples_use_only_those(name):
    usage, _, examples = mlcli(f"{name} --help").out.partition("Examples:")
    flags = set(re.findall(r"(?<![\w-])--?[a-z-]+", usage))
    assert {flag.long for flag in COMMANDS[name].every_flag} <= flags
    assert {word for word in shlex.split(examples) if word.startswith("-")} <= flags
    assert f"mlcli {name}" in examples


def test_bad_usage_exits_2():
    assert "'classify'" in mlcli("clasify iris", code=2).err
    assert "--model" in mlcli("classify iris --modle tree", code=2).err
    assert "SOURCE" in mlcli("classify", code=2).err
    assert "'models'" in mlcli("list model", code=2).err
    assert "'svm'" in mlcli("show smv", code=2).err


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("cla", "classify"),
        ("classify pen", "penguins"),
        ("classify pen", "pens.csv"),
        ("classify iris --test-", "--test-size"),
        ("classify iris -m fo", "forest"),
        ("classify iris --plot re", "regions"),
        ("list ex", "exercises"),
        ("show sv", "svm"),
    ],
)
def test_the_shell_completes(typed, offered, monkeypatch):
    write("pens.csv", "")
    monkeypatch.setenv("_MLCLI_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"mlcli {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert offered in mlcli("").out.split()


def test_lists_agree_in_every_format():
    everything = mlcli("list --format json").json
    assert tuple(everything) == LISTS
    for what, entries in everything.items():
        assert records(mlcli(f"list {what} --format csv").out) == entries
        assert mlcli(f"list {what} --format markdown").out.count("\n|") == len(entries) + 2
    assert max(map(len, mlcli("list").out.splitlines())) <= 80
    classifiers = [each["name"] for each in everything["models"] if each["command"] == "classify"]
    assert classifiers == list(MODELS["classify"])


def test_show_describes_models_files_exercises_and_the_schema():
    for name in {entry["name"] for entry in mlcli("list models --format json").json}:
        assert ("Takes" in mlcli(f"show {name} --format csv").out) == (name != "auto")
    assert mlcli("show svm --format json").json["classify"][0]["option"] == "C"
    columns = mlcli("show - --format json", stdin="a;b\n1,5;x\n;y\n2,5;x\n").json["columns"]
    assert [(each["read as"], each["gaps"]) for each in columns] == [("number", 1), ("category", 0)]
    name, path = next(iter(exercises().items()))
    assert mlcli(f"show {name}").out == path.read_text("utf-8")
    assert "test_size" in str(mlcli("show schema").json["properties"]["split"])


def test_an_existing_file_wins_over_a_bundled_name():
    write("iris", "a,b\n1,2\n3,5\n")
    assert mlcli("show iris --format json").json["rows"] == 2


@pytest.mark.parametrize(
    ("command", "code"),
    [("classify --help", 0), ("list", 0), ("classify typo.yaml", 2), ("classify iris -m tre", 2)],
)
def test_help_lists_and_config_errors_load_no_large_library(command, code):
    write("typo.yaml", "data: iris\nmodels: [{name: svm, params: {c: -1}}]\n")
    ended = mlcli_process(command, env={"PYTHONPROFILEIMPORTTIME": "1"}, code=code)
    loaded = set(re.findall(r"\| +(\w+)$", ended.err, re.MULTILINE))
    assert "typer" in loaded
    assert not loaded & {"pandas", "matplotlib", "scipy", "numba", "pydantic"}


def test_a_model_without_options_is_shown_without_a_table():
    shown = " ".join(mlcli("show auto").out.split())
    assert "It has no options." in shown and "meaning" not in shown
