"""The manual's commands run, its links lead somewhere, and its generated tables are current."""

import os
import re
import runpy
import shutil
import subprocess
import sys

import pytest

from tests.cli_support import REPOSITORY, mlcli

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").rglob("*.md"))]
GENERATOR = runpy.run_path(str(REPOSITORY / "docs" / "generate.py"))


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.DOTALL | re.MULTILINE)


def pages_where(condition):
    chosen = [page for page in PAGES if condition(page)]
    return pytest.mark.parametrize("page", chosen, ids=[page.name for page in chosen])


@pages_where(lambda page: "<!-- generated" in text_of(page))
def test_generated_tables_are_current(page):
    assert text_of(page) == GENERATOR["refreshed"](text_of(page)), "run python docs/generate.py"


@pages_where(lambda page: "](" in text_of(page))
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)[^)]*\)", text_of(page))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", text_of(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pages_where(lambda page: ".md#" in text_of(page))
def test_links_lead_to_headings(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+\.md)#([^)]+)\)", text_of(page))
    assert [(file, name) for file, name in links if name not in anchors(page.parent / file)] == []


def test_the_paths_that_the_manual_names_exist():
    named = re.findall(r"`((?:tests|benchmarks|mlcli)/[\w/.-]+)`", "".join(map(text_of, PAGES)))
    assert named and [path for path in named if not (REPOSITORY / path).exists()] == []


def test_the_readme_lists_every_page():
    paths = [page.relative_to(REPOSITORY).as_posix() for page in PAGES[1:]]
    assert [path for path in paths if f"({path})" not in text_of(PAGES[0])] == []


@pytest.mark.skipif(not shutil.which("bash"), reason="the commands are for a POSIX shell")
@pages_where(lambda page: blocks(page, "sh"))
def test_documented_commands_run(page, tmp_path):
    shutil.copy(REPOSITORY / "datasets" / "penguins.csv", tmp_path)
    script = ["set -euo pipefail", 'mlcli() { "$PYTHON" -m mlcli "$@"; }', *blocks(page, "sh")]
    environment = os.environ | {"PYTHON": sys.executable, "PYTHONPATH": str(REPOSITORY)}
    environment.pop("GITHUB_STEP_SUMMARY", None)
    done = subprocess.run(
        ["bash", "-c", "\n".join(script)], cwd=tmp_path, env=environment, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()


def test_the_readme_shows_real_output(tmp_path):
    (session,) = blocks(PAGES[0], "console")
    command, *shown = session.splitlines()
    printed = iter(mlcli(command.removeprefix("$ mlcli "), cwd=tmp_path).out.splitlines())
    assert [line for line in shown if line != "..." and line not in printed] == []


def test_the_python_page_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(REPOSITORY / "datasets" / "penguins.csv", tmp_path)
    (example,) = blocks(REPOSITORY / "docs" / "python.md", "python")
    exec(example, {})
    assert "Adelie    Adelie" in capsys.readouterr().out
