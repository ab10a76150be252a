"""Runs saved in each format open whole, and predict what they predicted when they were fitted."""

import json
import re
import shutil
from hashlib import sha256
from pathlib import Path
from typing import get_args

import pytest
from numpy.testing import assert_allclose

from mlcli.algorithms.catalogue import SAVED
from mlcli.output.saved_run import FORMAT
from mlcli.output.storage import load_result
from mlcli.pipeline.preparation import STEPS
from mlcli.pipeline.stages import AnyStage
from mlcli.plots.catalogue import FIGURES
from mlcli.plots.render import compose, plan_figures
from mlcli.result.document import model_document
from tests.cli_support import REPOSITORY, mlcli, records

FIXTURES = REPOSITORY / "tests" / "fixtures"
RUNS = sorted(path.relative_to(FIXTURES).as_posix() for path in FIXTURES.glob("format-*/*"))
SOURCES = {sha256(path.read_bytes()).hexdigest(): path for path in FIXTURES.glob("*.csv")}
ROWS_FILE = {"reduce": "embedding.csv", "prepare": "prepared.csv"}


@pytest.fixture(params=[name for name in RUNS if not name.endswith("function")])
def run(request, tmp_path):
    return Path(shutil.copytree(FIXTURES / request.param, tmp_path / Path(request.param).name))


def test_todays_format_has_a_run_with_every_model_step_and_stage():
    saved = "".join(path.read_text() for path in FIXTURES.glob(f"format-{FORMAT}/*/result.json"))
    models = set(re.findall(r'"\$":"model","task":"(\w+)","name":"([\w-]+)"', saved))
    assert models == {(task, name) for task, names in SAVED.items() for name in names}
    for kind in (*STEPS, *get_args(AnyStage)):
        config = kind.__struct_config__
        assert f'"{config.tag_field}":"{config.tag}"' in saved, config.tag


def test_every_model_predicts_as_it_did(run):
    result = load_result(run)
    then = json.loads((run / "metrics.json").read_text())["models"]
    assert len(result.usable) == sum(model["status"] != "diverged" for model in then) > 0
    sample = result.sample
    # A training row's target encoding left that row out, which a saved model does not.
    rows = sample.is_test if run.name == "noted" else slice(None)
    for model in result.usable:
        if model.pipeline.model.takes_new_rows and model.name not in ("ward", "hierarchical"):
            now = model.pipeline.reading(sample.documents).predict(sample.X[rows]).values
            assert_allclose(now, model.sample_fitted[rows], 1e-6, 1e-9, err_msg=model.name)


def test_predict_repeats_the_runs_own_rows(run):
    then = records((run / ROWS_FILE.get(run.name, "predictions.csv")).read_text())
    source = SOURCES[load_result(run).data.sha256]
    now = records(mlcli(["predict", run, source], cwd=run.parent).out)
    assert then
    for row in then:
        for column, cell in row.items():
            again = now[int(row["row"]) - 1][column]
            assert again == cell or float(again) == pytest.approx(float(cell), rel=1e-5, abs=1e-9)


def test_plot_and_compare_open_it(run):
    kinds = ["--plot", "pairs"] if run.name == "prepare" else []
    drawn = mlcli(["plot", run, "--format", "json", "--out", "drawn", *kinds], cwd=run.parent).json
    assert drawn["files"] and all((run.parent / "drawn" / name).exists() for name in drawn["files"])
    assert (
        mlcli(["compare", run, run, "--format", "json"], cwd=run.parent).json["differences"] == {}
    )


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_function_plot_is_drawn_again(number, tmp_path):
    run = shutil.copytree(FIXTURES / f"format-{number}" / "function", tmp_path / "run")
    drawn = mlcli(["plot", run, "--format", "json", "--out", "drawn"], cwd=tmp_path).json
    assert drawn["files"] == ["function.png"]


def test_nothing_that_was_found_is_lost(run):
    saved, result = json.loads((run / "metrics.json").read_text()), load_result(run)
    assert [note.text for note in result.notes] == saved["notes"]
    for model, then in zip(result.models, saved["models"], strict=True):
        now = model_document(model)
        assert {key: now[key] for key in then} == then
        assert not model.pipeline or model.pipeline.model.describe() is model.findings


def test_every_figure_that_it_could_have_is_drawn(run):
    result = load_result(run)
    jobs, _ = plan_figures(
        result, [kind for kind in FIGURES if kind not in ("pairs", "histograms")]
    )
    assert len(jobs) > 1
    for job in {job.kind: job for job in jobs}.values():
        assert compose(job).panels
