"""Gaps, categories and time, under default settings."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import KFold, TimeSeriesSplit, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import TargetEncoder

from mlcli.core.errors import UserError
from mlcli.evaluation import executor
from mlcli.evaluation.fitting import run_job
from tests.cli_support import mlcli, records, write
from tests.running import run_on

FOLDS = KFold(5, shuffle=True, random_state=0)


@pytest.fixture
def random():
    return np.random.default_rng(0)


def save(**columns):
    pd.DataFrame(columns).to_csv("d.csv", index=False)
    return "d.csv"


def held_out(result, metric="r2"):
    return result.leader.metrics["cv"][metric]


def linear_r2(X, y):
    return metrics.r2_score(y, cross_val_predict(LinearRegression(), X, y, cv=FOLDS))


def test_a_blank_beside_one_value_means_no(random):
    smokes, age = random.random(80) < 0.3, random.integers(20, 70, 80)
    y = 100 + 50 * smokes + random.normal(size=80)
    result = run_on("regress", save(age=age, smoker=np.where(smokes, "yes", ""), y=y))
    assert held_out(result) == pytest.approx(linear_r2(np.c_[age, smokes], y))


def test_a_gap_among_numbers_can_be_the_signal(random):
    ill = random.random(200) < 0.5
    untested = random.random(200) < np.where(ill, 0.1, 0.85)
    result = run_on(
        "classify", save(lab=np.where(untested, np.nan, random.normal(size=200)), y=ill)
    )
    expected = cross_val_score(LogisticRegression(), untested[:, None], ill).mean()
    assert held_out(result, "accuracy") == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("model", ["linear", "ridge", "lasso", "gradient-descent"])
def test_an_unseen_category_predicts_as_the_average_one(random, model):
    roof = np.array(["clay", *["shingle", "slate"] * 12])
    price = np.where(roof == "clay", 10, 100 + random.normal(size=25))
    mlcli(f"regress {save(roof=roof, price=price)} -m {model} --no-plots")
    write("new.csv", "roof\nmetal\n")
    (row,) = records(mlcli("predict outputs/d new.csv").out)
    assert float(row["predicted"]) == pytest.approx(price.mean(), abs=0.01)


def test_a_wide_table_gets_ridge_unless_a_model_is_named(random):
    X = random.normal(size=(50, 35))
    y = X[:, :5].sum(1) + random.normal(0, 2, 50)
    result = run_on("regress", save(**{f"x{at}": x for at, x in enumerate(X.T)}, y=y))
    assert result.config["models"][0]["name"] == "ridge" and held_out(result) > 0 > linear_r2(X, y)
    assert held_out(run_on("regress", "d.csv", "-m linear")) == pytest.approx(linear_r2(X, y))


def test_counts_are_no_identifiers_and_ranges_no_times(random):
    counts = {name: random.permutation(9000)[:60] for name in ("passengers", "orders", "S.No")}
    lines = np.tile([f"{at + 1}:{at + 5}" for at in range(0, 75, 5)], 4)
    schema = run_on("regress", save(**counts, lines=lines, y=random.normal(size=60))).schema
    kinds = {each.name: each.kind for each in schema.features}
    assert kinds == {"passengers": "number", "orders": "number", "lines": "category"}


def many_levels(random, rows, levels, effect):
    level = random.integers(levels, size=rows)
    y = effect * random.normal(size=levels)[level] + random.normal(size=rows)
    save(x=random.normal(size=rows), shop=[f"s{at}" for at in level], y=y)
    return level[:, None], y


def test_many_categories_are_encoded_by_the_target_in_little_memory(random):
    level, y = many_levels(random, 20_000, 3000, 1)
    tracemalloc.start()
    result = run_on("regress", "d.csv")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    reference = make_pipeline(TargetEncoder(), LinearRegression())
    expected = metrics.r2_score(y, cross_val_predict(reference, level, y, cv=FOLDS))
    assert held_out(result) > expected - 0.005
    assert peak < 8 * 20_000 * 3000 / 5  # a fifth of one matrix of 0/1 columns


def test_many_categories_of_noise_teach_nothing(random):
    many_levels(random, 3000, 600, 0)
    scores = run_on("regress", "d.csv").leader.metrics
    assert abs(scores["cv"]["r2"]) < 0.01 and scores["train"]["r2"] < 0.01


@pytest.mark.parametrize(("rows", "stores"), [(100, 10), (1000, 100)])
def test_boosting_learns_a_category_with_few_rows_of_each_value(random, rows, stores):
    store = random.integers(stores, size=rows)
    sales = random.normal(size=stores)[store] + 0.3 * random.normal(size=rows)
    save(store=[f"s{at}" for at in store], x=random.normal(size=rows), sales=sales)
    line = cross_val_predict(LinearRegression(), pd.get_dummies(store), sales, cv=FOLDS)
    assert held_out(run_on("regress", "d.csv", "-m boosting")) > metrics.r2_score(sales, line) - 0.1


def walks(random, rows=204):
    X, days = random.normal(size=(rows, 4)).cumsum(0), pd.date_range("2020-01-01", periods=rows)
    save(date=days, oil=X[:, 0], tea=X[:, 1], tin=X[:, 2], price=X[:, 3])
    return X[:, :3], X[:, 3]


def test_unrelated_walks_are_scored_on_the_future_unasked(random):
    walks(random)
    result = run_on("regress", "d.csv", "-m forest")
    assert (
        result.data.time == "date"
        and held_out(result) < held_out(run_on("regress", "d.csv", "-m forest --time none")) - 0.5
    )
    assert "no-better-than-baseline" in [note.code for note in result.warnings]


@pytest.mark.parametrize("gap", [0, 7])
def test_forward_folds_and_the_last_known_value(random, gap):
    X, y = walks(random)
    pd.read_csv("d.csv").sample(frac=1, random_state=0).to_csv("d.csv", index=False)
    result = run_on("regress", "d.csv", f"--time date --gap {gap} --features oil,tea,tin")
    folds = list(TimeSeriesSplit(5, gap=gap).split(X))
    actual = np.concatenate([y[held] for _, held in folds])
    line = [LinearRegression().fit(X[fit], y[fit]).predict(X[held]) for fit, held in folds]
    last = [np.full(len(held), y[fit[-1]]) for fit, held in folds]
    for ours, expected in ((result.leader, line), (result.last_known, last)):
        error = metrics.mean_absolute_error(actual, np.concatenate(expected))
        assert ours.metrics["cv"]["mae"] == pytest.approx(error)


@pytest.mark.parametrize("held", ["d.csv --test-rows year>=2010", "past.csv --test future.csv"])
@pytest.mark.parametrize(("task", "subject"), [("regress", "country"), ("classify", "patient_id")])
def test_in_a_panel_the_last_known_value_is_the_subjects_own(random, task, subject, held):
    table = pd.DataFrame(
        [(f"s{at}", year) for at in range(12) for year in range(2000 + 10 * (at == 0), 2012)],
        columns=[subject, "year"],
    ).assign(x=lambda rows: random.normal(size=len(rows)), y=lambda rows: rows["x"].cumsum())
    if task == "classify":
        table["y"] = np.where(table["y"] > table["y"].median(), "high", "low")
    table.sample(frac=1, random_state=0).to_csv("d.csv", index=False)
    past, future = table[table["year"] < 2010], table[table["year"] >= 2010]
    past.to_csv("past.csv", index=False)
    future.to_csv("future.csv", index=False)
    latest = past.groupby(subject)["y"].last()
    newcomer = latest.mean() if task == "regress" else latest.mode()[0]
    expected = future[subject].map(latest).fillna(newcomer)
    scores = run_on(task, *f"{held} --time year".split(" ", 1)).last_known.metrics["test"]
    if task == "regress":
        assert scores["mae"] == pytest.approx(metrics.mean_absolute_error(future["y"], expected))
    else:
        assert scores["accuracy"] == pytest.approx(metrics.accuracy_score(future["y"], expected))


def test_inner_folds_and_test_rows_go_forward_too(random, monkeypatch):
    walks(random)
    jobs = []
    monkeypatch.setattr(
        executor, "run_job", lambda *given, **how: jobs.append(given[1]) or run_job(*given, **how)
    )
    for more in ("", "--test-size 0.2"):
        run_on("regress", "d.csv", f"-m knn --grid k=1,5 --time date --gap 3 {more}")
    leads = [job.held_rows.min() - job.fit_rows.max() for job in jobs if job.held_rows is not None]
    assert len(leads) > 25 and min(leads) == 4


@pytest.mark.parametrize("flags", ["", "--time day --ignore day", "--time year"])
def test_predictions_along_time_say_when(random, flags):
    days, years = pd.date_range("2021-03-01", periods=60).strftime("%d/%m/%y"), range(1901, 1961)
    save(day=days, year=years, x=random.normal(size=60), y=np.arange(60) + random.normal(size=60))
    time = "year" if "year" in flags else "day"
    spelled = pd.read_csv("d.csv", dtype=str)[time].tolist()
    mlcli(f"regress d.csv --no-plots -o run {flags}")
    mlcli("predict run d.csv -o new.csv")
    assert pd.read_csv("run/predictions.csv", dtype=str)[time].tolist() == spelled[10:]
    assert pd.read_csv("new.csv", dtype=str)[time].tolist() == spelled


def test_a_gap_needs_a_time():
    with pytest.raises(UserError, match="--time"):
        run_on("regress", "housing", "--gap 2")


def test_a_date_gives_its_trend_and_weekday(random):
    days = pd.date_range("2021-03-01", periods=204)
    y = 0.05 * np.arange(204) + 12 * (days.day_of_week > 4) + random.normal(size=204)
    result = run_on("regress", save(day=days.strftime("%d/%m/%y"), y=y), "--time none")
    X = np.c_[np.arange(204), np.eye(7)[days.day_of_week]]
    assert held_out(result) == pytest.approx(linear_r2(X, y))


@pytest.mark.parametrize(
    ("common", "rare", "positive"),
    [("True", "False", "True"), ("1", "0", "1"), ("no", "yes", "yes"), ("well", "ill", "ill")],
)
def test_the_affirmative_or_else_the_rarer_class_is_positive(random, common, rare, positive):
    x = random.normal(size=80)
    result = run_on(
        "classify", save(x=x, y=np.where(x + random.normal(size=80) > -0.7, common, rare))
    )
    (line,) = result.leader.findings.coefficients.lines
    assert result.data.positive == line.towards == positive
    assert (line.values[1] > 0) == (positive == common)
