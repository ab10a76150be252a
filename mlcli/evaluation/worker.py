"""What a Dask worker does for `cluster.py`."""

import copy
import pickle
import threading
import time
import traceback
from contextlib import suppress
from typing import Any

from distributed import Reschedule, get_worker

from mlcli.core import machine
from mlcli.core.blas import one_blas_thread
from mlcli.core.compiled import repeated
from mlcli.core.limits import Crowded, in_company
from mlcli.core.parallel import set_jobs
from mlcli.core.progress import Progress
from mlcli.evaluation.fitting import run_job
from mlcli.evaluation.jobs import Job, Trial
from mlcli.evaluation.problem import Problem

RETRY_AFTER = 1.0  # seconds
_next_in_line = threading.Lock()


class Table:
    """A problem on its travels. Jobs and answers are bytes, so the scheduler needs no mlcli."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Dask leaves arrays where they lay in its message, and sums over unaligned ones may differ.
        self.problem = copy.deepcopy(state["problem"])

    def __call__(self, order: bytes) -> bytes:
        """The trials of a job, or the error that ended it."""
        job, repeats = pickle.loads(order)
        set_jobs(get_worker().state.nthreads)
        machine.allowance = get_worker().memory_manager.memory_limit
        try:
            with one_blas_thread(), repeated(repeats):
                return pickle.dumps(self._when_there_is_room(job))
        except Reschedule:
            raise
        except Exception as error:
            error.add_note(traceback.format_exc())  # which pickling would drop
            return pickle.dumps(error)

    def _when_there_is_room(self, job: Job) -> list[Trial]:
        worker = get_worker()
        task = worker.state.tasks[worker.get_current_task()]

        def stop_if_cancelled(*_: object) -> None:
            if task.state == "cancelled":  # Dask cannot stop a thread
                raise Reschedule

        def attempt() -> list[Trial]:
            stop_if_cancelled()
            with in_company():
                return run_job(self.problem, job, progress=Progress(stop_if_cancelled))

        with suppress(Crowded):
            return attempt()
        with _next_in_line:
            while True:
                time.sleep(RETRY_AFTER)
                with suppress(Crowded):
                    return attempt()
