"""Runs saved in format 1 open whole, and predict what they predicted when they were fitted."""

import json
import shutil
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

from mlcli.output.storage import load_result
from mlcli.plots.catalogue import FIGURES
from mlcli.plots.render import compose, plan_figures
from mlcli.result.document import model_document
from tests.cli_support import REPOSITORY, mlcli, records

FIXTURES = REPOSITORY / "tests" / "fixtures"
MODELS = {"classify": 13, "regress": 8, "cluster": 5, "reduce": 2, "prepare": 1}
MODELS |= {"nested": 8, "binary": 3, "dated": 2}
ROWS_FILE = {"reduce": "embedding.csv", "prepare": "prepared.csv"}


@pytest.fixture(params=MODELS)
def run(request, tmp_path):
    return Path(shutil.copytree(FIXTURES / "format-1" / request.param, tmp_path / request.param))


def test_every_model_predicts_as_it_did(run):
    result = load_result(run)
    assert len(result.usable) == MODELS[run.name]
    for model in result.usable:
        if model.pipeline.model.takes_new_rows and model.name != "ward":
            predicted = model.pipeline.predict(result.sample.X).values
            assert_allclose(
                predicted, model.sample_fitted, rtol=1e-6, atol=1e-9, err_msg=model.name
            )


def test_predict_repeats_the_runs_own_rows(run):
    then = records((run / ROWS_FILE.get(run.name, "predictions.csv")).read_text())
    now = records(mlcli(["predict", run, FIXTURES / "dated-penguins.csv"], cwd=run.parent).out)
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


def test_a_function_plot_is_drawn_again(tmp_path):
    run = shutil.copytree(FIXTURES / "format-1" / "function", tmp_path / "run")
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
