"""Broken files and mistaken options get a message that names the place and the remedy."""

import gzip

import pytest

from mlcli.core import limits
from mlcli.core.errors import UserError
from mlcli.core.notes import texts
from mlcli.data.spec import DataSpec
from tests.reading import load_dataset, read_new_rows

LINES = ["a,b,kind", *(f"{n * 7 % 31}.5,{n * n % 17},{'xy'[n % 2]}" for n in range(120))]
CLEAN = "\n".join(LINES) + "\n"


def with_line(number, text):
    return "\n".join([*LINES[: number - 1], text, *LINES[number:]]) + "\n"


@pytest.mark.parametrize("line", [3, 100])
@pytest.mark.parametrize(
    "cell",
    [
        "oops",
        "inf",
        "-Infinity",
        "1e999",
        "#DIV/0!",
        "#N/A",
        "0x1A",
        "1_000",
        "１２",
        "(5)",
        "TRUE",
    ],
)
def test_a_bad_cell_in_a_number_column(refusal, route, cell, line):
    message = refusal(with_line(line, f"1.5,{cell},x"))
    assert f"data.csv, line {line}, column 'b': '{cell}'" in message
    assert all(flag in message for flag in ("--categorical", "--missing", "--ignore"))


def test_each_offered_remedy_works(load, route):
    text = with_line(100, "1.5,oops,x")
    assert "oops" in load(text, categorical=("b",)).schema.features[1].levels
    assert "1 missing number" in texts(load(text, missing=("oops",)).notes)[-1]
    assert load(text, ignore=("b",)).schema.names == ["a"]
    assert load(text, features=("a",)).schema.names == ["a"]
    assert len(load(text, rows="1..50").X) == 50


def test_lines_are_counted_as_an_editor_counts_them(refusal, route):
    text = "Title\r\n\r\na,note,kind\r\n" + '1,"two\r\nlines",x\r\n\r\n' * 40 + "oops,z,y\r\n"
    assert "line 124, column 'a'" in refusal(text)


