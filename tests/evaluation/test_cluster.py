"""--scheduler, against a real `dask scheduler` and two `dask worker` processes."""

import json
import signal
import socket
import sys
from contextlib import closing, contextmanager

import numpy as np
import pytest

pytest.importorskip("distributed")

from benchmarks.loopback import Loopback, until
from mlcli import RunError, run
from mlcli.evaluation import cluster as client_side
from tests.cli_support import files_in, finish, mlcli, start, write

TUNED = {"task": "classify", "data": "iris", "models": [{"name": "svm", "grid": {"C": [1, 10]}}]}


@pytest.fixture(scope="module")
def loopback(tmp_path_factory):
    # BLAS would use two threads if it were let, and Dask hurries to drop spare copies of a table.
    environment = {
        "OPENBLAS_NUM_THREADS": "2",
        "DASK_DISTRIBUTED__SCHEDULER__ACTIVE_MEMORY_MANAGER__INTERVAL": "20ms",
    }
    with closing(Loopback(tmp_path_factory.mktemp("cluster"), **environment)) as loopback:
        yield loopback


@pytest.fixture
def cluster(loopback, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    loopback.fill(2)
    return loopback


def on_workers(cluster, expression, **where):
    """Each worker's value of an expression, in which `worker` is itself."""

    def evaluate(dask_worker):
        return eval(expression, {"worker": dask_worker})

    return cluster.client.run(evaluate, **where)


def tasks_done(cluster):
    return np.array([*on_workers(cluster, "worker.state.executed_count").values()])


def results(folder):
    """A run's files, without what says where they are."""
    files = files_in(folder)
    del files[".mlcli.json"]  # it has a checksum of metrics.json
    metrics = json.loads(files.pop("metrics.json"))
    return files | {key: metrics[key] for key in metrics.keys() - {"out"}}


@pytest.mark.parametrize(
    "command",
    [
        "classify penguins -m logistic -m svm -m knn -m naive-bayes -m lda --threshold 0.5"
        " -t sex --test-size 0.3 --cv 3",
        "regress tall.csv -t c0 -m ridge --grid alpha=1,10 --grid scale=none,standard --cv 2",
        "cluster iris -m kmeans -m ward",
        "reduce tall.csv",
        "classify penguins --text island -t species --cv 2 -m naive-bayes",
    ],
)
def test_the_files_are_those_of_a_local_run(cluster, command):
    table = np.random.default_rng(0).normal(size=(700, 130))  # enough for BLAS to use threads
    names = ",".join(f"c{column}" for column in range(130))
    np.savetxt("tall.csv", table, "%.3f", ",", header=names, comments="")
    before = tasks_done(cluster)
    there = mlcli(f"{command} --no-plots -o there --scheduler {cluster.address}")
    here = mlcli(f"{command} --no-plots -o here")
    assert results("there") == results("here")
    assert (there.out.replace("there", "here"), there.err) == (here.out, here.err)
    assert (tasks_done(cluster) - before).sum() > 1
    assert not list(cluster.folder.rglob("metrics.json"))


def test_every_worker_helps_and_gets_the_table_once(cluster):
    def received():
        counts = on_workers(cluster, "worker.state.transfer_incoming_count_total")
        return sum(counts.values())

    before, copies = tasks_done(cluster), received()
    run(TUNED, scheduler=cluster.address)  # seven rounds of jobs
    assert (tasks_done(cluster) - before > 5).all()
    assert received() - copies == 1  # the other worker had it from the scheduler
    until(lambda: not any(on_workers(cluster, "len(worker.data)").values()))


def test_a_batch_fits_on_the_workers(cluster):
    write("configs/a.yaml", "task: classify\ndata: iris\n")
    write("configs/b.yaml", "task: regress\ndata: housing\n")
    before = tasks_done(cluster)
    there = mlcli(f"run configs --no-plots --format json -o there --scheduler {cluster.address}")
    assert (tasks_done(cluster) - before).sum() == 2 * (1 + 6)  # a table, five folds and a fit
    here = mlcli("run configs --no-plots --format json -o here")
    for theirs, ours in zip(there.json["runs"], here.json["runs"], strict=True):
        assert results(theirs["out"]) == results(ours["out"])


def test_a_refusal_on_a_worker_reads_as_it_does_here(cluster):
    command = "reduce iris -p n_components=9 --no-plots"
    there = mlcli(f"{command} --scheduler {cluster.address}", code=2)
    assert there == mlcli(command, code=2)
    assert "only 4 principal components" in there.err


@contextmanager
def altered(cluster, owner, key, value):
    """Change an item of a dict on one worker."""
    where = {"workers": [min(cluster.client.nthreads())]}
    on_workers(cluster, f"setattr(worker, 'kept', {owner}[{key!r}])", **where)
    on_workers(cluster, f"{owner}.update({key}={value!r})", **where)
    try:
        yield where["workers"][0]
    finally:
        on_workers(cluster, f"{owner}.update({key}=worker.kept)", **where)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (("vars(__import__('mlcli'))", "__version__", "0.1.0"), "has mlcli 0.1.0, and"),
        (("__import__('sys').modules", "mlcli", None), "has no usable mlcli"),
    ],
)
def test_a_worker_must_have_this_mlcli(cluster, change, complaint):
    on_workers(cluster, "__import__('mlcli').__version__")
    with altered(cluster, *change) as worker:
        ended = mlcli(f"classify iris --no-plots --scheduler {cluster.address}", code=2)
    assert f"the worker at {worker} {complaint}" in ended.err


