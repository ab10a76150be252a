"""Time whole processes, taking turns so that the machine's moods fall on every side alike."""

import compileall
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

import mlcli

MLCLI = [sys.executable, "-m", "mlcli"]
# These have no build for mlcli's Python, so their scripts may be given another.
LAGGING = {"intelex": "sklearnex", "CatBoost": "catboost", "openTSNE": "openTSNE"}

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
    def __init__(self, folder, older_python):
        self.folder, self.older_python = folder, older_python
        # pip compiled the libraries' bytecode, but a clone may have none.
        for package in (mlcli.__path__[0], Path(__file__).parent):
            compileall.compile_dir(package, quiet=1)
        # Nor the loops that the build compiles.
        env = {name: at for name, at in os.environ.items() if name != "NUMBA_CACHE_DIR"}
        subprocess.check_output([sys.executable, "-m", "mlcli.precompile"], env=env)

    def script(self, name, library="scikit-learn"):
        python = self.older_python if library in LAGGING else sys.executable
        return [python, Path(__file__).with_name(name)]

    def has(self, library):
        check = [self.older_python, "-c", f"import {LAGGING[library]}"]
        return subprocess.run(check, capture_output=True).returncode == 0

    def time(self, command, *, cold=False, score=None):
        """`score` reads one from mlcli's run folder. A script prints its own. A `cold` run has
        what installing leaves, and no cache of Numba's or matplotlib's."""
        with tempfile.TemporaryDirectory(dir=self.folder) as work:
            cache = str(Path(work) / "cache" if cold else self.folder / "cache")
            done = subprocess.run(
                [sys.executable, "-S", "-c", METER, *map(str, command)],
                cwd=work,
                env=os.environ | {"NUMBA_CACHE_DIR": cache, "MPLCONFIGDIR": cache},
                capture_output=True,
                text=True,
            )
            seconds, peak, status = done.stderr.splitlines()[-1].split()
            if int(status):
                raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
            is_script = Path(command[1]).suffix == ".py"
            read = score or _our_score
            found = json.loads(done.stdout) if is_script else read(Path(work) / "run")
        return Timing(
            float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10), found
        )

    def take_turns(self, commands, rounds):
        """For each side, its timings. An untimed run first fills the caches."""
        self.time(next(iter(commands.values())))
        timings = {side: [] for side in commands}
        for _ in range(rounds):
            for side, command in commands.items():
                timings[side].append(self.time(command))
        return timings

    def commands(self, case, *, intelex):
        file = case.data.path(self.folder)
        if case.task == "predict":
            return self._predicting(case, file)
        return {"mlcli": MLCLI + case.ours(file)} | {
            side: [*self.script("peer.py", side), case.theirs(file, intelex=side == "intelex")]
            for side in ["scikit-learn", *["intelex"] * intelex]
        }

    def _predicting(self, case, file):
        """Each side first saves a model, untimed."""
        training = replace(case, task="classify", test_size=0.25)
        ours, theirs = self.folder / "saved", str(self.folder / "saved.joblib")
        shutil.rmtree(ours, ignore_errors=True)
        self.time([*MLCLI, *training.ours(file), "--out", ours])
        self.time([*self.script("peer.py"), training.theirs(file, keep=theirs)])
        return {
            "mlcli": [*MLCLI, "predict", ours, file, "--out", "predictions.csv"],
            "scikit-learn": [*self.script("peer.py"), case.theirs(file, keep=theirs)],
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