@pytest.mark.parametrize("line", [2, 3, 100, 121])
@pytest.mark.parametrize(
    ("row", "cause"),
    [("1.5,x", "has 2 cells"), ("1.5,2,x,9", "has 4 cells"), ("1.5,2,x,", "has 4 cells")],
)
def test_a_ragged_row(refusal, route, line, row, cause):
    assert f"line {line}: this row {cause}" in refusal(with_line(line, row))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN + "1.5,2", "line 122: this row has 2 cells.*cut off"),
        (with_line(90, '1.5,2,"x'), "line 90: a quoted cell"),
        (with_line(90, '1.5,2,"x\n2.5,3,"y'), "line 90: a quoted cell"),
        (with_line(1, "a,b"), "line 1"),
        (with_line(1, "a,b,kind,more"), "line 1"),
        ("1.5,2\n" + CLEAN.split("\n", 1)[1], "line 1"),
        (with_line(2, "length,mass,label"), "line 2, column 'a'.*units"),
        (with_line(100, LINES[0]), "line 100.*header is repeated"),
        (with_line(100, "1.5,2,café").encode("cp1252"), "line 100.*not UTF-8.*--encoding"),
        (CLEAN.encode("utf-16")[:-1], "not utf-16 text"),
        (CLEAN.encode("utf-16-le"), "--encoding.*utf-16"),
        (gzip.compress(CLEAN.encode())[:-30], "damaged or cut off"),
        (CLEAN.replace("\n", ",\n") + "1.5,2,x,9\n" * 2, "line 122: '9' stands outside"),
        ('a,k\n"1,234",x\n"2,345",y\n', "line 2, column 'a': '1,234'.*--decimal"),
        ("a;k\n950;x\n2.345;y\n", "line 3, column 'a': '2.345'.*--decimal"),
        ('a,k\n1.25,x\n2.5,y\n"3,5",x\n', "line 4, column 'a': '3,5'"),
        ("a,k\n$1,x\n$2,y\n€3,x\n", "line 4, column 'a': '€3'"),
        ("a,k\n" + "".join(f"{n} kg,x\n" for n in range(9)) + "5 g,y\n", "'5 g'.*of kg"),
        ("", "is empty"),
        ("\n  \n", "is empty"),
        ("a,b,kind\n", "a header but no rows"),
        ("value\n1\n2\n1\n", "only one column.*--delimiter"),
        ('[{"a": 1, "b": 2},\n{"a": 3, "b": 4}]', "JSON"),
        (b"\xd0\xcf\x11\xe0abc", "Excel"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_broken_file(load, route, content, cause):
    with pytest.raises(UserError, match=cause):
        load(content)


def test_a_totals_row_without_a_label(refusal):
    rows = [(3, 10), (5, 40), (4, 20), (9, 70), (1, 15), (22, 155)]
    text = "a,y\n" + "".join(f"{a},{y}\n" for a, y in rows)
    assert "line 7: this row holds the totals" in refusal(text, "number")


def test_a_target_that_does_not_suit_the_task(load, refusal):
    assert "mlcli regress" in refusal(CLEAN, target="a")
    assert "mlcli classify" in refusal(CLEAN, "number")
    assert "single class, 'x'" in refusal(CLEAN.replace("y", "x"))
    assert "nothing to predict" in refusal("a,y\n1,5\n2,5\n", "number")
    assert "no row with a value" in refusal("a,y\n1,\n2,\n", "number")
    assert "almost every row" in refusal("a,k\n" + "".join(f"{n % 3},p{n}\n" for n in range(20)))
    assert len(load(CLEAN, target="a", categorical=("a",)).schema.classes) == 31
    with pytest.raises(UserError, match="mlcli regress"):
        load_dataset(DataSpec(source="housing"), "classes")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"target": "knd"}, "Did you mean 'kind'"),
        ({"target": "4"}, "has 3 columns"),
        ({"features": ("a", "kind")}, "is the target"),
        ({"target": "kind", "ignore": ("kind",)}, "is the target"),
        ({"ignore": ("a", "b")}, "no column"),
        ({"classes": ("x", "yy")}, "Did you mean 'y'"),
        ({"rows": "0..5"}, "rows are 1..120"),
        ({"rows": "first"}, "51..150"),
        ({"delimiter": "::"}, "one ASCII character"),
        ({"encoding": "utf-61"}, "unknown encoding"),
        ({"encoding": "hex"}, "unknown encoding"),
        ({"skip_rows": 500}, "empty below"),
        ({"ordinal": {"b": {"0": 1}}}, "line 3, column 'b': '1' has no number"),
    ],
)
def test_a_mistaken_option(refusal, options, cause):
    assert cause in refusal(CLEAN, **options)


def test_a_folder_is_not_a_table(tmp_path):
    with pytest.raises(UserError, match="cannot read"):
        load_dataset(DataSpec(source=str(tmp_path)), "classes")


def test_too_large_a_table_is_refused(refusal, monkeypatch):
    monkeypatch.setattr(limits, "WORTH_CHECKING", 0)
    monkeypatch.setattr(limits, "free_memory", lambda processes=1: 1000)
    assert "reading 120 rows of 3 columns needs" in refusal(CLEAN)
    assert "unpacking" in refusal(gzip.compress(CLEAN.encode()))


@pytest.mark.parametrize("line", [1, 2, 100, len(LINES)])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("streamed", [False, True])
def test_the_longest_row_is_a_limit_to_the_byte(
    line, end, streamed, load, save, route, monkeypatch
):
    for module in ("layout", "pieces"):
        monkeypatch.setattr(f"mlcli.data.sources.csv.{module}.LONGEST_ROW", 3000)
    schema = load(CLEAN).schema

    def rows(length):
        lines = [each + end for each in LINES]
        lines[line - 1] = LINES[line - 1].ljust(length - len(end)) + end
        if not streamed:
            return len(load("".join(lines)).X)
        return sum(len(part.X) for part in read_new_rows(save("".join(lines)), DataSpec(), schema))

    assert rows(3000) == len(LINES) - 1
    for length in (3001, 5000, 20_000):
        with pytest.raises(UserError, match=f"line {line}: this row runs on"):
            rows(length)


def test_a_row_over_64_mb_is_refused(refusal):
    assert "line 122: this row runs on for over 64 MB" in refusal(CLEAN + "1,2," + "x" * 2**26)
