"""Parquet, ARFF and UTF-16 give what the same table gives in CSV."""

import gzip
import hashlib
import io
import sys
import uuid
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_array_equal

from mlcli.core.errors import UserError
from mlcli.data.spec import DataSpec
from tests.cli_support import mlcli, mlcli_process
from tests.reading import profile_source, read_new_rows

ROWS = 60


def cycle(*values):
    return [values[row % len(values)] for row in range(ROWS)]


def base():
    random = np.random.default_rng(0)
    return pd.DataFrame({"x": random.normal(size=ROWS), "y": random.choice(["p", "q"], ROWS)})


def parquet(table, **options):
    file = io.BytesIO()
    table = pa.Table.from_pandas(table) if isinstance(table, pd.DataFrame) else table
    pq.write_table(table, file, **{"row_group_size": 25} | options)
    return file.getvalue()


def assert_same(found, expected):
    assert found.schema == expected.schema
    assert_array_equal(found.X, expected.X)
    assert_array_equal(found.y, expected.y)
    assert found.ignored == expected.ignored
    for name, values in expected.identifiers.items():
        assert list(found.identifiers[name]) == list(values)


DAYS = pd.Series(pd.to_datetime(cycle("2024-03-30", "2023-12-01", None, "2024-04-02")))
MOMENTS = DAYS + pd.to_timedelta(cycle(0, 1.5, 50_000), "s")
COLUMNS = {
    "doubles": cycle(0.1, 1e-300, np.nan, -2 / 3),
    "singles": np.array(cycle(0.1, 1234.56, np.nan, 1e-8), np.float32),
    "bytes": np.array(cycle(0, 255, 7), np.uint8),
    "integers with gaps": pd.array(cycle(1, None, 2**60 + 1), "Int64"),
    "booleans": cycle(True, False, False),
    "booleans with gaps": pd.array(cycle(True, None, False), "boolean"),
    "decimals": cycle(Decimal("0.1234567890123456789"), None, Decimal("1.1000000000000000000")),
    "text": cycle("Adélie", " 北京 ", "NA", None, "", "None", 'a,"b"'),
    "codes": cycle("01", "NA", "1", "x"),
    "numbers as text": cycle("1.5", "NA", "2"),
    "money": cycle("$1,200.50", "$3.00"),
    "categories": pd.Categorical(cycle("b", None, "a"), ["unused", "b", "a"]),
    "numbered categories": pd.Categorical(cycle(3, 1, 2)),
    "nothing": cycle(None),
    "no numbers": cycle(np.nan),
    "dates": DAYS.dt.date,
    "midnights": DAYS,
    "moments": MOMENTS.dt.as_unit("ns"),
    "zoned": MOMENTS.dt.tz_localize("UTC").dt.tz_convert("+05:30"),
    "clock": MOMENTS.dt.floor("s").dt.time,
    "months": DAYS.dt.to_period("M"),
}


@pytest.mark.parametrize("kind", COLUMNS)
def test_a_parquet_feature_is_read_as_its_csv(kind, load, save):
    frame = base()
    frame.insert(0, "it", COLUMNS[kind])
    expected = load(frame.to_csv(index=False))
    assert ("it" in expected.schema.names) == (not kind.startswith("no"))
    assert_same(load(parquet(frame)), expected)
    (new,) = read_new_rows(save(parquet(frame)), DataSpec(), expected.schema)
    assert_array_equal(new.X, expected.X)


@pytest.mark.parametrize(
    "labels", [("01", "NA", "2"), (True, False), (1, 2, 10), (0.0, 1.0, np.nan), ("é", "?", None)]
)
def test_parquet_labels_keep_their_spelling(labels, load):
    frame = base().assign(y=cycle(*labels))
    assert_same(load(parquet(frame)), load(frame.to_csv(index=False)))


@pytest.mark.parametrize(
    "index",
    [
        pd.Index(np.random.default_rng(0).permutation(ROWS)),
        pd.Index([f"car {row}" for row in range(ROWS)], name="model"),
        pd.RangeIndex(1900, 1900 + 2 * ROWS, 2, name="year"),
        pd.date_range("2024-01-01", periods=ROWS, name="day"),
        pd.MultiIndex.from_arrays([cycle("a", "b"), cycle(1, 5, 3)], names=["shop", None]),
    ],
)
def test_a_saved_index_comes_first_and_is_never_the_target(index, load):
    frame = base().set_index(index)
    assert_same(load(parquet(frame)), load(frame.to_csv()))


