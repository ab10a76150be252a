"""Roles, gaps, labels, and the columns that are left out or called out."""

import numpy as np
import pytest

from mlcli.core.errors import UserError
from mlcli.core.notes import texts
from mlcli.data.names import match_column
from mlcli.data.spec import DataSpec
from tests.reading import load_dataset

ROWS = 60
SIZES = [n * 7 % 23 + 0.5 for n in range(ROWS)]
KINDS = ["a"] * 30 + ["b"] * 30
SCATTERED = [1000 + n * 37 % 101 for n in range(ROWS)]


def table(columns):
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def beside(name, values, target=KINDS):
    return table({name: values, "size": SIZES, "y": target})


def noted(data, words):
    return any(words in note for note in texts(data.notes))


def test_match_column():
    names = ["Área", "x", "X", "1", "last"]
    given = [" área ", "A\u0301rea", "x", "X", "1", "5"]
    assert [match_column(name, names) for name in given] == [0, 0, 1, 2, 3, 4]
    with pytest.raises(UserError, match="'ab' or 'AB'"):
        match_column("Ab", ["ab", "AB"])


@pytest.mark.parametrize("gap", ["", " ", "NA", "NaN", "nan", "n/a", "N/A", " ?", "null", "NULL"])
@pytest.mark.parametrize("row", [0, 55])
def test_gaps_among_numbers(load, route, gap, row):
    data = load(beside("v", [gap if n == row else SCATTERED[n] for n in range(ROWS)]))
    assert np.argwhere(np.isnan(data.X)).tolist() == [[row, 0]]
    assert noted(data, "1 missing number")


def test_a_number_can_be_declared_a_gap(load, route):
    data = load(beside("v", [-999, *SCATTERED[2:], "-999.0"]), missing=("-999",))
    assert np.flatnonzero(np.isnan(data.X[:, 0])).tolist() == [0, 59]


@pytest.mark.parametrize(
    "labels",
    [
        ["NA", "None", "null"],
        ["01", "1", "1.5"],
        ["AA", "Aa", "aa"],
        ["AABB", "AaBb", "aabb"],
        ["+", "-", "no"],
        ["0", "1", "TRUE"],
        ["-1", "2", "10"],
        ["$a_$", "../x", "<b>", "=1+1", "[/x]", "北京"],
    ],
)
def test_labels_stay_as_spelled_and_are_sorted(load, route, labels):
    column = labels[::-1] * (ROWS // len(labels))
    data = load(table({"size": SIZES, "y": column}))
    assert data.schema.classes == tuple(labels)
    assert [labels[code] for code in data.y] == column


def test_a_spelling_that_marks_gaps_in_numbers_does_so_everywhere(load, route):
    columns = {"v": [*SIZES[1:], "NA"], "sex": ["f", "NA", "m", "?"] * 15, "y": ["NA", *KINDS[1:]]}
    data = load(table(columns))
    assert data.schema.features[1].levels == ("?", "f", "m")
    assert data.schema.classes == ("a", "b")
    assert data.rows.tolist() == list(range(2, 61))
    assert noted(data, "gap in text too") and noted(data, "Dropped 1 row with no 'y'")


def test_gaps_in_an_unused_number_column_still_count():
    data = load_dataset(DataSpec(source="penguins", features=("sex",)), "classes")
    assert data.schema.features[0].levels == ("female", "male")


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("Id", range(1, 61), "identifier"),
        ("PassengerId", SCATTERED, "identifier"),
        ("customer_id", [f"{n:05}" for n in SCATTERED], "identifier"),
        ("Sample code number", [*SCATTERED[2:], 1074, 1010], "identifier"),
        ("Unnamed: 0", range(60), "identifier"),
        ("who", [f"person {n}" for n in range(60)], "identifier"),
        ("position", range(1, 61), "row counter"),
        ("remark", [f"{'so ' * 20}{n}" for n in range(60)], "free text"),
        ("same", [7] * 60, "constant"),
        ("same", ["x"] * 60, "constant"),
        ("nothing", ["", "NA"] * 30, "empty"),
    ],
)
def test_a_misleading_column_is_left_out(load, route, name, values, reason):
    data = load(beside(name, values))
    assert (data.schema.names, data.ignored) == (["size"], {name: reason})
    assert data.X.ravel().tolist() == SIZES and data.X.flags.c_contiguous
    assert noted(data, f"'{name}' ({reason})")
    if reason in ("identifier", "row counter"):
        assert data.identifiers[name].tolist() == [str(value) for value in values]


