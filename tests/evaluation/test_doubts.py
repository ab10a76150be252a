"""What casts doubt on an answer, and what must not change one."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold, cross_val_predict

from mlcli.evaluation import costs
from tests.cli_support import mlcli, write
from tests.running import run_on, write_table


def codes(result):
    return [note.code for note in result.warnings]


def noise(name="d.csv", rows=60, seed=0):
    random = np.random.default_rng(seed)
    return write_table(name, random.normal(size=(rows, 5)), random.permutation(rows) % 2)


def test_a_warning_stands_beside_the_answer_everywhere():
    write("c.yaml", f"task: classify\ndata: {noise()}\n")
    told = "no better than the baseline"
    ended = mlcli("classify d.csv")
    assert told in ended.err and told in (ended.folder / "report.html").read_text()
    assert told in mlcli("classify d.csv --no-plots --format json").json["warnings"][0]["text"]
    write("e.yaml", "task: classify\ndata: iris\n")
    assert told in mlcli("run c.yaml e.yaml --no-plots --junit j.xml").err
    assert told in Path("j.xml").read_text() and told in Path("outputs/index.html").read_text()


@pytest.mark.parametrize(
    ("slope", "flags", "doubted"),
    [(1, "", False), (1, "--threshold 0.1", False), (1, "--metric accuracy", True), (0, "", True)],
)
def test_a_model_that_sorts_a_rare_class_beats_the_baseline(slope, flags, doubted):
    random = np.random.default_rng(0)
    X = random.normal(size=(2000, 2))
    y = (slope * X[:, 0] + random.logistic(size=len(X)) > 3.3).astype(int)
    result = run_on("classify", write_table("d.csv", X, y), flags)
    assert ("no-better-than-baseline" in codes(result)) == doubted


@pytest.mark.parametrize(
    ("flags", "metric", "best"),
    [("", "auc", "logistic"), ("--metric accuracy", "accuracy", "tree")],
)
def test_with_a_rare_class_the_model_that_sorts_best_wins(flags, metric, best):
    random = np.random.default_rng(0)
    X = random.normal(size=(2000, 2))
    y = (X[:, 0] + random.logistic(size=len(X)) > 3.3).astype(int)
    models = "-m tree -m logistic -p tree.max_depth=1 -p logistic.class_weight=balanced"
    result = run_on("classify", write_table("d.csv", X, y), f"{models} {flags}")
    assert (result.metric, result.best.split()[0]) == (metric, best)


def test_a_sound_answer_has_no_warning():
    assert codes(run_on("classify", "iris")) == []


def test_a_target_that_is_the_sum_of_its_features():
    X = np.random.default_rng(0).normal(size=(50, 3))
    assert codes(run_on("regress", write_table("d.csv", X, X.sum(1)))) == ["perfect"]


@pytest.mark.parametrize(("values", "warned"), [("0.0001,0.001,0.01", True), ("1e-4,1,1e6", False)])
def test_a_grid_won_at_its_edge(values, warned):
    assert ("grid-edge" in codes(run_on("classify", "cancer", f"--grid C={values}"))) == warned


def test_one_cell_that_decides_a_score_is_named_and_drawn():
    random = np.random.default_rng(0)
    X = random.normal(size=(12_000, 4))
    y = X.sum(1) + random.normal(size=len(X))
    X[9876, 2] = 9999
    result = run_on("regress", write_table("d.csv", X, y))
    predicted = cross_val_predict(
        LinearRegression(), X, y, cv=KFold(5, shuffle=True, random_state=0)
    )
    found = result.leader.decisive
    assert (found.rows, found.cells) == ([9877], ["x3"])
    assert found.metrics["r2"] == pytest.approx(
        r2_score(np.delete(y, 9876), np.delete(predicted, 9876))
    )
    assert "row 9,877, where 'x3' is 9999" in " ".join(note.text for note in result.warnings)
    assert 9999 in result.sample.X


def test_a_long_tail_is_no_decisive_row():
    random = np.random.default_rng(0)
    X = random.normal(size=(2000, 2))
    y = np.exp(X[:, 0] / 2 + random.normal(size=2000) / 2)
    assert codes(run_on("regress", write_table("d.csv", X, y))) == []


@pytest.mark.parametrize("figure", ["validation-curve", "learning-curve"])
@pytest.mark.parametrize("split", ["", "--test-size 0.3"])
def test_a_figure_changes_no_number(figure, split):
    flags = f"-m knn --sweep k=1,5,15,45 {split}"
    plain, drawn = (run_on("classify", "wine", flags + more) for more in ("", f" --plot {figure}"))
    assert (plain.best, plain.ranked_on) == (drawn.best, drawn.ranked_on)
    for first, second in zip(plain.models, drawn.models, strict=True):
        for part, scores in first.metrics.items():
            assert scores.items() <= second.metrics[part].items()


def test_a_winning_cell_cannot_pass_a_gate_on_cv():
    grid = f"classify {noise()} -m knn --grid k=1..20 --test {noise('t.csv', seed=1)} --no-plots"
    assert "cv" in mlcli(f"{grid} --require 'cv.accuracy > 0.5'", code=2).err


def test_a_tuned_learning_curve_ends_at_the_nested_score():
    model = run_on(
        "classify", noise(rows=40, seed=2), "-m knn --grid k=1..15 --plot learning-curve"
    ).leader
    assert model.learning_curve.cv[-1] == pytest.approx(model.metrics["cv"]["accuracy"])
    assert model.learning_curve.cv[-1] < model.search.winner["accuracy"]


@pytest.mark.parametrize(("models", "ran"), [("all", False), ("svm", True), ("all -m svm", True)])
def test_all_leaves_out_a_model_that_would_swamp_the_rest(monkeypatch, models, ran):
    monkeypatch.setitem(costs.MOST_ROWS, "svm", 30)
    result = run_on("classify", noise(), f"-m {models} --cv 2")
    assert ("svm" in [model.name for model in result.models]) == ran
    assert any("svm" in note.text for note in result.notes if note.code == "costly") != ran


def test_tune_searches_the_models_own_ranges_and_halves_on_many_rows():
    X, y = make_classification(2500, 6, flip_y=0.3, random_state=0)
    tuned = run_on("classify", write_table("d.csv", X, y), "-m tree --set tune=true").leader
    plain = run_on("classify", "d.csv", "-m tree").leader
    finalists = [cell for cell in tuned.search.cells if cell.scores["accuracy"] is not None]
    assert 1 < len(finalists) <= len(tuned.search.cells) / 2
    assert tuned.metrics["cv"]["accuracy"] > plain.metrics["cv"]["accuracy"] + 0.03


def test_a_clear_lead_in_uneven_folds_is_no_cause_for_doubt():
    assert codes(run_on("regress", "ISLR::Auto", "--target mpg --features horsepower")) == []


def test_a_p_value_that_underflows_is_not_shown_as_zero():
    X = np.random.default_rng(0).normal(size=(3000, 2))
    shown = mlcli(f"regress {write_table('d.csv', X[:, :1], X @ [5, 1])} --no-plots").out
    assert shown.count("<1e-300") == 2
