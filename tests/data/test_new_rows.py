"""Test files, rows to predict, and the description of a file."""

import gzip
import io
import sys

import numpy as np
import pytest

from mlcli.core.errors import UserError
from mlcli.core.notes import texts
from mlcli.data.dataset import UNSEEN
from mlcli.data.new_rows import encode_rows
from mlcli.data.spec import DataSpec
from tests.reading import load_test, profile_source, read_new_rows

TRAINING = "id,size,colour,y\n01,1.5,red,a\n02,NA,blue,b\n03,3.5,red,b\n04,2.5,blue,a\n"


@pytest.fixture
def training(load):
    return load(TRAINING)


def test_a_test_file_is_read_with_the_training_schema(save, training):
    text = "Y;extra;Colour;size\na;?!;red;1,5\nc;;green;2\n;;red;3\nb;;NA;4\n"
    test = load_test(save(text, "test.csv"), DataSpec(), training)
    np.testing.assert_array_equal(test.X, [[1.5, 1], [2, UNSEEN], [4, np.nan]])
    assert (test.schema.classes, test.y.tolist()) == (("a", "b", "c"), [0, 2, 1])
    assert test.rows.tolist() == [1, 2, 4]
    notes = " ".join(texts(test.notes))
    assert "'green'" in notes and "class 'c'" in notes and "1 of the 3 test rows" in notes


def test_a_test_file_needs_the_target_and_obeys_the_chosen_classes(save, training):
    with pytest.raises(UserError, match="mlcli predict"):
        load_test(save("size,colour\n1,red\n"), DataSpec(), training)
    path = save("size,colour,y\n1,red,c\n2,red,b\n")
    assert load_test(path, DataSpec(classes=("a", "b")), training).rows.tolist() == [2]


def test_chunks_from_a_pipe_keep_every_row_in_order(training, route, monkeypatch):
    rows = [
        f'"x\n{n}",{["red", "blue", ""][n % 3]},{n:04},{n}.5,{"ab z"[n % 4]}' for n in range(600)
    ]
    text = "\n".join(["extra,COLOUR,id,size,y", *rows])
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(text.encode()))))
    chunks = list(read_new_rows("-", DataSpec(), training.schema))
    assert len(chunks) > 2
    X = np.concatenate([chunk.X for chunk in chunks])
    np.testing.assert_array_equal(X, [[n + 0.5, [1, 0, np.nan][n % 3]] for n in range(600)])
    assert np.concatenate([chunk.rows for chunk in chunks]).tolist() == list(range(1, 601))
    assert np.concatenate([chunk.y for chunk in chunks]).tolist() == [0, 1, -1, 2] * 150
    assert chunks[-1].identifiers["id"][-1] == "0599"
    assert chunks[0].schema.classes == ("a", "b", "z")


def test_a_stream_is_not_read_ahead(training, take_route, monkeypatch):
    take_route("csv")
    pipe = io.BytesIO(b"size,colour\n" + b"1.5,red\n" * 50_000)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(pipe))
    assert next(read_new_rows("-", DataSpec(), training.schema)).y is None
    assert pipe.tell() < 10_000


def test_new_rows_name_a_missing_column_and_a_bad_cell(save, training, route):
    def read(text):
        return list(read_new_rows(save(text), DataSpec(), training.schema))

    with pytest.raises(UserError, match=r"lacks the column 'colour'.*'color'"):
        read("size,color\n1,red\n")
    with pytest.raises(UserError, match="line 902, column 'size': 'big'"):
        read("size,colour\n" + "1.5,red\n" * 900 + "big,red\n")
    assert read("2.5,blue\n")[0].X.tolist() == [[2.5, 0]]
    assert np.isnan(read("size,colour\n,red\n")[0].X[0, 0])


def test_whole_numbers_match_their_float_spelling(load, save):
    schema = load("zone,y\n1,0\n2,1\n", categorical=("zone",)).schema
    (chunk,) = read_new_rows(save("zone,y\n2.0,1.0\n"), DataSpec(), schema)
    assert (chunk.X.tolist(), chunk.y.tolist()) == ([[1]], [1])


def test_rows_written_in_a_config(training):
    rows = [{"Colour": "red", "size": "1e-3"}, {"size": None, "colour": None}]
    np.testing.assert_array_equal(encode_rows(rows, training.schema)[0], [[0.001, 1], [np.nan] * 2])
    assert encode_rows([], training.schema)[0].shape == (0, 2)
    for row, cause in [
        ({"size": "1"}, "lacks 'colour'"),
        ({"size": "1", "color": "red"}, "Did you mean 'colour'"),
        ({"size": "1", "colour": "rde"}, "Did you mean 'red'"),
        (
            {"size": "big", "colour": "red"},
            r"row 1, column 'size': 'big' is not a number\. Correct it\.$",
        ),
    ]:
        with pytest.raises(UserError, match=cause):
            encode_rows([row], training.schema)


def test_a_profile_describes_problems_instead_of_refusing(save):
    text = "id,a,a,on,c,e\n1,1,2,2024-01-01,x,\n2,3,oops,2024-01-02,x,\n3,NA,4,2024-01-03,y,\n"
    profile = profile_source(DataSpec(source=save(text)))
    kinds = ["identifier", "number", "problem", "date", "category", "empty"]
    assert [column.kind for column in profile.columns] == kinds
    assert [column.missing for column in profile.columns] == [0, 1, 0, 0, 0, 3]
    assert profile.columns[1].summary == "1 to 3, mean 2"
    assert profile.columns[2].summary.startswith("line 3: 'oops' is not a number")
    assert (profile.name, profile.rows) == ("data", 3)
    assert "called 'a'" in texts(profile.notes)[0]


def test_blank_lines_in_a_single_column_are_reported(load, save):
    schema = load("x,y\n1,2\n2,5\n", "number").schema
    (chunk,) = read_new_rows(save("x\n1\n\nNA\n3\n"), DataSpec(), schema)
    np.testing.assert_array_equal(chunk.X.ravel(), [1, np.nan, 3])
    assert "Blank lines" in texts(chunk.notes)[0]
