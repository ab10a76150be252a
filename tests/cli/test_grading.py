"""The manual's grading recipe, against configs that try to get round it."""

import re

import pytest

from tests.cli_support import REPOSITORY, mlcli, write

MANUAL = (REPOSITORY / "docs" / "ci.md").read_text(encoding="utf-8").partition("## Grade")[2]
PREPARE, GRADE = re.findall(r"^mlcli (.*)", MANUAL.replace("\\\n", ""), re.MULTILINE)[:2]
STUMP = "models: [{name: tree, params: {max_depth: 1}}]"


@pytest.mark.parametrize(
    ("config", "passes"),
    [
        ("data: wine\nmodels: [logistic]", True),
        ("data: wine\nsplit: 0.01\nmodels: [{name: knn, grid: {n_neighbors: 1..9}}]", True),
        (f"data: wine\nsplit: {{test_size: 0.01, seed: 3}}\n{STUMP}", False),
        (f"data: wine\nsplit: {{test: ../held/train.csv}}\n{STUMP}", False),
        (f"data: {{source: wine, classes: [1, 3]}}\n{STUMP}", False),
        (f"data: {{source: wine, rows: 1..100}}\n{STUMP}", False),
        ("data: wine\nmodels: [{name: tree, sweep: {max_depth: 1..5}}]", False),
    ],
)
def test_only_a_good_model_passes(config, passes):
    mlcli(PREPARE)
    write("experiments/mine.yaml", f"task: classify\n{config}\n")
    assert mlcli(GRADE.replace("--timeout 60", ""), code=None).code == (0 if passes else 1)


@pytest.mark.parametrize("formulas", ["z=class + alcohol / 99", "y=class, z=2 * y"])
def test_a_feature_made_from_the_target_is_refused(formulas):
    mlcli(PREPARE)
    data = f"{{source: wine, derive: [{formulas}], features: [z]}}"
    write("experiments/mine.yaml", f"task: classify\ndata: {data}\n")
    assert "derived from the target" in mlcli(GRADE.replace("--timeout 60", ""), code=2).err
