"""`boosting` and `auto` beside LightGBM, XGBoost, CatBoost and scikit-learn's booster."""

import json
import statistics

from benchmarks.real_tables import FLIGHTS, HALVES
from benchmarks.studies import print_row
from benchmarks.tables import Data
from benchmarks.timing import MLCLI, median_ratio, median_seconds

EQUAL = ["max_iter=100", "max_leaf_nodes=31", "learning_rate=0.1", "early_stopping=false"]
TWO_CLASSES = Data("classes", 1_000_000, 28)
TIMED = [
    ("two classes", "classify", TWO_CLASSES, "y"),
    ("six classes", "classify", Data("classes", 300_000, 28, 6), "y"),
    ("regression", "regress", Data("curve", 1_000_000, 20), "y"),
    ("categories", "regress", FLIGHTS, FLIGHTS.target),
]


def _ours(task, model, file, target):
    words = [task, file, "--target", target, "--model", model, "--time", "none"]
    return [*MLCLI, *words, "--out", "run", "--no-plots"]


def _theirs(bench, library):
    return [*bench.script("peer_boosters.py", library), library]


def _at_equal_settings(task, file, target):
    split = ["--test-size", "0.25", "--set", "split.stratify=false"]
    return [*_ours(task, "boosting", file, target), *split, *(f"--param={at}" for at in EQUAL)]


def time_boosting(bench, rounds):
    """100 trees of 31 leaves at a rate of 0.1, from the file to predictions for a quarter of it."""
    ratios = []
    for work, task, data, target in TIMED:
        file = data.path(bench.folder)
        commands = {"mlcli": _at_equal_settings(task, file, target)}
        for library in ("LightGBM", "XGBoost", "scikit-learn"):
            commands[library] = [*_theirs(bench, library), task, target, "equal", file]
        timings = bench.take_turns(commands, rounds)
        ours, *theirs = timings.values()
        ratios.append(median_ratio(min(theirs, key=median_seconds), ours))
        row = {"Work": work, "Data": str(data)}
        for side, each in timings.items():
            peak = max(timing.megabytes for timing in each)
            row[side] = f"{median_seconds(each):.2f} s, {peak:.0f} MB, {each[0].score:.4f}"
        print_row(row | {"To the fastest": f"{ratios[-1]:.2f}x"}, first=len(ratios) == 1)
    print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.2f}x.")

    sizes = TWO_CLASSES._replace(rows=TWO_CLASSES.rows // 10), TWO_CLASSES
    commands = {at: _at_equal_settings("classify", at.path(bench.folder), "y") for at in sizes}
    tenth, whole = bench.take_turns(commands, rounds).values()
    print(
        f"A tenth of the first table takes {median_seconds(tenth):.2f} s, so ten times the rows "
        f"cost {median_ratio(whole, tenth):.1f}x."
    )


def compare_accuracy(bench, rounds, half="reporting"):
    """At defaults. The error is the RMSE, 1 - AUC, or beyond two classes the error rate."""
    results = []
    for task, table in HALVES[half]:
        fit, test = table.files(bench.folder)
        ours = {
            model: [*_ours(task, model, fit, table.target), "--test", test]
            for model in ("boosting", "auto")
        }
        timings = {model: bench.time(command, score=_our_error) for model, command in ours.items()}
        for library in ("LightGBM", "XGBoost", "CatBoost", "scikit-learn"):
            timings[library] = bench.time(
                [*_theirs(bench, library), task, table.target, "default", fit, test]
            )
        results.append(timings)
        rows = sum(len(file.read_text().splitlines()) - 1 for file in (fit, test))
        row = {"Table": table.name, "Task": task, "Rows": f"{rows:,}"}
        row |= {side: _four_digits(timing.score) for side, timing in timings.items()}
        print_row(row, first=len(results) == 1)

    def summarise(label, describe):
        cells = {side: describe([each[side] for each in results]) for side in results[0]}
        print_row({"Table": label, "Task": "", "Rows": ""} | cells, first=False)

    def mean_error(timings):
        return statistics.geometric_mean(timing.score for timing in timings)

    for peer in ("LightGBM", "CatBoost"):
        unit = mean_error(each[peer] for each in results)
        summarise(f"To {peer}", lambda timings, unit=unit: f"{mean_error(timings) / unit:.3f}")
    summarise("Total time", lambda timings: f"{sum(each.seconds for each in timings):.0f} s")


def _four_digits(error):
    return f"{error:,.0f}" if error >= 1000 else f"{error:#.4g}"


def _our_error(run):
    document = json.loads((run / "metrics.json").read_text())
    scores = document["models"][0]["metrics"]["test"]
    if "rmse" in scores:
        return scores["rmse"]
    return 1 - scores["accuracy" if len(document["data"]["classes"]) > 2 else "auc"]
