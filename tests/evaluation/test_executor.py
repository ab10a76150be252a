"""Jobs are plain data: sent through pickle to another process, they give the same bits."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import pytest

from mlcli.core.process import take_over
from mlcli.evaluation.fitting import run_job
from mlcli.evaluation.runner import run_experiment
from mlcli.output.storage import pack_result
from tests.running import experiment


class Elsewhere:
    def __init__(self, pool):
        self.pool, self.jobs = pool, 0

    def run(self, problem, jobs, progress):
        self.jobs += len(jobs)
        return list(self.pool.map(partial(run_job, problem), jobs))


@pytest.fixture(scope="module")
def pool():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), take_over) as pool:
        yield pool


def bits(finished):
    text, arrays = pack_result(finished.result)
    rows = {
        key: [repr(column.values.tolist()) for column in table]
        for key, table in finished.rows.items()
    }
    return text, {name: array.tobytes() for name, array in arrays.items()}, rows


@pytest.mark.parametrize(
    ("task", "flags"),
    [
        ("regress", "-t body_mass_g -m all -p n_estimators=5 -p mlp.max_iter=20"),
        ("classify", "-m all -p n_estimators=5 -p mlp.max_iter=20"),
        ("classify", "-m svm --grid C=1,10 --plot learning-curve --repeats 2"),
        ("cluster", "-m kmeans -m gmm -m ward -m lvq -p lvq.max_iter=100"),
        ("reduce", "-m all"),
        ("prepare", ""),
    ],
)
def test_jobs_give_the_same_bits_in_another_process(pool, task, flags):
    asked = experiment({"task": task, "data": "penguins"}, f"{flags} --test-size 0.3")
    elsewhere = Elsewhere(pool)
    assert bits(run_experiment(asked, executor=elsewhere)) == bits(run_experiment(asked))
    assert elsewhere.jobs