def test_types_that_pandas_does_not_write(load):
    ids = [uuid.UUID(int=7**30 * row) for row in range(ROWS)]
    columns = [
        pa.array([each.bytes for each in ids], pa.uuid()),
        pa.array(cycle("é".encode(), b"b")),
        pa.array(cycle("u", "v", "w"), pa.string_view()),
        pa.array(cycle(90 * 60, 0, None), pa.duration("s")),
        pa.array(np.array(cycle(0.5, 2, 3, 1), np.float16)),
        pa.array(base()["y"].tolist()),
    ]
    data = load(parquet(pa.Table.from_arrays(columns, ["id", "a", "a", "b.c", "half", "y"])))
    assert list(data.identifiers["id"]) == list(map(str, ids))
    assert data.schema.names == ["a", "a_2", "b.c", "half"]
    assert [each.levels for each in data.schema.features[:2]] == [("b", "é"), ("u", "v", "w")]
    assert_array_equal(data.X[:3, 2:], [[1.5, 0.5], [0, 2], [np.nan, 3]])


def test_a_nested_column_matters_only_if_it_is_used(load, refusal, save):
    frame = base().assign(tags=cycle([1], [2, 3]), place=cycle({"x": 1}))
    content = parquet(frame)
    assert "'tags' holds lists or records" in refusal(content, target="y")
    assert load(content, target="y", ignore=("tags", "place")).schema.names == ["x"]
    kinds = [each.kind for each in profile_source(DataSpec(source=save(content))).columns]
    assert kinds == ["number", "category", "problem", "problem"]


def test_only_wanted_columns_are_read_and_damage_is_named(load, refusal):
    frame = pd.concat([base()] * 40, ignore_index=True).assign(spare=np.arange(40.0 * ROWS))
    content = bytearray(parquet(frame, row_group_size=2000, write_page_checksum=True))
    last = pq.read_metadata(io.BytesIO(content)).row_group(1).column(2)
    content[last.dictionary_page_offset + 100] ^= 0xFF
    data = load(bytes(content), target="y", features=("x",))
    assert_array_equal(data.X[:, 0], frame["x"])
    assert data.digest == hashlib.sha256(content).hexdigest()
    assert "damaged" in refusal(bytes(content), target="y")
    assert "cut off" in refusal(bytes(content[:-50]))
    assert "no rows" in refusal(parquet(frame[:0]))


def test_new_rows_of_parquet_come_in_chunks_that_count_on(load, save, monkeypatch):
    monkeypatch.setattr("mlcli.data.sources.parquet.CHUNK_CELLS", 40)
    frame = base().set_index(pd.RangeIndex(0, 3 * ROWS, 3, name="dose"))
    trained = load(parquet(frame))
    chunks = list(read_new_rows(save(parquet(frame)), DataSpec(), trained.schema))
    assert len(chunks) > 3
    assert_array_equal(np.vstack([chunk.X for chunk in chunks]), frame.reset_index().iloc[:, :2])
    frame.iloc[50, 0] = np.inf
    with pytest.raises(UserError, match="row 51, column 'x': 'inf' is not a finite"):
        list(read_new_rows(save(parquet(frame)), DataSpec(), trained.schema))


def test_parquet_names_its_extra(refusal, monkeypatch):
    content = parquet(base())
    monkeypatch.delitem(sys.modules, "mlcli.data.sources.parquet", raising=False)
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    assert '".[parquet]"' in refusal(content)


def test_a_header_may_start_like_parquet(load):
    assert load(base().to_csv(index=False, header=["PAR1", "y"])).schema.names == ["PAR1"]


ARFF = r"""% A comment, with 'a quote

@RELATION 'odd things'
@ATTRIBUTE	'petal length'	REAL
@attribute count integer [0, 9]  % fractions are kept
@attribute "l'été" { 'a b', "c,d" , é, 'it\'s 5 %'}
@attribute note string
@attribute day date "dd/MM/yyyy HH:mm"
@attribute at DATE
@attribute 1 numeric
@attribute class{01,NA,average}

@DATA
1.5, 2.5, 'a b', 'x\ty', '01/02/2024 14:30', 2024-02-01T10:00:00, 1, 01
% between rows
?,3,"c,d",北京,?,2024-02-03T00:00:00,2,NA  % after a row

1e-3,?,é,?,"03/04/2024 00:00",?,4,01
-2,4,'it\'s 5 %',"",'05/04/2024 09:05',2023-01-01T00:00:01,3,average
"""
AS_CSV = """petal length,count,l'été,note,day,at,1,class
1.5,2.5,a b,x\ty,2024-02-01 14:30,2024-02-01T10:00:00,1,01
,3,"c,d",北京,,2024-02-03T00:00:00,2,NA
1e-3,,é,,2024-04-03 00:00,,4,01
-2,4,it's 5 %,,2024-04-05 09:05,2023-01-01T00:00:01,3,average
"""
SAVED = {
    "plain": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "packed": lambda text: gzip.compress(text.encode()),
    "utf-16": lambda text: text.encode("utf-16"),
}


