"""Measurements that are not one command against one script."""

import sys
from dataclasses import replace
from pathlib import Path

from benchmarks.cases import GROUPS, GROWTH, Case
from benchmarks.tables import Data
from benchmarks.timing import MLCLI, median_ratio, median_seconds

# Both sides get the settings of mlcli's entry point, so that only the reading differs.
AS_MLCLI_RUNS = "import gc, os; gc.set_threshold(1_000_000)\n{}\nos._exit(0)"
READERS = {
    "mlcli": """
from mlcli.core.process import take_over
take_over()
from mlcli.data.load import load_dataset
from mlcli.data.spec import DataSpec
from mlcli.data.sources.opening import open_source
spec = DataSpec({file!r}, target="y")
load_dataset(open_source(spec), spec, "optional")
""",
    "pandas": "import pandas; pandas.read_csv({file!r})",
}
TO_READ = [
    Data("line", 1_000_000, 50),
    Data("17 digits", 500_000, 30),
    Data("quoted", 1_500_000, 20),
    Data("images", 70_000, 784, 10),
    Data("survey", 2_000_000, 20),
    Data("classes", 300_000, 20),
    Data("images", 10_000, 784, 10),
    Data("survey", 200_000, 20),
]
SCORED_SETS = ("iris", "wine", "cancer", "penguins", "digits")
SCORED_MODELS = ("logistic", "svm", "knn", "tree", "forest", "adaboost", "mlp", "naive-bayes")


def print_row(row, *, first):
    if first:
        print(f"| {' | '.join(row)} |\n|{'---|' * len(row)}")
    print(f"| {' | '.join(row.values())} |", flush=True)


def time_exercises(bench, rounds):
    script = bench.commands(GROUPS["classroom"][0], intelex=False)["scikit-learn"]
    timings = bench.take_turns({"batch": [*MLCLI, "run", "configs"], "script": script}, rounds)
    batch, runs = (
        median_seconds(timings["batch"]),
        median_ratio(timings["batch"], timings["script"]),
    )
    print(
        f"`mlcli run configs` takes {batch:.1f} s, as long as {runs:.1f} runs of the first script."
    )


def time_api(bench, rounds):
    """`mlcli.run` on a DataFrame, in a script that imports pandas and reads the file itself."""
    cases = [GROUPS["classroom"][1], *GROUPS["real"], GROUPS["large"][1]]
    for case in cases:
        commands = bench.commands(case, intelex=False)
        file = case.data.path(bench.folder)
        commands["mlcli.run"] = [*bench.script("with_api.py"), file, case.config()]
        timings = bench.take_turns(commands, rounds)
        row = {"Work": case.name, "Data": str(case.data)}
        for side, each in timings.items():
            row[side] = f"{median_seconds(each):.2f} s, {each[0].score:.4f}"
        row["Ratio"] = f"{median_ratio(timings['scikit-learn'], timings['mlcli.run']):.1f}x"
        print_row(row, first=case is cases[0])


def time_reading(bench, rounds):
    """mlcli's reader, with its checks and its hash, against a bare `pandas.read_csv`."""
    for data in TO_READ:
        file = str(data.path(bench.folder))
        programs = {
            side: [sys.executable, "-c", AS_MLCLI_RUNS.format(code.format(file=file))]
            for side, code in READERS.items()
        }
        timings = bench.take_turns(programs, rounds)
        row = {"Data": str(data), "MB": f"{Path(file).stat().st_size / 1e6:.0f}"} | {
            side: f"{median_seconds(each):.2f} s" for side, each in timings.items()
        }
        row["mlcli / pandas"] = f"{median_ratio(timings['mlcli'], timings['pandas']):.2f}"
        print_row(row, first=data is TO_READ[0])


def time_growth(bench, rounds):
    """What ten times the rows cost mlcli."""
    cases = [(order, case) for order, cases in GROWTH.items() for case in cases]
    for order, case in cases:
        tenth = replace(case, data=case.data._replace(rows=case.data.rows // 10))
        sizes = {"A tenth of the rows": tenth, "All": case}
        commands = {size: MLCLI + at.ours(at.data.path(bench.folder)) for size, at in sizes.items()}
        timings = bench.take_turns(commands, rounds)
        row = {"Work": case.name, "Data": str(case.data), "Order": order}
        row |= {size: f"{median_seconds(each):.2f} s" for size, each in timings.items()}
        row["Growth"] = f"{median_ratio(*reversed(timings.values())):.1f}x"
        print_row(row, first=case is cases[0][1])


def compare_scores(bench, rounds):
    """Default accuracy, mlcli's and then scikit-learn's, on the same five folds."""
    for model in SCORED_MODELS:
        row = {"Model": model}
        for name in SCORED_SETS:
            sides = bench.commands(Case("classify", model, Data(name)), intelex=False)
            row[name] = " / ".join(f"{bench.time(each).score:.3f}" for each in sides.values())
        print_row(row, first=model == SCORED_MODELS[0])
