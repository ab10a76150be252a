import numpy as np

from mlcli.core.compiled import WORTH_COMPILING, compiled, forced, helper, repeated


@helper
def square(value):
    return value * value


def sum_of_squares(values):
    total = 0.0
    for value in values:
        total += square(value)
    return total


def test_small_work_is_interpreted_and_large_work_compiled():
    loop = compiled(sum_of_squares)
    assert loop.sized(10) is sum_of_squares
    fast = loop.sized(WORTH_COMPILING)
    assert fast.py_func is sum_of_squares
    assert fast(np.array([3.0, 4.0])) == 25


def test_many_small_calls_add_up():
    loop = compiled(sum_of_squares)
    calls = [loop.sized(WORTH_COMPILING / 100) for _ in range(101)]
    assert calls[0] is sum_of_squares
    assert calls[-1] is not sum_of_squares


def test_announced_repeats_compile_from_the_start():
    with repeated(WORTH_COMPILING):
        assert compiled(sum_of_squares).sized(10) is not sum_of_squares


def test_forcing_overrides_the_size():
    with forced(compiled=False):
        assert compiled(sum_of_squares).sized(1e12) is sum_of_squares
