"""python -m benchmarks [GROUP ...] prints a Markdown table for each group of cases."""

import argparse
import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks import boosting, studies, tsne
from benchmarks.cases import GROUPS
from benchmarks.studies import print_row
from benchmarks.timing import LAGGING, Bench, median_ratio, median_seconds

STUDIES = {
    "exercises": studies.time_exercises,
    "api": studies.time_api,
    "reading": studies.time_reading,
    "growth": studies.time_growth,
    "scores": studies.compare_scores,
    "boosting": boosting.time_boosting,
    "accuracy": boosting.compare_accuracy,
    "accuracy-tuning": partial(boosting.compare_accuracy, half="tuning"),
    "tsne": tsne.time_tsne,
}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"of {', '.join([*GROUPS, *STUDIES])}")
    parser.add_argument("--only", default="", help="time only the cases whose line has this text")
    parser.add_argument("--rounds", type=int, default=3, help="timed runs of each side")
    default = Path(tempfile.gettempdir()) / "mlcli-benchmarks"
    parser.add_argument("--folder", type=Path, default=default, help="for the data, about 3 GB")
    lagging = f"one that has {', '.join(LAGGING)}"
    parser.add_argument("--older-python", default=sys.executable, help=lagging)
    asked = parser.parse_args()
    asked.folder.mkdir(parents=True, exist_ok=True)
    bench = Bench(asked.folder.resolve(), asked.older_python)
    for group in asked.groups or [*GROUPS, *STUDIES]:
        print(f"\n### {group}\n")
        if group in STUDIES:
            STUDIES[group](bench, asked.rounds)
        else:
            cases = [case for case in GROUPS[group] if asked.only in f"{case.name} {case.data}"]
            time_group(bench, cases, asked.rounds, cold=group in ("classroom", "large"))


def time_group(bench, cases, rounds, *, cold):
    """Large data is also given to intelex, if it is installed. On small data it only loses."""
    ratios = []
    with_intelex = any(case.data.rows >= 5000 for case in cases) and bench.has("intelex")
    for case in cases:
        commands = bench.commands(case, intelex=with_intelex)
        timings = bench.take_turns(commands, rounds)
        ours, theirs = timings["mlcli"], timings["scikit-learn"]
        ratios.append(median_ratio(theirs, ours))
        row = {"Work": case.name, "Data": str(case.data)}
        row |= dict.fromkeys(["mlcli", "scikit-learn", *["intelex"] * with_intelex], "")
        row |= {side: f"{median_seconds(each):.2f} s" for side, each in timings.items()}
        row["Ratio"] = f"{ratios[-1]:.1f}x"
        if "intelex" in timings:
            row["To intelex"] = f"{median_ratio(timings['intelex'], ours):.1f}x"
        elif with_intelex:
            row["To intelex"] = ""
        if cold:
            row["First run"] = f"{bench.time(commands['mlcli'], cold=True).seconds:.2f} s"
        row["Peak MB"] = " / ".join(
            f"{max(t.megabytes for t in side):.0f}" for side in (ours, theirs)
        )
        scores = [side[0].score for side in (ours, theirs)]
        row["Score"] = "" if None in scores else " / ".join(f"{score:.4f}" for score in scores)
        print_row(row, first=len(ratios) == 1)
    if ratios:
        print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.1f}x.")


if __name__ == "__main__":
    main()
