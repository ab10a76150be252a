import pytest

from mlcli.algorithms.catalogue import MODELS
from mlcli.config.sources import experiments_from
from tests.running import experiment, plan

CONFIG = """\
task: classify
data: iris
split: {test_size: 0.3}
models:
  - name: knn
    label: near
    grid: {n_neighbors: [1, 3], degree: [1, 2]}
    cv: {folds: 3}
    repeats: 4
  - {name: svm, params: {C: 5}, preprocess: {scale: minmax}, features: [petal_width]}
  - {name: voting, members: [near, svm], params: {near.k: 7}}
require: [test.accuracy > 0.5]
"""


def entries(flags):
    return {entry.label: entry for entry in plan(CONFIG, flags).entries}


def options(entry, name):
    return [getattr(candidate.recipe.options, name) for candidate in entry.candidates]


@pytest.mark.parametrize(
    "flags", ["-p k=9", "-p near.n_neighbors=9", "--set models.near.params.k=9"]
)
def test_a_param_beats_the_configs_grid_by_any_name(flags):
    assert options(entries(flags)["near"], "n_neighbors") == [9, 9]


def test_a_grid_or_sweep_beats_the_configs_values():
    assert options(entries("--grid k=5,7")["near"], "n_neighbors") == [5, 7, 5, 7]
    assert options(entries("--sweep svm.C=1,2")["svm C=2"], "C") == [2]


def test_flags_beat_a_models_own_settings():
    near, svm, _ = entries("--degree 3 --scale none --set cv=4 --repeats 2 --features 1,2").values()
    assert [candidate.preprocess.degree for candidate in near.candidates] == [3, 3]
    assert (near.cv.folds, near.repeats) == (4, 2)
    assert (svm.candidates[0].preprocess.scale, svm.candidates[0].features) == ("none", ())


@pytest.mark.parametrize("flags", ["-p svm.C=2 -p weights=1,2", "-p voting.weights=1,2 -p svm.C=2"])
def test_a_member_follows_the_model_that_it_stands_for(flags):
    flags = flags.replace("-p weights", "-p voting.weights")
    near, svm = entries(flags)["voting"].candidates[0].recipe.members
    assert (near.options.n_neighbors, svm.options.C) == (7, 2)


def test_chosen_models_keep_their_settings():
    chosen = entries("-m tree -m svm -m voting")
    assert list(chosen) == ["tree", "svm", "voting"] and options(chosen["svm"], "C") == [5]
    every = entries("-m all")
    assert sorted(entry.name for entry in every.values()) == sorted(
        MODELS["classify"].keys() - {"auto"}
    )
    assert options(every["svm"], "C") == [5]


def test_a_test_file_replaces_the_test_size_and_requirements_add_up():
    read = experiment(CONFIG, "--test t.csv --require 'rank = 1'")
    assert (read.split.test, read.split.test_size) == ("t.csv", None)
    assert read.require == ("test.accuracy > 0.5", "rank = 1")


def test_variants_merge_sections_and_add_requirements():
    experiment(CONFIG + "variants:\n  a: {}\n  b: {split: {seed: 2}, require: rank = 1}")
    first, second = experiments_from("c.yaml")
    assert (first.name, first.split.seed, len(first.require)) == ("c-a", None, 1)
    assert (second.split.test_size, second.split.seed, len(second.require)) == (0.3, 2, 2)
