"""Time whole processes, taking turns so that the machine's moods fall on every side alike."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

PEER = [sys.executable, str(Path(__file__).with_name("peer.py"))]
MLCLI = [sys.executable, "-m", "mlcli"]

# A process starts with its parent's peak memory, so a bare interpreter starts and measures each.
METER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - started, usage.ru_maxrss, status, file=sys.stderr)
"""


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    score: float | None


class Bench:
    def __init__(self, folder):
        self.folder = folder
        # Both sides keep their bytecode here, and an untimed first round writes it.
        self.environment = os.environ | {"PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
        self.environment.pop("PYTHONDONTWRITEBYTECODE", None)

    def time(self, command, *, cold=False):
        with tempfile.TemporaryDirectory(dir=self.folder) as work:
            cache = Path(work) / "cache" if cold else self.folder / "numba"
            done = subprocess.run(
                [sys.executable, "-S", "-c", METER, *map(str, command)],
                cwd=work,
                env=self.environment | {"NUMBA_CACHE_DIR": str(cache)},
                capture_output=True,
                text=True,
            )
            seconds, peak, status = done.stderr.splitlines()[-1].split()
            if int(status):
                raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
            is_peer = command[: len(PEER)] == PEER
            score = json.loads(done.stdout) if is_peer else _our_score(Path(work) / "run")
        return Timing(
            float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10), score
        )

    def take_turns(self, commands, rounds):
        """For each side, its timings. The first round is only a warm-up."""
        timings = [
            {side: self.time(each) for side, each in commands.items()} for _ in range(rounds + 1)
        ]
        return {side: [round[side] for round in timings[1:]] for side in commands}

    def commands(self, case, *, intelex):
        file = case.data.path(self.folder)
        if case.task == "predict":
            return self._predicting(case, file)
        commands = {"mlcli": MLCLI + case.ours(file), "scikit-learn": [*PEER, case.theirs(file)]}
        return commands | ({"intelex": [*PEER, case.theirs(file, intelex=True)]} if intelex else {})

    def _predicting(self, case, file):
        """Each side first saves a model, untimed."""
        training = replace(case, task="classify", test_size=0.25)
        ours, theirs = self.folder / "saved", str(self.folder / "saved.joblib")
        shutil.rmtree(ours, ignore_errors=True)
        self.time([*MLCLI, *training.ours(file), "--out", ours])
        self.time([*PEER, training.theirs(file, keep=theirs)])
        return {
            "mlcli": [*MLCLI, "predict", ours, file, "--out", "predictions.csv"],
            "scikit-learn": [*PEER, case.theirs(file, keep=theirs)],
        }


def median_ratio(theirs, ours):
    return statistics.median(a.seconds / b.seconds for a, b in zip(theirs, ours, strict=True))


def median_seconds(timings):
    return statistics.median(timing.seconds for timing in timings)


def _our_score(run):
    if not (run / "metrics.json").exists():
        return None
    document = json.loads((run / "metrics.json").read_text())
    metrics = document["models"][0]["metrics"] if document["models"] else {}
    scores = next((metrics[part] for part in ("test", "cv", "train") if part in metrics), {})
    return scores.get(document["metric"] or "explained_variance")
