"""A real Dask scheduler and its workers, as processes that only this machine can reach."""

import os
import subprocess
import sys
import time
from pathlib import Path

from distributed import Client

import mlcli

# Without its dashboard, Dask still serves a few pages, by default to the whole network.
PRIVATE = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
WITHOUT_MLCLI = "import sys; sys.modules['mlcli'] = None"


class Loopback:
    """The workers have an empty folder of their own, and the scheduler cannot import mlcli."""

    def __init__(self, folder, **environment):
        self.folder, self.file, self.workers = folder, folder / "scheduler.json", []
        self.environment = os.environ | environment
        self.environment["PYTHONPATH"] = str(Path(mlcli.__file__).parent.parent)
        self.client = None
        self.scheduler = self._start("scheduler", "--port", "0", "--preload", WITHOUT_MLCLI)

    def fill(self, workers):
        """Have this many workers, of one thread each."""
        self.workers = [each for each in self.workers if each.poll() is None]
        while len(self.workers) < workers:
            self.workers.append(self._start("worker", "--nthreads", "1", "--no-nanny"))
        until(self.file.exists)
        self.client = self.client or Client(scheduler_file=str(self.file), set_as_default=False)
        self.address = self.client.scheduler.address
        until(lambda: len(self.client.nthreads()) == workers)

    def kill(self, address):
        pid = self.client.run(os.getpid, workers=[address])[address]
        (worker,) = (each for each in self.workers if each.pid == pid)
        worker.kill()
        worker.wait()

    def close(self):
        if self.client:
            self.client.close()
        for process in (*self.workers, self.scheduler):
            process.kill()
            process.wait()

    def _start(self, role, *flags):
        with (self.folder / f"{role}.log").open("ab") as log:
            return subprocess.Popen(
                [
                    sys.executable,
                    "-m",
                    "dask",
                    role,
                    "--scheduler-file",
                    self.file,
                    *PRIVATE,
                    *flags,
                ],
                cwd=self.folder,
                env=self.environment | {"DASK_TEMPORARY_DIRECTORY": str(self.folder)},
                stdout=log,
                stderr=log,
            )


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the cluster never reached the state awaited")
        time.sleep(0.02)
