from functools import partial

import pytest

from mlcli.core import parallel
from mlcli.core.crew import Crew


@pytest.fixture(params=[1, 3])
def crew(request):
    before = parallel.jobs()
    parallel.set_jobs(request.param)
    yield Crew(3)
    parallel.set_jobs(before)


def test_each_step_is_finished_before_the_next_with_or_without_idle_cores(crew):
    done = []

    def lead():
        for step in range(50):
            crew.share([partial(done.append, step)] * 3)

    crew.assist(lead)
    assert done == [step for step in range(50) for _ in range(3)]


def test_a_failure_is_raised_and_leaves_no_one_waiting(crew):
    with pytest.raises(ZeroDivisionError):
        crew.assist(lambda: crew.share([lambda: 1 / 0] * 3))
