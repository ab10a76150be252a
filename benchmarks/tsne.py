"""`tsne` beside openTSNE and scikit-learn, from an unscaled file to the map's coordinates."""

import pandas as pd
from sklearn.manifold import trustworthiness

from benchmarks.cases import TARGETS
from benchmarks.studies import print_row
from benchmarks.tables import Data
from benchmarks.timing import MLCLI, median_ratio, median_seconds

TIMED = [Data("iris"), Data("digits"), Data("components", 5000, 50), Data("images", 5000, 784, 10)]
GROWING = Data("components", 10_000, 50), Data("components", 100_000, 50)


def _ours(bench, data):
    words = ["reduce", data.path(bench.folder), "--target", TARGETS.get(data.kind, "y")]
    words += ["--model", "tsne", "--scale", "none", "--no-plots"]
    return [*MLCLI, *words, "--out", bench.folder / "map"]


def time_tsne(bench, rounds):
    """Each cell has the time, and scikit-learn's trustworthiness at 5 neighbours."""
    for data in TIMED:
        file, target = data.path(bench.folder), TARGETS.get(data.kind, "y")
        commands = {"mlcli": _ours(bench, data)}
        maps = {"mlcli": bench.folder / "map" / "embedding.csv"}
        for library in ("openTSNE", "scikit-learn"):
            maps[library] = bench.folder / f"map-{library}.csv"
            script = bench.script("peer_tsne.py", library)
            commands[library] = [*script, library, file, target, maps[library]]
        timings = bench.take_turns(commands, rounds)
        X, row = pd.read_csv(file).drop(columns=target), {"Data": str(data)}
        for side, each in timings.items():
            trust = trustworthiness(X, pd.read_csv(maps[side])[["pc1", "pc2"]])
            row[side] = f"{median_seconds(each):.2f} s, {trust:.4f}"
        ours, *theirs = timings.values()
        ratio = median_ratio(min(theirs, key=median_seconds), ours)
        print_row(row | {"To the faster": f"{ratio:.1f}x"}, first=data == TIMED[0])

    tenth, whole = (bench.time(_ours(bench, data)).seconds for data in GROWING)
    print(f"\n{GROWING[1]} takes {whole:.0f} s, or {whole / tenth:.1f}x a tenth of its rows.")