@pytest.mark.parametrize("saved", SAVED)
def test_arff_is_read_as_its_csv(saved, load, save, route):
    content = SAVED[saved](ARFF.partition("\n")[2])
    expected, found = load(AS_CSV), load(content)
    assert len(expected.schema.names) == 7
    assert_same(found, expected)
    assert found.digest == hashlib.sha256(content).hexdigest()
    (new,) = read_new_rows(save(content), DataSpec(), expected.schema)
    assert_array_equal(new.X, expected.X)


HEAD = """% made up
@relation r
@attribute y {average,good}
@attribute 1 real
@attribute 2 real
@data
"""


def test_arff_has_no_header_or_totals_to_guess(load):
    data = load(HEAD + "good,5,1\ngood,6,3\ngood,2,2\naverage,7,8\n", target="y")
    assert data.X.tolist() == [[5, 1], [6, 3], [2, 2], [7, 8]]


def test_arff_may_have_spaces_between_values_and_short_years(load):
    head = HEAD.replace("1 real", "1 date yy/MM/dd")
    data = load(head + "good 01/02/03 1\n'so so'\t50/02/03  3\n", target="y")
    assert_same(data, load("y,1,2\ngood,2001-02-03,1\nso so,1950-02-03,3", target="y", header=True))


def test_what_a_sparse_row_omits_is_zero_or_the_first_value(load):
    data = load(HEAD + "{0 good, 1 5}\n{}\n{1 ?, 2 7}\n{0 'good'}\n", target="y")
    assert_same(
        data, load("y,1,2\ngood,5,0\naverage,0,0\naverage,,7\ngood,0,0\n", target="y", header=True)
    )


def test_a_sparse_file_too_large_to_spell_out_is_refused(refusal):
    attributes = "".join(f"@attribute a{at} real\n" for at in range(100_000))
    assert "memory" in refusal(f"@relation r\n{attributes}@data\n" + "{}\n" * 10**6)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "good,1,2\n\ngood,1\n", "line 9: this is not a row of 3 values"),
        (HEAD + "'good,1,2\n", "line 7: this is not a row"),
        (HEAD + "good,1,2,{5}\n", "line 7.*weights"),
        (HEAD + "{1 2}\n{3 2}\n", "line 8: this is not a sparse row"),
        (HEAD + "{1 2}\ngood,1,2\n", "line 8: this is not a sparse row"),
        (HEAD + "good,1,2\n%\naverage,2,3\ngood,x,4\n", "line 10, column '1': 'x' is not a number"),
        (HEAD.replace("1 real", "bag relational"), "line 4: '@attribute bag relational' is not"),
        (HEAD.removesuffix("@data\n"), "@data"),
        (HEAD, "no rows"),
        (HEAD.encode() + b"caf\xe9,1,2\n", "line 7.*--encoding"),
    ],
)
def test_faults_in_arff_are_named(text, message, load):
    with pytest.raises(UserError, match=message):
        load(text, target="y")


@pytest.mark.parametrize("order", ["le", "be"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_utf16_with_a_byte_order_mark_needs_no_flag(order, pack, load, save, route):
    text = base().assign(y=cycle("é", "北京", "😀")).to_csv(index=False, sep="\t")
    content, expected = pack(f"\ufeff{text}".encode(f"utf-16-{order}")), load(text)
    assert_same(load(content), expected)
    legacy = load(text.encode("gb18030"), encoding="gb18030")
    (new,) = read_new_rows(save(content), DataSpec(), legacy.schema)
    assert_array_equal(new.y, expected.y)


def test_every_format_trains_and_predicts_alike_from_a_file_or_a_pipe(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = base()
    text = frame.to_csv(index=False)
    head = "@relation r\n@attribute x real\n@attribute y {p,q}\n@data\n"
    arff = head + text.partition("\n")[2]
    outcomes = []
    for content in (text.encode(), parquet(frame), arff.encode(), text.encode("utf-16")):
        Path("table").write_bytes(content)
        for source in ("table", "-"):
            flags = "-m logistic --no-plots --out run --format json"
            models = mlcli(f"classify {source} {flags}", stdin=content).json["models"]
            predicted = mlcli(f"predict run {source}", stdin=content).out
            outcomes.append((models[0]["fitted"], predicted))
    assert outcomes[0][1].count("\n") == ROWS + 1
    assert outcomes == [outcomes[0]] * 8


def test_the_command_loads_only_the_library_that_a_format_needs(save):
    def loaded(*words):
        printed = mlcli_process(words, env={"PYTHONPROFILEIMPORTTIME": "1"}).err
        return [name for name in ("pandas.core", "pyarrow.lib") if name in printed]

    frame = base().assign(n=pd.array(cycle(1, None, 3)), day=COLUMNS["zoned"])
    text = save(frame.to_csv(index=False))
    stored = save(parquet(frame), "data.parquet")
    assert loaded("show", stored) == ["pyarrow.lib"]
    assert loaded("show", text) == ["pandas.core"]
