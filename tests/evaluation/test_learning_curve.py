import numpy as np
import pytest

from tests.running import run_on, write_table

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(40, 1))
Y = X[:, 0] ** 2 + RANDOM.normal(size=40)


def curve(flags):
    flags += " -m linear --metric rmse --plot learning-curve --set cv.shuffle=false"
    return run_on("regress", write_table("t.csv", X, Y), flags).leader.learning_curve


@pytest.mark.parametrize(
    ("flags", "sizes"),
    [("--test-rows 13..40", range(1, 13)), ("--test-rows 31..40 --cv 0", range(3, 31, 3))],
)
def test_it_is_scored_on_the_test_rows(flags, sizes):
    found = curve(flags)
    assert found.sizes == list(sizes) and not found.cv
    for size, train, test in zip(sizes, found.train, found.test, strict=True):
        line = np.polyfit(X[:size, 0], Y[:size], min(size - 1, 1))
        squares = (np.polyval(line, X[:, 0]) - Y) ** 2
        expected = np.sqrt([squares[:size].mean(), squares[sizes[-1] :].mean()])
        assert [train, test] == pytest.approx(expected, abs=1e-9)


def test_folds_that_are_asked_for_come_before_test_rows():
    found = curve("--test-rows 31..40 --cv 3")
    assert found.sizes[-1] == 20 and len(found.cv) == 10 and not found.test
