"""An exercise must fail under a wrong setting, and must not owe its pass to its seed."""

import pytest

from tests.cli_support import mlcli

WRONG_SETTINGS = {
    "iris-perceptron-ovr": "-p max_iter=1",
    "iris-voronoi": "-p n_neighbors=15",
    "iris-forest": "-p max_depth=1",
    "iris-forest-oob": "-p max_depth=1",
    "iris-tree": "-p criterion=entropy",
    "blobs-em": "-p max_iter=1",
}


def run(name, flags, code):
    task = "cluster" if name.startswith("blobs") else "classify"
    return mlcli(f"{task} {name} {flags} --no-plots", code=code)


@pytest.mark.parametrize(("name", "flags"), WRONG_SETTINGS.items())
def test_a_wrong_setting_fails(name, flags):
    run(name, flags, code=1)


@pytest.mark.parametrize("name", WRONG_SETTINGS)
def test_another_seed_passes(name):
    run(name, "--seed 700", code=0)


def test_the_tree_passes_with_either_of_its_tied_roots():
    runs = (run("iris-tree", f"--seed {seed} --format json", code=0).json for seed in (1, 2))
    roots = {each["models"][0]["fitted"]["root"]["feature"] for each in runs}
    assert roots == {"petal_length", "petal_width"}
