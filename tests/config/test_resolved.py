"""A run's resolved config repeats it."""

from pathlib import Path

import numpy as np
import pytest
import yaml

from mlcli.result.document import run_document
from tests.running import run, write_table

IRIS = "task: classify\ndata: iris\ncv: 2\n"
ODD_LABELS = """\
task: classify
data:
  table: [[x, size, y], [1, S, no], [2, '01', no], [null, S, 01], [4, L, 01], [5, L, 'null'],
          [6.5, S, 'null'], [1e-3, S, nOne], [8, L, nOne]]
  ordinal: {size: {S: 1, 01: 2, L: 3}}
positive: 'null'
models:
  - {name: tree, label: 010, sweep: {class_weight: [null, balanced, {no: 2, 01: 3, 'null': 4}]}}
predict: [{x: null, size: 01}]
require: ['predict[0] = no']
"""
CASES = {
    "a grid with null": (IRIS + "models: [{name: tree, grid: {max_depth: [null, 1..2]}}]", ""),
    "flags with commas": (IRIS, "-m svm --grid C=1e-3,10 --sweep gamma=scale,0.1"),
    "count or share": (IRIS, "-m tree --sweep max_features=1,1.0"),
    "several grids": (
        IRIS + "models: [{name: svm, grid: [{kernel: linear}, {gamma: [1, 9]}]}]",
        "",
    ),
    "lists as values": (IRIS, "-m mlp -p max_iter=3 --sweep hidden_layer_sizes=[3],[2,2]"),
    "preparation": (
        IRIS
        + "models: [{preprocess: {reduce: null}, cv: {folds: 3, shuffle: no}, features: [1, 2]}]",
        "--sweep scale=none,minmax --grid degree=1,2",
    ),
    "members": (
        IRIS
        + "models: [{name: knn, label: a, params: {k: 1}}, {name: voting, members: [a, tree]}]",
        "--grid voting.a.k=1,9 -p voting.tree.max_depth=1",
    ),
    "swept bases": (IRIS, "-m bagging -p n_estimators=2 --sweep base=knn,tree"),
    "options of swept bases": (
        IRIS + "models: [{name: bagging, params: {n_estimators: 2, base.max_depth: 1},"
        " sweep: {base: [tree, {name: tree, label: t, params: {criterion: entropy}}]}}]",
        "",
    ),
    "odd labels": (ODD_LABELS, ""),
    "all": ("task: regress\ndata: housing", "-m all --test-size 0.3 --cv 2 --seed 5"),
    "generator": (
        "task: cluster\ndata: {source: blobs, params: {size: 40, noise: 1e-1}}",
        "--repeats 2",
    ),
    "function": ("task: plot\nfunction: majority-error", "-p voters=1,5"),
}


def again(result):
    return run(yaml.safe_dump(result.config, sort_keys=False, allow_unicode=True))


@pytest.mark.parametrize("case", CASES)
def test_the_resolved_config_gives_the_same_run(case):
    first = run(*CASES[case])
    second = again(first)
    assert run_document(second) == run_document(first)
    assert second.config == first.config


def test_it_works_from_another_folder(monkeypatch):
    X = np.random.default_rng(0).normal(size=(20, 3))
    write_table("t.csv", X[:5])
    first = run({"task": "regress", "data": write_table("d.csv", X[5:])}, "--test t.csv")
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert run_document(again(first)) == run_document(first)
