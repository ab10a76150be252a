"""Where jobs run. Every fit of a run goes through one executor."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import partial
from importlib.util import find_spec
from typing import Protocol

from mlcli.core.compiled import repeated
from mlcli.core.errors import UserError
from mlcli.core.parallel import parallel_map
from mlcli.core.progress import Progress
from mlcli.evaluation.fitting import run_job
from mlcli.evaluation.jobs import Job, Trial
from mlcli.evaluation.problem import Problem
lazy from mlcli.evaluation.cluster import Cluster, connect

WORTH_THREADS = 100_000  # cells of X to fit; on less, threads only queue for the interpreter


class Executor(Protocol):
    def run(self, problem: Problem, jobs: Sequence[Job], progress: Progress) -> list[list[Trial]]:
        """For each job, a trial for each of its candidates. BLAS must be held at one thread."""


class Threads:
    """The cores of this machine."""

    def run(self, problem: Problem, jobs: Sequence[Job], progress: Progress) -> list[list[Trial]]:
        fits = sum(
            each.recipe.model.passes * len(job.fit_rows) for job in jobs for each in job.candidates
        )
        threads = fits * problem.data.X.shape[1] >= WORTH_THREADS
        run = partial(run_job, problem, threads=threads, progress=progress)
        with repeated(len(jobs)):
            return parallel_map(run, jobs) if threads else list(map(run, jobs))


def open_cluster(address: str) -> AbstractContextManager[Cluster]:
    """The workers of the Dask scheduler at this address."""
    if find_spec("distributed") is None:
        raise UserError('--scheduler needs the dask extra: pip install ".[dask]"')
    return connect(address)
