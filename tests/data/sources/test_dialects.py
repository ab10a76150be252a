"""Files as people save them give the clean file's result."""

import gzip
import hashlib
import io
import sys
import unicodedata
from datetime import datetime

import numpy as np
import openpyxl
import pytest

from mlcli.core.notes import texts
from mlcli.data.sources.opening import open_source
from mlcli.data.spec import DataSpec
from tests.reading import load_dataset

NAMES = ["área", "weight", "kind"]
X = [[1.5, 1200.25], [2.25, 900.0], [-3.0, 15000.5], [4.75, 20.0], [0.5, 3100.0], [6.0, 7.5]]
LABELS = ["oak", "elm", "oak", "elm", "elm", "oak"]
ROWS = [[*map(str, row), label] for row, label in zip(X, LABELS, strict=True)]


def table(delimiter=",", cell=str, end="\n", rows=(NAMES, *ROWS)):
    return "".join(delimiter.join(map(cell, row)) + end for row in rows)


def grouped(separator, mark):
    def cell(text):
        if not text[-1].isdigit():
            return text
        return '"' + f"{float(text):,}".translate({44: separator, 46: mark}) + '"'

    return cell


CLEAN = table()
HEADER, BODY = CLEAN.split("\n", 1)
DIALECTS = {
    "semicolons": table(";"),
    "tabs": table("\t"),
    "pipes": table("|"),
    "aligned spaces": table(" ", "{:>12}".format),
    "runs of tabs": table("\t").replace("\t900", "\t\t900"),
    "decimal commas": table(";").replace(".", ","),
    "decimal commas and spaces": table("  ").replace(".", ","),
    "quoted decimal commas": table(",", lambda text: '"' + text.replace(".", ",") + '"'),
    "thousands": table(",", grouped(",", ".")),
    "german thousands": table(";", grouped(".", ",")),
    "french thousands": table(";", grouped("\u202f", ",")),
    "swiss thousands": table(";", grouped("'", ".")),
    "typographic minus": CLEAN.replace("-", "−"),
    "currency": table(cell=lambda text: f"${text}" if text[-1].isdigit() else text),
    "units in cells": table(rows=[NAMES, *([f"{a} cm", b, c] for a, b, c in ROWS)]),
    "sep line": "sep=;\n" + table(";"),
    "title": "Trees of the park\n\n" + CLEAN,
    "padded title": "Trees,,\n,,\n" + CLEAN,
    "export line": "Exported on 3 May, 2024\n" + CLEAN,
    "title as wide as the table": "Trees, by weight, 2024\n\n" + CLEAN,
    "comments": '# a "comment, with, commas\n# another\n' + CLEAN,
    "commented header": "# " + CLEAN,
    "units row": f"{HEADER}\n(m2),kg,\n{BODY}",
    "totals row": CLEAN + "Total,20228.25,\n",
    "remark below": CLEAN + "\nSource: the park office\n",
    "blank rows": "\n" + CLEAN.replace("elm\n", "elm\n\n  \n,,\n"),
    "trailing delimiters": table(end=",\n"),
    "trailing delimiters on data": HEADER + "\n" + table(end=",\n", rows=ROWS),
    "trailing delimiter on header": f"{HEADER},\n{BODY}",
    "empty margins": table(rows=[["", *row, "", ""] for row in (NAMES, *ROWS)]),
    "windows": table(end="\r\n"),
    "old mac": table(end="\r"),
    "no last line end": CLEAN.rstrip(),
    "byte-order mark": "\ufeff" + CLEAN,
    "quoted": table(cell='"{}"'.format),
    "padded": table(cell=" {} ".format),
    "quoted and padded": table(cell=' "{}" '.format),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "unnamed index": table(rows=[["", *NAMES], *([str(n), *row] for n, row in enumerate(ROWS))]),
    "row names of R": table(" ", rows=[NAMES, *([f'"{n}"', *r] for n, r in enumerate(ROWS, 1))]),
    "gzip": gzip.compress(CLEAN.encode()),
}


def assert_clean(data, names=NAMES):
    assert [*data.schema.names, data.schema.target] == names
    assert data.X.tolist() == X
    assert [data.schema.classes[code] for code in data.y] == LABELS


@pytest.mark.parametrize("dialect", DIALECTS)
def test_dialect(load, route, dialect):
    assert_clean(load(DIALECTS[dialect]))


def test_a_clean_file_gets_one_short_note(load):
    assert texts(load(CLEAN).notes) == ["The target is the last column, 'kind' (--target)."]
    assert texts(load(CLEAN, target=" KIND ").notes) == []


def test_each_guess_is_shown_with_its_flag_and_the_flag_silences_it(load):
    text = "Trees\n" + DIALECTS["decimal commas"]
    (note,) = texts(load(text, target="kind").notes)
    assert all(flag in note for flag in ("--delimiter", "--decimal", "--skip-rows"))
    data = load(text, target="kind", delimiter=";", decimal=",", skip_rows=1)
    assert_clean(data)
    assert texts(data.notes) == []


@pytest.mark.parametrize("text", [BODY, "\ufeff" + BODY, table(";", rows=ROWS).replace(".", ",")])
def test_no_header(load, text):
    data = load(text)
    assert_clean(data, ["x1", "x2", "x3"])
    assert "--header" in texts(data.notes)[0]


