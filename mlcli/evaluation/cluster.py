"""The executor for `--scheduler`: jobs run on the workers of a Dask cluster.

The table is the result of a task, so the scheduler can make it again if its only holder dies.
"""

import logging
import math
import operator
import pickle
import pkgutil
import sysconfig
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib import metadata
from itertools import chain
from typing import Any
from uuid import uuid4

import dask.config
from distributed import Client, KilledWorker
from distributed.versions import VersionMismatchWarning

from mlcli.core.errors import RunError, UserError
from mlcli.core.progress import Progress
from mlcli.evaluation.fitting import paths_of
from mlcli.evaluation.jobs import Job, Trial
from mlcli.evaluation.problem import Problem
from mlcli.evaluation.worker import Table

# What decides the bits of a result, and how to ask any Python for its version.
VERSIONS: dict[str, tuple[Callable[[str], Any], str]] = {
    "Python": (sysconfig.get_config_var, "py_version_short"),
    "mlcli": (pkgutil.resolve_name, "mlcli:__version__"),
    **{name: (metadata.version, name) for name in ("numpy", "scipy", "numba")},
}
PATIENCE = 4.0  # seconds for the scheduler to answer, and again for a first worker to appear
RESTART_PATIENCE = 60.0  # for any worker to return, once all have died
WATCH_EVERY, LONGEST_FETCH = 0.5, 600.0
PARTS_PER_THREAD = 4  # more would balance better, but each part prepares its rows anew


class _Client(Client):  # type: ignore[misc]
    def start(self, **settings: Any) -> None:
        """Dask would wait for ever on a port that opens but is silent, such as its dashboard's."""
        try:
            super().start(callback_timeout=PATIENCE + 1, **settings)
        except Exception:
            self.close()
            raise


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    """Leaving, however the process does it, cancels the jobs and frees the table."""
    with _quietly():
        try:
            client = _Client(address, timeout=PATIENCE, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            cause = str(error.__cause__ or error).rpartition(">: ")[2].rstrip(".")
            cause = "" if isinstance(error, TimeoutError) else cause
            raise UserError(
                f"cannot reach a Dask scheduler at {address} ({cause or 'no answer'})."
            ) from None
        try:
            cluster = Cluster(client, address)
            if not cluster.await_workers(PATIENCE):
                raise UserError(
                    f"the scheduler at {address} has no workers. Start one with: dask worker "
                    f"{address}"
                )
            yield cluster
        finally:
            client.close()


@contextmanager
def _quietly() -> Iterator[None]:
    """Dask would log at length what the errors here say in a line."""
    logger = logging.getLogger("distributed")
    level = logger.level
    logger.setLevel(logging.CRITICAL + 1)
    any_size = {"distributed.admin.large-graph-warning-threshold": "1 PB"}
    try:
        with (
            warnings.catch_warnings(action="ignore", category=VersionMismatchWarning),
            dask.config.set(any_size),
        ):
            yield
    finally:
        logger.setLevel(level)


class Cluster:
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self.threads = 0  # of all the workers
        self._checked: set[str] = set()
        self._problem: Problem | None = None

    def run(self, problem: Problem, jobs: Sequence[Job], progress: Progress) -> list[list[Trial]]:
        if problem is not self._problem:
            self._send(problem)
        most = math.ceil(PARTS_PER_THREAD * self.threads / max(len(jobs), 1))
        parts = [(at, part) for at, job in enumerate(jobs) for part in _parts(job, most)]
        orders = (pickle.dumps((part, len(parts))) for _, part in parts)
        futures = [self._submit(operator.call, self._table, order) for order in orders]
        trials: list[dict[int, Trial]] = [{} for _ in jobs]
        for (at, part), future in zip(parts, futures, strict=True):  # errors come in local order
            trials[at].update(zip(map(id, part.candidates), self._answer(future), strict=True))
            future.release()
            progress.advance(len(part.candidates))
        self.await_workers(0)  # one may have joined, and have done a part
        return [
            [found[id(candidate)] for candidate in job.candidates]
            for job, found in zip(jobs, trials, strict=True)
        ]

    def await_workers(self, seconds: float) -> bool:
        """Whether there are any within this time. Those not seen before are checked."""
        deadline = time.monotonic() + seconds
        with self._connected():
            while not (workers := self._client.nthreads()):
                if time.monotonic() >= deadline:
                    return False
                time.sleep(WATCH_EVERY)
            self.threads = sum(workers.values())
            if new := sorted(workers.keys() - self._checked):
                for name in VERSIONS:
                    self._require_same(name, new)
                self._checked.update(new)
        return True

    def _require_same(self, name: str, workers: list[str]) -> None:
        ask, about = VERSIONS[name]
        ours = ask(about)
        answers = self._client.run(ask, about, workers=workers, on_error="return")
        for worker, theirs in answers.items():
            if theirs != ours and not isinstance(theirs, OSError):  # which means that it has left
                has = (
                    f"{name} {theirs}"
                    if isinstance(theirs, str)
                    else f"no usable {name} ({theirs})"
                )
                raise UserError(
                    f"the worker at {worker} has {has}, and this machine has {name} {ours}. "
                    "Install the same on every worker."
                )

    def _send(self, problem: Problem) -> None:
        needed = replace(problem, data=replace(problem.data, identifiers={}), unused=None)
        self._problem, self._name = problem, f"mlcli_{uuid4().hex}"
        self._table = self._client.submit(pickle.loads, pickle.dumps(Table(needed), 5), pure=False)
        # Dask drops the copies of a result that no task waits for, and sends a few tasks to where
        # their data is, not to who is idle. Many tasks that wait for ever prevent both.
        never = self._client.submit(int, pure=False, workers=["no-such-worker"])
        self._waiting = [
            self._submit(slice, self._table, never) for _ in range(2 * self.threads + 1)
        ]

    def _submit(self, *call: object) -> Any:
        with self._connected():
            return self._client.submit(*call, key=(self._name, uuid4().hex))

    def _answer(self, future: Any) -> list[Trial]:
        while True:
            with self._connected(), suppress(TimeoutError):
                if future.exception(WATCH_EVERY):  # this waits, and fetches nothing
                    self.await_workers(0)  # a newcomer without mlcli would explain it
                answer: list[Trial] | Exception = pickle.loads(future.result(LONGEST_FETCH))
                break
            if not self.await_workers(RESTART_PATIENCE):
                raise RunError(f"every worker of {self._address} has died, and none came back.")
        if isinstance(answer, Exception):
            raise answer
        return answer

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker:
            raise RunError(
                "one job killed worker after worker, perhaps for lack of memory."
            ) from None
        except Exception as error:
            if isinstance(error, OSError | CancelledError) or self._client.status != "running":
                raise RunError(f"the scheduler at {self._address} was lost.") from None
            raise


def _parts(job: Job, most: int) -> list[Job]:
    """Cut a job into at most so many, keeping together the candidates that share work."""
    paths = paths_of(job.candidates)
    size = math.ceil(len(paths) / most) or 1
    return [
        job._replace(candidates=list(chain(*paths[at : at + size])))
        for at in range(0, len(paths), size)
    ]
