"""Saved runs: exact after loading, and refused clearly when damaged or newer."""

import json
import pickle
import shutil
import sys
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest

from mlcli.algorithms.catalogue import MODELS, find_model
from mlcli.cli.arguments import CommandOptions
from mlcli.cli.running import run_and_save
from mlcli.config.overrides import Overrides, apply_overrides
from mlcli.config.settings import Text
from mlcli.config.sources import experiments_from
from mlcli.core.declarations import fields
from mlcli.output.storage import load_result, seal
from tests.cli_support import REPOSITORY, mlcli, records

TARGETS = {
    "regress": "body_mass_g",
    "classify": "species",
    "cluster": "species",
    "reduce": "species",
}
EVERY_MODEL = [
    (task, name)
    for task in TARGETS
    for name in MODELS[task]
    if find_model(task, name).takes_new_rows
]
QUICK = {"n_estimators": "5", "n_clusters": "3", "max_iter": "30"}


@pytest.mark.parametrize(("task", "name"), EVERY_MODEL)
def test_every_model_predicts_the_same_bits_after_loading(task, name):
    lines = (REPOSITORY / "datasets/penguins.csv").read_text().splitlines(keepends=True)
    Path("few.csv").write_text("".join([lines[0], *lines[1::4]]))  # with text and gaps
    options = fields(find_model(task, name).options_type())
    settings = {"data.target": TARGETS[task], "cv.folds": "0"}
    flags = Overrides(
        [(Text(key, ""), Text(value, "")) for key, value in settings.items()],
        [Text(name, "")],
        [("params", Text(key, ""), Text(at, "")) for key, at in QUICK.items() if key in options],
    )
    experiment = apply_overrides(experiments_from("few.csv")[0], task, flags)
    result = run_and_save(
        experiment, CommandOptions(no_plots=True), Path("run"), numbered=False
    ).result
    fitted, loaded = result.leader.pipeline, load_result(Path("run")).leader.pipeline

    before, after = fitted.predict(result.sample.X), loaded.predict(result.sample.X)
    np.testing.assert_equal(before.parts, after.parts)
    printed = mlcli("predict run few.csv").out
    if task == "cluster":  # the rows that formed the clusters need not be placed as new ones are
        placed = [int(row["cluster"]) for row in records(printed)]
        assert [placed[row - 1] for row in result.sample.rows] == before.values.tolist()
    else:
        file = "embedding.csv" if task == "reduce" else "predictions.csv"
        assert printed == Path("run", file).read_text()


@pytest.fixture
def run():
    return mlcli("regress housing -m tree --no-plots -q").folder


def rewrite(run, old, new):
    """Edit result.json as someone would who also knew to renew its seal."""
    text = (run / "result.json").read_bytes()
    assert old in text
    (run / "result.json").write_bytes(text := text.replace(old, new))
    with np.load(run / "arrays.npz") as arrays:
        kept = dict(arrays)
    np.savez(run / "arrays.npz", **kept | {"seal": seal(text)})


def test_a_run_records_its_format_data_and_libraries(run):
    saved = json.loads((run / "metrics.json").read_text())
    data = (REPOSITORY / "datasets/housing.csv").read_bytes()
    assert (saved["format"], saved["data"]["sha256"]) == (2, sha256(data).hexdigest())
    for library in ("numpy", "pandas", "scipy", "numba", "matplotlib"):
        assert saved["versions"][library] == version(library)


@pytest.mark.parametrize("command", ["predict {0} housing", "plot {0} -j 1", "compare {0} {0}"])
def test_a_newer_run_asks_for_an_upgrade(run, command):
    for name in ("metrics.json", "result.json"):
        (run / name).write_text(json.dumps(json.loads((run / name).read_text()) | {"format": 3}))
    assert "newer mlcli" in mlcli(command.format(run), code=2).err


@pytest.mark.parametrize("name", ["result.json", "arrays.npz"])
def test_a_damaged_file_is_refused_or_makes_no_difference(run, name):
    whole, expected = (run / name).read_bytes(), mlcli(f"predict {run} housing").out
    flipped = []
    for place in np.random.default_rng(0).integers(len(whole), size=20):
        flipped.append(bytearray(whole))
        flipped[-1][place] ^= 1
    for content in [b"", b"[]", whole[: len(whole) // 2], *flipped]:
        (run / name).write_bytes(content)
        ended = mlcli(f"predict {run} housing", code=None)
        harmless = content in flipped and ended.out == expected  # such as a date in the archive
        assert harmless or (ended.code == 2 and "is damaged" in ended.err), ended.err
    (run / name).unlink()
    assert f"{name} is missing" in mlcli(f"predict {run} housing", code=2).err


def test_another_runs_arrays_are_refused(run):
    other = mlcli("regress housing -m tree -p max_depth=20 --seed 1 --no-plots -q").folder
    shutil.copy(other / "arrays.npz", run)
    assert "another run's" in mlcli(f"predict {run} housing", code=2).err


def test_incomplete_metrics_are_refused(run):
    (run / "metrics.json").write_text('{"format": 1}')
    assert "is damaged" in mlcli(f"compare {run} {run}", code=2).err


def test_a_stored_name_is_never_imported(run):
    rewrite(run, b'"task":"regress","name":"tree"', b'"task":"regress","name":"this"')
    assert "is damaged" in mlcli(f"predict {run} housing", code=2).err
    assert "this" not in sys.modules


def test_nothing_is_unpickled(run):
    class Marker:
        def __reduce__(self):
            return Path.touch, (Path("unpickled"),)

    with np.load(run / "arrays.npz") as arrays:
        kept = dict(arrays)
    np.savez(run / "arrays.npz", **kept | {"a0": np.array([Marker()], dtype=object)})
    assert "is damaged" in mlcli(f"predict {run} housing", code=2).err
    (run / "arrays.npz").write_bytes(pickle.dumps(Marker()))
    assert "is damaged" in mlcli(f"predict {run} housing", code=2).err
    assert not Path("unpickled").exists()
