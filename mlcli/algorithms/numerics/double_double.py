"""Arithmetic to about 32 digits, on pairs of float64 arrays whose sum is the value.

The rounding error of a float sum or product is itself a float, and a few more operations find it.
Reference: Dekker, "A floating-point technique for extending the available precision", Numerische
Mathematik 18 (1971).
"""

from typing import Any, NamedTuple

import numpy as np

from mlcli.core.arrays import Floats


class Pair(NamedTuple):
    high: Floats  # the nearest float
    low: Floats  # what it leaves out

    def at(self, index: Any) -> Pair:
        return Pair(self.high[index], self.low[index])


def two_sum(a: Floats, b: Floats) -> Pair:
    """a + b, exactly."""
    high = a + b
    from_b = high - a
    return Pair(high, (a - (high - from_b)) + (b - from_b))


def multiply(a: Pair, b: Pair) -> Pair:
    high = a.high * b.high
    (a_top, a_rest), (b_top, b_rest) = _halves(a.high), _halves(b.high)
    error = ((a_top * b_top - high) + a_top * b_rest + a_rest * b_top) + a_rest * b_rest
    return Pair(high, error + (a.high * b.low + a.low * b.high))


def add_up(terms: Pair, axis: int) -> Pair:
    """Sum along an axis, by rounding the terms to a grid so coarse that they add with no error."""
    bound = np.abs(terms.high).sum(axis=axis, keepdims=True)
    large = np.ldexp(2.0, np.frexp(bound)[1])
    coarse = (terms.high + large) - large
    return two_sum(coarse.sum(axis=axis), ((terms.high - coarse) + terms.low).sum(axis=axis))


def _halves(a: Floats) -> Pair:
    """Split 53 bits into two parts of 26 and a sign, whose products are exact."""
    stretched = a * (2.0**27 + 1)
    top = stretched - (stretched - a)
    return Pair(top, a - top)
