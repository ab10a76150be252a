"""The two parsers agree with one another, and with Python's float, to the last bit."""

import csv
import hashlib
import io
import random
import tracemalloc

import numpy as np
import pytest

from mlcli.core import parallel
from mlcli.data.sources.csv.layout import find_layout
from mlcli.data.sources.csv.parsing import Request, parse_with_csv
from mlcli.data.sources.csv.with_pandas import parse_with_pandas
from mlcli.data.spec import DataSpec

HARD = [
    "9007199254740993", "9007199254740992.5", "1e23", "8.5e-251", "4.9e-324", "-0.0", "+.5", "5.",
    "1.7976931348623157e308", "0.00000000000000001234", "2.2250738585072011e-308", "1E5", " 7",
    "1.00000000000000011102230246251565404236316680908203125", "123456789012345678901234567890",
    "0.500000000000000166533453693773481063544750213623046875", "9.999999999999999999e+00",
]  # fmt: skip


def decimals(size):
    generator = np.random.default_rng(0)
    values = generator.standard_normal(size) * 10.0 ** generator.integers(-30, 30, size)
    values[::2] = generator.standard_normal(size // 2)
    halfway = [f"{2**52 + n}.5" for n in range(10)] + [f"{2**53 + 2 * n + 1}" for n in range(10)]
    forms = ("{!r}", "{:.18e}", "{:.17g}", "{:.6g}", "{:.3f}", "{:.15g}")
    return [form.format(v) for v in values.tolist() for form in forms] + HARD + halfway


def parse(texts):
    data = "".join(f"1.5,{text}\n" for text in texts).encode()
    layout = find_layout(b"a,b\n1.5,2.5\n", True, DataSpec(), "file")
    request = Request(layout, [0, 1], [], frozenset({""}))
    return parse_with_pandas(data, request)


def test_decimals_are_rounded_correctly():
    texts = decimals(2000)
    assert parse(texts).numbers[:, 1].tobytes() == np.array([*map(float, texts)]).tobytes()


def test_a_fast_parser_takes_nothing_that_the_grammar_refuses():
    generator = random.Random(0)
    texts = ["inf", "+nan", "1e", "1e+", "-", ".", "e5", "1 2", "1e 5", "1d5", "--1", "1_0", "- 1"]
    texts += ["".join(generator.choices("019.e+- ", k=generator.randint(1, 5))) for _ in range(200)]
    for text in filter(str.strip, texts):
        parsed = parse(["2.5", text])
        if parsed is not None and not parsed.spoiled:
            assert "_" not in text and parsed.numbers[1, 1] == float(text), text
            assert np.isfinite(parsed.numbers).all(), text


def mixed_request():
    layout = find_layout(b"a,b,c\nx,2.5,y\n", True, DataSpec(), "file")
    return Request(layout, [1], [2, 0], frozenset({""}))


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC, csv.QUOTE_ALL])
def test_pandas_reads_text_and_quotes_itself(quoting):
    generator = random.Random(0)
    texts = ["", "a", 'say "a"', "a,b", "two\nlines", "01", "1", "é", "7 bytes", "7 bytes+"]
    texts += [f"a long shared beginning {number}" for number in range(300)]
    rows = [
        [generator.choice(texts[:10]), generator.random(), generator.choice(texts)]
        for _ in range(1000)
    ]
    file = io.StringIO()
    csv.writer(file, quoting=quoting, lineterminator="\n").writerows(rows)
    parsed = parse_with_pandas(file.getvalue().encode(), mixed_request())
    read = zip(
        parsed.text[0].spelled(), parsed.numbers[:, 0], parsed.text[2].spelled(), strict=True
    )
    assert [list(row) for row in read] == rows
    assert parsed.text[2].values == list(dict.fromkeys(row[2] for row in rows))


def test_pandas_takes_only_what_csv_reads_alike():
    generator, taken = random.Random(0), 0
    bits = ['"', '"', '""', "a", "1", "1", " ", ",", "\n", "NA", "\u00a0"]
    for _ in range(1500):
        cells = ("".join(generator.choices(bits, k=generator.randint(0, 3))) for _ in range(3))
        data = ("x,1,y\n" + ",".join(generator.choice([c, f'"{c}"']) for c in cells)).encode()
        parsed = parse_with_pandas(data, mixed_request())
        if parsed is not None and not parsed.spoiled:
            expected, taken = parse_with_csv(data, 2, mixed_request()), taken + 1
            assert np.array_equal(parsed.numbers, expected.numbers, equal_nan=True), data
            for at in (0, 2):
                assert list(parsed.text[at].spelled()) == list(expected.text[at].spelled()), data
    assert taken > 75


def test_line_breaks_in_quotes_may_fall_where_pieces_are_cut(load, route):
    notes = ["1,2,3\n4,5,6\n7,8,9", "plain", 'a "quote"\n']
    rows = [[number % 7, notes[number % 3], number / 4] for number in range(300)]
    file = io.StringIO()
    csv.writer(file).writerows([["a", "note", "y"], *rows])
    data = load(file.getvalue().encode(), "number")
    levels = data.schema.features[1].levels
    assert [levels[int(code)] for code in data.X[:, 1]] == [row[1].strip() for row in rows]
    assert data.y.tolist() == [row[2] for row in rows]


def test_a_file_of_real_size_gives_the_same_on_any_number_of_threads(load):
    X = np.random.default_rng(0).standard_normal((30_000, 8))
    lines = [",".join(map(repr, row)) for row in X.tolist()]
    text = "\n".join(["a,b,c,d,e,f,g,y", *lines]).encode()
    jobs = parallel.jobs()
    try:
        for threads in (1, 3):
            parallel.set_jobs(threads)
            data = load(text, "number")
            assert np.array_equal(data.X, X[:, :7]) and np.array_equal(data.y, X[:, 7])
            assert data.digest == hashlib.sha256(text).hexdigest()
    finally:
        parallel.set_jobs(jobs)


def test_dropping_rows_and_columns_makes_no_second_matrix(load, take_route, monkeypatch):
    take_route("pandas", piece_bytes=2**15)
    monkeypatch.setattr("mlcli.data.sources.csv.text.HASH_WINDOW", 2**16)
    monkeypatch.setattr("mlcli.data.sources.csv.filling.KEPT_BYTES", 0)
    X = np.random.default_rng(0).integers(0, 99, (500, 100))
    X[:, 3] = 7
    rows = [",".join(map(str, row)) + ("," if n == 5 else f",{n}") for n, row in enumerate(X)]
    text = ("\n".join(rows * 40) + "\n").encode()
    load(text, "number")  # loads the libraries
    tracemalloc.start()
    data = load(text, "number")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(data.X, np.tile(np.delete(np.delete(X, 5, 0), 3, 1), (40, 1)))
    assert peak < 1.5 * data.X.nbytes
    assert data.digest == hashlib.sha256(text).hexdigest()
