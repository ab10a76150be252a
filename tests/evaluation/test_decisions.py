"""Thresholds, explanations, intervals and cluster profiles."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn import inspection, metrics
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mlcli.metrics.thresholds import choose_cut
from tests.cli_support import mlcli, records
from tests.running import run_on, write_table

FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)
LOGISTIC = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10))


def rare_class(rows, seed=0, strength=1.5):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 2))
    return X, (strength * X[:, 0] + random.logistic(size=rows) > 3).astype(int)


def line(rows, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(5, 1, (rows, 3))
    return X, X @ [3, 1, 0] + random.normal(size=rows)


def predicted(flags):
    return pd.DataFrame(records(mlcli(f"predict outputs/d new.csv {flags}").out))


@pytest.mark.parametrize("metric", ["f1", "accuracy", "balanced_accuracy"])
def test_the_best_cut_is_the_best_of_all(metric):
    X, y = rare_class(200)
    scores, score = X[:, 0].round(1), getattr(metrics, f"{metric}_score")
    cut, _ = choose_cut(y == 1, scores, metric, None)
    assert score(y, scores >= cut) == max(score(y, scores >= at) for at in np.unique(scores))


def test_a_fixed_threshold_is_scored_and_used_by_predict():
    X, y = rare_class(600)
    write_table("d.csv", X, y), write_table("new.csv", X)
    reference = FixedThresholdClassifier(LOGISTIC, threshold=0.2)
    (model,) = mlcli("classify d.csv --threshold 0.2 --no-plots --format json").json["models"]
    expected = metrics.f1_score(y, cross_val_predict(reference, X, y, cv=FOLDS))
    assert model["metrics"]["cv"]["f1"] == pytest.approx(expected)
    assert predicted("").predicted.astype(int).tolist() == reference.fit(X, y).predict(X).tolist()


def test_a_tuned_threshold_is_the_best_for_out_of_fold_predictions():
    X, y = rare_class(2000)
    model = run_on("classify", write_table("d.csv", X, y), "--threshold f1").leader
    chances = cross_val_predict(LOGISTIC, X, y, cv=FOLDS, method="predict_proba")[:, 1]
    precision, recall, _ = metrics.precision_recall_curve(y, chances)
    best = (2 * precision * recall / np.maximum(precision + recall, 1e-9)).max()
    assert metrics.f1_score(y, chances >= model.threshold) == pytest.approx(best, abs=0.01)
    assert model.metrics["cv"]["f1"] > metrics.f1_score(y, chances >= 0.5) + 0.1


def test_a_recall_floor_holds_on_new_rows():
    write_table("new.csv", *rare_class(20_000, seed=99))
    recalls = []
    for seed in range(10):
        write_table("d.csv", *rare_class(800, seed))
        result = run_on("classify", "d.csv", "--threshold recall>=0.8 --test new.csv")
        recalls.append(result.leader.metrics["test"]["recall"])
    assert 0.8 < np.mean(recalls) < 0.88 and np.sum(np.array(recalls) >= 0.8) >= 7


def test_a_threshold_tuned_on_noise_scores_as_chance():
    scores = []
    for seed in range(12):
        X = np.random.default_rng(seed).normal(size=(100, 4))
        write_table("d.csv", X, np.arange(100) % 2)
        result = run_on("classify", "d.csv", "--threshold accuracy")
        scores.append(result.leader.metrics["cv"]["accuracy"])
    assert np.mean(scores) == pytest.approx(0.5, abs=0.03)


def test_a_rare_class_puts_recall_and_auc_in_the_first_line():
    first = mlcli(f"classify {write_table('d.csv', *rare_class(600))} --no-plots").out
    assert all(name in first.splitlines()[0] for name in ("accuracy", "recall", "auc"))


def test_importance_and_partial_dependence():
    (X, y), test = line(300), line(2000, seed=1)
    write_table("d.csv", X, y), write_table("new.csv", *test)
    found = run_on("regress", "d.csv", "--test new.csv --set explain=true").leader.explanation
    model = LinearRegression().fit(X, y)
    expected = inspection.permutation_importance(model, *test, n_repeats=30, random_state=0)
    assert list(found.importance) == ["x1", "x2", "x3"]
    np.testing.assert_allclose(
        list(found.importance.values()), expected.importances_mean, 0.05, 1e-3
    )
    curve = inspection.partial_dependence(
        model, X, [0], custom_values={0: found.dependence[0].values}, method="brute"
    )
    np.testing.assert_allclose(found.dependence[0].curves["y"], curve.average[0])


def test_a_bare_forest_ranks_noise_last():
    random = np.random.default_rng(0)
    flags = random.integers(2, size=(600, 3))
    y = (flags.sum(1) + random.normal(size=600) > 1.5).astype(int)
    write_table("d.csv", flags, y, noise=random.normal(size=600))
    forest = run_on("classify", "d.csv", "-m forest").leader
    assert list(forest.explanation.importance)[-1] == "noise"
    assert max(forest.findings.importances.items(), key=lambda item: item[1])[0] == "noise"


@pytest.mark.parametrize("degree", [1, 2])
def test_a_lines_intervals_are_exact(degree):
    (X, y), new = line(30), line(5, seed=1)[0] * 2
    write_table("d.csv", X, y), write_table("new.csv", new)
    mlcli(f"regress d.csv --degree {degree} --no-plots")
    design, rows = (
        np.hstack([at[:, :1] ** 0, *(at**p for p in range(1, degree + 1))]) for at in (X, new)
    )
    expected = sm.OLS(y, design).fit().get_prediction(rows).summary_frame(0.1)
    np.testing.assert_allclose(
        predicted("--interval 0.9")[["lower", "upper", "mean_lower", "mean_upper"]].astype(float),
        expected[["obs_ci_lower", "obs_ci_upper", "mean_ci_lower", "mean_ci_upper"]],
        rtol=1e-8,
    )


@pytest.mark.parametrize("flags", ["-m knn", "-m tree", "-m ridge --log-target"])
def test_intervals_from_held_out_errors_cover(flags):
    write_table("d.csv", *line(1500))
    new, y = line(5000, seed=1)
    write_table("new.csv", new)
    mlcli(f"regress d.csv {flags} --no-plots")
    bounds = predicted("--interval 0.8").astype(float)
    assert ((bounds.lower <= y) & (y <= bounds.upper)).mean() == pytest.approx(0.8, abs=0.03)


def test_a_logged_target_is_predicted_in_its_own_units_and_columns_are_kept():
    X, y = line(100)
    write_table("d.csv", X, np.exp(y / 5)), write_table("new.csv", X[:2], code=["007", "=1"])
    mlcli("regress d.csv --log-target --no-plots")
    rows = predicted("--keep code")
    expected = np.exp(LinearRegression().fit(X, y / 5).predict(X[:2]))
    np.testing.assert_allclose(rows.predicted.astype(float), expected)
    assert rows.code[0] == "007"
    assert "nope" in mlcli("predict outputs/d new.csv --keep nope", code=2).err


def test_clusters_are_described_by_ignored_columns_too():
    random = np.random.default_rng(0)
    side = np.arange(200) % 2
    table = pd.DataFrame(random.normal(size=(200, 3)), columns=["x", "age", "noise"])
    table = table.assign(x=table.x + 20 * side, age=table.age * 5 + 40 + 10 * side)
    table = table.assign(town=np.where(side | (random.random(200) < 0.2), "Ayr", "Wick"), kind=side)
    table.to_csv("d.csv", index=False)
    model = run_on(
        "cluster", "d.csv", "--ignore age,noise,town --target kind -p n_clusters=2"
    ).leader
    assert sorted(model.cross_table.values()) == [[0, 100], [100, 0]]
    traits = {at.column: at for at in model.profile if model.cross_table[str(at.cluster)][1]}
    assert {name: at.used for name, at in traits.items()} == {
        "x": True,
        "age": False,
        "town": False,
    }
    assert traits["age"].mean == pytest.approx(table.age[side == 1].mean())
    assert (traits["town"].value, traits["town"].mean) == ("Ayr", 1)
