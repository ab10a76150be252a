"""python -m benchmarks.cluster measures what --scheduler adds, with two workers on this machine."""

import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.loopback import Loopback
from benchmarks.studies import print_row
from mlcli.config.overrides import Overrides, apply_overrides
from mlcli.config.sources import experiments_of
from mlcli.core.progress import Progress
from mlcli.evaluation.executor import Threads, open_cluster
from mlcli.evaluation.inputs import read_inputs
from mlcli.evaluation.jobs import Job
from mlcli.evaluation.problem import pose_problem
from mlcli.evaluation.runner import checked_plan
from mlcli.evaluation.tasks.catalogue import TASKS

JOBS, TABLE_MB, ROUNDS = 200, 200, 7


def seconds(work):
    """The median, after a round that pays for any imports."""
    times = []
    for _ in range(1 + ROUNDS):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times[1:])


def overheads(address, folder):
    """Seconds more than a local run takes, on fits so small that they take next to none."""
    command = [sys.executable, "-m", "mlcli", "classify", "iris", "-m", "naive-bayes", "--no-plots"]

    def whole_command(*flags):
        return seconds(lambda: subprocess.check_output([*command, "-qo", folder / "run", *flags]))

    yield "A command", whole_command("--scheduler", address) - whole_command()

    config = {"task": "classify", "data": "iris", "models": ["naive-bayes"]}
    (given,) = experiments_of(config, has_frame=False)
    experiment = apply_overrides(given, None, Overrides())
    data = read_inputs(TASKS["classify"], experiment, None).data
    problem = pose_problem(data, None, experiment)
    job = Job(checked_plan(experiment).entries[0].candidates, problem.train, problem.train, 0)
    with open_cluster(address) as cluster:

        def extra(jobs, pose=lambda: problem):
            there = seconds(lambda: cluster.run(pose(), [job] * jobs, Progress()))
            return there - seconds(lambda: Threads().run(problem, [job] * jobs, Progress()))

        yield "A round of one job", extra(1)
        yield f"Each job in a round of {JOBS}", extra(JOBS) / JOBS
        padded = replace(data, X=np.resize(data.X, (TABLE_MB * 10**6 // 32, 4)))
        yield f"A table of {TABLE_MB} MB", extra(4, lambda: replace(problem, data=padded))


def main():
    with tempfile.TemporaryDirectory() as folder, closing(Loopback(Path(folder))) as loopback:
        loopback.fill(2)
        for place, (what, cost) in enumerate(overheads(loopback.address, Path(folder))):
            print_row({"For": what, "Overhead": f"{1000 * cost:,.0f} ms"}, first=not place)


if __name__ == "__main__":
    main()
