import numpy as np
import pytest

from mlcli.algorithms.numerics.strays import find_strays


@pytest.mark.parametrize(
    ("rows", "far", "value", "found"),
    [
        (100, 1, 20, True),
        (100, 2, -20, True),
        (100, 3, 20, False),  # a small cluster
        (100, 1, 6, False),
        (50_000, 9, 100, True),
        (50_000, 10, 1e6, False),
        (50_000, 1, 100, False),  # far, but too light to move anything
        (9, 1, 1e6, False),
    ],
)
def test_strays_are_few_far_and_weighty(rows, far, value, found):
    X = np.random.default_rng(0).normal(size=(rows, 3))
    X[:far, 1] = value
    assert find_strays(X * [1e6, 1e-6, 1]).tolist() == list(range(far * found))


def test_a_rare_level_is_no_stray():
    assert not len(find_strays(np.eye(2).repeat([99, 1], axis=0)))
