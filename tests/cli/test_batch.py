import os
import re
import signal
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from mlcli.cli.commands import batch
from mlcli.core.forks import CAN_FORK
from tests.cli_support import files_in, mlcli, mlcli_process, records, write

TREE = "task: classify\ndata: iris\nmodels: [tree]\n"
CONFIGS = {
    "passed": TREE + "require: [cv.accuracy > 0.8]",
    "unmet": TREE + "require: [cv.accuracy > 0.8, cv.accuracy > 0.999]",
    "invalid": TREE + "sede: 1",
    "failed": "task: regress\ndata: profit\n"
    "models: [{name: gradient-descent, params: {learning_rate: 50}}]",
}


@pytest.fixture
def configs():
    for name, text in CONFIGS.items():
        write(f"all/{name}.yaml", text)


def statuses(command, code):
    runs = mlcli(f"{command} --no-plots --format json", code=code).json["runs"]
    return {run["name"]: run["status"] for run in runs}


def test_failures_do_not_stop_the_rest_and_the_worst_code_wins(configs):
    names = list(CONFIGS)
    for code in range(4):
        paths = " ".join(f"all/{name}.yaml" for name in reversed(names[: code + 1]))
        assert statuses(f"run {paths}", code) == {name: name for name in names[: code + 1]}


def test_the_summary_comes_in_every_format_and_as_junit(configs):
    ended = mlcli("run all --no-plots --junit ci/report.xml", code=3)
    assert ended.out.startswith("4 configs: 1 passed, 1 unmet, 1 invalid, 1 failed\n")
    assert len(ended.err.splitlines()) == 3
    links = re.findall(r'href="([^"]+)"', ended.folder.read_text())
    assert [Path("outputs", link).is_file() for link in links] == [True] * 3

    suite = ElementTree.parse("ci/report.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["4", "1", "2"]
    kinds = {case.get("name"): [child.tag for child in case] for case in suite}
    assert kinds == {"passed": [], "unmet": ["failure"], "invalid": ["error"], "failed": ["error"]}

    rows = records(mlcli("run all --no-plots --format csv --junit ci/report.xml", code=3).out)
    assert [row["met"] for row in rows] == ["", "", "1 of 1", "1 of 2"]
    assert "| unmet | unmet | 1 of 2 |" in mlcli("run all --no-plots --format markdown", code=3).out
    assert mlcli("run all --no-plots -q", code=3).out == f"{Path('outputs/index.html')}\n"


def test_require_applies_to_every_config(configs):
    assert statuses("run all/passed.yaml --require 'cv.errors = 0'", 1) == {"passed": "unmet"}
    assert statuses("run all/passed.yaml --require 'test.errors = 0'", 2) == {"passed": "invalid"}


def test_a_failing_variant_spares_the_next():
    write("v.yaml", TREE + "variants: {bad: {data: {target: nope}}, good: {seed: 1}}")
    assert statuses("run v.yaml", 2) == {"v-bad": "invalid", "v-good": "passed"}


def test_namesakes_are_told_apart_and_saved_runs_are_not_configs():
    for path in ("a/task/answer", "b/task/answer"):
        write(f"{path}.yaml", TREE)
    for path in ("c", "d"):
        write(f"{path}.yaml", TREE + "name: copied")
    for _ in range(2):
        names = list(statuses("run . a", 0))
        assert names == ["a-task-answer", "b-task-answer", "c: copied", "d: copied"]


def test_files_of_the_users_are_refused_before_any_run(configs):
    write("pom.xml", '<?xml version="1.0"?><project/>')
    write("site/index.html", "mine")
    before = files_in(".")
    for flags in ("--junit pom.xml", "--junit pom.xml/a.xml", "-o site", "--require 'what ?'"):
        mlcli(f"run all {flags}", code=2)
    assert files_in(".") == before


@pytest.mark.skipif(not CAN_FORK, reason="the workers must inherit the fault")
def test_a_crashed_worker_costs_only_its_own_config(monkeypatch):
    run_and_save = batch.run_and_save

    def crash_or_run(experiment, *arguments, **keywords):
        if experiment.name in "ac":
            os.kill(os.getpid(), signal.SIGKILL)
        return run_and_save(experiment, *arguments, **keywords)

    monkeypatch.setattr(batch, "run_and_save", crash_or_run)
    for name in "abcde":
        write(f"{name}.yaml", TREE)
    outcomes = statuses("run . -j 2", 3)
    assert outcomes == {name: "failed" if name in "ac" else "passed" for name in "abcde"}


def test_without_fork_a_batch_writes_the_same_files():
    write("a.yaml", TREE + "plots: [confusion]")
    write("b.yaml", TREE + "plots: []\nseed: 1")
    for folder in ("forked", "spawned"):
        Path(folder).mkdir()
    command = "run ../a.yaml ../b.yaml --dpi 30"
    mlcli_process(f"{command} -j 1", cwd="forked")
    prelude = "import mlcli.core.forks as forks; forks.CAN_FORK = False"
    assert mlcli_process(f"{command} -j 2", cwd="spawned", prelude=prelude).err == ""
    assert "outputs/a/confusion.png" in files_in("spawned")
    assert files_in("forked") == files_in("spawned")


def test_a_config_that_needs_a_missing_extra_is_skipped_but_passes_no_gate(monkeypatch):
    monkeypatch.setitem(sys.modules, "rdatasets", None)
    monkeypatch.syspath_prepend(write("hidden/rdatasets.py", "raise ImportError").parent)  # spawned
    write("lab.yaml", "task: regress\ndata: ISLR::Auto")
    assert statuses("run lab.yaml --junit j.xml", 0) == {"lab": "skipped"}
    assert ElementTree.parse("j.xml").find(".//skipped") is not None
    assert statuses("run lab.yaml --require 'cv.r2 > 0'", 2) == {"lab": "invalid"}
