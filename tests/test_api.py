"""`mlcli.run` and `mlcli.load` give what the commands give, and leave their host alone."""

import io
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mlcli
from tests.cli_support import REPOSITORY, files_in, mlcli_process
from tests.cli_support import mlcli as command

PENGUINS = REPOSITORY / "datasets" / "penguins.csv"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def python(program):
    """What a program prints, as JSON, with BLAS at two threads."""
    environment = {key: value for key, value in os.environ.items() if "_THREADS" not in key}
    environment |= {"OPENBLAS_NUM_THREADS": "2", "PYTHONPATH": str(REPOSITORY)}
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)


def test_an_exercise_gives_the_commands_record_and_writes_nothing():
    Path("outputs").mkdir()
    metrics = mlcli.run("iris-knn").metrics
    assert not files_in(".")
    assert metrics | {"out": 0, "files": 0} == command("classify iris-knn --format json").json | {
        "out": 0,
        "files": 0,
    }


@pytest.mark.parametrize(
    ("task", "target"),
    [
        ("classify", "species"),
        ("classify", "year"),
        ("regress", "body_mass_g"),
        ("cluster", None),
        ("reduce", None),
    ],
)
def test_a_frame_is_read_and_predicted_as_its_csv_is(task, target):
    frame = pd.read_csv(PENGUINS).convert_dtypes().astype({"island": "category"}).rename(index=str)
    frame["large"] = frame["flipper_length_mm"] > 200
    frame.to_csv("frame.csv", index=False)
    before = frame.copy()
    run = mlcli.run({"task": task, "data": {"target": target}}, data=frame)
    flags = f"-t {target}" if target else ""
    saved = command(f"{task} frame.csv {flags} --no-plots -o run --format json").json
    assert run.metrics["models"] == saved["models"] and run.metrics["notes"] == saved["notes"]

    printed = pd.read_csv(io.StringIO(command("predict run frame.csv").out), dtype=str)
    for predicted in (run.predict(frame), mlcli.load("run").predict(frame)):
        assert list(predicted) == list(printed) and predicted.index.equals(frame.index)
        for name, cells in predicted.items():
            if cells.dtype.kind in "fi":
                np.testing.assert_allclose(cells, printed[name].astype(float), rtol=1e-6)
            else:
                assert cells.tolist() == printed[name].tolist()
    pd.testing.assert_frame_equal(frame, before)


def test_out_gets_a_whole_run_that_repeats():
    run = mlcli.run(
        {"task": "classify", "data": {"target": "species"}}, pd.read_csv(PENGUINS), "run"
    )
    assert {"report.html", "regions.png", "input.csv"} <= files_in("run").keys()
    assert mlcli.load(Path("run")).metrics == run.metrics
    again = command("classify run/config.yaml --no-plots --format json").json
    assert again["models"] == run.metrics["models"]


def test_a_dict_takes_python_values_and_variants_give_a_list():
    model = {"name": "knn", "grid": {"k": np.arange(1, 4)}}
    config = {"task": "classify", "data": "iris", "models": [model], "metric": None}
    runs = mlcli.run(config | {"variants": {"a": {"seed": 1}, "b": {"cv": {"shuffle": False}}}})
    assert [run.metrics["name"] for run in runs] == ["run-a", "run-b"]
    assert len(runs[0].metrics["models"][0]["search"]["cells"]) == 3


def test_progress_is_a_callback():
    told = []
    mlcli.run({"task": "classify", "data": "iris"}, progress=lambda *state: told.append(state))
    assert told[0] == ("Reading", 0, None) and told[-1] == ("Fitting", 6, 6)


@pytest.mark.parametrize(
    ("config", "frame", "cause"),
    [
        ("iris", None, "is data, not a config"),
        ({"data": "iris"}, None, "has no task"),
        ({"task": "regress"}, None, "names no data"),
        ({"task": "regress"}, pd.DataFrame(), "no rows"),
        (
            {"task": "regress"},
            pd.DataFrame({"x": [1, np.inf, 3], "y": [1, 2, 4]}),
            "row 2, column 'x': 'inf'",
        ),
    ],
)
def test_bad_input_is_a_user_error(config, frame, cause):
    with pytest.raises(mlcli.UserError, match=cause):
        mlcli.run(config, frame)


def test_importing_loads_nothing():
    loaded = python(
        "import sys; old = {*sys.modules}; import mlcli; new = [*sys.modules.keys() - old]\n"
        "import json; print(json.dumps(new))"
    )
    assert loaded == ["mlcli"]


@pytest.mark.parametrize(("task", "model"), [("regress", "ridge"), ("reduce", "kernel-pca")])
def test_two_blas_threads_give_the_commands_bits(task, model):
    table = np.random.default_rng(0).normal(size=(1300, 300))
    np.savetxt("wide.csv", table, "%.5f", ",")
    config = {"task": task, "data": "wide.csv", "models": [model]}
    ours = python(f"import json, mlcli; print(json.dumps(mlcli.run({config}).metrics))")
    theirs = mlcli_process(f"{task} wide.csv -m {model} --no-plots --format json").json
    assert ours["models"] == theirs["models"]


def test_the_host_is_left_as_it_was():
    before, after = python("""
import json, os
import matplotlib, matplotlib.artist, numba.np.linalg, threadpoolctl

matplotlib.rcParams["font.size"] = 31

def state():
    threads = sorted({each["num_threads"] for each in threadpoolctl.threadpool_info()})
    settings = {key: str(at) for key, at in dict.items(matplotlib.rcParams) if key != "backend"}
    backend = matplotlib.get_backend(auto_select=False)
    return dict(os.environ), threads, settings, backend, matplotlib.artist.kwdoc.__name__

before = state()
import mlcli
os.fork = None
mlcli.run({"task": "classify", "data": "cancer", "models": ["forest"]}, out="run")
import numba.np.arraymath
assert numba.np.arraymath._HAVE_BLAS
print(json.dumps([before, state()]))
""")
    assert before == after
    mlcli_process("classify cancer -m forest -o command")
    assert Path("run/regions.png").read_bytes() == Path("command/regions.png").read_bytes()


def test_the_saved_copy_of_a_frame_has_the_cells_of_pandas_own_csv():
    frame = pd.DataFrame(
        {
            "exact": [0.1 + 0.2, np.nan, 1e-300],
            "whole": [2**62, -1, 0],
            "huge": [np.inf, 1.5, np.nan],
            "nullable": pd.array([1, None, 3], "Int64"),
            "flag": [True, False, True],
            'say "a, b"': ["=1+1", None, 'é,"\n'],
            "blank": [None] * 3,
            "kind": pd.Categorical(["b", None, "a"]),
            "day": pd.to_datetime(["2020-01-01", None, "2020-01-03"]),
            "hour": pd.to_datetime(["2020-01-01 00:00", "2020-01-01 06:30", None], utc=True),
            7: ["01", "1", "1.0"],
        }
    )
    frame = pd.concat([frame, frame["whole"]], axis=1)
    mlcli.run({"task": "prepare", "data": {"features": ["flag"]}, "plots": []}, frame, "run")
    ours, theirs = (
        pd.read_csv(io.BytesIO(text), header=None, dtype=str, keep_default_na=False)
        for text in (Path("run/input.csv").read_bytes(), frame.to_csv(index=False).encode())
    )
    pd.testing.assert_frame_equal(ours, theirs)
