"""Too large a job is refused, and one that fits by itself runs."""

import sys
import threading
import tracemalloc

import msgspec
import numpy as np
import pytest

from mlcli.algorithms.catalogue import find_model
from mlcli.core import limits
from mlcli.core.errors import UserError
from mlcli.core.limits import GIB, MIB, require_memory
from mlcli.core.parallel import jobs, parallel_map, set_jobs
from tests.cli_support import mlcli_process, write

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a ulimit")


@pytest.fixture
def three_cores():
    before = jobs()
    set_jobs(3)
    yield
    set_jobs(before)


def leave_free(monkeypatch, size):
    monkeypatch.setattr(limits, "free_memory", lambda processes=1: size)


@pytest.mark.parametrize(
    ("size", "words"), [(301 * MIB, "301 MiB"), (3 * GIB // 2, "1.50 GiB"), (2**41, "2,048 GiB")]
)
def test_a_refusal_gives_both_sizes(monkeypatch, size, words):
    leave_free(monkeypatch, 300 * MIB)
    require_memory(300 * MIB, "this", "Do less.")
    with pytest.raises(UserError, match=f"this needs {words} of memory, and only 300 MiB is free"):
        require_memory(size, "this", "Do less.")


@pytest.mark.parametrize(("room", "at_once"), [(350, 3), (250, 2), (150, 1)])
def test_as_many_run_at_once_as_there_is_room_for(monkeypatch, three_cores, room, at_once):
    leave_free(monkeypatch, room * MIB)
    asked, granted, all_asked = [], [], threading.Barrier(3, timeout=30)

    def fit(item):
        first_try = item not in asked
        asked.append(item)
        try:
            require_memory(100 * MIB, "a fit", "")
            granted.append(first_try)
        finally:
            if first_try:
                all_asked.wait()
        return item * item

    assert parallel_map(fit, range(3)) == [0, 1, 4]
    assert (sum(granted), len(granted)) == (at_once, 3)


def test_what_cannot_run_even_alone_is_refused(monkeypatch, three_cores):
    leave_free(monkeypatch, 50 * MIB)

    def fold(_):
        return parallel_map(lambda _: require_memory(100 * MIB, "a fit", ""), range(3))

    with pytest.raises(UserError, match="a fit needs 100 MiB"):
        parallel_map(fold, range(4))


@pytest.mark.parametrize(
    ("model", "shape", "options"),
    [
        ("cluster hierarchical", (1200, 3), {"linkage": "average", "n_clusters": 3}),
        ("reduce pca", (100, 8000), {}),
        ("regress ridge", (400, 2000), {"alpha": 1.0}),
        ("classify lda", (30_000, 30), {}),
    ],
)
def test_a_guard_is_near_the_real_peak(monkeypatch, model, shape, options):
    kind = find_model(*model.split())
    X, y = np.random.default_rng(0).normal(size=shape), np.arange(shape[0]) % 3

    def fit():
        kind(msgspec.convert(options, kind.options_type())).train(X, y)

    fit()  # its imports are no part of the peak
    tracemalloc.start()
    fit()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    monkeypatch.setattr(limits, "WORTH_CHECKING", 0)
    leave_free(monkeypatch, int(1.3 * peak))
    fit()
    leave_free(monkeypatch, int(0.7 * peak))
    with pytest.raises(UserError, match="of memory"):
        fit()


def test_a_forest_is_judged_by_its_first_tree(monkeypatch):
    kind = find_model("regress", "forest")
    X = np.random.default_rng(0).normal(size=(200, 2))

    def fit(**options):
        return kind(kind.options_type()(n_estimators=20, **options)).fit(X, X[:, 0])

    size = sum(array.nbytes for array in fit().trees_)
    monkeypatch.setattr(limits, "WORTH_CHECKING", 0)
    leave_free(monkeypatch, size)
    fit(max_depth=2)
    with pytest.raises(UserError, match="growing 20 trees"):
        fit()


def points(path, rows):
    table = np.random.default_rng(0).normal(size=(rows, 2))
    np.savetxt(path, table, "%.5f", ",", header="a,b", comments="")


def ulimit(kind):
    return f"import resource; resource.setrlimit(resource.{kind}, ({700 * MIB},) * 2)"


@on_linux
@pytest.mark.parametrize("kind", ["RLIMIT_AS", "RLIMIT_DATA"])
def test_under_a_ulimit_a_large_job_is_refused_and_a_small_one_runs(kind, tmp_path):
    points(tmp_path / "many.csv", 9400)  # under the cap, but not with the program itself
    flags, capped = "-m hierarchical -p n_clusters=2 --no-plots", ulimit(kind)
    refused = mlcli_process(f"cluster many.csv {flags}", prelude=capped, cwd=tmp_path, code=2)
    assert "needs 674 MiB of memory, and only" in refused.err
    mlcli_process(f"cluster iris {flags}", prelude=capped, cwd=tmp_path)


@on_linux
def test_an_allocation_that_no_guard_foresaw_is_a_short_error(tmp_path):
    points(tmp_path / "many.csv", 12_000)
    unguarded = f"{ulimit('RLIMIT_AS')}\nimport mlcli.core.limits as at; at.WORTH_CHECKING = 2**60"
    command = "cluster many.csv -m hierarchical -p n_clusters=2 --no-plots"
    ended = mlcli_process(command, prelude=unguarded, cwd=tmp_path, code=3)
    assert ended.err == "error: out of memory. Try fewer rows, features or --jobs.\n"


@on_linux
def test_a_config_too_large_for_its_share_runs_by_itself(tmp_path):
    points(tmp_path / "some.csv", 1500)
    model = "models: [{name: hierarchical, params: {n_clusters: 2}}]"
    write(tmp_path / "configs/a.yaml", f"task: cluster\ndata: ../some.csv\n{model}\n")
    write(tmp_path / "configs/b.yaml", "task: reduce\ndata: iris\n")
    only_alone = (
        "import mlcli.core.limits as at\n"
        "def free(processes=1):\n"
        "    print(processes, end='', file=__import__('sys').stderr, flush=True)\n"
        "    return 2**30 if processes == 1 else 0\n"
        "at.free_memory = free"
    )
    ended = mlcli_process("run configs -q -j 2 --no-plots", prelude=only_alone, cwd=tmp_path)
    assert ended.err == "211"  # sought in a share, then in the whole, and granted alone
    assert (tmp_path / "outputs/a/metrics.json").exists()
