"""Seeded random tables in random dialects, whole and mangled."""

import gzip
import os
import random

import numpy as np
import pytest

from mlcli.core.errors import UserError
from mlcli.core.notes import texts
from mlcli.data.spec import DataSpec
from tests.reading import load_dataset, load_test, profile_source, read_new_rows

SEEDS = range(int(os.environ.get("MLCLI_TEST_SEEDS", "40")))
ROUTES = ("csv", "pandas")
WORDS = ["oak", "None", "a,b", "x;y", 'say "hi"', '12"x', "two\nlines", "北京", "é", "a b", "=1+1"]
DEBRIS = [
    *(bytes([byte]) for byte in b'",;\t| \n\r\0\xff#-.e%$'),
    *(b'""', b"NA", b"inf", b"1e999", b"\xef\xbb\xbf", b"sep=;\n", b"Total", b"9" * 400, b",,,\n"),
]


def random_table(generator):
    """The bytes of a file, and its columns. The last holds the classes."""
    rows = generator.randint(30, 90)
    delimiter = generator.choice(",;\t| ")
    mark = "." if delimiter == "," else generator.choice(".,")
    gap = generator.choice(["NA", "?", "null", "NaN"] + [""] * 4 * (delimiter != " "))
    quote_all, padding = generator.random() < 0.2, generator.choice(["", "", " "])
    words = WORDS if generator.random() < 0.5 else ["oak", "elm", "None", "é"]

    def numbers(gappy):
        digits = generator.choice([0, 1, 2, 17])
        values = [round(generator.gauss(0, 500), digits) for _ in range(rows)]
        return [None if gappy and generator.random() < 0.1 else value for value in values]

    def labels():
        three = generator.sample(words, 3)
        return three + generator.sample((three * rows)[: rows - 3], rows - 3)

    def cell(value):
        if value is None:
            return gap
        text = value if isinstance(value, str) else repr(value).replace(".", mark)
        if quote_all or delimiter in text or "\n" in text or '"h' in text:
            text = '"' + text.replace('"', '""') + '"'
        return padding + text

    makers = [labels, lambda: numbers(False), lambda: numbers(True)]
    middle = [generator.choice(makers)() for _ in range(generator.randint(0, 5))]
    columns = [numbers(False), *middle, labels()]
    header = generator.random() < 0.8
    table = [[f"c{n}" for n in range(len(columns))]] * header + list(zip(*columns, strict=True))
    trailing = delimiter if generator.random() < 0.2 else ""
    lines = [delimiter.join(map(cell, row)) + trailing for row in table]
    for _ in range(generator.choice([0, 0, 3])):
        lines.insert(generator.randrange(len(lines)), "")
    above = generator.choice([[], [], ["# a comment, or; two"], ["Survey", ""] * header])
    end = generator.choice(["\n", "\r\n", "\r"])
    text = generator.choice(["", "\ufeff"]) + end.join(above + lines) + generator.choice(["", end])
    return text.encode(), columns


def columns_of(data):
    columns = [
        [None if np.isnan(v) else feature.levels[int(v)] if feature.levels else v for v in values]
        for feature, values in zip(data.schema.features, data.X.T.tolist(), strict=True)
    ]
    return [*columns, [data.schema.classes[code] for code in data.y]]


def mangle(content, generator):
    for _ in range(generator.randint(1, 3)):
        at = generator.randrange(len(content) + 1) // generator.choice([1, 1, 30])
        lost = generator.choice([0, 0, 0, 1, 1, 20, len(content)])
        content = content[:at] + generator.choice([b"", *DEBRIS]) + content[at + lost :]
    return content


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_table_reads_back(load, take_route, seed):
    generator = random.Random(seed)
    content, columns = random_table(generator)
    assert columns_of(load(gzip.compress(content) if seed % 5 == 0 else content)) == columns
    for route in ROUTES:
        take_route(route, piece_bytes=generator.randint(300, 2000))
        assert columns_of(load(content)) == columns


@pytest.mark.parametrize("seed", SEEDS)
def test_every_route_gives_a_mangled_table_the_same_answer_or_refusal(save, take_route, seed):
    generator = random.Random(seed)
    spec = DataSpec(source=save(mangle(random_table(generator)[0], generator)))
    outcomes = []
    for route in ROUTES:
        take_route(route, piece_bytes=1000)
        try:
            data = load_dataset(spec, "classes")
            outcomes.append((data.schema, columns_of(data), data.rows.tolist(), texts(data.notes)))
        except UserError as refusal:
            outcomes.append(str(refusal))
    assert outcomes[0] == outcomes[1]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", SEEDS)
def test_a_mangled_table_raises_nothing_but_user_errors(load, save, seed):
    generator = random.Random(seed)
    content, _ = random_table(generator)
    training = load(content)
    readers = [
        lambda spec: load_dataset(spec, generator.choice(["classes", "optional", "number"])).rows,
        lambda spec: load_test(spec.source, spec, training).rows,
        lambda spec: list(read_new_rows(spec.source, spec, training.schema)),
        lambda spec: profile_source(spec).columns,
    ]
    for length in (5, 20, 60, 200, len(content)):
        path = save(mangle(content[:length], generator))
        spec = DataSpec(source=path, header=generator.choice([None, None, True, False]))
        for reader in readers:
            try:
                assert len(reader(spec))
            except UserError as refusal:
                assert len(str(refusal).replace(path, "")) < 500
