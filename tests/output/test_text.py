"""Users' text stays text: in the terminal, file names, CSV, Markdown, HTML and JUnit."""

import csv
import json
import os
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from markdown_it import MarkdownIt

from mlcli.core.notes import remark
from mlcli.core.text import distinct_stems, file_stem
from mlcli.output.csv_text import CsvWriter
from mlcli.output.markdown import markdown
from mlcli.output.table import Table
from mlcli.result.rows import OutputColumn
from tests.cli_support import files_in, mlcli, records, write

NAMES = ["[/x]", "$a_$", "_x", "<b>", "=1+1", "../x", "北京", "日本語です", "a|b", ":smile:"]
RUN = "classify odd.csv --cv 2"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, text):
        self.texts.append(text)


@pytest.fixture(autouse=True)
def odd_table(empty_folder):
    """The names are both its columns and its classes."""
    noise = np.random.default_rng(0).normal(size=(40, len(NAMES))).round(3)
    with Path("odd.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [[*row, label] for row, label in zip(noise, NAMES * 4, strict=True)]
        csv.writer(file).writerows([[*NAMES, "kind"], *rows])


@pytest.mark.parametrize("command", [f"{RUN} --no-plots", "show odd.csv"])
def test_the_terminal_shows_names_as_written(command):
    starts = [line.split()[0] for line in mlcli(command).out.splitlines() if line.strip()]
    assert set(NAMES) <= set(starts)


def test_escape_codes_in_data_never_reach_the_terminal():
    write("red.csv", "\x1b[31mx,y\n" + "1,\x1b[2Ja\n2,b\n4,b\n" * 4)
    for command in ("classify red.csv --no-plots", "show red.csv", "classify red.csv -t nope"):
        ended = mlcli(command, code=None)
        assert "\x1b" not in ended.out + ended.err
        assert r"\x1b[31mx" in ended.out + ended.err


def test_csv_files_guard_formulas_while_json_and_predict_are_exact():
    ended = mlcli(f"{RUN} --no-plots --format json")
    assert sorted(ended.json["data"]["classes"]) == sorted(NAMES)
    assert "formula" in ended.err
    guarded = {"'=1+1" if name == "=1+1" else name for name in NAMES}
    assert {row["actual"] for row in records(mlcli("predict odd odd.csv").out)} == set(NAMES)
    assert "formula" in mlcli("predict odd odd.csv --out new.csv").err
    assert "formula" in mlcli("show odd.csv --format csv").err
    for path in (Path("outputs/odd/predictions.csv"), Path("new.csv")):
        assert {row["actual"] for row in records(path.read_text("utf-8"))} == guarded
    for path in Path("outputs/odd").glob("*.csv"):
        lines = csv.reader(path.read_text("utf-8").splitlines())
        assert not [cell for line in lines for cell in line if cell.startswith("=")]


def test_the_saved_config_names_the_same_columns():
    command = [*RUN.split(), "--features", ",".join(NAMES[1:]), "--no-plots", "--format", "json"]
    first = mlcli(command).json
    again = mlcli("classify outputs/odd/config.yaml --no-plots --format json").json
    assert again == first
    assert again["data"]["features"] == NAMES[1:]


def test_numbers_and_lone_signs_are_not_formulas():
    plain, formulas = ["-1", "+1.5", "-1e-3", "-", "+", "a=b"], ["-1+1", "+a", "@a", "=", "\t=1"]
    written = CsvWriter().rows(plain, [formulas]).decode().splitlines()
    assert list(csv.reader(written)) == [plain, [f"'{cell}" for cell in formulas]]


def test_csv_columns_read_back_exactly_or_to_seven_digits():
    rng = np.random.default_rng(0)
    values = rng.normal(size=500) * 10.0 ** rng.integers(-40, 40, 500)
    texts = np.array(['a,"b"', "line\nbreak", " padded ", "", "é"] * 100, dtype=object)
    columns = [
        OutputColumn("x", values),
        OutputColumn("x", values, rounded=True),
        OutputColumn("text", texts),
    ]
    rows = records(b"".join(CsvWriter().columns(columns)).decode())
    assert [float(row["x"]) for row in rows] == values.tolist()
    assert [float(row["x_"]) for row in rows] == [float(f"{value:.7g}") for value in values]
    assert [row["text"] for row in rows] == texts.tolist()


def test_markdown_renders_as_the_text_it_was_given():
    texts = [*NAMES, "*a*", "`a`", "[a](b)", "# a", "1. a", "- a", "---", "&amp;", "a\\", "~~a~~"]
    source = markdown(
        None,
        [*texts, Table("", "", ["name"], [[each] for each in texts])],
        [remark("", each) for each in texts],
    )
    page = Page(MarkdownIt().enable(["table", "strikethrough"]).render(source))
    assert page.tags == {"p", "table", "thead", "tbody", "tr", "th", "td", "ul", "li"}
    assert [text for text in page.texts if text.strip()] == [*texts, "name", *texts, *texts]


def test_labels_and_names_stay_inside_the_folder_and_out_of_the_markup():
    models = [{"name": "tree", "label": label, "params": {"max_depth": 1}} for label in NAMES[3:7]]
    config = {"task": "classify", "name": "../<i>x", "description": "<u>", "data": "odd.csv"}
    more = {"models": models, "cv": {"folds": 2}, "plots": ["tree"], "require": ["status = '<s>'"]}
    first, second = ("&q", "&s") if os.name == "nt" else ("<q>\x1b", "<s>\x01")  # as names allow
    write(f"{first}.yaml", json.dumps(config | more, ensure_ascii=False))
    write(f"{second}.yaml", "<script>: 1")
    mlcli("run . --junit grades.xml --dpi 30", code=2)

    assert {name.split("/")[0] for name in files_in("outputs")} == {
        "i-x",
        "index.html",
        ".mlcli.json",
    }
    trees = {path.name for path in Path("outputs/i-x").glob("*.png")}
    assert trees == {"tree-b.png", "tree-1-1.png", "tree-x.png", "tree-北京.png"}
    report, index = (
        Page(Path("outputs", name).read_text("utf-8")) for name in ("i-x/report.html", "index.html")
    )
    assert not (report.tags | index.tags) & {"b", "i", "u", "s", "q", "script"}
    assert {*NAMES, "../<i>x", "<u>"} <= set(report.texts)
    cases = ElementTree.parse("grades.xml").iter("testcase")
    shown = ascii(first)[1:-1], ascii(second)[1:-1]
    assert [case.get("name") for case in cases] == [f"{shown[0]}: ../<i>x", shown[1]]


def test_file_stems_keep_every_script_and_stay_distinct():
    assert [file_stem(each) for each in ("हिन्दी", "..", "a/../b", "C=0.1")] == [
        *("हिन्दी", "unnamed", "a-b", "C-0.1")
    ]
    assert len(f"learning-curve-{file_stem('𠮷' * 300)}-10.png".encode()) < 255
    assert list(distinct_stems(["a b", "a/b", "A-B"]).values()) == ["a-b", "a-b-2", "A-B-3"]