def test_octave_matrix(load):
    text = "# name: m\n# rows: 3\n# columns: 2\n 1.5e+00 2e+00\n-3.0e+00 4e+00\n 5.0e-01 7e+00\n\n"
    data = load(text, "number")
    assert (data.X.ravel().tolist(), data.y.tolist()) == ([1.5, -3, 0.5], [2, 4, 7])


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("0,1,2\n.5,.1,3\n.2,.7,4\n", ["0", "1", "2"]),
        ("town,1990,2000\na,5,6\nb,7,9\n", ["town", "1990", "2000"]),
        ("400,410,kind\n" + "5,9,a\n6,8,b\n" * 10, ["400", "410", "kind"]),
        ("1,2\n2,4\n3,7\n", ["x1", "x2"]),
        ("0,1,1\n1,0,1\n0,0,0\n", ["x1", "x2", "x3"]),
        ("1.5,\n2,4\n3,7\n", ["x1", "x2"]),
        ("sunny,no\nrain,yes\nsunny,yes\nrain,no\n", ["x1", "x2"]),
        ("sky,play\nrain,yes\nsunny,yes\nrain,no\n", ["sky", "play"]),
        ("#,size\n7,1.5\n7,2.5\n8,3\n", ["#", "size"]),
        ("#f00,1\n#0f0,2\n#f00,3\n", ["x1", "x2"]),
        ("value\n1\n2\n", ["value"]),
    ],
)
def test_whether_the_first_row_is_a_header(load, text, names):
    assert load(text, "optional").schema.names == names


def test_the_header_flag_overrides_the_guess(load):
    assert load("1,2\n2,4\n3,7\n", "optional", header=True).schema.names == ["1", "2"]
    assert len(load("0,1,2\n.5,.1,3\n.2,.7,4\n", "optional", header=False).X) == 3


def test_a_last_row_that_only_sounds_like_totals_is_kept(load):
    assert (
        len(load("grade,x\naverage,1\ngood,2\naverage,3\ngood,4\naverage,5\n", target="1").X) == 5
    )


def test_blank_lines_in_one_column_are_reported(load):
    assert "leaves 3" in texts(load("v\n1\n\n2\n4\n", "optional").notes)[0]


def test_percentages_are_fractions(load):
    assert load("a,b\n12.5%,x\n7%,y\n").X.ravel().tolist() == [0.125, 0.07]


def test_other_columns_decide_an_ambiguous_one(load):
    assert load("a;b;c\n1,234;0,5;x\n2,345;1,25;y\n").X[0].tolist() == [1.234, 0.5]
    assert load("a;b;c\n1,234;0.5;x\n2,345;1.25;y\n").X[0].tolist() == [1234, 0.5]
    assert load("a;c\n1.234;x\n2.345;y\n", decimal=",").X[0].tolist() == [1234]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_named_encoding(load, route, encoding):
    assert_clean(load(CLEAN.encode(encoding), encoding=encoding))


def test_standard_input_is_kept_as_it_came(monkeypatch):
    packed = gzip.compress(CLEAN.encode())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(packed)))
    data = load_dataset(DataSpec(source="-"), "classes")
    assert_clean(data)
    assert data.digest == hashlib.sha256(packed).hexdigest()
    sys.stdin.buffer.seek(0)
    assert open_source(DataSpec(source="-")).piped == packed


def test_inline_rows():
    rows = (("a", "b;c", "y"), ("1", None, "p,q"), ("2", "5", "r"), ("4", "6", "r"))
    data = load_dataset(DataSpec(table=rows), "classes")
    np.testing.assert_array_equal(data.X, [[1, np.nan], [2, 5], [4, 6]])
    assert (data.schema.names, data.schema.classes) == (["a", "b;c"], ("p,q", "r"))


def test_workbook(load, refusal):
    book = openpyxl.Workbook()
    book.active.append(["Trees"])
    book.active.append([*NAMES[:2], "felled", "kind"])
    for day, (row, label) in enumerate(zip(X, LABELS, strict=True), 1):
        book.active.append([*row, datetime(2024, 1, day), label])
    other = book.create_sheet("Other")
    for row in (["p", "q"], [1, True], [2, False]):
        other.append(row)
    file = io.BytesIO()
    book.save(file)
    data = load(file.getvalue(), name="trees.xlsx", ignore=("felled",))
    assert_clean(data)
    assert data.name == "trees"
    assert load(file.getvalue()).X[:2, 2].tolist() == [19723, 19724]
    assert "--sheet" in texts(data.notes)[0]
    assert load(file.getvalue(), sheet="other").schema.classes == ("FALSE", "TRUE")
    assert "Did you mean 'Other'" in refusal(file.getvalue(), sheet="Othr")
    assert "not a readable .xlsx" in refusal(file.getvalue()[:200])


@pytest.mark.parametrize(
    ("formats", "unit"),
    [(["0%", "0.0%"], "%"), (['0"%"', r"0\%"], ""), (["0%", "General"], "")],
)
def test_a_workbook_s_percentages_have_the_unit_that_they_show(load, formats, unit):
    shares, book, file = [0.07, 0, 1, -0.125, 1 / 3, 1e-7], openpyxl.Workbook(), io.BytesIO()
    book.active.append(["share", "kind"])
    for at, row in enumerate(zip(shares, LABELS, strict=True)):
        book.active.append(row)
        book.active.cell(at + 2, 1).number_format = formats[at % 2]
    book.save(file)
    data = load(file.getvalue())
    assert data.X[:, 0].tolist() == shares and data.schema.features[0].notation.unit == unit
