import threading

import pytest

from mlcli.core import parallel


@pytest.fixture(autouse=True)
def three_jobs():
    before = parallel.jobs()
    parallel.set_jobs(3)
    yield
    parallel.set_jobs(before)


def test_nested_maps_keep_their_order():
    table = parallel.parallel_map(
        lambda row: parallel.parallel_map(lambda column: 10 * row + column, range(4)), range(5)
    )
    assert table == [[10 * row + column for column in range(4)] for row in range(5)]


def test_items_really_run_together():
    meeting = threading.Barrier(3, timeout=10)
    assert sorted(parallel.parallel_map(lambda _: meeting.wait(), range(3))) == [0, 1, 2]


def test_the_first_failure_is_raised_and_cores_are_given_back():
    def fail_from_two(item):
        if item >= 2:
            raise ValueError(item)

    with pytest.raises(ValueError, match="2"):
        parallel.parallel_map(fail_from_two, range(9))
    test_items_really_run_together()


def test_blocks_cover_the_rows_once():
    assert parallel.map_blocks(lambda rows: (rows.start, rows.stop), 7, 3) == [
        (0, 3),
        (3, 6),
        (6, 7),
    ]