@pytest.mark.parametrize(
    ("command", "listens"),
    [("classify iris", False), ("run iris-tree", False), ("classify iris", True)],
)
def test_an_unreachable_scheduler_is_one_short_error(command, listens, tmp_path, monkeypatch):
    monkeypatch.setattr(client_side, "PATIENCE", 0.2)
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        if listens:  # and never answers
            held.listen()
        address = f"tcp://127.0.0.1:{held.getsockname()[1]}"
        ended = mlcli(f"{command} --no-plots --scheduler {address}", cwd=tmp_path, code=2)
    assert ended.err.startswith(f"error: cannot reach a Dask scheduler at {address}")
    assert ended.err.count("\n") == 1
    assert not files_in(tmp_path)


def test_the_address_is_a_flag_only_and_needs_the_extra(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "unknown" in mlcli("classify iris --no-plots --set scheduler=x", code=2).err
    assert "empty" in mlcli("classify iris --no-plots --scheduler ''", code=2).err
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "dask extra" in mlcli("classify iris --no-plots --scheduler x", code=2).err


@pytest.mark.skipif(
    sys.platform == "win32", reason="a console's Ctrl-C cannot be sent to one child"
)
def test_ctrl_c_cancels_the_jobs(cluster):
    def running():
        return sum(on_workers(cluster, "len(worker.active_keys)").values())

    endless = "-m mlp --grid alpha=1..200 -p max_iter=100 -p tol=0"
    command = f"classify iris {endless} --no-plots --scheduler {cluster.address}"
    heeds = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    with start(command, prelude=heeds) as process:  # even if the tests run in the background
        try:
            until(lambda: running() == 2)
            before = tasks_done(cluster)
        finally:
            process.send_signal(signal.SIGINT)
        assert finish(process, code=130).err == "error: interrupted.\n"
    until(lambda: not running(), seconds=10)
    assert (tasks_done(cluster) - before).sum() <= 2
    assert not cluster.client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))


def test_deaths_cost_only_time_until_no_worker_is_left(cluster, monkeypatch):
    send, killed = client_side.Cluster._send, []

    def send_and_kill_the_holder(self, problem):
        send(self, problem)
        until(self._table.done)
        (holder,) = cluster.client.who_has()[self._table.key]
        cluster.kill(holder)
        killed.append(holder)

    monkeypatch.setattr(client_side.Cluster, "_send", send_and_kill_the_holder)
    assert run(TUNED, scheduler=cluster.address).metrics == run(TUNED).metrics
    assert len(killed) == 1

    monkeypatch.setattr(client_side, "RESTART_PATIENCE", 0)
    with pytest.raises(RunError, match=r"every worker .* has died"):
        run(TUNED, scheduler=cluster.address)

    monkeypatch.setattr(client_side, "PATIENCE", 1.0)
    ended = mlcli(f"classify iris --no-plots --scheduler {cluster.address}", code=2)
    assert "has no workers" in ended.err