@pytest.mark.parametrize(
    ("name", "values", "use"),
    [
        ("year", range(1960, 2020), "classes"),
        ("x", range(1, 61), "number"),
        ("height", range(1, 61), "number"),
        ("price_index", SCATTERED, "number"),
        ("index", [n / 7 for n in SCATTERED], "classes"),
        ("children", [0, 1, 2, "3+"] * 15, "classes"),
        ("humid", SCATTERED, "classes"),
        ("store_id", [1, 2, 3] * 20, "classes"),
        ("ticked", ["yes", "", ""] * 20, "classes"),
        ("ticked", [1, "", ""] * 20, "classes"),
    ],
)
def test_a_real_feature_is_kept(load, name, values, use):
    target = KINDS if use == "classes" else [n * n % 17 for n in range(ROWS)]
    assert load(beside(name, values, target), use).schema.names == [name, "size"]


def test_a_headerless_counter_cannot_give_the_classes_away(load):
    assert load(beside("n", range(1, 61)).split("\n", 1)[1]).ignored == {"x1": "row counter"}


def test_features_brings_a_column_back(load):
    assert load(beside("Id", range(60)), features=("id",)).X.ravel().tolist() == list(range(60))


def test_cautions(load):
    assert noted(load(beside("v", SCATTERED, ["a"] * 57 + ["b"] * 3)), "imbalanced")
    assert noted(load(beside("v", SCATTERED, ["M", "m", "f"] * 20)), "'M' and 'm'")
    assert noted(load(beside("v", SCATTERED, ["oak", "elm"] * 29 + ["oak", "el"])), "cut off")
    assert texts(load(beside("v", SCATTERED), target="y").notes) == []


def test_rows_classes_and_features_are_taken_in_the_order_given():
    spec = DataSpec(
        source="iris",
        rows="41..60, 150",
        classes=("virginica", "Versicolor"),
        features=("3", "sepal_length"),
    )
    data = load_dataset(spec, "classes")
    assert data.rows.tolist() == [*range(51, 61), 150]
    assert (data.schema.classes, data.y.tolist()) == (("virginica", "versicolor"), [1] * 10 + [0])
    assert data.X[[0, -1]].tolist() == [[4.7, 7.0], [5.1, 5.9]]


def test_ordinal_and_categorical(load):
    text = "colour,size,zone,y\ngreen,M,10,p\nred,L,2,q\nblue,XL,10,p\n"
    data = load(text, ordinal={"size": {"M": 1, "L": 2, "XL": 3}}, categorical=("zone",))
    assert data.X.tolist() == [[1, 1, 1], [2, 2, 0], [0, 3, 1]]
    assert data.schema.features[2].levels == ("2", "10")


def test_a_group_is_never_a_feature_or_the_default_target(load, refusal):
    text = table({"size": SIZES, "y": KINDS, "subject": ["s1", "s2", "s3"] * 20})
    data = load(text, group="subject")
    assert (data.schema.names, data.schema.target) == (["size"], "y")
    assert data.groups.tolist() == [0, 1, 2] * 20
    assert "line 3, column 'subject'" in refusal(text.replace("s2", ""), group="subject")


def test_an_optional_target(load):
    text = table({"size": SIZES, "v": SCATTERED, "y": ["", *KINDS[1:]]})
    assert load(text, "optional").y is None
    assert load(text, "optional", target="y").y[:2].tolist() == [-1, 0]
    assert load(text, "optional", target="size").y.tolist() == SIZES
    assert load_dataset(DataSpec(source="wine"), "optional").X.shape == (178, 13)


def test_a_continuous_colouring_target_is_read_as_numbers_on_every_route(load, route):
    target = [*(n / 8 for n in range(ROWS - 1)), "NA"]
    data = load(beside("x", SCATTERED, target), "optional", target="y")
    assert data.schema.classes == ()
    np.testing.assert_array_equal(data.y, [*target[:-1], np.nan])


def test_a_totals_row_may_have_its_label_in_any_column(load):
    rows = table({"x": SCATTERED, "size": SIZES, "y": KINDS})
    data = load(rows + f",{sum(SIZES)},Total\n")
    assert len(data.X) == ROWS and data.schema.classes == ("a", "b") and noted(data, "totals")
