import numpy as np
import pytest

from mlcli.evaluation import executor
from mlcli.evaluation.fitting import run_job
from mlcli.evaluation.runner import run_experiment
from tests.running import experiment, run_on, write_table


def test_a_large_grid_cannot_beat_chance_on_noise():
    reported, winning = [], []
    for seed in range(6):
        write_table("d.csv", np.random.default_rng(seed).normal(size=(50, 4)), np.arange(50) % 2)
        (model,) = run_on("classify", "d.csv", "-m knn --grid k=1..20 --grid reduce=1,4").models
        reported.append(model.metrics["cv"]["accuracy"])
        winning.append(model.search.cells[model.search.best].scores["accuracy"])
    assert np.mean(reported) < 0.55 < np.mean(winning)


@pytest.mark.parametrize(("flags", "fits"), [("", 60), ("--test-size 0.3", 20)])
def test_no_fit_is_scored_on_its_own_subjects(monkeypatch, flags, fits):
    random = np.random.default_rng(0)
    subject = random.integers(0, 30, 200)
    X = random.normal(size=(30, 3))[subject] + random.normal(0, 0.01, (200, 3))
    write_table("d.csv", X, subject % 2, site=[f"s{each}" for each in subject])
    jobs = []
    monkeypatch.setattr(
        executor, "run_job", lambda *given, **how: jobs.append(given[1]) or run_job(*given, **how)
    )
    flags += " -m knn --grid k=1,3 --plot learning-curve --repeats 2"
    (model,) = run_on("classify", "d.csv", f"{flags} --group site").models
    scored = [job for job in jobs if job.held_rows is not None]
    assert len(scored) > fits
    for job in scored:
        assert not set(subject[job.fit_rows]) & set(subject[job.held_rows])
    assert model.metrics[model.scored_on]["accuracy"] < 0.8
    assert (
        run_on("classify", "d.csv", "-m knn --ignore site").models[0].metrics["cv"]["accuracy"]
        > 0.9
    )


@pytest.mark.parametrize("encode", ["one-hot", "ordinal"])
def test_a_held_out_row_has_no_say_in_its_folds_preparation(encode):
    random = np.random.default_rng(0)
    X, y, kind = random.normal(size=(40, 3)), random.normal(size=40), list("acd" * 14)[:40]
    X[::5, 0] = np.nan
    settings = {"reduce": 3, "degree": 2, "encode": encode}
    config = {"task": "regress", "data": "d.csv", "preprocess": settings, "cv": {"shuffle": False}}

    def predictions():
        write_table("d.csv", X, y, kind=kind)
        columns = run_experiment(experiment(config)).rows["predictions", ""]
        return next(column.values for column in columns if column.name == "predicted")

    before = predictions()
    X[0], y[0], kind[0] = 50, 50, "b"
    after = predictions()
    np.testing.assert_array_equal(before[1:8], after[1:8])  # the rest of the first fold
    assert (before[8:] != after[8:]).all()


def test_a_test_file_with_new_classes_and_categories_changes_nothing_else():
    random = np.random.default_rng(0)
    write_table("d.csv", random.normal(size=(30, 2)), "aab" * 10, kind="uv" * 15)
    write_table("t.csv", random.normal(size=(30, 2)), "bbc" * 10, kind="uvw" * 10)
    alone, tested = (run_on("classify", "d.csv", f"-m all {more}") for more in ("", "--test t.csv"))
    assert tested.data.positive == "b" and tested.data.classes == ["a", "b", "c"]
    for before, after in zip(alone.models, tested.models, strict=True):
        assert before.metrics["cv"] == after.metrics["cv"]
        assert after.metrics["test"]["errors"] >= 10 and after.classes["c"]["recall"] == 0
